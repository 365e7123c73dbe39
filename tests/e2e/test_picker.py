"""The picker of `resume`, in tmux. PICKER_SCREENSHOT=docs/picker.png also makes that picture."""

from __future__ import annotations

import os
import shutil
import signal
import subprocess
import tempfile
import unittest
from datetime import UTC, datetime, timedelta
from pathlib import Path

from case import BINARY
from harness import wait_for
from playwright.sync_api import sync_playwright
from shell import Shell
from timeline_data import Log, session_id

KEYS = "Enter resume"
# Hours ago, the branch, the file, and what the user and the agent say in turn.
WORK = [
    (170, "main", "search/rank", ["Explain how search ranks its results", "By BM25, then by age."]),
    (120, "euros", "billing/invoice", ["Add invoices in euros to billing", "Totals are in cents."]),
    (
        75,
        "uploads",
        "upload/queue",
        ["Design the upload queue", "It holds 64 jobs. A retry goes to the back of it."],
    ),
    (50, "passkeys", "auth/passkey", ["Add passkeys to the login page", "Sign-in works now."]),
    (
        26,
        "uploads",
        "upload/retry",
        [
            "Uploads fail after a 503. Retry them with a backoff.",
            "The worker now tries five times, and waits twice as long each time.",
            "Cap the wait at 30 seconds, and leave the public API as it is.",
            "Done. One test still fails: the last try counts twice.",
        ],
    ),
    (3, "euros", "billing/total", ["Fix the rounding of totals, 認証 \x1b[31m", "Rounded once."]),
    (1, "main", "auth/guide.md", ["Write the auth guide", "It covers tokens, and when to retry."]),
]
RETRIES = 4  # its position in WORK


def record(root: Path) -> Log:
    """WORK at its times, and one session of another project."""
    scratch, log = Log(root, "recorded"), Log(root, "data")
    subprocess.run(["git", "init", "-q"], cwd=log.project, env=log.env, check=True)
    times = {}
    for number, (hours, branch, file, said) in enumerate(WORK):
        (log.project / ".git/HEAD").write_text(f"ref: refs/heads/{branch}\n")
        session = session_id(number)
        times[session] = datetime.now(UTC) - timedelta(hours=hours, minutes=40)
        for prompt, answer in zip(said[::2], said[1::2], strict=True):
            scratch.prompt(session, prompt)
            scratch.step(session, "E", file)
            scratch.step(session, "F" if "fails" in answer else "P", file)
            scratch.send(session, "Stop", last_assistant_message=answer)
    events = scratch.exported()
    for event in (each for each in events if each["session_id"]):
        times[event["session_id"]] += timedelta(minutes=3)
        event["time"] = times[event["session_id"]].isoformat()
    # Only this machine's sessions can be resumed.
    (root / "data").mkdir(mode=0o700)
    shutil.copy(root / "recorded/machine", root / "data")
    log.take_in(events)
    (root / "garden").mkdir()
    log.send("garden", "UserPromptSubmit", prompt="Water the quince", cwd=str(root / "garden"))
    return log


class Picker(unittest.TestCase):
    log: Log

    @classmethod
    def setUpClass(cls) -> None:
        cls.log = record(Path(cls.enterClassContext(tempfile.TemporaryDirectory())).resolve())

    def open(self, *args: str, size: tuple[int, int] = (80, 24)) -> Shell:
        socket = Path(self.enterContext(tempfile.TemporaryDirectory())) / "tmux"
        shell = Shell(socket, self.log.project, {**self.log.env, "LANG": "C.UTF-8"}, size)
        self.addCleanup(shell.close)
        self.modes = self.terminal_modes(shell)
        shell.run(BINARY, "resume", "--print", *args)
        shell.expect(KEYS)
        return shell

    def terminal_modes(self, shell: Shell) -> tuple[str, str]:
        stty = subprocess.check_output(["stty", "-g", "-F", shell.ask("#{pane_tty}")], text=True)
        return stty, shell.ask("#{alternate_on} #{cursor_flag}")

    def expect_restored(self, shell: Shell) -> None:
        wait_for(lambda: self.terminal_modes(shell) == self.modes, "the terminal to be restored")
        self.assertNotIn(KEYS, shell.screen())

    def test_typing_searches_and_enter_chooses(self) -> None:
        shell = self.open()
        shell.expect("It covers tokens")
        shell.keys("Down")
        shell.expect("Rounded once.")
        self.assertIn("Esc quit", shell.screen())
        self.assertNotIn("[31m", shell.screen())
        shell.type("backo")
        shell.expect_gone("Write the auth guide")
        shell.expect("The worker now tries five times")
        shell.keys("Enter")
        shell.expect(f"cd {self.log.project} && claude --resume {session_id(RETRIES)}")
        self.expect_restored(shell)

    def test_tab_looks_in_every_project(self) -> None:
        shell = self.open("quince")
        shell.expect("No sessions match in this project")
        shell.keys("Enter", "Tab")
        shell.expect("Water the quince")
        shell.keys("Enter")
        shell.expect("garden && claude --resume garden")

    def test_the_conversation_scrolls_and_any_size_will_do(self) -> None:
        shell = self.open("--branch", "uploads", size=(80, 10))
        shell.expect("last try")
        self.assertNotIn("The worker now", shell.screen())
        shell.keys("PageUp")
        shell.expect("The worker now")
        shell.resize(2, 2)
        shell.expect_gone(KEYS)
        shell.resize(40, 12)
        shell.expect("Design the upload queue")

    def test_the_terminal_is_restored_however_it_ends(self) -> None:
        for ending in ("Escape", "C-c", signal.SIGTERM, signal.SIGHUP, signal.SIGINT):
            with self.subTest(ending):
                shell = self.open()
                self.assertNotEqual(self.terminal_modes(shell), self.modes)
                if isinstance(ending, str):
                    shell.keys(ending)
                else:
                    parent = shell.ask("#{pane_pid}")
                    child = Path(f"/proc/{parent}/task/{parent}/children").read_text()
                    os.kill(int(child), ending)
                self.expect_restored(shell)
                self.assertNotIn("claude --resume", shell.screen())

    def test_a_search_shows_each_match(self) -> None:
        shell = self.open("retry", size=(100, 21))
        for title in (
            "Uploads fail after a 503",
            "Design the upload queue",
            "Write the auth guide",
        ):
            shell.expect(title)
        if picture := os.environ.get("PICKER_SCREENSHOT"):
            with sync_playwright() as playwright:
                chromium = os.environ.get("CHROMIUM_BIN") or shutil.which("chromium")
                page = playwright.chromium.launch(executable_path=chromium).new_page()
                page.set_content(shell.as_html())
                page.locator("pre").screenshot(path=picture)
