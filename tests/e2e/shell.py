"""A shell in tmux, for programs that take over the terminal."""

from __future__ import annotations

import html
import re
import shlex
from collections.abc import Mapping
from pathlib import Path

from harness import Terminal, wait_for

PROMPT = "ready$"
COLOURS = {"2": "#8fd18a", "3": "#f0cf65", "6": "#66c7d8"}


class Shell(Terminal):
    def __init__(
        self, socket: Path, folder: Path, env: Mapping[str, str], size: tuple[int, int] = (80, 24)
    ) -> None:
        self._env, self._socket = dict(env), str(socket)
        names = [f"{k}={v}" for k, v in {**env, "TERM": "xterm-256color", "PS1": PROMPT}.items()]
        window = ["-x", str(size[0]), "-y", str(size[1]), "-c", str(folder)]
        self._tmux("new-session", "-d", *window, "env", "-i", *names, "sh")
        self.expect(PROMPT)

    def screen(self) -> str:
        return self._tmux("capture-pane", "-p", "-J").stdout

    def type(self, text: str) -> None:
        self._tmux("send-keys", "-l", "--", text)

    def run(self, *argv: str | Path) -> None:
        self.type(shlex.join(map(str, argv)) + "\r")

    def expect_gone(self, text: str) -> None:
        wait_for(lambda: text not in self.screen(), f"{text!r} to go")

    def resize(self, columns: int, rows: int) -> None:
        self._tmux("resize-window", "-x", str(columns), "-y", str(rows))

    def ask(self, variables: str) -> str:
        """What tmux knows of the pane, such as `#{alternate_on}`."""
        return self._tmux("display-message", "-p", variables).stdout.strip()

    def as_html(self) -> str:
        """The screen with its bold, faint and coloured text."""
        spans, style = [], dict[str, str]()
        parts = re.split(r"\x1b\[([\d;]*)m", self._tmux("capture-pane", "-p", "-e").stdout)
        for codes, text in zip(["0", *parts[1::2]], parts[::2], strict=True):
            for code in re.sub(r"38;5;(\d)", r"3\1", codes).split(";"):
                if code in ("", "0"):
                    style.clear()
                elif code == "1":
                    style["font-weight"] = "bold"
                elif code == "2":
                    style["opacity"] = "0.6"
                elif code.startswith("3"):
                    style["color"] = COLOURS.get(code[1:], "inherit")
            css = ";".join(f"{name}:{value}" for name, value in style.items())
            spans.append(f'<span style="{css}">{html.escape(text)}</span>')
        frame = "margin:0;padding:16px;background:#1c1e26;color:#dcdfe6;width:fit-content"
        font = "font:14px/16px 'DejaVu Sans Mono',monospace"
        return f'<pre style="{frame};{font}">{"".join(spans)}</pre>'
