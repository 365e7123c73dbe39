"""Made-up work for the timeline's tests and screenshot.

Sessions are recorded through the real hook, exported, and imported again at chosen times.
"""

from __future__ import annotations

import hashlib
import json
import random
import subprocess
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from case import BINARY

Json = dict[str, Any]
BEGINNING = datetime(2026, 3, 2, 9, 0, tzinfo=UTC)

# Hours after the beginning, the first prompt, the files, and the steps: Edit, Read, Commit,
# Delegate, compaction (Z), Fail a test, Pass it, another Question. `>` carries on after /clear.
WEEKS = [
    (0, "Design the upload queue: bounded, with back-pressure", "upload/queue", "RDRRQR"),
    (1.4, ">Implement the upload queue as agreed", "upload/queue upload/worker", "EEPCEZEPC"),
    (2.2, "Document the billing API for partners", "billing/api.md", "REEC"),
    (24, "Fix the crash in auth when a token expires", "auth/token auth/session", "FRDEFEPC"),
    (25, "Add invoices in euros to billing", "billing/invoice", "REEDEZEPCEC"),
    (27.5, "Explain how search ranks its results", "search/rank", "RRDR"),
    (
        96,
        "Fix the upload bug: retries fail after a 503",
        "upload/worker upload/retry",
        "FRDEFZEPCQEF",
    ),
    (97.2, "Refactor auth and clean up unused session code", "auth/session", "REEPC"),
    (99, ">Add passkeys to auth", "auth/passkey auth/session", "DEEZEPCEC"),
    (360, "Add typo tolerance to search", "search/rank search/fuzzy", "RDEEPCEZEC"),
    (361, "Fix the rounding error in billing totals", "billing/invoice", "FREPC"),
    (384, "Plan the next steps and roadmap for search", "search/rank", "RDRQ"),
    (384.6, "Add resumable upload for large files", "upload/retry upload/resume", "EDEPCZEEC"),
    (386, "Write the auth guide and update the README", "auth/guide.md", "REEC"),
]
# The branch for each top folder of those files.
BRANCHES = {
    "upload": "feature/resumable-upload-queue",
    "auth": "feature/sign-in",
    "billing": "main",
    "search": "search-typos",
}


