"""What a hook costs beside `cat` on the same payload, and how that grows with the store."""

import itertools
import json
import re
import shutil
import statistics
import subprocess
import uuid
from collections import defaultdict
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from common import REPOSITORY, Bench, Sandbox
from common.stores import TODAY
from common.timing import Command, Times, interleave
from common.transcripts import Session

RECORDINGS = REPOSITORY / "tests/recordings"
RECORDED = {"UserPromptSubmit", "PreToolUse", "PostToolUse", "PostToolUseFailure", "Stop"}
IDS = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|(?<=toolu_)[0-9a-f]{24}")
Payload = dict[str, Any]


def run(bench: Bench) -> None:
    with bench.sandbox() as box:
        box.sh(f"sh '{RECORDINGS}/restore.sh' workday '{box.project}'")
        working_days(bench, box)
        large_edit(bench, box)
        memory(bench, box)
    growth(bench)
    long_session(bench)
    large_repository(bench)


def days(box: Sandbox) -> Iterator[Payload]:
    """The recorded day over and over, under fresh ids: a duplicate would measure nothing."""
    day = (RECORDINGS / "workday.jsonl").read_text().replace("/home/dev/project", str(box.project))
    while True:
        yield from map(json.loads, with_fresh_ids(day).splitlines())


def with_fresh_ids(text: str) -> str:
    fresh: dict[str, str] = defaultdict(lambda: str(uuid.uuid4()))
    return IDS.sub(lambda match: fresh[match[0]], text)


def hook(box: Sandbox, payload: Payload) -> Command:
    stdin = box.root / "payload.json"
    stdin.write_text(json.dumps(payload))
    return box.command("hook", stdin=stdin)


def start(box: Sandbox, source: str, session: str | None = None) -> Callable[[], Command]:
    """A start that repeats nothing: a new session, or the same one after another PreCompact."""

    def prepare() -> Command:
        common = {"session_id": session or str(uuid.uuid4()), "cwd": str(box.project)}
        if session:
            hook(box, common | {"hook_event_name": "PreCompact", "trigger": "auto"}).seconds()
        return hook(box, common | {"hook_event_name": "SessionStart", "source": source})

    return prepare


def working_days(bench: Bench, box: Sandbox) -> None:
    times = Times()
    for number, payload in enumerate(itertools.islice(days(box), 3000)):
        event, command = payload["hook_event_name"], hook(box, payload)
        pair = [
            ("record" if event in RECORDED else event, command),
            ("cat", box.floor(command.stdin)),
        ]
        # The second of two spawns waits longer on a busy machine, so they take turns.
        for name, each in pair if number % 2 else reversed(pair):
            times.setdefault(name, []).append(each.seconds())
    floor = statistics.median(times["cat"])
    bench.report("recording, median / cat", times.ratio("record", "cat"), 2.0)
    bench.report("recording, mean / cat", statistics.mean(times["record"]) / floor, 2.5)
    bench.report("recording, 99th percentile / cat", times.ratio("record", "cat", 0.99))
    bench.report("SessionStart with its briefing / cat", times.ratio("SessionStart", "cat"), 6)
    bench.report("cat, in milliseconds", floor * 1000)


def large_edit(bench: Bench, box: Sandbox) -> None:
    def edit() -> Command:
        change = {"file_path": str(box.project / "big.py"), "old_string": "a", "new_string": "b"}
        response = {"originalFile": 'name = "value"  # a line of source\n' * 28_000}
        fields = {"tool_name": "Edit", "tool_input": change, "tool_response": response}
        common = {"session_id": "large", "cwd": str(box.project), "tool_use_id": str(uuid.uuid4())}
        return hook(box, common | fields | {"hook_event_name": "PostToolUse"})

    times = interleave({"cat": lambda: box.floor(edit().stdin), "edit": edit}, rounds=100)
    bench.report("recording a 1 MB Edit / cat", times.ratio("edit", "cat"), 10)


def memory(bench: Bench, box: Sandbox) -> None:
    """Through GNU time, because a child's peak starts at its parent's size."""
    if not shutil.which("time"):
        print("  (peak memory needs GNU time)")
        return
    peaks: dict[str, float] = defaultdict(float)
    for payload in itertools.islice(days(box), 280):
        command, event = hook(box, payload), payload["hook_event_name"]
        argv = ["time", "-f", "%M", *command.argv]
        ran = subprocess.run(
            argv, input=json.dumps(payload), env=box.env, capture_output=True, text=True
        )
        name = "record" if event in RECORDED else event
        peaks[name] = max(peaks[name], int(ran.stderr.split()[-1]) * 1024 / 1e6)
    bench.report("peak MB, recording", peaks["record"], 6)
    bench.report("peak MB, briefing, git included", peaks["SessionStart"], 12)


def growth(bench: Bench) -> None:
    with bench.million() as large, bench.day() as small:
        readers: dict[str, Callable[[Sandbox], Command | Callable[[], Command]]] = {
            "events": lambda box: box.command("events"),
            "sessions": lambda box: box.command("sessions"),
            "sessions --json": lambda box: box.command("sessions", "--json"),
            "compact briefing": lambda box: start(box, "compact", TODAY),
            "startup briefing": lambda box: start(box, "startup"),
        }
        for name, reader in readers.items():
            times = interleave({"large": reader(large), "small": reader(small)}, rounds=60)
            bench.report(f"{name}, a million events / one day", times.ratio("large", "small"), 1.5)
        with Sandbox(bench.binary, large.project) as empty:
            times = interleave({"large": recorder(large), "empty": recorder(empty)}, rounds=1000)
        bench.report("recording, a million events / none", times.ratio("large", "empty"), 1.15)


def recorder(box: Sandbox) -> Callable[[], Command]:
    payloads = (payload for payload in days(box) if payload["hook_event_name"] in RECORDED)
    return lambda: hook(box, next(payloads))


def long_session(bench: Bench) -> None:
    with bench.sandbox() as long, bench.sandbox() as short:
        starts = {}
        for box, events in ((long, 20_000), (short, 200)):
            box.sh("git init -q; git commit -q --allow-empty -m Start")
            session = Session(0, box.project, datetime(2026, 6, 1, tzinfo=UTC), lean=True)
            session.write(transcript := box.root / "transcript.jsonl", events=events)
            box.out("import", transcript)
            # The client never compacts a session in which no hook has run.
            prompt = {"hook_event_name": "UserPromptSubmit", "prompt": "go on"}
            hook(box, prompt | {"session_id": session.id, "cwd": str(box.project)}).seconds()
            starts[str(events)] = start(box, "compact", session.id)
        first = long.command("brief", "--source", "compact", "--session", session.id).seconds()
        times = interleave(starts, rounds=60)
    bench.report("briefing, a session of 20,000 events / of 200", times.ratio("20000", "200"), 3)
    bench.report("  the first, before its fold is saved", first / statistics.median(times["200"]))


def large_repository(bench: Bench) -> None:
    with bench.sandbox() as box:
        for number in range(50_000):
            file = box.project / Path(f"d{number % 500}/f{number}.txt")
            file.parent.mkdir(exist_ok=True)
            file.write_text(str(number % 100))
        # Files as new as the index would be read again by every status.
        box.sh("git init -q; git add .; git commit -qm Start; sleep 1; git status")
        status = box.program("git", "--no-optional-locks", "status", "--porcelain")
        times = interleave({"git": status, "briefing": start(box, "startup")}, rounds=30)
    bench.report("briefing among 50,000 files / git status", times.ratio("briefing", "git"), 1.1)
