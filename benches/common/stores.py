"""The standard stores: generated transcripts, imported once and kept.

They are built again when the generator or the binary's schema changes. Their projects stay in the
cache and are shared, so a benchmark must not change the files there.
"""

import contextlib
import fcntl
import hashlib
import shutil
import sqlite3
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

from .sandbox import Sandbox
from .transcripts import Session, prose

PROJECTS = 50
EVENTS_PER_SESSION = 200
LAST_START = datetime(2026, 6, 1, 9, tzinfo=UTC)
BETWEEN_STARTS = timedelta(hours=2)
# The newest session of every standard store. It is in the first project, which is a repository.
TODAY = Session(0, Path(), LAST_START).id


def copy(binary: Path, cache: Path, sessions: int) -> Sandbox:
    """A sandbox in the first project, with its own copy of the store."""
    projects = cache / "projects"
    box = Sandbox(binary, projects / "project-0")
    with (cache / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        _make_projects(box)
        kept = cache / f"store-{sessions}-{_format(binary)}"
        if not kept.exists():
            for outdated in cache.glob(f"store-{sessions}-*"):
                shutil.rmtree(outdated)
            _build(binary, projects, sessions, kept)
        shutil.copytree(kept, box.data)
    return box


def _make_projects(box: Sandbox) -> None:
    if (box.project / ".git").exists():
        return
    for number in range(1, PROJECTS):
        # Each its own repository, or they would be parts of the one that the cache may lie in.
        box.sh(f"git init -q '../project-{number}'")
    for path in prose().paths:
        (box.project / path).parent.mkdir(parents=True, exist_ok=True)
        (box.project / path).write_text(f"// {path}\n")
    box.sh("git init -q; git add .; git commit -qm Start")


def _format(binary: Path) -> str:
    with Sandbox(binary) as box:
        box.out("sessions", "--all")
        with contextlib.closing(sqlite3.connect(box.data / "events.db")) as db:
            schema = db.execute("SELECT sql FROM sqlite_master").fetchall()
            for pragma in ("user_version", "page_size"):
                schema += db.execute(f"PRAGMA {pragma}").fetchall()
    sources = [Path(__file__).with_stem(name) for name in ("prose", "transcripts", "stores")]
    parts = [repr(schema), *(path.read_text() for path in sources)]
    return hashlib.sha256("".join(parts).encode()).hexdigest()[:12]


def _build(binary: Path, projects: Path, sessions: int, kept: Path) -> None:
    print(f"  (building the store of {sessions:,} sessions, once)", file=sys.stderr, flush=True)
    with Sandbox(binary) as box:
        folder = box.root / "transcripts"
        for age in reversed(range(sessions)):
            cwd, start = projects / f"project-{age % PROJECTS}", LAST_START - age * BETWEEN_STARTS
            session = Session(age, cwd, start, lean=True)
            session.write(folder / f"{session.id}.jsonl", events=EVENTS_PER_SESSION)
            if age % 250 == 0:
                box.out("import", folder)
                shutil.rmtree(folder)
        unfinished = kept.with_suffix(".new")
        shutil.move(box.data, unfinished)
        unfinished.rename(kept)
