"""Recall@5 of text, semantic and fused search on the questions beside this file.

    python3 benches/semantic/score.py TRANSCRIPTS [--binary hookctl] [--companion hookctl-embed]

A question is recalled if any of the first five results belongs to a turn labelled as its answer.
"""

from __future__ import annotations

import argparse
import json
import os
import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

Json = dict[str, Any]
Turn = tuple[str, str]  # a session's first eight characters, and its prompt's time of day
# No flag asks for meaning alone. So the query is a word that text search cannot find, and a shim
# before the companion puts the question in its place.
STAND_IN = "zzqxjvk"
SHIM = """#!/bin/sh
while IFS= read -r line; do
    if [ "$line" = '["{stand_in}"]' ]; then line=$QUESTION; fi
    printf '%s\\n' "$line"
done | {companion} "$@"
"""


def questions() -> list[tuple[str, set[Turn]]]:
    lines = Path(__file__).with_name("questions.tsv").read_text().splitlines()
    rows = [line.split("\t") for line in lines if not line.startswith("#")]
    return [(text, {(session, time) for time in times.split()}) for session, times, text in rows]


def turns_by_event(events: list[Json]) -> dict[int, Turn]:
    began: dict[str, str] = {}
    turns = {}
    for event in events:
        session = event["session_id"] or ""
        if event["kind"] == "prompt_submitted" and not event["agent_id"]:
            began[session] = event["time"][11:19]
        turns[event["seq"]] = (session[:8], began.get(session, ""))
    return turns


def measure(transcripts: Path, binary: Path, companion: Path, home: Path) -> None:
    shutil.copy(binary, home / "hookctl")
    shim = home / "hookctl-embed"
    shim.write_text(SHIM.format(stand_in=STAND_IN, companion=shlex.quote(str(companion))))
    shim.chmod(0o755)
    network = {k: v for k, v in os.environ.items() if k.startswith(("HF_", "SSL_", "HTTPS_"))}
    env = {**network, "HOME": str(home), "HOOKCTL_HOME": str(home), "PATH": "/usr/bin:/bin"}

    def run(*args: str, question: str = "") -> str:
        variables = {**env, "QUESTION": json.dumps([question])}
        argv = [str(home / "hookctl"), *args]
        done = subprocess.run(argv, env=variables, cwd=home, text=True, capture_output=True)
        if done.returncode or "text search only" in done.stderr:
            raise SystemExit(done.stderr)
        return done.stdout

    def listed(*args: str, question: str = "") -> list[Json]:
        lines = run(*args, "--all", "--json", question=question).split("\n")
        return [json.loads(line) for line in lines if line]

    run("import", *sorted(str(path) for path in transcripts.glob("*.jsonl")))
    run("search", "--all", "--embed-all")
    events = listed("events", "--limit", "0")
    turns = turns_by_event(events)
    turn_at = {((e["session_id"] or "")[:8], e["time"][11:19]): turns[e["seq"]] for e in events}
    if unknown := {moment for _, moments in questions() for moment in moments} - set(turn_at):
        raise SystemExit(f"these labelled moments are not in the log: {sorted(unknown)}")
    asked = [(text, {turn_at[moment] for moment in moments}) for text, moments in questions()]
    print(f"{len(asked)} questions, {len(set(turns.values()))} turns, {len(events)} events")
    searches = {
        "text": ["{}"],
        "text, prompts and answers only": ["{}", "--kind", "prompt_submitted,turn_ended"],
        "semantic": ["--semantic", STAND_IN],
        "fused": ["--semantic", "{}"],
    }
    for name, words in searches.items():
        recalled = 0
        for text, answers in asked:
            found = listed("search", "-n5", *(word.format(text) for word in words), question=text)
            recalled += any(turns[event["seq"]] in answers for event in found)
        print(f"{name}: {recalled}/{len(asked)} = {recalled / len(asked):.2f}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("transcripts", type=Path)
    parser.add_argument("--binary", type=Path, default=Path("target/release/hookctl"))
    parser.add_argument("--companion", type=Path, help="default: beside the binary")
    args = parser.parse_args()
    companion = args.companion or args.binary.with_name("hookctl-embed")
    with tempfile.TemporaryDirectory() as scratch:
        measure(args.transcripts.resolve(), args.binary, companion.resolve(), Path(scratch))
