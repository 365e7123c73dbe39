#!/usr/bin/env python3
"""Makes the frozen store: every kind of event, the files beside it, and the answers that it gave.

Usage: tests/frozen/make.py BINARY. Once format 1 is released, never run it again.
"""

import fcntl
import json
import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
# Named in the store, so it is the same for whoever makes it.
PROJECT = Path("/tmp/hookctl-frozen")
RECORDINGS = ["compact-manual", "subagent", "task-notification", "api-error", "todos"]


def main(binary: Path, data: Path) -> None:
    def run(*args: str, stdin: str = "") -> str:
        env = {"HOME": str(data), "HOOKCTL_HOME": str(data), "TZ": "UTC", "PATH": os.defpath}
        return subprocess.check_output(
            [binary, *args], input=stdin, text=True, env=env, cwd=PROJECT
        )

    def hook(session: str, event: str, **fields: object) -> None:
        common = {"session_id": session, "cwd": str(PROJECT), "hook_event_name": event}
        run("hook", stdin=json.dumps(common | fields))

    (data / "machine").write_text("frozen-000000\n")
    hook("old", "PostToolUse", tool_name="Bash", tool_input={"command": "ls"}, tool_response="a")
    run("prune", "--older-than", "now")
    for name in RECORDINGS:
        for line in (HERE.parent / f"recordings/{name}.jsonl").read_text().splitlines():
            run("hook", stdin=line.replace("/home/dev/project", str(PROJECT)))
    hook("odd", "Unheard", field=1)
    hook("odd", "PostToolUseFailure", tool_name="Read", error="no such file")
    hook("odd", "UserPromptSubmit", prompt='say "é語"\nand plum')
    hook("gone", "UserPromptSubmit", prompt="this session is forgotten")
    run("hook", stdin=f'{{"session_id": "odd", "cwd": "{PROJECT}", "x": {"[" * 200}')
    # Two kinds come only from transcripts: a link that the hook missed, and a remark.
    fork = (HERE.parent / "transcripts/fork.jsonl").read_text()
    session = json.loads(fork.splitlines()[-1])["sessionId"]
    hook(session, "SessionStart", source="fork")
    (PROJECT / f"{session}.jsonl").write_text(fork.replace("/home/dev/project", str(PROJECT)))
    refusal = "The user doesn't want to proceed. To go on, the user said:\nUse a queue."
    with (PROJECT / "refused.jsonl").open("w") as file:
        for role, block in [
            ("assistant", {"type": "tool_use", "id": "t", "name": "Bash", "input": {}}),
            (
                "user",
                {"type": "tool_result", "tool_use_id": "t", "is_error": True, "content": refusal},
            ),
        ]:
            row = {"type": role, "sessionId": "refused", "uuid": role, "cwd": str(PROJECT)}
            said = {"timestamp": "2026-01-01T00:00:00Z", "message": {"content": [block]}}
            print(json.dumps(row | said), file=file)
    run("import", ".")
    run("note", "rule", "Keep the public API as it is.", "--session", "odd")
    run("note", "blocker", "The staging host is down.", "--session", "odd")
    note = json.loads(run("events", "--json", "--limit", "1"))
    run("resolve", str(note["seq"]))
    run("handoff", "Stopping for today.", "--session", "odd")
    run("project", "unlink")
    run("forget", "--yes", "--session", "gone")
    run("forget", "--yes", "--match", "plum")

    (HERE / "events.jsonl").write_text(run("export", "events", "--all"))
    (HERE / "sessions.jsonl").write_text(run("sessions", "--all", "--json"))
    subprocess.check_call(["git", "init", "-q", "--bare", "-b", "main", data / "remote"])
    run("sync", "--remote", str(data / "remote"))
    bundle = ["git", "-C", str(data / "remote"), "bundle", "create", "-q", f"{HERE}/sync.bundle"]
    subprocess.check_call([*bundle, "--all"])
    with (data / "events.lock").open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        hook("late", "UserPromptSubmit", prompt="this waited in the spool")
        hook("late", "PostToolUse", tool_name="Bash", tool_input={"command": "make"})
        hook("late", "SessionStart", source="compact")
    shutil.rmtree(HERE / "spool", ignore_errors=True)
    shutil.copytree(data / "spool", HERE / "spool")
    for name in ("events.db", "exports.db"):
        db = sqlite3.connect(data / name)
        db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        db.close()
        shutil.copyfile(data / name, HERE / name)


if __name__ == "__main__":
    PROJECT.mkdir()
    try:
        with tempfile.TemporaryDirectory() as folder:
            main(Path(sys.argv[1]).resolve(), Path(folder))
    finally:
        shutil.rmtree(PROJECT)
