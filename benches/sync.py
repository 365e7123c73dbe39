"""Syncing 100 new events: on a store of a million, against a store of a thousand."""

import contextlib
import shutil
import statistics
from datetime import timedelta

from common import Bench, Sandbox
from common.stores import LAST_START
from common.transcripts import Session

ROUNDS = 11


class Pair:
    """Two machines that are in step, and the times of their later syncs."""

    def __init__(self, sender: Sandbox, receiver: Sandbox) -> None:
        self.sender, self.receiver = sender, receiver
        self.remote = sender.root / "memory.git"
        sender.sh(f"git init -q --bare '{self.remote}'")
        self.first_seconds, self.first_peak = sender.command(
            "sync", "--remote", self.remote
        ).seconds_and_peak()
        # A copy is in step already, which saves receiving a million events first.
        shutil.copytree(sender.data, receiver.data, ignore=shutil.ignore_patterns("machine"))
        self.times: dict[str, list[float]] = {"sending": [], "receiving": [], "nothing new": []}

    def round(self, number: int) -> None:
        session = add_session(self.sender, number, events=100)
        self.times["sending"].append(self.sender.command("sync").seconds())
        self.times["receiving"].append(self.receiver.command("sync").seconds())
        self.times["nothing new"].append(self.sender.command("sync").seconds())
        arrived = self.receiver.json_lines("events", "--json", "-n", "0", "--session", session)
        if len(arrived) < 90:
            raise RuntimeError(f"only {len(arrived)} events arrived")


def add_session(box: Sandbox, number: int, events: int) -> str:
    session = Session(10_000 + number, box.project, LAST_START + timedelta(days=number))
    path = box.root / "new.jsonl"
    session.write(path, events=events)
    box.out("import", path)
    return session.id


def run(bench: Bench) -> None:
    with contextlib.ExitStack() as stack:
        thousand, million = stack.enter_context(bench.day()), stack.enter_context(bench.million())
        add_session(thousand, 1, events=800)
        small, large = (
            Pair(box, stack.enter_context(bench.sandbox())) for box in (thousand, million)
        )
        for number in range(2, 2 + ROUNDS):
            for pair in (small, large) if number % 2 else (large, small):
                pair.round(number)
        for step, target in [("sending", 2), ("receiving", 2), ("nothing new", None)]:
            few, many = (statistics.median(pair.times[step]) for pair in (small, large))
            bench.report(f"{step}: a million, x a thousand", many / few, target)
        bench.report("sending 100 events, ms", statistics.median(large.times["sending"]) * 1000)
        bench.report("the first sync of a million, s", large.first_seconds)
        bench.report("its peak memory, git's included, MB", large.first_peak)
        size = sum(path.stat().st_size for path in large.remote.rglob("*") if path.is_file())
        bench.report("the remote's size, x the store's", size / million.bytes_on_disk())
