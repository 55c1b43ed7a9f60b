"""What the netns lab costs around its trials: time, memory, and how well figures repeat."""
import math
import statistics
import struct
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from running import Row, records

BRIEF = "rate=1k", "duration=100ms", "warmup=0", "repeats=1"
SEALED_LINK = """link add out type veth peer name far
link set far up
link set out up
address add 252.97.48.1/20 dev out
"""


def ip_batch_seconds(fwdlab: Path, table: Path) -> float:
    prefixes = subprocess.check_output([fwdlab, "routes", table, "family=4", "--list"], text=True)
    batch = SEALED_LINK + "".join(f"route add {p} via 252.97.48.2\n" for p in prefixes.split())
    start = time.monotonic()
    subprocess.run(["unshare", "--net", "ip", "-batch", "-"], input=batch, text=True, check=True)
    return time.monotonic() - start


def install_row(fwdlab: Path, table: Path) -> Row:
    ours = records(fwdlab, f"routes={table}", *BRIEF)[0]["dut"]["install_seconds"]
    peer = ip_batch_seconds(fwdlab, table)
    return ("install the full view", f"{ours:.1f} s", f"ip -batch {peer:.1f} s",
            f"{peer / ours:.1f}x")


def peak_kilobytes(pid: int) -> dict[int, int]:
    """The peak resident memory of a process and its children, less shared memory: DPDK's pools."""
    try:
        lines = Path(f"/proc/{pid}/status").read_text().splitlines()
        children = [child for path in Path(f"/proc/{pid}/task").glob("*/children")
                    for child in path.read_text().split()]
        sizes = {line.split()[0]: int(line.split()[1]) for line in lines if line.endswith("kB")}
        peaks = {pid: sizes["VmHWM:"] - sizes["RssShmem:"]}
    except (OSError, KeyError):
        return {}
    for child in children:
        peaks |= peak_kilobytes(int(child))
    return peaks


def memory_row(fwdlab: Path, routes: str) -> Row:
    with tempfile.TemporaryDirectory() as folder:
        command = [str(fwdlab), "run", f"routes={routes}", "rate=100k", "repeats=1", "--json",
                   "--out", folder]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as run:
            most = 0
            while run.poll() is None:
                most = max(most, sum(peak_kilobytes(run.pid).values()))
                time.sleep(0.1)
    return f"memory of all our processes, `{routes}`", f"{most / 1000:.0f} MB", "", ""


def gap_row(fwdlab: Path) -> Row:
    trials = records(fwdlab, "measure=throughput", "duration=100ms", "duration_sum=300ms",
                     "repeats=1")[0]["metrics"]["trials"]
    gap_ms = statistics.median(trial["gap_ns"] for trial in trials) / 1e6
    return "between two trials of a search", f"{gap_ms:.1f} ms", "", ""


def lookup_rows(fwdlab: Path) -> Iterator[Row]:
    def medians(*keys: str) -> list[float]:
        found = records(fwdlab, "measure=lookup", "repeats=1", *keys)
        return [record["metrics"]["lookup_ns"]["p50"] for record in found]

    for keys in "routes=view4:10k dst=valid", "routes=view4:10k dst=table":
        runs = [medians(*keys.split())[0] for _ in range(5)]
        yield (f"lookup median in five runs, `{keys}`", f"{min(runs):.0f} to {max(runs):.0f} ns",
               "", f"{max(runs) / min(runs):.2f}x")
    times = medians("routes=view6:40k", "dst=valid", "rules=0", "rules=1", "rules=0")
    yield ("hot IPv6 lookup with 0, 1 and 0 rules", ", ".join(f"{ns:.0f}" for ns in times) + " ns",
           "", "")


def poisson_row(fwdlab: Path) -> Row:
    """The gaps between frames as they come back, beside the exponential distribution's."""
    with tempfile.TemporaryDirectory() as folder:
        records(fwdlab, "lab=loop", "rate=100k", "pattern=poisson", "repeats=1",
                f"capture={folder}/back.pcap")
        capture = Path(folder, "back.pcap").read_bytes()
    times = [struct.unpack_from("II", capture, at) for at in range(24, len(capture), 16 + 60)]
    micros = [seconds * 1e6 + nanoseconds / 1e3 for seconds, nanoseconds in times]
    deciles = statistics.quantiles([b - a for a, b in zip(micros, micros[1:])], n=10)
    return ("Poisson gaps at 100 kpps on `lab=loop`: p10, p50, p90",
            ", ".join(f"{deciles[i]:.1f}" for i in (0, 4, 8)) + " µs",
            "intended " + ", ".join(f"{-10 * math.log(1 - p):.1f}" for p in (.1, .5, .9)) + " µs",
            "")


def sampling_row(fwdlab: Path) -> Row:
    """Only measure=flood samples the DUT's health. Its valid stream is too slow to matter."""
    def pps(*keys: str) -> float:
        found = records(fwdlab, "repeats=2", "duration=300ms", *keys)
        return float(found[0]["metrics"]["forwarded_pps"])

    pairs = [(pps("flood.src=valid", "rate=10"), pps("measure=load", "rate=max")) for _ in range(7)]
    watched, plain = (statistics.median(rates) for rates in zip(*pairs))
    return ("forwarding while health is sampled", f"{watched / 1e3:.0f} kpps",
            f"unwatched {plain / 1e3:.0f} kpps", f"{watched / plain:.3f}x")


def rows(fwdlab: Path, data: Path | None) -> Iterator[Row]:
    yield gap_row(fwdlab)
    yield poisson_row(fwdlab)
    yield sampling_row(fwdlab)
    yield from lookup_rows(fwdlab)
    yield memory_row(fwdlab, "view4:1M")
    if data:
        yield install_row(fwdlab, data / "routes" / "full-view.txt.gz")
