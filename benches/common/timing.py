"""Times whole processes, from spawn to exit."""

import contextlib
import os
import random
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

# A child's peak counts its parent's memory at the spawn, so a small parent stands between.
SMALL_PARENT = """import os, sys
_, status, usage = os.wait4(os.posix_spawn(sys.argv[2], sys.argv[2:], os.environ), 0)
open(sys.argv[1], "w").write(str(usage.ru_maxrss))
sys.exit(status != 0)"""


@dataclass
class Command:
    argv: list[str]
    env: Mapping[str, str]
    folder: Path
    stdin: Path | None = None

    def seconds(self) -> float:
        """Runs it once, with stdout thrown away. It must succeed."""
        files = [
            (os.POSIX_SPAWN_OPEN, 0, str(self.stdin or os.devnull), os.O_RDONLY, 0),
            (os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0),
        ]
        with contextlib.chdir(self.folder):
            start = time.perf_counter()
            child = os.posix_spawn(self.argv[0], self.argv, self.env, file_actions=files)
            _, status = os.waitpid(child, 0)
            elapsed = time.perf_counter() - start
        if status:
            raise RuntimeError(f"{self.argv} ended with wait status {status}")
        return elapsed

    def seconds_and_peak(self) -> tuple[float, float]:
        """For long runs: the time, and the peak resident memory in MB (never below about 9)."""
        with tempfile.NamedTemporaryFile("r") as peak:
            argv = [sys.executable, "-SIc", SMALL_PARENT, peak.name, *self.argv]
            elapsed = Command(argv, self.env, self.folder, self.stdin).seconds()
            return elapsed, int(peak.read()) * (1 if sys.platform == "darwin" else 1024) / 1e6


class Times(dict[str, list[float]]):
    """Each contender's seconds."""

    def ratio(self, name: str, floor: str, share: float = 0.5) -> float:
        """A percentile of one, by default the median, over the median of the other."""
        return percentile(self[name], share) / statistics.median(self[floor])


def interleave(
    contenders: Mapping[str, Command | Callable[[], Command]], rounds: int, warm_up: int = 1
) -> Times:
    """Runs each once a round, in a shuffled order, so that a busy spell hits all alike.

    A function is called before each of its runs, outside the timing: to write a fresh payload, say.
    """
    times, order, shuffler = Times(), list(contenders), random.Random(0)
    for number in range(-warm_up, rounds):
        shuffler.shuffle(order)
        for name in order:
            contender = contenders[name]
            elapsed = (contender() if callable(contender) else contender).seconds()
            if number >= 0:
                times.setdefault(name, []).append(elapsed)
    return times


def percentile(values: Sequence[float], share: float) -> float:
    return sorted(values)[min(len(values) - 1, int(len(values) * share))]
