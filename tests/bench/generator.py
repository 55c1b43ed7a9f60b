"""The generator's CPU cost on one core, in turns with testpmd's flowgen on the same core."""
import contextlib
import re
import statistics
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from flowgen import flowgen
from running import Row, cost, from_tests, records

ROUNDS = 5
TURN_S = 0.1
RANDOM = "lab=null dst=random"
STREAM = dict(sources="240.0.0.0/4", seed=1, zipf=False, hits=1.0, protocol=0, flows=0,
              frame_bytes=64, mixed=False, rate_pps=0.0, duration_ns=int(TURN_S * 1e9),
              gateway_mac="02:00:00:00:00:01")
Rate = Callable[[], float]


def cases(data: Path | None, captures: list[Path]) -> list[str]:
    view = data and data / "routes" / "full-view.txt.gz"
    view4, view6 = f"routes={view or 'view4:1M'}", f"routes={view or 'view6:260k'} family=6"
    return [RANDOM, f"lab=null {view4}", f"lab=null {view6}", f"lab=null dst=zipf {view4}",
            "lab=null size=imix", "lab=null proto=tcp-syn", "lab=null flows=300k",
            f"{RANDOM} vlan=100", f"{RANDOM} decap=vxlan", f"{RANDOM} decap=gre vlan=100.200",
            *(f"lab=null replay={capture}" for capture in captures),
            "lab=loop dst=random", f"lab=loop {view4}", "lab=loop dst=random decap=vxlan"]


def compared(name: str, ours: Rate, peer_name: str, peer: Rate, rounds: int = ROUNDS) -> Row:
    """Each of our turns is set against the peer's on either side of it."""
    peers, rates = [peer()], []
    for _ in range(rounds):
        rates.append(ours())
        peers.append(peer())
    ratios = [2 * rate / (before + after) for rate, before, after in zip(rates, peers, peers[1:])]
    return (name, f"{statistics.median(rates) / 1e6:.0f} Mpps",
            f"{peer_name} {statistics.median(peers) / 1e6:.0f} Mpps",
            f"{statistics.median(ratios):.2f}x")


def record_of(fwdlab: Path, case: str) -> dict[str, Any]:
    [record] = records(fwdlab, "measure=load", "rate=max", "repeats=1", f"duration={TURN_S}s",
                       "warmup=20ms", *([] if "replay=" in case else ["src=random"]), *case.split())
    if "lab=loop" in case and record["metrics"]["received"] != record["metrics"]["sent"]:
        raise RuntimeError(f"{case} lost frames")
    return record


def rate_of(fwdlab: Path, case: str) -> Rate:
    return lambda: record_of(fwdlab, case)["metrics"]["offered_pps"]


@contextlib.contextmanager
def generator(fwdlab: Path, cpu: int, port: str, *environment: str) -> Iterator[Callable[..., Any]]:
    """For what no key asks for. Gives a function that runs a trial, and returns its stream."""
    program = fwdlab.resolve().parent.parent / "traffic-gen" / "fwdlab-gen"
    with from_tests("agents").sealed_agent("env", *environment, program) as ask:
        ask("open", cpus=[cpu], frame_bytes=64, ports=[{"kind": port}])
        ask("destinations", bytes([240] + [0] * 15 + [4]), stream=0, family=4, unrouted=0)
        yield lambda **members: ask("trial", family=4, folded=True, quiet_ns=10**7,
                                    streams=[STREAM | members])["streams"][0]


def pps_of(stream: dict[str, Any]) -> float:
    return float(stream["sent"] / stream["elapsed_ns"] * 1e9)


def reading_row(fwdlab: Path, cpu: int, preload: str) -> Row:
    with flowgen(cpu, preload) as peer, generator(fwdlab, cpu, "null", preload) as trial:
        return compared("Random addresses, to a port that reads each frame",
                        lambda: pps_of(trial()), "flowgen", lambda: peer(TURN_S), 2 * ROUNDS)


def rewritten_row(fwdlab: Path, cpu: int) -> Row:
    """A loop has no NAT, but replies to flows that were sent from elsewhere look as if it had."""
    def replies_pps(translated: bool) -> float:
        trial(flows=10000, forgets=True, seed=1 + translated, frames=10000, requests=True)
        sent = trial(flows=10000, forgets=True, replies=True)
        [back] = sent["returns"]
        if (back["received"], back["rewritten"]) != (sent["sent"], sent["sent"] * translated):
            raise RuntimeError(f"the loop returned {back}")
        return pps_of(sent)

    with generator(fwdlab, cpu, "loop") as trial:
        return compared("A loop of 10k flows, all translated", lambda: replies_pps(True),
                        "untranslated", lambda: replies_pps(False), 2 * ROUNDS)


def capture_of(fwdlab: Path, path: Path, *keys: str) -> Path:
    records(fwdlab, f"lab=pcap:{path}", "src=random", *keys)
    return path


def loading_row(fwdlab: Path, folder: Path) -> Row:
    capture = capture_of(fwdlab, folder / "large.pcap", "rate=5.4M", "size=imix")
    gigabytes = capture.stat().st_size / 1e9
    ours = cost(fwdlab, "run", "lab=null", f"replay={capture}", "rate=1k", "duration=1ms",
                "warmup=0", "repeats=1")
    peer = cost("cksum", capture)
    share = ours.megabytes / 1000 / gigabytes
    return (f"A whole run that loads {gigabytes:.1f} GB of IMIX",
            f"{gigabytes / ours.seconds:.2f} GB/s, {share:.2f}x in memory",
            f"`cksum` {gigabytes / peer.seconds:.2f} GB/s", f"{peer.seconds / ours.seconds:.2f}x")


def builds(fwdlab: Path) -> dict[str, Path]:
    """./run makes a second build where the CPU would choose the AVX-512 code."""
    flags = set(Path("/proc/cpuinfo").read_text().split())
    if {"avx512f", "avx512bw", "avx512cd", "avx512dq", "avx512vl"} <= flags:
        return {"AVX2": fwdlab.parents[2] / "avx2/src/fwdlab", "AVX-512": fwdlab}
    return {"AVX2" if "avx2" in flags else "No AVX2": fwdlab}


def speed_rows(fwdlab: Path, keys: list[str], preload: str) -> Iterator[Row]:
    [cpu] = record_of(fwdlab, RANDOM)["tester"]["cpus"]
    with flowgen(cpu) as peer:
        for case in keys:
            yield compared(f"`{re.sub('=/[^ ]*/', '=', case)}`", rate_of(fwdlab, case), "flowgen",
                           lambda: peer(TURN_S))
    yield reading_row(fwdlab, cpu, preload)
    yield rewritten_row(fwdlab, cpu)
    yield compared(f"`{RANDOM} tester_cores=2`", rate_of(fwdlab, f"{RANDOM} tester_cores=2"),
                   "one core", rate_of(fwdlab, RANDOM))


def rows(fwdlab: Path, data: Path | None) -> Iterator[Row]:
    preload = f"LD_PRELOAD={fwdlab.parents[1] / 'tests/bench/reading-port.so'}"
    with tempfile.TemporaryDirectory(dir="/var/tmp") as folder:
        captures = [data / "captures" / "DnsPackets.pcap"] if data else []
        captures += [capture_of(fwdlab, Path(folder, f"100k-{size}.pcap"), "rate=100k",
                                f"size={size}") for size in ("64", "imix")]
        for code, program in builds(fwdlab).items():
            for name, *figures in speed_rows(program, cases(data, captures), preload):
                yield (f"{code}: {name}", *figures)
        yield loading_row(fwdlab, Path(folder))
