"""Run the real Codex CLI against a scripted mock of the Responses API.

It runs in a Lab's throw-away home and project, in the same network namespace with only loopback,
with an empty environment and no login. CODEX_BIN names it; PATH is never searched for it.
"""

from __future__ import annotations

import json
import os
import subprocess
import threading
import uuid
from collections import deque
from collections.abc import Iterable, Mapping
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from harness import Json, Lab

REPORT = "The cause is a stale lock file."
"""What every subagent answers."""

CONFIG = """model = "gpt-5.5"
model_provider = "mock"
model_auto_compact_token_limit = 50000
[model_providers.mock]
name = "mock"
base_url = "http://127.0.0.1:{port}/v1"
"""


def say(text: str) -> Json:
    content = [{"type": "output_text", "text": text}]
    return {"type": "message", "role": "assistant", "id": "m", "content": content}


def shell(command: str, *, fills_context: bool = False) -> Json:
    """After a call that fills the context, the next reply is taken as the summary."""
    arguments = json.dumps({"cmd": command, "login": False})
    call = {"type": "function_call", "name": "exec_command", "arguments": arguments}
    return call | {"call_id": uuid.uuid4().hex, "tokens": 90_000 if fills_context else 10}


def call(name: str, namespace: str | None = None, **arguments: object) -> Json:
    item = {"type": "function_call", "name": name, "arguments": json.dumps(arguments)}
    return item | {"call_id": uuid.uuid4().hex} | ({"namespace": namespace} if namespace else {})


def patch(*lines: str) -> Json:
    text = "\n".join(["*** Begin Patch", *lines, "*** End Patch"])
    call = {"type": "custom_tool_call", "name": "apply_patch", "input": text}
    return call | {"call_id": uuid.uuid4().hex}


class _Model(ThreadingHTTPServer):
    def __init__(self, replies: Iterable[Json]) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.pending = deque(replies)
        self.requests: list[Json] = []
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()


class _Handler(BaseHTTPRequestHandler):
    server: _Model

    def log_message(self, format: str, *args: Any) -> None:
        pass

    def do_POST(self) -> None:
        self.server.requests.append(
            json.loads(self.rfile.read(int(self.headers["content-length"])))
        )
        if self.headers.get("x-openai-subagent"):
            item = say(REPORT)
        else:
            item = dict(self.server.pending.popleft()) if self.server.pending else say("OK.")
        tokens = item.pop("tokens", 10)
        usage = {"input_tokens": tokens, "output_tokens": 1, "total_tokens": tokens + 1}
        events = [
            {"type": "response.output_item.done", "item": item},
            {"type": "response.completed", "response": {"id": "r", "usage": usage}},
        ]
        body = "".join(f"data: {json.dumps(event)}\n\n" for event in events).encode()
        self.send_response(200)
        self.send_header("content-type", "text/event-stream")
        self.send_header("content-length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


def run(
    lab: Lab,
    prompt: str,
    replies: Iterable[Json],
    extra_env: Mapping[str, str] | None = None,
    args: Iterable[str] = (),
) -> list[list[str]]:
    """One `codex exec`. Returns, for each request to the model, the texts of its messages."""
    if not (binary := os.environ.get("CODEX_BIN")):
        raise RuntimeError("set CODEX_BIN to the Codex executable")
    model = _Model(replies)
    (lab.home / ".codex").mkdir(exist_ok=True)
    (lab.home / ".codex/config.toml").write_text(CONFIG.format(port=model.server_port))
    flags = ["--skip-git-repo-check", "-s", "workspace-write", "--dangerously-bypass-hook-trust"]
    try:
        done = subprocess.run(
            [str(Path(binary).resolve(strict=True)), "exec", *flags, *args, prompt],
            cwd=lab.project,
            env={"HOME": str(lab.home), "PATH": "/usr/bin:/bin", **(extra_env or {})},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            timeout=120,
        )
    finally:
        model.shutdown()
        model.server_close()
    if done.returncode or model.pending:
        raise RuntimeError(f"Codex failed, or left replies unused: {done.stderr}")
    return [
        [part["text"] for item in request["input"] for part in item.get("content") or []]
        for request in model.requests
    ]
