"""What the tests with the real Claude Code share."""

from __future__ import annotations

import json
import os
import shlex
import shutil
import unittest
from pathlib import Path

from harness import Json, Lab, Request, Run, tool

REPOSITORY = Path(__file__).resolve().parents[2]
BUILT = Path(os.environ.get("CARGO_TARGET_DIR", REPOSITORY / "target")) / "debug/hookctl"
BINARY = Path(os.environ.get("HOOKCTL_BIN", BUILT)).resolve()


def bash(command: str) -> Json:
    return tool("Bash", command=command, description="Run a command")


def hook_results(run: Run) -> list[Json]:
    """How the hooks ended, as the client saw it: at starts, or all with --include-hook-events."""
    return [line for line in run.output if line.get("subtype") == "hook_response"]


class ClientCase(unittest.TestCase):
    """A throw-away home and a repository with one commit. hookctl is not on the client's PATH."""

    def setUp(self) -> None:
        self.lab = self.enterContext(Lab())
        self.lab.sh("git init -q -b main; echo one > app.txt; git add .; git commit -qm Start")
        self.binary = BINARY

    def place_binary(self, folder: str) -> None:
        """Use a copy of hookctl in this folder below HOME."""
        (self.lab.home / folder).mkdir(parents=True)
        self.binary = Path(shutil.copy(BINARY, self.lab.home / folder))

    def hookctl(self, *args: str) -> str:
        """The stdout of a command that must succeed. It finds the client on its PATH."""
        client = shlex.quote(str(Path(self.lab.claude).parent))
        return self.lab.sh(f"PATH={client}:$PATH {shlex.join([str(self.binary), *args])}")

    def claude(self, *args: str) -> str:
        return self.lab.sh(shlex.join([self.lab.claude, *args]))

    def events(self, *filters: str) -> list[Json]:
        lines = self.hookctl("events", "--json", "--limit", "0", *filters).splitlines()
        return [json.loads(line) for line in lines]

    def briefing(self, run: Run, request: Request) -> str:
        """The run's last briefing, having checked that it reached the model whole, and once."""
        given = [result for result in hook_results(run) if "additionalContext" in result["stdout"]]
        self.assertTrue(given, "no hook gave a briefing")
        [last] = [result for result in given if result["hook_name"] == given[-1]["hook_name"]]
        text: str = json.loads(last["stdout"])["hookSpecificOutput"]["additionalContext"].strip()
        self.assertEqual(request.text.count(text), 1, text)
        return text
