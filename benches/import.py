"""Importing transcripts: speed and memory on a gigabyte, hooks meanwhile, and bytes on disk."""

import json
import time
from concurrent.futures import ProcessPoolExecutor
from datetime import timedelta
from pathlib import Path

from common import REPOSITORY, Bench, Sandbox, percentile
from common.stores import LAST_START
from common.transcripts import Session

GIGABYTE = 10**9
SAMPLES = REPOSITORY.parent / "shared/samples/transcripts"


def run(bench: Bench) -> None:
    with bench.sandbox() as box:
        one_gigabyte(bench, box)
    with bench.sandbox() as box:
        one_long_line(bench, box)
    with bench.sandbox() as box:
        on_disk(bench, box)
    if SAMPLES.is_dir():
        with bench.sandbox() as box:
            report_size(bench, box, "real transcripts", SAMPLES)
    else:
        print(f"  skipped: no real transcripts in {SAMPLES}")


def one_gigabyte(bench: Bench, box: Sandbox) -> None:
    path = box.root / "large.jsonl"
    session = Session(1, box.project, LAST_START - timedelta(days=200))
    session.write(path, size=GIGABYTE)
    floor = box.program("jq", "-c", ".", path).seconds()
    hooks: list[float] = []
    spooled = 0
    with ProcessPoolExecutor(1) as pool:
        importing = pool.submit(box.command("import", path).seconds_and_peak)
        while not importing.done():
            prompt = box.payload("live", "UserPromptSubmit", prompt=f"Number {len(hooks)}.")
            hooks.append(box.command("hook", stdin=prompt).seconds())
            spooled += any((box.data / "spool").glob("*.json"))
            time.sleep(0.05)
        seconds, peak = importing.result()
    again = box.command("import", path).seconds()
    counts = {row["session_id"]: row for row in box.json_lines("sessions", "--json")}
    if counts[session.id]["tool_calls"] < session.events / 3:
        raise RuntimeError("the transcript was not imported whole")
    bench.report(f"1 GB ({session.events:,} events), x `jq -c .`", seconds / floor, 1)
    bench.report("the same again, adding nothing, x `jq -c .`", again / floor, 1)
    bench.report("peak memory, MB", peak, 100)
    bench.report(
        f"of {len(hooks)} hooks meanwhile: lost", len(hooks) - counts["live"]["prompts"], 0
    )
    bench.report("sent to the spool", spooled)
    bench.report("their 99th percentile, ms", percentile(hooks, 0.99) * 1000)


def one_long_line(bench: Bench, box: Sandbox) -> None:
    path = box.root / "line.jsonl"
    row = {"type": "user", "sessionId": "s", "cwd": str(box.project), "message": {"content": "@"}}
    before, after = json.dumps(row).rsplit("@", 1)
    with path.open("w") as file:
        file.writelines([before, *["a log line\\n" * 100_000] * 250, after])
    _, peak = box.command("import", path).seconds_and_peak()
    if len(box.json_lines("events", "--json", "--kind", "prompt_submitted")) != 1:
        raise RuntimeError("the long line was not imported")
    bench.report("one line of 300 MB: peak memory, x its size", peak / 300, 10)


def on_disk(bench: Bench, box: Sandbox) -> None:
    folder = box.root / "transcripts"
    for age in range(100):
        session = Session(age, box.project, LAST_START - timedelta(days=age))
        session.write(folder / f"{session.id}.jsonl", events=200)
    report_size(bench, box, "100 generated sessions", folder)


def report_size(bench: Bench, box: Sandbox, what: str, folder: Path) -> None:
    box.out("import", folder)
    box.out("search", "--all", "retry")
    size = sum(path.stat().st_size for path in folder.rglob("*.jsonl"))
    bench.report(f"{what}: store and index, x their size", box.bytes_on_disk() / size, 0.2)
