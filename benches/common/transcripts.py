"""Seeded transcripts in Claude Code's shape. The mix of tools, and about 9 KB of transcript to a
call, follow real sessions. The same seed gives the same bytes."""

import functools
import json
import random
from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from .prose import Prose

Json = dict[str, Any]
USAGE = {
    "input_tokens": 8,
    "cache_creation_input_tokens": 1412,
    "cache_read_input_tokens": 81230,
    "cache_creation": {"ephemeral_5m_input_tokens": 0, "ephemeral_1h_input_tokens": 1412},
    "output_tokens": 212,
    "service_tier": "standard",
}
TOOLS = {"shell": 30, "tests": 9, "commit": 2, "read": 24, "edit": 20, "grep": 9, "todos": 5}
CALLS_PER_COMPACTION = 130
_encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


@functools.cache
def prose() -> Prose:
    return Prose(0)


class Session:
    """`lean` leaves out the bulk that hookctl drops anyway: thinking, usage and files' bodies."""

    def __init__(self, seed: int, cwd: Path, start: datetime, *, lean: bool = False) -> None:
        self._dice, self._prose = random.Random(seed), prose()
        self._cwd, self._now, self._lean = cwd, start, lean
        self.id = self._uuid()
        self.events = 1  # that an import makes of the rows so far
        self._files = self._dice.sample(self._prose.paths, 25)
        self._parent: str | None = None
        self._prompt_id = ""
        self._failing = ""

    def write(self, path: Path, *, events: int = 0, size: int = 0) -> None:
        """Whole turns, until there are at least this many events and characters."""
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("w", encoding="utf-8") as file:
            while self.events < events or size > 0:
                calls = int(self._dice.expovariate(1 / 9))
                room = max(0, events - self.events - 2) * 2 // 3 if events else calls
                size -= file.write("".join(f"{_encode(r)}\n" for r in self._turn(min(calls, room))))

    def _turn(self, calls: int) -> Iterator[Json]:
        dice, text = self._dice, self._prose
        self._prompt_id = self._uuid()
        self._now += timedelta(seconds=dice.randint(20, 400))
        yield self._user(text.prompt(dice))
        for tool in dice.choices(list(TOOLS), list(TOOLS.values()), k=calls):
            if not self._lean and dice.random() < 0.6:
                signature = dice.randbytes(300).hex()
                thought = text.sentences(dice, dice.randint(1, 10))
                yield self._assistant(type="thinking", thinking=thought, signature=signature)
                yield self._assistant(type="text", text=text.sentences(dice, 1))
            yield from getattr(self, f"_{tool}")()
            if dice.random() < 1 / CALLS_PER_COMPACTION:
                yield from self._compaction()
        yield self._assistant(type="text", text=text.sentences(dice, dice.randint(1, 10)))
        yield self._row("system", subtype="turn_duration", durationMs=dice.randint(900, 90_000))
        self.events += 2

    def _compaction(self) -> Iterator[Json]:
        yield self._row("system", subtype="compact_boundary", compactMetadata={"trigger": "auto"})
        summary = self._prose.sentences(self._dice, 12 if self._lean else 90)
        text = f"This session is being continued from a previous conversation.\nSummary:\n{summary}"
        yield self._user(text, isCompactSummary=True)
        self.events += 3

    def _shell(self) -> Iterator[Json]:
        program = self._dice.choice(["rg -n", "git log --oneline --grep", "ls -l", "git diff --"])
        output = self._prose.log(self._dice, int(self._dice.lognormvariate(1.8, 1.3)))
        return self._bash(f"{program} {self._prose.words(self._dice, 1)}", output)

    def _tests(self) -> Iterator[Json]:
        names = [self._prose.words(self._dice, 3, "_") for _ in range(self._dice.randint(2, 14))]
        names[0] = self._failing or names[0]
        self._failing = names[0] if self._dice.random() < 0.35 else ""
        lines = [f"running {len(names)} tests"]
        lines += [f"test {n} ... {'FAILED' if n == self._failing else 'ok'}" for n in names]
        verdict, failed = ("FAILED", 1) if self._failing else ("ok", 0)
        lines += ["", "failures:", f"    {self._failing}"] * failed
        counts = f"{len(names) - failed} passed; {failed} failed; 0 ignored; 0 measured"
        lines += ["", f"test result: {verdict}. {counts}; 0 filtered out; finished in 0.31s"]
        return self._bash("cargo test", "\n".join(lines), 101 * failed)

    def _commit(self) -> Iterator[Json]:
        subject = self._prose.words(self._dice, 5).capitalize()
        output = f"[main {self._dice.getrandbits(28):07x}] {subject}\n 2 files changed"
        return self._bash(f"git commit -am '{subject}'", output)

    def _bash(self, command: str, output: str, code: int = 0) -> Iterator[Json]:
        self.events += 1
        given = {"command": command, "description": self._prose.words(self._dice, 4)}
        if code:
            return self._call("Bash", given, f"Exit code {code}\n{output}", None)
        response = {"stdout": output, "stderr": "", "interrupted": False, "isImage": False}
        return self._call("Bash", given, "" if self._lean else output, response)

    def _read(self) -> Iterator[Json]:
        path, body = self._path(), self._body(4.2)
        response = {"type": "text", "file": {"filePath": path, "content": body}}
        return self._call("Read", {"file_path": path}, body, response)

    def _edit(self) -> Iterator[Json]:
        old, new = (self._prose.code(self._dice, self._dice.randint(1, 9)) for _ in range(2))
        lines = [f"-{line}" for line in old.split("\n")] + [f"+{line}" for line in new.split("\n")]
        patch = [{"newStart": self._dice.randint(1, 400), "lines": lines}]
        given = {"file_path": self._path(), "old_string": old, "new_string": new}
        response = {"originalFile": self._body(5.5), "structuredPatch": patch}
        return self._call("Edit", given, "The file has been updated.", response)

    def _grep(self) -> Iterator[Json]:
        found = self._body(2.5)
        given = {"pattern": self._prose.words(self._dice, 1), "output_mode": "content"}
        return self._call("Grep", given, found, {"mode": "content", "content": found})

    def _todos(self) -> Iterator[Json]:
        states = ["completed", "in_progress", "pending", "pending"][: self._dice.randint(1, 4)]
        todos = [{"content": self._prose.words(self._dice, 5), "status": s} for s in states]
        return self._call("TodoWrite", {"todos": todos}, "Todos updated.", {"newTodos": todos})

    def _call(self, tool: str, given: Json, shown: str, response: Json | None) -> Iterator[Json]:
        """Without a response it failed."""
        self.events += 1
        call = f"toolu_{self._dice.getrandbits(96):024x}"
        yield self._assistant(type="tool_use", id=call, name=tool, input=given)
        block = {"type": "tool_result", "tool_use_id": call, "content": shown}
        block_list = [block | {"is_error": response is None}]
        yield self._user(block_list, toolUseResult=response or f"Error: {shown}")

    def _path(self) -> str:
        return f"{self._cwd}/{self._dice.choice(self._files)}"

    def _body(self, scale: float) -> str:
        lines = int(self._dice.lognormvariate(scale, 0.8))
        return "" if self._lean else self._prose.code(self._dice, lines)

    def _user(self, content: str | list[Json], **more: Any) -> Json:
        message = {"role": "user", "content": content}
        return self._row("user", promptId=self._prompt_id, message=message, **more)

    def _assistant(self, **block: Any) -> Json:
        message = {"id": f"msg_{self._dice.getrandbits(96):024x}", "content": [block]}
        bulk = {} if self._lean else {"role": "assistant", "stop_reason": None, "usage": USAGE}
        return self._row("assistant", message=message | bulk)

    def _row(self, kind: str, **fields: Any) -> Json:
        self._now += timedelta(seconds=self._dice.random() * 6)
        parent, self._parent = self._parent, self._uuid()
        return {
            "parentUuid": parent,
            "isSidechain": False,
            "cwd": str(self._cwd),
            "sessionId": self.id,
            "gitBranch": "main",
            "type": kind,
            "uuid": self._parent,
            "timestamp": self._now.isoformat(timespec="milliseconds"),
            **fields,
        }

    def _uuid(self) -> str:
        digits = f"{self._dice.getrandbits(128):032x}"
        return f"{digits[:8]}-{digits[8:12]}-{digits[12:16]}-{digits[16:20]}-{digits[20:]}"
