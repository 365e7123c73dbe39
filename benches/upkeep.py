"""Hooks beside a held lock, a damaged store or a stalled git, and what privacy costs them."""

import contextlib
import fcntl
import os
import sqlite3
import uuid
from collections.abc import Callable, Iterator

from common import Bench, Command, Sandbox, interleave

BUDGET_MS = 250
HELD_SECONDS = 10
GIT_DEADLINE_SECONDS = 1


def run(bench: Bench) -> None:
    for name, obstacle in [
        ("our lock held for 10 s", our_lock),
        ("SQLite's lock held for 10 s", sqlite_lock),
    ]:
        with bench.day() as box:
            beside(bench, box, name, obstacle)
    with bench.day() as box:
        (box.data / "events.db-wal").unlink(missing_ok=True)
        (box.data / "events.db").write_text("no database " * 999)
        with no_warnings():
            slowest = max(tool_call(box)().seconds() for _ in range(100))
        bench.report("slowest hook on a damaged store, ms", slowest * 1000, target=BUDGET_MS)
    stalled_git(bench)
    with bench.day() as box:
        contenders = {
            name: huge_prompt(box, unit) for name, unit in [("plain", "word "), ("worst", "key=")]
        }
        times = interleave(contenders, rounds=5)
        bench.report("a 10 MB prompt of `key=`, x one of words", times.ratio("worst", "plain"))
    with bench.day() as plain, bench.day() as forgetful, bench.day() as excluding:
        for number in range(3):
            forgetful.out("forget", "--yes", "--match", f"secret number {'9' * number}")
        (excluding.data / "config.toml").write_text(
            "[exclude]\nprojects = ['~/clients', 'nda-*']\npaths = ['private/', '*.vault']\n"
        )
        boxes = {"plain": plain, "forgetful": forgetful, "excluding": excluding}
        times = interleave({name: tool_call(box) for name, box in boxes.items()}, rounds=300)
        bench.report("hook after 3 forgotten texts, x plain", times.ratio("forgetful", "plain"))
        bench.report("hook with 4 exclusions, x plain", times.ratio("excluding", "plain"))


def stalled_git(bench: Bench) -> None:
    with bench.million() as box:
        git = box.root / "stalled/git"
        git.parent.mkdir()
        git.write_text("#!/bin/sh\nexec /bin/sleep 30\n")
        git.chmod(0o755)
        floor = box.floor(tool_call(box)().stdin)
        box.env["PATH"] = str(git.parent)
        times = interleave({"cat": floor, "hook": tool_call(box)}, rounds=1000)
        what = "a million events, git stalled, no transcript"
        bench.report(f"{what}: p99, x cat", times.ratio("hook", "cat", 0.99))
        start = box.payload("upkeep", "SessionStart", source="startup")
        with no_warnings():
            seconds = box.command("hook", stdin=start).seconds()
        bench.report("  its briefing, x git's deadline", seconds / GIT_DEADLINE_SECONDS, 1.1)


def huge_prompt(box: Sandbox, unit: str) -> Callable[[], Command]:
    text = unit * (10_000_000 // len(unit))
    return lambda: box.command(
        "hook",
        stdin=box.payload("upkeep", "UserPromptSubmit", prompt=text, prompt_id=str(uuid.uuid4())),
    )


def beside(
    bench: Bench,
    box: Sandbox,
    name: str,
    obstacle: Callable[[Sandbox], contextlib.AbstractContextManager[None]],
) -> None:
    times: list[float] = []
    with obstacle(box), no_warnings():
        while sum(times) < HELD_SECONDS:
            times.append(tool_call(box)().seconds())
    stored = box.json_lines("events", "--session", "upkeep", "--json", "--limit", "0")
    bench.report(f"slowest hook, {name}, ms", max(times) * 1000, target=BUDGET_MS)
    bench.report("  events lost or doubled", abs(len(stored) - len(times)), target=0)


def tool_call(box: Sandbox) -> Callable[[], Command]:
    def fresh() -> Command:
        payload = box.payload(
            "upkeep",
            "PostToolUse",
            transcript_path=str(box.root / "missing.jsonl"),
            tool_name="Bash",
            tool_use_id=str(uuid.uuid4()),
            tool_input={"command": "grep -rn retry src"},
            tool_response={"stdout": "src/upload.rs:12:    let retry = config.retry()?;\n" * 30},
        )
        return box.command("hook", stdin=payload)

    return fresh


@contextlib.contextmanager
def our_lock(box: Sandbox) -> Iterator[None]:
    with (box.data / "events.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


@contextlib.contextmanager
def sqlite_lock(box: Sandbox) -> Iterator[None]:
    with contextlib.closing(sqlite3.connect(box.data / "events.db")) as db:
        db.execute("BEGIN IMMEDIATE")
        yield


@contextlib.contextmanager
def no_warnings() -> Iterator[None]:
    """Each hook says that it spooled, on the stderr that it inherits."""
    kept = os.dup(2)
    with open(os.devnull, "w") as nowhere:
        os.dup2(nowhere.fileno(), 2)
    try:
        yield
    finally:
        os.dup2(kept, 2)
        os.close(kept)
