"""What the live view costs a router, and how long trend takes over 1,000 campaigns."""
import json
import os
import pty
import select
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from results import write_campaign
from running import ANY_VERDICT, Row, cost

PAIRS = 20
WINDOW_S = 0.1
AFTER_DRAWING_S = 0.03  # the part of a window that follows the view's work
CAMPAIGNS, CELLS, REPEATS = 1000, 2, 5
PARSE = ("import glob, json, sys; all(json.loads(line) for path in "
         "glob.glob(sys.argv[1] + '/*/records.jsonl') for line in open(path))")


def descendants(pid: int) -> Iterator[int]:
    for children in Path(f"/proc/{pid}/task").glob("*/children"):
        for child in map(int, children.read_text().split()):
            yield child
            yield from descendants(child)


def forwarded(tester: int, moment: float) -> tuple[int, float]:
    """The frames that the tester's links have received, read at that moment or just after it."""
    time.sleep(max(0, moment - time.monotonic()))
    lines = Path(f"/proc/{tester}/net/dev").read_text().splitlines()[2:]
    return sum(int(line.partition(":")[2].split()[1]) for line in lines), time.monotonic()


def await_drawing(screen: int) -> float:
    """When the next second's row is drawn."""
    while b"pps" not in os.read(screen, 65536):
        pass
    return time.monotonic()


def pair(tester: int, screen: int, drawn: float, view_first: bool) -> tuple[float, float]:
    """The forwarding rates in the window around the view's work, and in one beside it."""
    start = drawn + AFTER_DRAWING_S - WINDOW_S * (1 if view_first else 2)
    counts = [forwarded(tester, start + i * WINDOW_S) for i in range(3)]
    first, second = ((b[0] - a[0]) / (b[1] - a[1]) for a, b in zip(counts, counts[1:]))
    if not select.select([screen], [], [], 0)[0]:
        raise RuntimeError("the view drew nothing in its window")
    os.read(screen, 65536)
    return (first, second) if view_first else (second, first)


def live_view(fwdlab: Path) -> Row:
    """The machine's speed moves too much for whole runs to show 1%. But the view works only once a
    second, so a tenth of a second with that work is set against its neighbor with none."""
    screen, theirs = pty.openpty()
    with tempfile.TemporaryDirectory() as folder, subprocess.Popen(
            [fwdlab, "live", "rate=max", f"duration={PAIRS + 2}s"], cwd=folder, stdin=theirs,
            stdout=theirs, stderr=subprocess.DEVNULL, env=os.environ | {"TERM": "xterm"}) as live:
        os.close(theirs)
        os.sched_setscheduler(0, os.SCHED_FIFO, os.sched_param(1))  # so that it wakes on time
        try:
            drawn = await_drawing(screen)
            [tester] = (pid for pid in descendants(live.pid)
                        if Path(f"/proc/{pid}/comm").read_text() == "fwdlab-gen\n")
            pairs = [pair(tester, screen, drawn + i + 1, i % 2 == 0) for i in range(PAIRS)]
        finally:
            os.sched_setscheduler(0, os.SCHED_OTHER, os.sched_param(0))
    os.close(screen)
    changes = [100 * WINDOW_S * (viewed / alone - 1) for viewed, alone in pairs]
    change, margin = statistics.mean(changes), 2.09 * statistics.stdev(changes) / PAIRS ** 0.5
    alone = statistics.mean(rate for _, rate in pairs) / 1e3
    return (f"Forwarding at rate=max with the live view on, {PAIRS} pairs",
            f"{alone * (1 + change / 100):.0f} kpps", f"Without: {alone:.0f} kpps",
            f"{change:+.2f}% ± {margin:.2f}%")


def trend(fwdlab: Path) -> Row:
    with tempfile.TemporaryDirectory() as scratch:
        for night in range(CAMPAIGNS):
            write_campaign(Path(scratch, str(night)), CELLS, REPEATS)
        found = json.loads(subprocess.run([fwdlab, "trend", "--json", scratch],
                                          stdout=subprocess.PIPE).stdout)
        if [len(series["points"]) for series in found["series"]] != [CAMPAIGNS] * (2 * CELLS - 1):
            raise RuntimeError("trend did not follow every cell through every campaign")
        ours = cost(fwdlab, "trend", scratch, statuses=ANY_VERDICT)
        peer = cost(sys.executable, "-c", PARSE, scratch)
    return (f"trend, {CAMPAIGNS:,} campaigns of {CELLS * REPEATS} records", str(ours),
            f"Python's json, parsing only: {peer}", f"{peer.seconds / ours.seconds:.1f}x")


def rows(fwdlab: Path, data: Path | None) -> Iterator[Row]:
    yield live_view(fwdlab)
    yield trend(fwdlab)
