"""How small a difference is proven how soon, with the same experiment taken unpaired beside it.

FWDLAB_BENCH_TRIES scales the number of campaigns: 1 takes about 45 minutes, and the default is 0.1.
FWDLAB_BENCH_PARTS names some of the parts, between commas.
"""
import contextlib
import json
import math
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from running import Row, records

HEADER = "What", "Paired", "Unpaired"
SCALE = float(os.environ.get("FWDLAB_BENCH_TRIES", "0.1"))
# It takes a CPU for up to 1.5 s, sleeps as long, and ends by itself.
NEIGHBOR = """
import random, time
block, stop = bytearray(64 << 20), time.monotonic() + 1800
while time.monotonic() < stop:
    end = time.monotonic() + random.uniform(0.1, 1.5)
    while time.monotonic() < end:
        block.count(1)
    time.sleep(random.uniform(0.1, 1.5))
"""


class Outcome(NamedTuple):
    verdict: str
    percent: float
    width: float  # of the interval, in percentage points
    seconds: float


def tries(count: int) -> range:
    return range(max(1, round(count * SCALE)))


class Lab:
    def __init__(self, fwdlab: Path, folder: Path) -> None:
        self.fwdlab, self.folder = fwdlab, folder

    def campaign(self, *keys: str) -> str:
        out = tempfile.mkdtemp(dir=self.folder)
        subprocess.run([self.fwdlab, "run", "--out", out, *keys], cwd=self.folder,
                       capture_output=True)
        return out

    def compare(self, *words: str, seconds: float = 0) -> Outcome:
        done = subprocess.run([self.fwdlab, "compare", "--json", *words], capture_output=True)
        [pair] = json.loads(done.stdout)["pairs"]
        low, high = pair["interval_percent"] or (-math.inf, math.inf)
        return Outcome(pair["verdict"], pair["change_percent"] or 0, high - low, seconds)

    def paired(self, key: str, values: tuple[str, str], *keys: str, threshold: str) -> Outcome:
        start = time.perf_counter()
        out = self.campaign(*(f"{key}={value}" for value in values), *keys)
        return self.compare(out, "--by", key, "--threshold", threshold,
                            seconds=time.perf_counter() - start)

    def unpaired(self, key: str, values: tuple[str, str], *keys: str, threshold: str) -> Outcome:
        start = time.perf_counter()
        outs = [self.campaign(f"{key}={value}", *keys) for value in values]
        return self.compare(*outs, "--threshold", threshold, seconds=time.perf_counter() - start)

    def ruleset(self, count: int) -> str:
        """A forward chain with that many rules, none of which matches."""
        rules = "".join(f"udp dport {port + 1} drop\n" for port in range(count))
        path = self.folder / f"{count}.nft"
        path.write_text("table ip t { chain c { type filter hook forward priority 0;\n"
                        + rules + "}\n}\n")
        return str(path)


def summary(outcomes: list[Outcome]) -> str:
    proven = sum(outcome.verdict == "slower" for outcome in outcomes)
    percent, width, seconds = (statistics.median(values) for values in list(zip(*outcomes))[1:])
    return (f"{proven} of {len(outcomes)} proven; {percent:+.2f}%, {width:.2f} points wide "
            f"(at most {max(outcome.width for outcome in outcomes):.2f}), in {seconds:.0f} s "
            f"(at most {max(outcome.seconds for outcome in outcomes):.0f})")


def experiment(lab: Lab, title: str, key: str, values: tuple[str, str], *keys: str,
               threshold: str = "0.1%") -> Row:
    paired = [lab.paired(key, values, *keys, threshold=threshold) for _ in tries(10)]
    unpaired = [lab.unpaired(key, values, *keys, threshold=threshold) for _ in tries(2)]
    widths = [statistics.median(outcome.width for outcome in side) for side in (paired, unpaired)]
    return title, summary(paired), f"{summary(unpaired)}: {widths[1] / widths[0]:.0f}x as wide"


def table(lab: Lab) -> Iterator[Row]:
    yield experiment(lab, "1M routes against 1k", "routes", ("view4:1k", "view4:1M"),
                     threshold="2%")


def rule(lab: Lab) -> Iterator[Row]:
    rulesets = lab.ruleset(1), lab.ruleset(2)
    yield experiment(lab, "One more nftables rule", "nft", rulesets)
    yield experiment(lab, "The same in half of the time", "nft", rulesets, "duration=160ms",
                     "warmup=20ms")


def lookup(lab: Lab) -> Iterator[Row]:
    yield experiment(lab, "Four more FIB rules, in a hot lookup", "rules", ("30", "34"),
                     "measure=lookup", "dst=valid", "duration=200ms", "repeats=8")


@contextlib.contextmanager
def busy_neighbor() -> Iterator[None]:
    with subprocess.Popen([sys.executable, "-c", NEIGHBOR], start_new_session=True) as neighbor:
        try:
            yield
        finally:
            neighbor.kill()


def false_verdicts(outcomes: list[Outcome]) -> str:
    wrong = sum(outcome.verdict in ("slower", "faster") for outcome in outcomes)
    return f"{wrong} of {len(outcomes)} false"


def alike(lab: Lab) -> Iterator[Row]:
    keys = "duration=100ms", "warmup=10ms", "repeats=3"
    for title, setting in ("", contextlib.nullcontext), (", a busy neighbor", busy_neighbor):
        with setting():
            outcomes = [lab.paired("label", ("a", "b"), *keys, threshold="0.1%")
                        for _ in tries(100)]
        yield f"label={{a,b}} at a threshold of 0.1%{title}", false_verdicts(outcomes), ""


def apart(lab: Lab) -> Iterator[Row]:
    keys = "duration=300ms", "repeats=5"
    plain, ruled = zip(*((lab.campaign(*keys), lab.campaign("rules=1", *keys)) for _ in tries(10)))
    alike_pairs = [lab.compare(first, second) for side in (plain, ruled)
                   for i, first in enumerate(side) for second in side[i + 1:]]
    yield "Separate campaigns of one configuration", "", false_verdicts(alike_pairs)
    yield "Separate campaigns, rules=1 against none", "", summary(
        [lab.compare(first, second) for first in plain for second in ruled])


def sliced(lab: Lab) -> Iterator[Row]:
    """shortcuts=off keeps a cell's time unbroken. Both cells share a router and its repeats."""
    def rate(found: list[dict[str, Any]], shortcuts: str) -> list[float]:
        return [record["metrics"]["forwarded_pps"] for record in found
                if record["params"]["shortcuts"] == shortcuts]

    for key in "routes=view4:1k", "routes=view4:100k", "routes=view4:1M", "nft=conntrack":
        found = records(lab.fwdlab, key, "shortcuts=on", "shortcuts=off", "duration=500ms",
                        f"repeats={max(3, len(tries(10)))}")
        ratio = statistics.median(a / b for a, b in zip(rate(found, "on"), rate(found, "off")))
        yield f"Sliced against unbroken, {key}", f"{100 * (ratio - 1):+.1f}%", ""


PARTS = table, rule, lookup, alike, apart, sliced


def rows(fwdlab: Path, data: Path | None) -> Iterator[Row]:
    wanted = os.environ.get("FWDLAB_BENCH_PARTS")
    with tempfile.TemporaryDirectory() as folder:
        for part in PARTS:
            if not wanted or part.__name__ in wanted.split(","):
                yield from part(Lab(fwdlab, Path(folder)))
