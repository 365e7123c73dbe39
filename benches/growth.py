"""Costs that must grow no faster than their input: a chain of `/clear`s, and huge payloads."""

import json
import uuid
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from typing import Any

from common import Bench, Command, Sandbox, interleave

SHORT_CHAIN, LONG_CHAIN = 200, 2000
PAYLOAD_BYTES = 10_000_000
# A hook that needs more address space than this fails, and does not take the machine with it.
CAP_KB = 400_000


def run(bench: Bench) -> None:
    chain(bench)
    for name, fields in huge_payloads().items():
        with bench.sandbox() as box:
            payload = box.payload("s", "PostToolUse", tool_use_id="call", **fields())
            capped = f'ulimit -v {CAP_KB}; exec "$0" hook'
            _, peak = box.program("sh", "-c", capped, box.binary, stdin=payload).seconds_and_peak()
            if not box.json_lines("events", "--json", "--kind", "tool_used"):
                raise RuntimeError(f"{name} was not recorded")
            bench.report(f"{name}: memory, x payload", peak * 1e6 / payload.stat().st_size, 10)


def huge_payloads() -> dict[str, Callable[[], dict[str, Any]]]:
    def fill(piece: str) -> str:
        return piece * (PAYLOAD_BYTES // len(json.dumps(piece)[1:-1]))

    def bash(command: str, output: str = "") -> dict[str, Any]:
        given = {"tool_input": {"command": command}, "tool_response": {"stdout": output}}
        return {"tool_name": "Bash", **given}

    def mcp(item: object) -> dict[str, Any]:
        rows = [item] * (PAYLOAD_BYTES // (len(json.dumps(item)) + 2))
        return {"tool_name": "mcp__db__query", "tool_input": {}, "tool_response": {"rows": rows}}

    return {
        "many commands": lambda: bash(fill("cd p && npm test && cd .. ; ")),
        "many arguments": lambda: bash("pytest " + fill("a ")),
        "a heredoc": lambda: bash("cat > f <<END\n" + fill("a line\n") + "END"),
        "a test run's many lines": lambda: bash("pytest", fill(".\n")),
        "an MCP result of rows": lambda: mcp({"id": 1, "tags": ["a"]}),
        "an MCP result of numbers": lambda: mcp(0),
        "an MCP result of one text": lambda: mcp(fill("word ")[:-8]),
    }


def chain(bench: Bench) -> None:
    with bench.sandbox() as short, bench.sandbox() as long:
        contenders: dict[str, Command | Callable[[], Command]] = {}
        for size, box, length in (("short", short, SHORT_CHAIN), ("long", long, LONG_CHAIN)):
            last = build_chain(box, length)
            contenders[f"conflicts {size}"] = box.command("conflicts")
            contenders[f"a briefing {size}"] = compaction(box, last)
        times = interleave(contenders, rounds=5)
        for name in ("conflicts", "a briefing"):
            ratio = times.ratio(f"{name} long", f"{name} short")
            bench.report(f"{name}, {LONG_CHAIN} /clears x {SHORT_CHAIN}", ratio, 10)


def compaction(box: Sandbox, session: str) -> Callable[[], Command]:
    """Each has a prompt id of its own, or it would be taken for a repeat and not be briefed."""

    def command() -> Command:
        fields = {"source": "compact", "prompt_id": str(uuid.uuid4())}
        return box.command("hook", stdin=box.payload(session, "SessionStart", **fields))

    return command


def build_chain(box: Sandbox, length: int) -> str:
    """Copies one recorded session into a chain that edits one file. Returns the last one's id."""
    box.sh("git init -q; echo one > a.py; git add .; git commit -qm Start")
    edit = {"file_path": str(box.project / "a.py"), "old_string": "one", "new_string": "two"}
    calls: dict[str, dict[str, Any]] = {
        "SessionStart": {"source": "clear"},
        "UserPromptSubmit": {"prompt": "Please fix the upload."},
        "PostToolUse": {"tool_name": "Edit", "tool_input": edit, "tool_use_id": "call"},
        "SessionEnd": {"reason": "clear"},
    }
    for event, fields in calls.items():
        box.out("hook", stdin=box.payload("model", event, **fields).read_text())
    model = [line for line in box.json_lines("export", "events") if line["session_id"]]
    time, lines = datetime.now(UTC) - timedelta(days=1), []
    for number in range(length):
        for line in model:
            time += timedelta(seconds=1)
            copy = {"id": uuid.uuid4().hex, "session_id": f"s{number}", "time": time.isoformat()}
            if line["kind"] == "session_started" and number:
                copy["data"] = line["data"] | {"continues": f"s{number - 1}"}
            lines.append(json.dumps(line | copy) + "\n")
    (box.root / "chain.jsonl").write_text("".join(lines))
    box.out("import", box.root / "chain.jsonl")
    return f"s{length - 1}"
