"""Times show and compare on 10,000 records, beside Python's json merely parsing them."""
import functools
import json
import random
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from running import ANY_VERDICT, Row, cost

RECORDS = 10_000
SLICES = 50
PARSE = "import json, sys; [json.loads(line) for line in open(sys.argv[1])]"
KEYS = dict(
    lab="netns", measure="max", routes="view4:1k", family="4", subset="", src="valid", flows="",
    dst="table", hits="1", size="64", rate="max", duration="1s", warmup="100ms", loss_goal="0.5%",
    shortcuts="on", pattern="constant", direction="one-way", proto="udp", tester_cores="1",
    dut_cores="1", kernel="running", mitigations="", forward="stack", nft="", rules="0",
    addresses="lab", repeats="10", seed="1")
VULNERABILITIES = {
    name: "Not affected" for name in (
        "gather_data_sampling itlb_multihit l1tf mds meltdown mmio_stale_data retbleed srbds "
        "reg_file_data_sampling spec_store_bypass spectre_v1 tsx_async_abort").split()
} | {"spec_rstack_overflow": "Mitigation: Safe RET",
     "spectre_v2": "Mitigation: Retpolines; IBPB: conditional; IBRS_FW; STIBP: always-on"}
CPU = "AMD EPYC 7B13 64-Core Processor"


def trial(noise: random.Random, offered: float, capacity: float) -> dict[str, Any]:
    sent, received = int(offered), int(min(offered, capacity))
    return {"sent": sent, "received": received, "lost": sent - received,
            "offered_pps": round(offered, 3), "forwarded_pps": round(min(offered, capacity), 3),
            "loss_ratio": round(1 - received / sent, 9),
            "ns_per_packet": round(noise.gauss(1500, 30), 3)}


def slices(noise: random.Random, capacity: float) -> dict[str, Any]:
    rates = [round(noise.gauss(capacity, 13e3)) for _ in range(SLICES)]
    return {"round": list(range(SLICES)), "forwarded_pps": rates,
            "ns_per_packet": [round(1e9 / rate, 1) for rate in rates]}


def record(noise: random.Random, cell: int, repeat: int) -> dict[str, Any]:
    capacity = noise.gauss(650e3, 13e3)
    latency = {name: int(noise.gauss(1, 0.1) * 9000 * 2 ** rank)
               for rank, name in enumerate(("min", "p50", "p90", "p99", "p999", "max"))}
    best = trial(noise, 800e3, capacity)
    metrics = best | {
        "duplicated": 0, "reordered": 0, "corrupted": 0, "stray": 0, "unexplained": 0,
        "drops": {"dut_ring_full": best["lost"]}, "latency_ns": latency, "limited_by": "dut",
        "light_latency_ns": latency, "overload_pps": round(capacity * 0.98, 3),
        "trials": [trial(noise, load * 130e3, capacity) for load in range(1, 8)]}
    dut = {"kernel": "6.12.0", "cmdline": "root=/dev/vda1 ro console=ttyS0", "cpu": CPU,
           "vulnerabilities": VULNERABILITIES, "conntrack": False, "routes_installed": cell + 1,
           "sysctl": {"net.ipv4.ip_forward": "1", "net.ipv4.conf.all.rp_filter": "0"},
           "install_seconds": round(noise.random(), 6)}
    params = KEYS | {"routes": f"view4:{cell // 2 + 1}", "src": ("valid", "random")[cell % 2]}
    return {"cell": cell, "params": params, "repeat": repeat, "status": "ok", "reason": None,
            "note": None, "time": "2027-01-02T09:00:00Z", "metrics": metrics, "dut": dut,
            "group": f"{repeat:x}", "slices": slices(noise, capacity),
            "tester": {"cpu": CPU, "kernel": "6.12.0", "port": "af_xdp"}}


def flood_record(noise: random.Random, cell: int, repeat: int) -> dict[str, Any]:
    """One of a recorded campaign's, with its timeline, as a cell of a larger plan."""
    floods = reference_floods()
    model = floods[(cell + repeat) % len(floods)]
    params = floods[0]["params"] | {"routes": f"view4:{cell // 2 + 1}",
                                    "flood.src": ("valid", "random")[cell % 2]}
    metrics = model["metrics"] | {"valid_survival": round(noise.gauss(0.4, 0.02), 3)}
    return model | {"cell": cell, "repeat": repeat, "params": params, "metrics": metrics}


@functools.cache
def reference_floods() -> list[Any]:
    folder = Path(__file__).resolve().parents[2] / "tests/e2e/results-floods"
    return [json.loads(line) for line in (folder / "records.jsonl").read_text().splitlines()]


def write_campaign(folder: Path, cells: int, repeats: int,
                   make: Callable[[random.Random, int, int], dict[str, Any]] = record) -> Path:
    noise = random.Random(folder.name)
    folder.mkdir()
    (folder / "campaign.json").write_text(json.dumps({"format": 1, "plan": {"cells": cells}}))
    with open(folder / "records.jsonl", "w") as file:
        for repeat in range(1, repeats + 1):
            for cell in range(cells):
                print(json.dumps(make(noise, cell, repeat), separators=(",", ":")), file=file)
    return folder


def rows(fwdlab: Path, data: Path | None) -> Iterator[Row]:
    """The shapes of campaign that the benchmark of every command leaves out."""
    with tempfile.TemporaryDirectory() as scratch:
        wide = write_campaign(Path(scratch, "wide"), RECORDS, 1)
        halves = [write_campaign(Path(scratch, name), RECORDS // 20, 10) for name in "ab"]
        peer = cost(sys.executable, "-c", PARSE, wide / "records.jsonl")
        jobs: dict[str, list[str | Path]] = {
            "show, 10,000 cells": ["show", wide],
            "show --json, 10,000 cells": ["show", "--json", wide],
            "show --csv, 10,000 cells": ["show", "--csv", wide],
            "compare, two campaigns of 500 cells": ["compare", *halves]}
        for what, words in jobs.items():
            ours = cost(fwdlab, *words, statuses=ANY_VERDICT if "compare" in words else (0,))
            yield (f"10,000 records: {what}", str(ours), f"Python's json, parsing only: {peer}",
                   f"{peer.seconds / ours.seconds:.1f}x")
