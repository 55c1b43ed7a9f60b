"""What the live view costs a router, and how long trend takes over 1,000 campaigns."""
import bisect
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

SECONDS = 20
SAMPLE_S = 0.02
LEAD_S = 0.08  # from the generator's reading to the promptest drawing, at most
CAMPAIGNS, CELLS, REPEATS = 1000, 2, 5
PARSE = ("import glob, json, sys; all(json.loads(line) for path in "
         "glob.glob(sys.argv[1] + '/*/records.jsonl') for line in open(path))")


def descendants(pid: int) -> Iterator[int]:
    for children in Path(f"/proc/{pid}/task").glob("*/children"):
        for child in map(int, children.read_text().split()):
            yield child
            yield from descendants(child)


def forwarded(tester: int) -> tuple[float, int]:
    """The time, and the frames that the tester's links have received."""
    lines = Path(f"/proc/{tester}/net/dev").read_text().splitlines()[2:]
    return time.monotonic(), sum(int(line.partition(":")[2].split()[1]) for line in lines)


def observe(live: int, screen: int) -> tuple[list[tuple[float, int]], list[float]]:
    """Samples of the frames forwarded, and when each second's row was drawn."""
    while b"pps" not in os.read(screen, 65536):
        pass
    [tester] = (pid for pid in descendants(live)
                if Path(f"/proc/{pid}/comm").read_text() == "fwdlab-gen\n")
    samples, drawings, end = [], [], time.monotonic() + SECONDS + 0.8
    while time.monotonic() < end:
        time.sleep(SAMPLE_S)
        samples.append(forwarded(tester))
        if select.select([screen], [], [], 0)[0] and os.read(screen, 65536) and len(samples) > 5:
            drawings.append(samples[-1][0])
    return samples, drawings


def pairs_of(samples: list[tuple[float, int]], drawings: list[float]) -> Iterator[list[float]]:
    """For each second: how long the view's work may have lasted, from before the reading to after
    the drawing; the rate then; and the rate in the rest of the time before or after that."""
    def rate(first: int, last: int) -> float:
        return (samples[last][1] - samples[first][1]) / (samples[last][0] - samples[first][0])

    seconds = {round(moment - drawings[0]): moment for moment in drawings}
    phase = min(moment - second for second, moment in seconds.items())
    windows = [[bisect.bisect(samples, (moment,))
                for moment in (phase + second - LEAD_S, drawn + SAMPLE_S)]
               for second, drawn in seconds.items()]
    for number, (before, (first, last), after) in enumerate(zip(windows, windows[1:], windows[2:])):
        if min(first - before[1], after[0] - last) < 5:
            raise RuntimeError("the view took so long to draw that no time is left beside it")
        beside = (last, after[0]) if number % 2 else (before[1], first)
        yield [samples[last][0] - samples[first][0], rate(first, last), rate(*beside)]


def live_view(fwdlab: Path) -> Row:
    """The machine's speed moves too much for whole runs to show 1%. But the view works only once a
    second, so the time that holds that work is set against its neighbor with none."""
    screen, theirs = pty.openpty()
    with tempfile.TemporaryDirectory() as folder, subprocess.Popen(
            [fwdlab, "live", "rate=max", f"duration={SECONDS + 2}s"], cwd=folder, stdin=theirs,
            stdout=theirs, stderr=subprocess.DEVNULL, env=os.environ | {"TERM": "xterm"}) as live:
        os.close(theirs)
        os.sched_setscheduler(0, os.SCHED_FIFO, os.sched_param(1))  # so that it wakes on time
        try:
            pairs = list(pairs_of(*observe(live.pid, screen)))
        finally:
            os.sched_setscheduler(0, os.SCHED_OTHER, os.sched_param(0))
    os.close(screen)
    changes = [100 * seconds * (viewed / alone - 1) for seconds, viewed, alone in pairs]
    change, margin = statistics.mean(changes), 2.1 * statistics.stdev(changes) / len(pairs) ** 0.5
    alone = statistics.mean(rate for *_, rate in pairs) / 1e3
    return (f"Forwarding at rate=max with the live view on, {len(pairs)} pairs",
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
