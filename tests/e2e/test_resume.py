"""`resume` starts the real clients."""

import json
import shlex
import shutil
from collections import deque
from pathlib import Path

import codex
from case import BINARY, ClientCase
from harness import Reply
from shell import Shell


class Resume(ClientCase):
    def setUp(self) -> None:
        super().setUp()
        self.hookctl("install")
        # The client finds a transcript from the folder in which its session started.
        self.lab.project /= "web app"
        self.lab.project.mkdir()
        self.session = self.lab.run(["Plant the quince."], [Reply("It is planted.")]).session_id

    def resume(self) -> Shell:
        path = f"{Path(self.lab.claude).parent}:{self.lab.env['PATH']}"
        env = {**self.lab.env, "PATH": path}
        shell = Shell(self.lab.root / "shell", self.lab.home, env, size=(120, 40))
        self.addCleanup(shell.close)
        self.lab.model.pending = deque([Reply("It is watered.")])
        shell.run(BINARY, "resume", self.session[:8])
        return shell

    def test_the_client_takes_the_session_up_in_its_folder(self) -> None:
        shell = self.resume()
        shell.expect("It is planted.")
        shell.send("Water it.")
        shell.expect("It is watered.")
        self.assertIn("web app", shell.ask("#{pane_current_path}"))
        [session] = [json.loads(line) for line in self.hookctl("sessions", "--json").splitlines()]
        self.assertEqual((session["session_id"], session["prompts"]), (self.session, 2))

    def test_without_its_transcript_a_new_session_is_briefed(self) -> None:
        for folder in (self.lab.config / "projects").iterdir():
            shutil.rmtree(folder)
        shell = self.resume()
        shell.expect("no longer has its transcript")
        shell.send("y")
        shell.expect("❯")
        shell.send("Water it.")
        shell.expect("It is watered.")
        told = [each.text for each in self.lab.requests if "carrying on from" in each.text]
        self.assertIn("Plant the quince.", told[-1].partition("carrying on from")[2])


class ResumeCodex(ClientCase):
    def test_codex_takes_the_printed_arguments(self) -> None:
        self.hookctl("install", "--host", "codex")
        codex.run(self.lab, 'Plant the "quince".', [codex.say("It is planted.")])
        for flags, wanted in [([], "It is planted."), (["--new"], "carrying on from")]:
            words = shlex.split(self.hookctl("resume", "--print", "quince", *flags))
            self.assertEqual(words[:4], ["cd", str(self.lab.project), "&&", "codex"])
            [told] = codex.run(self.lab, "Water it.", [codex.say("Done.")], args=words[4:])
            self.assertTrue(any(wanted in text[:50] for text in told))
