"""Session deltas, read back by a YAML parser that shares nothing with ours."""

from __future__ import annotations

import json
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

import yaml
from case import BINARY, ClientCase, bash
from harness import Reply

KEYS = """session_id platform instance_name start_time end_time duration_hours work_type
primary_topic topics summary key_insights decisions_made open_questions artifacts_created
files_modified next_steps continuation_of builds_on referenced_by user_state session_flow
interaction_quality technical_debt blockers keywords related_concepts generated_by format_version"""
HEADINGS = [
    "# Session Narrative",
    "## How We Got Here",
    "## Key Exchanges",
    "## Evolution of Thinking",
    "## For Future Reference",
]
AWKWARD = [
    "no",
    "null",
    "1.10",
    "12:30",
    "2026-03-01",
    "a: b",
    "- [x] {y}",
    "&anchor *alias !!python/object:os.system",
    'it\'s "quoted" \\n # not a comment',
    "one\n---\n# Heading\n```\n<!-- open",
    "語 👩‍👩‍👧 \ufeff \uffff é",
]


def parts(delta: Path) -> tuple[dict[str, Any], str]:
    nothing, front, narrative = delta.read_text().split("---\n", 2)
    if nothing:
        raise ValueError("a delta begins with its YAML")
    return yaml.safe_load(front), narrative


class TypedText(unittest.TestCase):
    def test_it_stays_a_string_and_opens_no_section(self) -> None:
        root = Path(self.enterContext(tempfile.TemporaryDirectory()))

        def hookctl(*args: str, stdin: str = "") -> None:
            env = {"HOME": str(root), "HOOKCTL_HOME": str(root / "data")}
            argv = [str(BINARY), *args]
            subprocess.run(
                argv, input=stdin.encode(), env=env, cwd=root, check=True, capture_output=True
            )

        for text in AWKWARD:
            prompt = {"session_id": "s", "hook_event_name": "UserPromptSubmit", "prompt": text}
            hookctl("hook", stdin=json.dumps(prompt))
            hookctl("note", "decision", "--session", "s", "--", text)
        hookctl("export", "delta", "--out", "out")
        [delta] = (root / "out/session-deltas").iterdir()
        front, narrative = parts(delta)
        self.assertEqual(list(front), KEYS.split())
        self.assertEqual(front["decisions_made"], AWKWARD)
        self.assertEqual(delta.name, f"session-delta-{front['session_id']}.md")
        opened = [line for line in narrative.split("\n") if line.startswith(("#", "`", "--"))]
        self.assertEqual(opened, HEADINGS)


class AtTheEnd(ClientCase):
    def test_the_client_leaves_time_for_the_delta(self) -> None:
        self.hookctl("install")
        self.lab.run(["Describe the upload queue"], [Reply(bash("true")), Reply("It is bounded.")])
        [delta] = self.lab.home.rglob("session-delta-*.md")
        front, narrative = parts(delta)
        self.assertIn("upload-queue", front["topics"])
        self.assertIn("It ended", front["session_flow"])
        self.assertIn("> It is bounded.", narrative)
