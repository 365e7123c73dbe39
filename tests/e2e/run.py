"""Run the end-to-end tests: the real clients, a scripted model, and no network.

    cargo build && CLAUDE_BIN=PATH CODEX_BIN=PATH python3 tests/e2e/run.py [-k PATTERN]

HOOKCTL_BIN names another binary than target/debug/hookctl. Nothing is ever skipped.
"""

import sys
import unittest
from pathlib import Path

from harness import isolate

if __name__ == "__main__":
    isolate()
    argv = [sys.argv[0], "discover", "-v", "-s", str(Path(__file__).parent), *sys.argv[1:]]
    result = unittest.main(module=None, argv=argv, exit=False, warnings="ignore").result
    failed = len(result.failures) + len(result.errors) + len(result.skipped)
    print(f"e2e: {max(result.testsRun - failed, 0)} passed, {failed} failed")
    sys.exit(1 if failed or not result.testsRun else 0)
