"""The PCI path on the modelled NICs: line rate, one core's limit, and the cost of receiving."""
import statistics
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from running import Row, records

ROUNDS = 3
LINKS = [(10, 64, "one-way"), (10, 1518, "one-way"), (25, 64, "one-way"), (25, 64, "both"),
         (100, 64, "one-way")]
DUT_PPS, BUFFER_FRAMES = 5_000_000, 900


def quietest(fwdlab: Path, *keys: str) -> Any:
    found = records(fwdlab, "measure=load", "rate=max", "src=random", f"repeats={ROUNDS}", *keys)
    return max((record["metrics"] for record in found), key=lambda found: found["forwarded_pps"])


def link_rows(fwdlab: Path) -> Iterator[Row]:
    for gbps, size, direction in LINKS:
        keys = f"lab=nic:{gbps}Gbps", f"size={size}", f"direction={direction}"
        found = quietest(fwdlab, *keys, "duration=1s" if gbps == 10 else "duration=200ms")
        link_pps = gbps * 1e9 / 8 / (size + 20) * found["directions"]
        yield (f"`{' '.join(keys)}`",
               f"{found['forwarded_pps']:,} pps, {found['lost']} lost, "
               f"p50 {found['latency_ns']['p50'] / 1e3:.1f} µs, limited by {found['limited_by']}",
               f"the link {link_pps:,.0f} pps", f"{found['forwarded_pps'] / link_pps:.4f}x")


def receive_rows(fwdlab: Path) -> Iterator[Row]:
    program = fwdlab.resolve().parent.parent / "tests" / "bench" / "receive-bench"
    counts = 1, 4, 16
    rounds = [[float(subprocess.check_output([program, str(count)], timeout=60))
               for count in counts] for _ in range(ROUNDS)]
    costs = list(map(statistics.median, zip(*rounds)))
    for count, cost in zip(counts, costs):
        yield (f"Receiving and checking a frame, senders: {count}", f"{cost:.1f} ns",
               f"of one {costs[0]:.1f} ns", f"{cost / costs[0]:.2f}x")


def rows(fwdlab: Path, data: Path | None) -> Iterator[Row]:
    yield from link_rows(fwdlab)
    yield from receive_rows(fwdlab)
    lab = f"lab=nic:10Gbps,dut={DUT_PPS}pps,buffer={BUFFER_FRAMES}"
    [record] = records(fwdlab, lab, "measure=burst", "duration=200ms", "repeats=1")
    frames = record["metrics"]["buffer_frames"] or float("nan")
    yield (f"`{lab} measure=burst`", f"{frames} frames", f"the DUT's {BUFFER_FRAMES}",
           f"{frames / BUFFER_FRAMES:.3f}x")
