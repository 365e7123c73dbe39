"""What reading the transcript's tail costs a Stop, and that the file's size does not matter."""

import json
import uuid
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any

from common import Bench, Sandbox
from common.timing import Command, interleave
from common.transcripts import Session

CALLS = 30
OUTPUT = "src/ledger/entry.rs:12: let total = rows.iter().sum();\n" * 30


class LiveSession:
    """Calls the hooks and appends to a transcript that begins with `size` bytes of history."""

    def __init__(self, box: Sandbox, size: int) -> None:
        box.sh("git init -q; git commit -q --allow-empty -m Start")
        history = Session(0, box.project, datetime(2026, 6, 1, tzinfo=UTC))
        self.box, self.id, self.path = box, history.id, box.root / f"{history.id}.jsonl"
        history.write(self.path, size=size)
        self.parent = self.prompt_id = ""
        self.hook("SessionStart", source="resume").seconds()

    def hook(self, event: str, **fields: Any) -> Command:
        common = {"transcript_path": str(self.path), "prompt_id": self.prompt_id}
        return self.box.command("hook", stdin=self.box.payload(self.id, event, **common, **fields))

    def row(self, kind: str, content: Any, **message: Any) -> None:
        row = {
            "parentUuid": self.parent or None,
            "uuid": str(uuid.uuid4()),
            "type": kind,
            "sessionId": self.id,
            "promptId": self.prompt_id,
            "cwd": str(self.box.project),
            "timestamp": datetime.now(UTC).isoformat(),
            "message": {"id": str(uuid.uuid4()), "content": content, **message},
        }
        self.parent = str(row["uuid"])
        with self.path.open("a") as file:
            print(json.dumps(row), file=file)

    def turn(self) -> Command:
        """Plays a turn, with a remark before every third call, and returns its Stop."""
        self.prompt_id = str(uuid.uuid4())
        self.hook("UserPromptSubmit", prompt="Check the totals.").seconds()
        self.row("user", "Check the totals.")
        for number in range(CALLS):
            if number % 3 == 0:
                self.row("assistant", [{"type": "text", "text": f"Now for part {number}."}])
            call, given = str(uuid.uuid4()), {"command": f"rg -n total part{number}"}
            self.row(
                "assistant", [{"type": "tool_use", "id": call, "name": "Bash", "input": given}]
            )
            fields = {"tool_name": "Bash", "tool_input": given, "tool_use_id": call}
            self.hook("PostToolUse", tool_response={"stdout": OUTPUT}, **fields).seconds()
            self.row("user", [{"type": "tool_result", "tool_use_id": call, "content": OUTPUT}])
        self.row("assistant", [{"type": "text", "text": "They add up."}], stop_reason="end_turn")
        return self.hook("Stop", last_assistant_message="They add up.")


def run(bench: Bench) -> None:
    with bench.sandbox() as small, bench.sandbox() as large:
        contenders: dict[str, Command | Callable[[], Command]] = {
            "1 MB": LiveSession(small, 10**6).turn,
            "500 MB": LiveSession(large, 500 * 10**6).turn,
            "cat": small.floor(small.payload("s", "Stop", last_assistant_message="They add up.")),
        }
        times = interleave(contenders, rounds=40)
        for box in (small, large):
            if "Now for part 27." not in box.out("events", "--kind", "agent_remarked"):
                raise RuntimeError("the hooks did not read the transcript")
    for size in ("1 MB", "500 MB"):
        bench.report(
            f"Stop after {CALLS} calls, {size} transcript / cat", times.ratio(size, "cat"), 6
        )
    bench.report("Stop, 500 MB / 1 MB", times.ratio("500 MB", "1 MB"), 1.15)
