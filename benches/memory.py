"""What the memory across sessions costs a start, a prompt and a turn's end, on a million events."""

import json
import statistics
import uuid
from collections.abc import Callable

from common import Bench, Sandbox
from common.timing import Command, interleave


def run(bench: Bench) -> None:
    with bench.million() as box:
        start = hook(box, "SessionStart", source="startup")
        first = start().seconds()
        # An earlier session names a ticket, so that a prompt has a reminder to find.
        hook(box, "UserPromptSubmit", "earlier", prompt="Look into SHOP-4411.")().seconds()
        closing = "The totals were rounded twice, which is now mended."
        hook(box, "Stop", "earlier", last_assistant_message=closing)().seconds()
        for _ in range(5):
            start().seconds()
        calls = {
            "cat": lambda: box.floor(start().stdin),
            "start": start,
            "prompt": hook(box, "UserPromptSubmit", prompt="Rename max_line_length in src/a.rs."),
            "reminder": hook(box, "UserPromptSubmit", prompt="Is SHOP-4411 back?"),
        }
        # One at a time beside `cat`: a start after a prompt would also take that prompt in.
        for name, target in (("start", 6), ("prompt", 3), ("reminder", 3)):
            times = interleave({"cat": calls["cat"], name: calls[name]}, rounds=60)
            bench.report(f"{name}, a million events / cat", times.ratio(name, "cat"), target)
            if name == "start":
                bench.report("  the first of all / cat", first / statistics.median(times["cat"]))

        def stop() -> Command:
            return hook(box, "Stop", "earlier", last_assistant_message=str(uuid.uuid4()))()

        times = interleave({"cat": calls["cat"], "stop": stop}, rounds=60)
        bench.report("a turn's end, a million events / cat", times.ratio("stop", "cat"))


def hook(
    box: Sandbox, event: str, session: str | None = None, **fields: str
) -> Callable[[], Command]:
    """Prepares a call, each time in a new session unless one is named."""

    def prepare() -> Command:
        common = {"session_id": session or str(uuid.uuid4()), "cwd": str(box.project)}
        stdin = box.root / "payload.json"
        stdin.write_text(json.dumps(common | fields | {"hook_event_name": event}))
        return box.command("hook", stdin=stdin)

    return prepare
