"""The picker and `status`, on 5,000 sessions."""

import fcntl
import os
import pty
import statistics
import struct
import subprocess
import termios
import time

from common import Bench, Sandbox, interleave
from common.stores import TODAY

ROUNDS = 30
# The last word of a frame.
FRAME_END = b"quit"


def run(bench: Bench) -> None:
    with bench.million() as large, bench.day() as small:
        boxes = {"large": large, "small": small}
        for flags, scope in [([], "one project"), (["--all"], "--all")]:
            seconds: dict[str, list[float]] = {name: [] for name in boxes}
            for _ in range(ROUNDS):
                for name, box in boxes.items():
                    seconds[name].append(first_frame(box, flags))
            ratio = statistics.median(seconds["large"]) / statistics.median(seconds["small"])
            bench.report(f"picker's first frame, {scope}: 5,000 sessions, x one", ratio, 3)
        if large.json_lines("status", "--json")[0]["session_id"] != TODAY:
            raise RuntimeError("status does not begin with the newest session")
        contenders = {name: box.command("status") for name, box in boxes.items()}
        ratio = interleave(contenders, ROUNDS).ratio("large", "small")
        bench.report("status: 5,000 sessions, x one", ratio)


def first_frame(box: Sandbox, flags: list[str]) -> float:
    """Seconds from the spawn until a frame with sessions is on a terminal of 80 by 24."""
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 24, 80, 0, 0))
    start = time.perf_counter()
    with subprocess.Popen(
        [box.binary, "resume", "--print", *flags],
        stdin=theirs,
        stdout=theirs,
        stderr=theirs,
        env=box.env,
        cwd=box.project,
        start_new_session=True,
    ) as picker:
        os.close(theirs)
        drawn = b""
        while FRAME_END not in drawn:
            drawn += os.read(ours, 1 << 16)
        elapsed = time.perf_counter() - start
        os.write(ours, b"\x03")
    os.close(ours)
    if picker.returncode or "▌".encode() not in drawn:
        raise RuntimeError(f"the picker showed no session: {drawn!r}")
    return elapsed
