"""Score the `compact` briefing on real compactions, by what the agent went on to need.

    python3 benches/hindsight.py ~/.claude/projects [--binary PATH] [--labels FILE] [--show]

It only reads the transcripts, and imports each into a store of its own that it then deletes.

hookctl imports a transcript up to the summary, with no git. A *need* was known by then, and is:
  edit, read  a file read or edited before, and edited (or only read) in the next 100 tool calls;
  command     a command that worked and is run again, less cd, pipes, redirections and trivia;
  id          a URL, PR, ticket, hash, other branch, outside path or test name that the user or
              the agent had written, in a later tool input; two per call at most;
  error       an error line that came back, though its program had worked since;
  habit       a command that three sessions of one folder need: it is probably in CLAUDE.md;
  said        any typed sentence of four words or more, whether or not it mattered later;
  lasting     a statement of the user's that is labelled as lasting. A line of the labels is
              {"uuid": a prompt's row, "statements": [{"text": ..., "kind": "rule"}]}.
`work` sums the first five. A text has a file if it has its shortest unambiguous suffix, a command
or id if it has it whole, a sentence or error if it has 60% of its word pairs. A need is *lost* if
the client did not give it: in the summary, the kept messages, the last five files' names, the to-do
list or the plan. It is *dug up* if a prompt or a result then showed it again before its first use.
The baseline lists the latest files, commands and sentences that the client did not give, in no more
characters than the briefing.
"""

import argparse
import json
import lzma
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise, takewhile
from pathlib import Path

from common import REPOSITORY, Bench, Sandbox
from common.steps import WORD, Fact, Json, Step, Text, flat, read_steps

HORIZON = 100  # tool calls after a compaction in which a need counts
REATTACHED = 5  # files that the client names again
SHARE_OF = {1: 0, 2: 0, 3: 0, 4: 0, 6: 5, 7: 5, 9: 8, 10: 8}  # columns; the rest are counts
CORPUS = REPOSITORY.parent / "shared/corpus"


