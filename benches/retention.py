"""How much of what matters is in the `compact` briefing at the end of a session.

    python3 benches/retention.py LABELS.jsonl [MORE.jsonl...] [--binary PATH]

Each line of LABELS is {"file": ..., "text": a prompt, "constraints": [exact parts of it]}, in the
order they were typed. `file`, relative to LABELS, is a transcript or a log of hook payloads. MORE
names transcripts without labels, which are scored on their edited files alone.

A constraint counts if it stands there verbatim, white space aside; an edited file, if its name
does. The baselines are the newest prompts that fit the same budget, and the client's own last
summary. That is scored only on what came before it, and gets nothing for a paraphrase.
"""

import argparse
import json
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from common import REPOSITORY, Bench, Sandbox

SAMPLE_LABELS = REPOSITORY.parent / "shared/samples/prompts.model-labelled.jsonl"
DEFAULT_BUDGET, SMALL_BUDGET = 8000, 2000
TARGETS = {("constraints", "briefing"): 95, ("constraints", f"briefing in {SMALL_BUDGET}"): 75}
SUMMARY = "the client's last summary"


@dataclass
class Session:
    id: str
    prompts: list[tuple[int, str]] = field(default_factory=list)
    summary: tuple[int, str] | None = None
    # By kind, each with the position of the event that first told of it.
    wanted: dict[str, list[tuple[int, str]]] = field(default_factory=lambda: defaultdict(list))


def run(bench: Bench) -> None:
    if SAMPLE_LABELS.is_file():
        evaluate(bench, SAMPLE_LABELS, sorted(SAMPLE_LABELS.parent.glob("transcripts/*.jsonl")))
    else:
        print(f"  skipped: there is no {SAMPLE_LABELS}; see `python3 benches/retention.py --help`")


def evaluate(bench: Bench, labels: Path, more: Sequence[Path]) -> None:
    by_file: dict[Path, list[Any]] = {path.resolve(): [] for path in more}
    for line in filter(bytes.strip, labels.read_bytes().splitlines()):
        label = json.loads(line)
        by_file.setdefault((labels.parent / label["file"]).resolve(), []).append(label)
    found: Counter[tuple[str, str]] = Counter()
    total: Counter[tuple[str, str]] = Counter()
    misses = []
    for path, its_labels in by_file.items():
        with bench.sandbox() as box:
            take_in(box, path)
            for session in sessions(box, its_labels):
                for key, wanted, missed in score(box, session):
                    total[key] += len(wanted)
                    found[key] += len(wanted) - len(missed)
                    if missed and key[1].startswith("briefing"):
                        misses.append(f"{key[1]}, {path.name}, {key[0]}: {missed}")
    for key in sorted(+total):
        what = f"{key[0]}: {key[1]}, % ({found[key]}/{total[key]})"
        bench.report(what, 100 * found[key] / total[key], TARGETS.get(key), at_least=True)
    for miss in sorted(misses):
        print(f"  not in the {miss}")


def take_in(box: Sandbox, path: Path) -> None:
    with path.open(encoding="utf-8", errors="replace") as file:
        if '"hook_event_name"' not in file.readline():
            box.out("import", path)
            return
        file.seek(0)
        for payload in filter(str.strip, file):
            box.out("hook", stdin=payload)


def sessions(box: Sandbox, labels: list[Any]) -> list[Session]:
    found: dict[str, Session] = {}
    for at, event in enumerate(box.json_lines("events", "--all", "--json", "--limit", "0")):
        session = found.setdefault(event["session_id"], Session(event["session_id"]))
        data = event["data"]
        if event["kind"] == "prompt_submitted":
            session.prompts.append((at, data["prompt"]))
        elif event["kind"] == "compaction_summarized" and not event["agent_id"]:
            session.summary = (at, data.get("summary", ""))
        elif event["kind"] == "tool_used":
            edited = session.wanted["edited files"]
            known = {path for _, path in edited}
            edited += [(at, f["path"]) for f in data.get("files", []) if f["path"] not in known]
    for constraint in dict.fromkeys(each for label in labels for each in label["constraints"]):
        saying = [
            (session, times[0])
            for session in found.values()
            if (times := [at for at, text in session.prompts if flat(constraint) in flat(text)])
        ]
        if not saying:
            raise SystemExit(f"no recorded prompt holds the labelled {constraint!r}")
        session, at = saying[0]
        session.wanted["constraints"].append((at, constraint))
    return [session for session in found.values() if any(session.wanted.values())]


def score(box: Sandbox, session: Session) -> Iterator[tuple[tuple[str, str], list[str], list[str]]]:
    """For each kind of thing and each text: what it should hold, and what it lacks of that."""
    brief = ("brief", "--session", session.id, "--source", "compact")
    texts = {
        "briefing": box.out(*brief),
        f"briefing in {SMALL_BUDGET}": box.out(*brief, "--budget", str(SMALL_BUDGET)),
        "newest prompts": newest_prompts(session, DEFAULT_BUDGET),
        f"newest prompts in {SMALL_BUDGET}": newest_prompts(session, SMALL_BUDGET),
    }
    if session.summary:
        texts[SUMMARY] = session.summary[1]
    for name, text in texts.items():
        until = session.summary[0] if session.summary and name == SUMMARY else sys.maxsize
        for kind, items in session.wanted.items():
            wanted = [item for at, item in sorted(items) if at < until]
            lacking = out_of_order if kind == "constraints" else unnamed
            yield (kind, name), wanted, lacking(wanted, text)


def newest_prompts(session: Session, budget: int) -> str:
    kept = ""
    for _, prompt in reversed(session.prompts):
        if len(prompt) + 1 + len(kept) > budget:
            break
        kept = f"{prompt}\n{kept}"
    return kept


def out_of_order(constraints: list[str], text: str) -> list[str]:
    """Those that are missing, or stand before one that was said earlier."""
    # The latest request is shown first, and labelled as the latest.
    sections = sorted(re.split(r"(?m)^(?=## )", text), key=lambda s: s.startswith("## Latest"))
    rest, missed = flat("\n".join(sections)), []
    for constraint in constraints:
        if (at := rest.find(flat(constraint))) < 0:
            missed.append(constraint)
        else:
            rest = rest[at:]
    return missed


def unnamed(paths: list[str], text: str) -> list[str]:
    """Namesakes must be told apart by their folder."""
    names = Counter(Path(path).name for path in paths)

    def is_named(path: Path) -> bool:
        ending = path.name if names[path.name] == 1 else str(Path(*path.parts[-2:]))
        return bool(re.search(rf"(?<![\w.-]){re.escape(ending)}(?!\w)", text))

    return [path for path in paths if not is_named(Path(path))]


def flat(text: str) -> str:
    return " ".join(re.sub(r"(?m)^> ?", "", text).split())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("labels", type=Path)
    parser.add_argument("more", type=Path, nargs="*")
    parser.add_argument("--binary", type=Path, default=REPOSITORY / "target/release/hookctl")
    args = parser.parse_args()
    own = Bench(args.binary.resolve(), REPOSITORY / "target/bench")
    own.heading("retention")
    evaluate(own, args.labels, args.more)
    sys.exit(1 if own.missed else 0)
