"""What the real client feels: a scripted turn of 100 tool calls, with and without hookctl.

    CLAUDE_BIN=PATH python3 tests/e2e/felt.py target/release/hookctl

The model answers at once, so this is the worst case. It is a measurement, not a test.
"""

import shlex
import statistics
import sys
import time
from pathlib import Path

from harness import Lab, Reply, isolate, tool

CALLS, ROUNDS = 100, 5


def turn_seconds(hookctl: Path | None) -> float:
    with Lab() as lab:
        lab.sh("git init -q; git commit -q --allow-empty -m Start")
        if hookctl:
            # With the client on its PATH, `install` knows that entries need no shell.
            client = shlex.quote(str(Path(lab.claude).parent))
            lab.sh(f"PATH={client}:$PATH {shlex.quote(str(hookctl))} install")
        calls = [Reply(tool("Bash", command=f"echo {number}")) for number in range(CALLS)]
        session = lab.start([Reply("Ready."), *calls, Reply("Done.")])
        session.ask("Warm up.")
        start = time.perf_counter()
        session.ask("Count to a hundred.")
        elapsed = time.perf_counter() - start
        if session.close().unused:
            raise RuntimeError("the client did not follow the script")
        return elapsed


if __name__ == "__main__":
    isolate()
    binary = Path(sys.argv[1]).resolve(strict=True)
    pairs = [(turn_seconds(None), turn_seconds(binary)) for _ in range(ROUNDS)]
    bare, hooked = (statistics.median(times) * 1000 / CALLS for times in zip(*pairs, strict=True))
    print(f"a call: {bare:.1f} ms without, {hooked:.1f} ms with hookctl; ratio {hooked / bare:.2f}")
