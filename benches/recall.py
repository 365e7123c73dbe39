"""search, show and why on a million events, and the status line beside a recording hook."""

import itertools
import shlex
from collections import Counter

from common import Bench, Command, Sandbox, interleave
from common.stores import LAST_START, TODAY
from common.transcripts import Session, prose

ROUNDS = 60


def run(bench: Bench) -> None:
    with bench.million() as large, bench.day() as small:
        search(bench, large)
        show_and_why(bench, large, small)
    with bench.sandbox() as box:
        status_line(bench, box)


def search(bench: Bench, box: Sandbox) -> None:
    log = box.root / "log.jsonl"
    box.sh(shlex.join([str(box.binary), "events", "--all", "--json", "-n0"]) + f" > '{log}'")
    store = box.bytes_on_disk()
    building, peak = box.command("search", "retry").seconds_and_peak()
    words = prose().vocabulary
    queries = {
        "a rare word": [words[-1]],
        "the commonest word": ["the"],
        "two common words": ["test", "error"],
        "a path": [prose().paths[0]],
        "a question": [f"what did we decide about the {words[400]} {words[60]} of the cache?"],
        "a pasted error": [f"{prose().paths[0]}:17: {words[300]} {words[90]} fails (0.42s)"],
        "a word that is nowhere": ["xylophone"],
    }
    floor = 0.0
    for what, query in queries.items():
        is_found = bool(box.json_lines("search", "--all", "--json", *query))
        if is_found == (query == ["xylophone"]):
            raise RuntimeError(f"the wrong answer for {query}")
        # Counting, as grep stops at its first match when its output is thrown away.
        grep = f"grep -cF {shlex.quote(' '.join(query))} '{log}' | cat"
        contenders = {
            "grep": box.program("sh", "-c", grep),
            "all": box.command("search", "--all", *query),
            "project": box.command("search", *query),
        }
        times = interleave(contenders, rounds=5)
        floor = floor or min(times["grep"])
        for name, scope in [("all", "--all"), ("project", "one project")]:
            speed = times.ratio("grep", name)
            bench.report(f"`grep -F`, x search: {what}, {scope}", speed, 20, at_least=True)
    bench.report("building the index, x `grep -F` of a rare word", building / floor)
    bench.report("its peak memory, MB", peak)
    bench.report("its size, x the store's", box.bytes_on_disk() / store - 1)


def show_and_why(bench: Bench, large: Sandbox, small: Sandbox) -> None:
    def references(box: Sandbox) -> dict[str, list[str]]:
        events = box.json_lines("events", "--session", TODAY, "--json", "-n0")
        edits = [event for event in events if event["data"].get("action") == "edit"]
        [(path, _)] = Counter(edit["data"]["files"][0]["path"] for edit in edits).most_common(1)
        if not box.json_lines("why", path, "--json")[0]["changes"]:
            raise RuntimeError(f"why knows nothing of {path}")
        return {
            "show of an event": ["show", str(edits[0]["seq"])],
            "show of a breadcrumb": ["show", edits[0]["breadcrumb"]],
            "show of a session": ["show", TODAY],
            "why of a file": ["why", path],
            "why of a line": ["why", f"{path}:1"],
            "why of a range": ["why", f"{path}:1-20"],
        }

    in_small = references(small)
    for what, args in references(large).items():
        contenders = {"large": large.command(*args), "small": small.command(*in_small[what])}
        ratio = interleave(contenders, ROUNDS).ratio("large", "small")
        bench.report(f"{what}: a million events, x one day", ratio, 2)


def status_line(bench: Bench, box: Sandbox) -> None:
    """Each line follows a new event, as it does in the client."""
    box.sh("git init -q; git commit -q --allow-empty -m Start")
    numbers = itertools.count()
    for events in (200, 20_000):
        session = Session(events, box.project, LAST_START, lean=True)
        session.write(box.root / "session.jsonl", events=events)
        box.out("import", box.root / "session.jsonl")

        def hook(session_id: str = session.id) -> Command:
            call = f"call-{next(numbers)}"
            fields = {"tool_input": {"command": f"ls {call}"}, "tool_response": {"stdout": call}}
            payload = box.payload(
                session_id, "PostToolUse", tool_name="Bash", tool_use_id=call, **fields
            )
            return box.command("hook", stdin=payload)

        status = box.payload(session.id, "Status")
        line = box.command("statusline", stdin=status)
        times = interleave({"cat": box.floor(status), "line": line, "hook": hook}, rounds=300)
        what = f"statusline, session of {events:,} events"
        bench.report(f"{what}, x cat", times.ratio("line", "cat"), 2.5)
        bench.report(f"{what}, x a hook", times.ratio("line", "hook"))
