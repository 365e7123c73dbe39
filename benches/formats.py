"""Deltas and session-ctx: how exports and imports grow, and what SessionEnd costs."""

import itertools
import shutil
import statistics
from collections.abc import Callable
from contextlib import ExitStack

from common import Bench, Command, Sandbox, interleave
from common.history import fill

FEW, MANY = 1_000, 10_000
ROUNDS = 3


def run(bench: Bench) -> None:
    with ExitStack() as stack:
        few, many = (stack.enter_context(bench.sandbox()) for _ in range(2))
        fill(few, FEW)
        fill(many, MANY)
        jobs = {
            "export delta": lambda box: export(box, "delta"),
            "export session-ctx": lambda box: export(box, "session-ctx"),
            "import of deltas": lambda box: take_in(box, "delta"),
            "import of session-ctx": lambda box: take_in(box, "session-ctx"),
        }
        for name, job in jobs.items():
            bench.report(f"{name}: {MANY:,} sessions, x {FEW:,}", growth(job, few, many), 12)
        session_end(bench, few, many)


def growth(job: Callable[[Sandbox], Command], few: Sandbox, many: Sandbox) -> float:
    times = interleave({"few": lambda: job(few), "many": lambda: job(many)}, ROUNDS, warm_up=0)
    return times.ratio("many", "few")


def export(box: Sandbox, kind: str) -> Command:
    """From nothing: no earlier export, no ids given, no cache."""
    for folder in (box.root / kind, box.data / "cache", box.data / "memory"):
        shutil.rmtree(folder, ignore_errors=True)
    (box.data / "exports.db").unlink(missing_ok=True)
    return box.command("export", kind, "--out", f"{box.root / kind}/")


def take_in(box: Sandbox, kind: str) -> Command:
    """Into an empty store."""
    store = box.root / "other"
    shutil.rmtree(store, ignore_errors=True)
    command = box.command("import", box.root / kind)
    command.env = {**box.env, "HOOKCTL_HOME": str(store)}
    return command


def session_end(bench: Bench, few: Sandbox, many: Sandbox) -> None:
    numbers = itertools.count()

    def ending(box: Sandbox) -> Command:
        session = f"session-{next(numbers)}"
        prompt = box.payload(session, "UserPromptSubmit", prompt="Bound the upload queue.")
        box.command("hook", stdin=prompt).seconds()
        return box.command("hook", stdin=box.payload(session, "SessionEnd", reason="other"))

    for box in (few, many):
        box.out("export", "delta")
    contenders: dict[str, Command | Callable[[], Command]] = {
        "few": lambda: ending(few),
        "many": lambda: ending(many),
        "cat": few.floor(),
    }
    times = interleave(contenders, rounds=40)
    if len(list((many.data / "memory").rglob("session-delta-*"))) != MANY + 41:
        raise RuntimeError("a session's delta was not written")
    bench.report(f"SessionEnd: {MANY:,} sessions, x {FEW:,}", times.ratio("many", "few"), 1.5)
    bench.report("the same, x cat", times.ratio("many", "cat"))
    bench.report("its median, ms", statistics.median(times["many"]) * 1000)
    bench.report("its slowest, ms", max(times["many"]) * 1000, 1500)
