"""Many short sessions in one project."""

import shutil

from .sandbox import Sandbox
from .stores import BETWEEN_STARTS, LAST_START
from .transcripts import Session

EVENTS_PER_SESSION = 12


def fill(box: Sandbox, sessions: int) -> None:
    folder = box.root / "transcripts"
    for age in range(sessions):
        session = Session(age, box.project, LAST_START - age * BETWEEN_STARTS, lean=True)
        session.write(folder / f"{session.id}.jsonl", events=EVENTS_PER_SESSION)
    box.out("import", folder)
    shutil.rmtree(folder)