class Case:
    """One compaction: `rows[at]` is its summary."""

    def __init__(self, rows: list[Json], steps: list[Step], at: int, root: str) -> None:
        self.root, self.rows = root, rows[: at + 1]
        ends = [n for n, row in enumerate(rows) if is_summary(row)]
        end = min((n for n in ends if n > at), default=len(rows))
        self.before = [step for step in steps if step.row < at]
        after = [step for step in steps if at < step.row < end]
        last = [step.row for step in after if step.tool][HORIZON - 1 :] or [end]
        self.after = [step for step in after if step.row <= last[0]]
        self.known = [fact for step in reversed(self.before) if step.ok for fact in step.facts]
        self.files = list(dict.fromkeys(k for kind, k in self.known if kind in ("edit", "read")))
        self.given = self.text(self.from_client(rows[at + 1 : end]))

    def text(self, text: str) -> Text:
        return Text(text, self.root, self.files)

    def from_client(self, later: list[Json]) -> str:
        """Older clients do not write down the files that they attach, so those are inferred."""
        start = max((n for n, row in enumerate(self.rows) if "compactMetadata" in row), default=-1)
        kept = flat(self.rows[start].get("compactMetadata", {}).get("preservedMessages")).split()
        said = [row for row in self.rows if row.get("uuid") in kept] + self.rows[-1:]
        around = takewhile(lambda row: row.get("type") != "assistant", self.rows[start:] + later)
        files = [name for row in around if (name := row.get("attachment", {}).get("filename"))]
        lists = {step.tool == "TodoWrite": step.kept for step in self.before if step.kept}
        texts = [row.get("message", {}).get("content") for row in said]
        return flat([texts, files or self.files[:REATTACHED], list(lists.values())])

    def needs(self) -> dict[Fact, bool]:
        """Each need, and whether something showed it again before its first use."""
        spoken = [row["message"] for row in self.rows if row.get("type") == "assistant"]
        seen = self.text(flat([spoken, [step.shown for step in self.before if not step.tool]]))
        edited = {key for step in self.after for kind, key in step.facts if kind == "edit"}
        needs = {fact: False for fact in reversed(self.known) if fact[0] == "said"}
        for n, step in enumerate(self.after):
            for kind, key in step.facts:
                fact = ("edit" if kind == "read" and key in edited else kind, key)
                if fact not in needs and kind != "said" and self.was_known(fact, seen):
                    shown = flat([s.shown for s in self.after[:n] if key[-4:] in s.shown])
                    needs[fact] = kind == "error" or self.text(shown).has(fact)
        # The branch is git's to tell, and an id within a needed command is not a second need.
        told = flat([self.rows[-1].get("gitBranch"), [k for kind, k in needs if kind == "command"]])
        return {f: again for f, again in needs.items() if f[0] != "id" or f[1] not in told}

    def was_known(self, fact: Fact, seen: Text) -> bool:
        if fact[0] == "error":
            hit = next((step for step in self.before if fact in step.facts), None)
            later = [step for step in self.before if hit and step.row > hit.row and step.ok]
            return any(hit and programs(hit) & programs(step) for step in later)
        if fact[0] == "id":
            return seen.has(fact)
        return fact in self.known if fact[0] == "command" else fact[1] in self.files

    def briefing(self, binary: Path) -> str:
        summary = self.rows[-1]
        time = max(row.get("timestamp", "") for row in self.rows)  # the summary's is not the last
        with Sandbox(binary) as box:
            cut = box.root / f"{summary['sessionId']}.jsonl"
            cut.write_text("".join(json.dumps(row) + "\n" for row in self.rows))
            box.out("import", cut)
            where = ("--session", summary["sessionId"], "--at", time)
            return box.out("brief", "--source", "compact", *where).strip()

    def baseline(self, size: int) -> str:
        text = ""
        lost = (k for kind, k in self.known if kind != "id" and not self.given.has((kind, k)))
        for line in dict.fromkeys(lost):
            text += line + "\n" if len(text) + len(line) < size else ""
        return text


def programs(step: Step) -> set[str]:
    return {key.split()[0] for kind, key in step.facts if kind == "command"} or {step.tool}


def repeated(text: str, given: Text) -> float:
    """The share of the letters that lie in a run of four words whose pairs the client gave."""
    words = WORD.findall(text.lower())
    old = [pair in given.pairs for pair in pairwise(words)]
    covered = {n + k for n in range(len(old) - 2) if all(old[n : n + 3]) for k in range(4)}
    return sum(len(words[n]) for n in covered) / max(1, sum(map(len, words)))


def is_summary(row: Json) -> bool:
    return bool(row.get("isCompactSummary")) and not row.get("isSidechain")


def cases(paths: list[Path]) -> Iterator[tuple[Path, Case]]:
    """Every compaction once, from the longest copy of it."""
    files = [f for path in paths for f in (path.rglob("*.jsonl*") if path.is_dir() else [path])]
    done = set()
    for file in sorted(files, key=lambda file: (-file.stat().st_size, file)):
        data = lzma.decompress(file.read_bytes()) if file.suffix == ".xz" else file.read_bytes()
        rows: list[Json] = []
        for line in data.split(b"\n") if b"isCompactSummary" in data else []:
            with suppress(ValueError):
                rows += [row] if isinstance(row := json.loads(line), dict) else []
        root = next((row["cwd"] for row in rows if row.get("cwd")), "/")
        steps = read_steps(rows, root)
        for at, row in enumerate(rows):
            if is_summary(row) and row["uuid"] not in done and steps and steps[0].row < at:
                done.add(row["uuid"])
                yield file, Case(rows, steps, at, root)


