"""What a topic is handed: sandboxes, the standard stores, and the table of results."""

from pathlib import Path

from . import stores
from .sandbox import Sandbox

REPOSITORY = Path(__file__).resolve().parents[2]


class Bench:
    def __init__(self, binary: Path, cache: Path) -> None:
        self.binary, self.cache = binary, cache
        self.missed = 0

    def sandbox(self) -> Sandbox:
        """An empty store and an empty project."""
        return Sandbox(self.binary)

    def day(self) -> Sandbox:
        """A copy of a store with one day's work: the session `stores.TODAY`, in a repository."""
        return stores.copy(self.binary, self.cache, sessions=1)

    def million(self) -> Sandbox:
        """The same day, after 4,999 more sessions in 50 projects: a million events."""
        return stores.copy(self.binary, self.cache, sessions=5000)

    def heading(self, topic: str) -> None:
        print(f"\n{topic:<58}{'figure':>12}{'target':>12}", flush=True)

    def report(
        self, what: str, figure: float, target: float | None = None, *, at_least: bool = False
    ) -> None:
        """One row. The target is a ceiling unless `at_least`."""
        row = f"  {what:<56}{figure:>12,.{0 if abs(figure) >= 1000 else 2}f}"
        if target is not None:
            is_met = figure >= target if at_least else figure <= target
            self.missed += not is_met
            row += f"{'>=' if at_least else '<='} {target:g}".rjust(12)
            row += "" if is_met else "  MISSED"
        print(row, flush=True)
