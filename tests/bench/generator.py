"""The generator's CPU cost on one core, beside testpmd's flowgen on the same null port."""
import re
import signal
import statistics
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from running import Row, from_tests, records

ROUNDS = 5
TWO_CORES = "lab=null dst=random tester_cores=2"
FLOWGEN = """dpdk-testpmd -l 0,1 --no-huge --no-shconf -m 512 --no-pci --no-telemetry
    --vdev net_null0,no-rx=1 -- --forward-mode=flowgen --burst=256 --mbcache=512
    --total-num-mbufs=8192 --stats-period 1 --auto-start""".split()
CASES = [
    "lab=null dst=random",
    "lab=null dst=table routes=view4:1M",
    "lab=null dst=zipf routes=view4:1M",
    "lab=null dst=table routes=view6:260k",
    "lab=null dst=table size=imix",
    "lab=null flood.proto=tcp-syn",
    "lab=null dst=random vlan=100",
    "lab=null dst=random decap=vxlan",
    "lab=null dst=random decap=gre vlan=100.200",
    "lab=loop dst=table routes=view4:1M",
    "lab=loop dst=table routes=view4:1M decap=vxlan",
]


def favor_session() -> None:
    """The same advantage over other tasks that fwdlab gives its generator."""
    autogroup = Path("/proc/self/autogroup")
    if autogroup.exists():
        autogroup.write_text("-20")


def flowgen_pps() -> float:
    """The better of two whole seconds."""
    with subprocess.Popen(["timeout", "20", "nice", "-n", "-20", "stdbuf", "-oL", *FLOWGEN],
                          text=True, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                          stderr=subprocess.DEVNULL, start_new_session=True,
                          preexec_fn=favor_session) as testpmd:
        rates: list[int] = []
        for line in testpmd.stdout or []:
            rates += map(int, re.findall(r"Tx-pps:\s+([1-9]\d*)", line))
            if len(rates) == 2:
                break
        testpmd.send_signal(signal.SIGINT)
        testpmd.communicate()
    return max(rates)


def our_pps(fwdlab: Path, case: str) -> float:
    keys = [] if "flood." in case else ["measure=load", "rate=max"]
    keys += [] if "replay=" in case else ["src=random"]
    found = records(fwdlab, "repeats=2", "duration=500ms", *keys, *case.split())
    return max(record["metrics"]["offered_pps"] for record in found)


def reply_pps(ask: Callable[..., Any], translated: bool) -> float:
    """A loop has no NAT, but replies to flows that were sent from elsewhere look as if it had."""
    stream = dict(sources="240.0.0.0/4", seed=1, zipf=False, hits=1.0, protocol=0, flows=10000,
                  frame_bytes=64, mixed=False, rate_pps=0.0, duration_ns=5 * 10**8, forgets=True,
                  gateway_mac="02:00:00:00:00:01")
    ask("trial", family=4, folded=True, quiet_ns=10**7,
        streams=[{**stream, "seed": 1 + translated, "frames": 10000, "requests": True}])
    [sent] = ask("trial", family=4, folded=True, quiet_ns=10**7,
                 streams=[{**stream, "replies": True}])["streams"]
    [back] = sent["returns"]
    if (back["received"], back["rewritten"]) != (sent["sent"], sent["sent"] * translated):
        raise RuntimeError(f"the loop returned {back}")
    return float(sent["sent"] / sent["elapsed_ns"] * 1e9)


def rewritten_row(fwdlab: Path) -> Row:
    generator = fwdlab.resolve().parent.parent / "traffic-gen" / "fwdlab-gen"
    with from_tests("agents").sealed_agent(generator) as ask:
        ask("open", cpus=1, frame_bytes=64, ports=[{"kind": "loop"}])
        ask("destinations", bytes([241] + [0] * 15 + [8]), stream=0, family=4, unrouted=0)
        rounds = [(reply_pps(ask, False), reply_pps(ask, True)) for _ in range(ROUNDS)]
    plain, rewritten = map(statistics.median, zip(*rounds))
    return ("A loop of 10k flows, all translated", f"{rewritten / 1e6:.0f} Mpps",
            f"untranslated {plain / 1e6:.0f} Mpps", f"{rewritten / plain:.2f}x")


def rows(fwdlab: Path, data: Path | None) -> Iterator[Row]:
    captures = [data / "captures" / name
                for name in ("DnsPackets.pcap", "four_ipv6_http_streams.pcap") if data]
    with tempfile.TemporaryDirectory() as folder:
        long = Path(folder, "100k-imix.pcap")  # too long to stay in the port's buffers
        records(fwdlab, f"lab=pcap:{long}", "rate=100k", "size=imix", "src=random")
        yield from rows_with(fwdlab, [*captures, long])
    yield rewritten_row(fwdlab)


def rows_with(fwdlab: Path, captures: list[Path]) -> Iterator[Row]:
    peer: list[float] = []
    replays = [f"lab=null replay={capture}" for capture in captures]
    ours: dict[str, list[float]] = {case: [] for case in [*CASES, *replays, TWO_CORES]}
    for _ in range(ROUNDS):
        peer.append(flowgen_pps())
        for case in ours:
            ours[case].append(our_pps(fwdlab, case))
    for case, rates in ours.items():
        name, others = ("one core", ours[CASES[0]]) if case == TWO_CORES else ("flowgen", peer)
        rate, baseline = statistics.median(rates), statistics.median(others)
        yield (f"`{re.sub('=/.*/', '=', case)}`", f"{rate / 1e6:.0f} Mpps",
               f"{name} {baseline / 1e6:.0f} Mpps", f"{rate / baseline:.2f}x")
