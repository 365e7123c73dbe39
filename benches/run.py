"""Run the benchmarks, and print each figure beside its target.

    cargo build --release
    python3 benches/run.py [TOPIC...] [--binary PATH]

A topic is a file in this folder with a function `run(bench: Bench) -> None`. Times are ratios
within one run, so they mean much the same on any machine. Exits 1 if a target is missed.
"""

import argparse
import importlib
import os
import sys
from pathlib import Path

from common import REPOSITORY, Bench


def main() -> int:
    here = Path(__file__)
    topics = sorted(path.stem for path in here.parent.glob("*.py") if path != here)
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("topics", nargs="*", metavar="TOPIC", help=", ".join(topics))
    parser.add_argument("--binary", type=Path, default=REPOSITORY / "target/release/hookctl")
    parser.add_argument(
        "--cache",
        type=Path,
        default=os.environ.get("HOOKCTL_BENCH_CACHE", REPOSITORY / "target/bench"),
        help="where the standard stores are kept (default: $HOOKCTL_BENCH_CACHE or target/bench)",
    )
    args = parser.parse_args()
    if unknown := set(args.topics) - set(topics):
        parser.error(f"no topic {', '.join(sorted(unknown))}; there are {', '.join(topics)}")
    if not args.binary.is_file():
        parser.error(f"there is no {args.binary}; run `cargo build --release`, or pass --binary")
    bench = Bench(args.binary.resolve(), args.cache.resolve())
    for topic in args.topics or topics:
        bench.heading(topic)
        importlib.import_module(topic).run(bench)
    return 1 if bench.missed else 0


if __name__ == "__main__":
    sys.exit(main())
