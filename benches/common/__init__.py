"""What the benchmarks share.

def run(bench: Bench) -> None:
    with bench.million() as box:
        times = interleave({"cat": box.floor(), "events": box.command("events")}, rounds=50)
        bench.report("events, x cat", times.ratio("events", "cat"), target=5)
"""

from .bench import REPOSITORY, Bench
from .sandbox import Sandbox
from .timing import Command, Times, interleave, percentile

__all__ = ["REPOSITORY", "Bench", "Command", "Sandbox", "Times", "interleave", "percentile"]
