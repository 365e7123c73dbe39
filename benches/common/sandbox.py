"""A throw-away home and store, and an emptied environment."""

import itertools
import json
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any, Self

from .timing import Command

GIT_CONFIG = "[user]\nname = Dev\nemail = dev@example.com\n[init]\ndefaultBranch = main\n"


class Sandbox:
    def __init__(self, binary: Path, project: Path | None = None) -> None:
        self.binary = binary
        self.root = Path(tempfile.mkdtemp(prefix="hookctl-bench-")).resolve()
        self.home, self.data = self.root / "home", self.root / "data"
        self.project = project or self.root / "project"
        self.home.mkdir()
        self.project.mkdir(parents=True, exist_ok=True)
        (self.home / ".gitconfig").write_text(GIT_CONFIG)
        self.env = {
            "HOME": str(self.home),
            "HOOKCTL_HOME": str(self.data),
            "TMPDIR": str(self.root),
            "PATH": "/usr/local/bin:/usr/bin:/bin",
            "LANG": "C.UTF-8",
            "TZ": "UTC",
            "GIT_CONFIG_NOSYSTEM": "1",
        }
        self._numbers = itertools.count()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        shutil.rmtree(self.root)

    def program(self, *argv: str | Path, stdin: Path | None = None) -> Command:
        """Any program, to be timed in this sandbox's project and environment."""
        found = shutil.which(argv[0])
        if found is None:
            raise SystemExit(f"this benchmark needs {argv[0]} on the PATH")
        return Command([found, *map(str, argv[1:])], self.env, self.project, stdin)

    def command(self, *args: str | Path, stdin: Path | None = None) -> Command:
        """hookctl, to be timed."""
        return self.program(self.binary, *args, stdin=stdin)

    def floor(self, stdin: Path | None = None) -> Command:
        """What any process costs: `cat` on the same input."""
        return self.program("cat", stdin=stdin)

    def payload(self, session: str, event: str, **fields: Any) -> Path:
        """A new file that holds one hook payload from this project."""
        common = {"session_id": session, "cwd": str(self.project), "hook_event_name": event}
        path = self.root / f"payload-{next(self._numbers)}.json"
        path.write_text(json.dumps(common | fields))
        return path

    def out(self, *args: str | Path, stdin: str = "") -> str:
        """The stdout of a hookctl command that must succeed."""
        return self._run([self.binary, *args], stdin)

    def json_lines(self, *args: str | Path) -> list[Any]:
        return [json.loads(line) for line in self.out(*args).split("\n") if line]

    def sh(self, script: str) -> str:
        return self._run(["sh", "-ec", script], "")

    def bytes_on_disk(self) -> int:
        """Of the whole data folder."""
        return sum(path.stat().st_size for path in self.data.rglob("*") if path.is_file())

    def _run(self, argv: list[str | Path], stdin: str) -> str:
        done = subprocess.run(
            argv, input=stdin, capture_output=True, encoding="utf-8", env=self.env, cwd=self.project
        )
        if done.returncode:
            raise RuntimeError(f"{argv} exited {done.returncode}: {done.stderr}")
        return done.stdout