class Log:
    """A scratch data folder, and a project to record in."""

    def __init__(self, root: Path, name: str) -> None:
        self.root, self.project, self.calls = root, root / "parcel", 0
        self.project.mkdir(exist_ok=True)
        self.env = {"HOME": str(root), "HOOKCTL_HOME": str(root / name), "PATH": "/usr/bin:/bin"}

    def hookctl(self, *args: str, stdin: str = "") -> str:
        argv = [str(BINARY), *args]
        return subprocess.check_output(argv, input=stdin, text=True, env=self.env, cwd=self.project)

    def send(self, session: str, event: str, **fields: Any) -> None:
        self.calls += 1
        common = {"session_id": session, "cwd": str(self.project), "hook_event_name": event}
        self.hookctl("hook", stdin=json.dumps({**common, **fields}))

    def prompt(self, session: str, text: str) -> None:
        self.send(session, "UserPromptSubmit", prompt=text, prompt_id=f"p{self.calls}")

    def tool(self, session: str, name: str, given: Json, output: str = "", ok: bool = True) -> None:
        call = {"tool_name": name, "tool_input": given, "tool_use_id": f"t{self.calls}"}
        if name == "Agent":
            self.send(session, "PreToolUse", **call)
            self.send(session, "SubagentStart", agent_id=f"a{self.calls}", agent_type="Explore")
        if ok:
            self.send(session, "PostToolUse", **call, tool_response={"stdout": output})
        else:
            self.send(session, "PostToolUseFailure", **call, error=f"Exit code 1\n{output}")

    def step(self, session: str, step: str, file: str) -> None:
        path = str(self.project / "src" / (file if "." in file else f"{file}.py"))
        area, _, part = file.partition("/")
        test = {"command": f"pytest tests/{area}"}
        if step == "R":
            self.tool(session, "Read", {"file_path": path})
        elif step == "E":
            change = {"old_string": f"{self.calls}", "new_string": f"{self.calls}!"}
            self.tool(session, "Edit", {"file_path": path, **change})
        elif step == "C":
            subject = f"Update the {area} {part}"
            made = f"[main {digest(self.calls)[:7]}] {subject}\n 1 file changed"
            self.tool(session, "Bash", {"command": f"git commit -am '{subject}'"}, made)
        elif step == "D":
            task = f"Find every caller of the {area} {part}"
            self.tool(session, "Agent", {"description": task, "subagent_type": "Explore"})
        elif step == "F":
            failed = f"FAILED tests/{area}/test_{part}.py::test_gives_up - assert 4 == 3"
            self.tool(session, "Bash", test, f"{failed}\n1 failed, 11 passed in 0.4s", ok=False)
        elif step == "P":
            self.tool(session, "Bash", test, "12 passed in 0.4s")
        elif step == "Z":
            self.send(session, "PreCompact", trigger="auto")
            self.send(session, "SessionStart", source="compact")
        else:
            self.prompt(session, f"Leave the public {area} API as it is; old clients depend on it.")

    def exported(self) -> list[Json]:
        lines = self.hookctl("export", "events", "--out", "-").splitlines()
        return [json.loads(line) for line in lines]

    def take_in(self, events: Iterable[Json]) -> None:
        path = self.root / "events.jsonl"
        path.write_text("".join(json.dumps(event) + "\n" for event in events))
        self.hookctl("import", str(path))

    def page(self, name: str) -> Path:
        self.hookctl("timeline", "--all", "--out", str(self.root / name))
        return self.root / name


def digest(seed: object) -> str:
    return hashlib.sha256(repr(seed).encode()).hexdigest()[:32]


def session_id(number: int, copy: int = 0) -> str:
    return digest((number, copy))


def record_weeks(log: Log) -> list[Json]:
    for number, (_, prompt, files, steps) in enumerate(WEEKS):
        session, touched = session_id(number), files.split()
        if prompt.startswith(">"):
            log.send(session_id(number - 1), "SessionEnd", reason="clear")
        log.send(session, "SessionStart", source="clear" if prompt.startswith(">") else "startup")
        log.prompt(session, prompt.lstrip(">"))
        for at, step in enumerate(steps):
            log.step(session, step, touched[at % len(touched)])
        state = "One test still fails: the last try counts twice." if step == "F" else "It is done."
        answer = f"I went through the {touched[0].replace('/', ' ')} and its callers. {state}"
        log.send(session, "Stop", last_assistant_message=answer)
    return log.exported()


def spread(recorded: list[Json], copies: int = 1) -> Iterable[Json]:
    """The recorded sessions at their times in WEEKS, and further copies over the next year."""
    chance = random.Random(1)
    yield from (event for event in recorded if not event["session_id"])
    for copy in range(copies):
        for number, (hours, _, files, _) in enumerate(WEEKS):
            later = chance.randrange(20, 365) * 24 + chance.uniform(0, 7) if copy else hours
            time = BEGINNING + timedelta(hours=later)
            for event in (each for each in recorded if each["session_id"] == session_id(number)):
                time += timedelta(minutes=chance.uniform(3, 9))
                moved = {**event, "time": time.isoformat()}
                if event["kind"] in {"session_started", "turn_ended"}:
                    moved["data"] = {**event["data"], "branch": BRANCHES[files.split("/")[0]]}
                if copy:
                    moved |= {
                        "id": digest((event["id"], copy)),
                        "session_id": session_id(number, copy),
                    }
                    moved["data"] = {k: v for k, v in moved["data"].items() if k != "continues"}
                yield moved
