"""A transcript as steps, each with the files, commands and ids that it used."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

Json = dict[str, Any]
Fact = tuple[str, str]  # its kind, and its text
PASTE = 800  # a longer prompt is mostly pasted
EDITS = {"Edit", "MultiEdit", "Write", "NotebookEdit"}
WORD = re.compile(r"[\u3040-\u9fff]|[^\W_\u3040-\u9fff]+")
SHELL = re.compile(r"""(?:"(?:\\.|[^"\\])*"|'[^']*'|\d?>&\d|[^;&|\n])+|\|\|?""", re.S)
TRIVIAL = re.compile(
    r"(?:cd|ls|cat|echo|printf|pwd|head|tail|grep|rg|find|wc|sed|awk|sleep|rm|mkdir|which|git|for"
    r"|do|done|if|then|else|fi) |gh pr (?:view|checks|diff|list)(?: \d+)?$|[#)}]|.*(?:<<|--help)"
)
IDS = re.compile(
    r"(?i:\b(?:pr|pulls?|issues?)(?: [a-z]+)?[ /#]+)(?P<pr>\d{2,6})\b"
    r"|(?P<url>https?://(?!github\.com/\S+/\d)[\w.:-]+(?:/[\w./-]*\w)?)"
    r"|(?<![\w/.~-])(?P<path>(?:~|/(?:Users|home|tmp|private|var|opt|etc))/[\w./@-]*\w)"
    r"|\b(?P<name>(?!UTF|SHA|AES|ISO)[A-Z]{2,6}-\d{2,5}|Test[A-Z]\w{5,}|test_\w{6,})\b"
    r"|(?<![\w-])(?=[a-f]*\d)(?=\d*[a-f])(?P<hash>[0-9a-f]{7})[0-9a-f]{0,33}\b"
)
ERROR = re.compile(r"(?im)^.*(?:error|fatal|denied|not found|cannot|no such|unknown|invalid).*$")
NOT_TYPED = ("<", "[Request interrupted", "Caveat:", "Implement the following plan", "Stop hook")


@dataclass
class Step:
    row: int
    tool: str  # or "" for the user's words
    facts: list[Fact]  # what it used
    shown: str = ""  # what the agent got to see
    kept: str = ""  # a plan or a to-do list
    ok: bool = True


class Text:
    def __init__(self, text: str, root: str, files: Iterable[str] = ()) -> None:
        self.text = " ".join(text.replace(root + "/", "").split())
        self.files, self.ids = set(files), set(ids(text, root))
        self.pairs = set(pairwise(WORD.findall(text.lower())))

    def has(self, fact: Fact) -> bool:
        kind, key = fact
        if kind in ("said", "lasting", "error"):
            pairs = set(pairwise(WORD.findall(key.lower())))
            return len(pairs & self.pairs) >= 0.6 * len(pairs)
        if kind in ("edit", "read"):
            others, parts = self.files - {key}, key.split("/")
            ends = ("/".join(parts[at:]) for at in reversed(range(len(parts))))
            key = next((e for e in ends if not any(f"/{o}".endswith(f"/{e}") for o in others)), key)
        joins = ".:/" if kind == "command" else "."
        whole = rf"(?<![\w-]){re.escape(key)}(?![\w-]|[{joins}]\w)"
        return key in self.ids or (key in self.text and bool(re.search(whole, self.text)))


def flat(value: object) -> str:
    if isinstance(value, dict):
        value = [part for key, part in value.items() if key not in ("type", "source", "signature")]
    return "\n".join(map(flat, value)) if isinstance(value, list) else str(value or "")


def ids(text: str, root: str) -> Iterator[str]:
    for found in IDS.finditer(text):
        key = found[found.lastgroup or 0]
        if not key.startswith(root) and "REDACTED" not in key:
            yield f"PR {key}" if found["pr"] else key


def commands(line: str, root: str) -> Iterator[str]:
    line = re.sub(r"(?s)<<-? *['\"]?(\w+).*?\n\1\b", "<<", line).replace("\\\n", " ")
    for before, part in pairwise(["", *SHELL.findall(line.replace(root + "/", ""))]):
        part = " ".join(re.sub(r"\s\d?>>?(?:&\d| *[\w/.-]+)", "", part).split())
        if before != "|" and " " in part and not TRIVIAL.match(part):
            yield part


def sentences(prompt: str) -> list[Fact]:
    """Of a long prompt, mostly pasted, only the first and last lines are taken as typed."""
    lines = re.sub(r"(?s)```.*?```", "", prompt).strip().split("\n")
    lines = lines if len(prompt) <= PASTE else [lines[0], lines[-1]]
    parts = (part.strip() for line in lines for part in re.split(r"(?<=[.!?])\s+|(?<=。)", line))
    return [("said", part) for part in parts if len(WORD.findall(part)) >= 4 and len(part) <= 400]


def read_call(row: int, call: Json, result: Json, root: str, branches: list[str]) -> Step:
    tool, given = call["name"], call.get("input") or {}
    step = Step(row, tool, [], flat(result.get("content")), ok=not result.get("is_error"))
    if path := given.get("file_path") or given.get("notebook_path"):
        step.facts = [("edit" if tool in EDITS else "read", str(path).removeprefix(root + "/"))]
    elif tool in ("TodoWrite", "ExitPlanMode"):
        step.kept = flat(given)
    else:
        text = flat(given).replace("https://claude.com/claude-code", "")
        step.facts = [("command", each) for each in commands(flat(given.get("command")), root)]
        keys = dict.fromkeys([*ids(text, root), *filter(text.count, branches)])
        step.facts += [("id", key) for key in keys][:2]
        found = None if step.ok or "tool_use_error" in step.shown else ERROR.search(step.shown)
        if found and len(WORD.findall(found[0])) >= 4 and "The user doesn't" not in step.shown:
            step.facts.append(("error", found[0].strip()[:200]))
    return step


def read_steps(rows: list[Json], root: str) -> list[Step]:
    steps: list[Step] = []
    calls: dict[str, Json] = {}
    branches = {name for row in rows if re.search("[/_-]", name := row.get("gitBranch") or "")}
    for at, row in enumerate(rows):
        if row.get("isSidechain") or row.get("isCompactSummary") or "message" not in row:
            continue
        content = row["message"].get("content") or []
        for block in [{"text": content}] if isinstance(content, str) else content:
            if block.get("type") == "tool_use":
                calls[block["id"]] = block
            elif call := calls.pop(block.get("tool_use_id", ""), None):
                steps.append(read_call(at, call, block, root, sorted(branches)))
            elif row["type"] == "user" and (text := block.get("text", "").strip()):
                typed = not row.get("isMeta") and not text.startswith(NOT_TYPED)
                plan = text if text.startswith("Implement the following plan") else ""
                steps.append(Step(at, "", sentences(text) if typed else [], text, plan))
    return steps
