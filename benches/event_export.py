"""`export events` and its import: time against size, and memory."""

import statistics
from datetime import timedelta

from common import Bench, Sandbox
from common.stores import LAST_START
from common.transcripts import Session

FEW, MANY = 50, 500
ROUNDS = 3


def run(bench: Bench) -> None:
    with bench.sandbox() as few, bench.sandbox() as many:
        fill(few, FEW)
        fill(many, MANY)
        rounds = [(round_trip(bench, few), round_trip(bench, many)) for _ in range(ROUNDS)]
    for at, step in enumerate(["export", "import"]):
        ratio = statistics.median(large[at] / small[at] for small, large in rounds)
        bench.report(f"{step} of {MANY} sessions, x {FEW} sessions", ratio, 12)
    with bench.day() as day, bench.million() as million:
        small, large = (
            box.command("export", "events", "--all").seconds_and_peak() for box in (day, million)
        )
    bench.report("export of a million events: peak memory, x a day's", large[1] / small[1], 1.5)
    bench.report("its peak memory, MB", large[1])
    bench.report("its time, s", large[0])


def fill(box: Sandbox, sessions: int) -> None:
    folder = box.root / "transcripts"
    for age in range(sessions):
        session = Session(age, box.project, LAST_START - timedelta(hours=2 * age), lean=True)
        session.write(folder / f"{session.id}.jsonl", events=200)
    box.out("import", folder)


def round_trip(bench: Bench, source: Sandbox) -> tuple[float, float]:
    """The seconds that the export and the import take."""
    path = source.root / "events.jsonl"
    exporting = source.command("export", "events", "--all", "--out", path).seconds()
    with bench.sandbox() as copy:
        importing = copy.command("import", path).seconds()
        newest = ["events", "--all", "--json"]
        if copy.out(*newest) != source.out(*newest):
            raise RuntimeError("the copy differs")
    return exporting, importing