def report(scored: list[tuple[Path, Fact, list[bool]]]) -> dict[tuple[str, str], Counter[int]]:
    """Prints the table, and returns its counts by folder and kind."""
    uses = Counter((file.parent, fact) for file, fact in {each[:2] for each in scored})
    table: dict[tuple[str, str], Counter[int]] = defaultdict(Counter)
    for file, fact, (client, brief, base, again) in scored:
        kind = "habit" if fact[0] == "command" and uses[file.parent, fact] >= 3 else fact[0]
        group = kind if kind in ("said", "lasting", "habit") else "work"
        marks = [True, client, brief, client or brief, client or base]
        marks += [not client and dug and by for dug in (True, again) for by in (True, brief, base)]
        for name in {("", kind), ("", group), (file.parent.name, group)}:
            table[name].update(column for column, mark in enumerate(marks) if mark)
    print(f"\n{'':42}needs client  brief   both  +base   lost  brief   base dug up  brief   base")
    for (folder, kind), n in sorted(table.items()):
        shares = {c: f"{n[c] / n[of]:.0%}" if n[of] else "-" for c, of in SHARE_OF.items()}
        cells = "".join(f"{shares.get(column, n[column]):>7}" for column in range(11))
        print(f"{folder[:30] or 'all':32}{kind:8}{cells}")
    return table


def evaluate(bench: Bench, paths: list[Path], labelled: Path | None, show: bool = False) -> None:
    rows = map(json.loads, labelled.read_text().splitlines()) if labelled else ()
    labels = {row["uuid"]: row["statements"] for row in rows}
    scored, sizes, echo = [], [], 0.0
    for file, case in cases(paths):
        text = case.briefing(bench.binary)
        sizes.append(len(text))
        echo += repeated(text, case.given) * len(text)
        brief, base = case.text(text), case.text(case.baseline(len(text)))
        if show:
            print(f"\n===== {file}, row {len(case.rows)}\n{text}\n-----")
        said = (each for row in case.rows for each in labels.get(row.get("uuid"), []))
        lasting = {("lasting", each["text"]): False for each in said if each["kind"] != "habit"}
        for fact, again in (case.needs() | lasting).items():
            client, ours = case.given.has(fact), brief.has(fact)
            scored.append((file, fact, [client, ours, base.has(fact), again]))
            if show and not client:
                print("restored" if ours else "missed", "(dug up)" * again, *fact)
    if not sizes:
        sys.exit(f"No transcript in {', '.join(map(str, paths))} has a compaction.")
    table = report(scored)
    work, lasts = table["", "work"], table["", "lasting"]
    print(f"\n{len(sizes)} compactions, and {work[5]} lost needs of work.")
    if work[5]:
        bench.report("lost needs restored, %", 100 * work[6] / work[5], 70, at_least=True)
        bench.report(
            "lost needs restored, less the baseline's", work[6] - work[7], 0, at_least=True
        )
    if lasts[0]:
        kept = 100 * lasts[3] / lasts[0]
        bench.report("lasting statements in client or briefing, %", kept, 95, at_least=True)
    bench.report("text that repeats the client, %", 100 * echo / sum(sizes), 15)
    bench.report("characters in a briefing", sum(sizes) / len(sizes), 3000)


def run(bench: Bench) -> None:
    if CORPUS.is_dir():
        evaluate(bench, [CORPUS / "claude"], CORPUS / "labels.jsonl")
    else:
        print(f"  skipped: there is no {CORPUS}; see `python3 benches/hindsight.py --help`")


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("paths", nargs="+", type=Path, metavar="FILE_OR_FOLDER")
    parser.add_argument("--binary", type=Path, default=REPOSITORY / "target/release/hookctl")
    parser.add_argument("--labels", type=Path)
    parser.add_argument("--show", action="store_true", help="print briefings and lost needs")
    args = parser.parse_args()
    if not args.binary.is_file():
        parser.error(f"there is no {args.binary}; run `cargo build --release`, or pass --binary")
    for path in filter(None, [*args.paths, args.labels]):
        if not path.exists():
            parser.error(f"there is no {path}")
    bench = Bench(args.binary.resolve(), REPOSITORY / "target/bench")
    evaluate(bench, args.paths, args.labels, args.show)
    return 1 if bench.missed else 0


if __name__ == "__main__":
    sys.exit(main())
