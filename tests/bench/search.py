"""Trial-seconds of the throughput search on five simulated DUTs, against CSIT's MLRsearch."""
import json
import subprocess
from collections.abc import Iterator
from pathlib import Path

# What CSIT's own implementation spent on the same goals and models: the mean of 100 seeds.
REFERENCE_SECONDS = {"hard": 35.0, "jitter": 77.9, "knee": 67.3, "collapse": 44.2, "stalls": 49.2}
# The search's constants were tuned on seeds below 1,000.
FIRST_SEED, SEEDS = 1_000_000, 1000
TOTALS = {"cold": "all five", "hinted": "all five, with hints", "book": "all five, no short cuts"}


def row(what: str, runs: list[dict]) -> tuple[str, str, str, str]:
    ours = sum(run["seconds"] for run in runs)
    trials = sum(run["trials"] for run in runs)
    peer = sum(REFERENCE_SECONDS[run["dut"]] for run in runs)
    return (f"search: {what}", f"{ours:.1f} s in {trials:.0f} trials",
            f"{peer:.1f} s (MLRsearch)", f"{ours / peer:.2f}x")


def rows(fwdlab: Path, data: Path | None) -> Iterator[tuple[str, str, str, str]]:
    simulator = fwdlab.parent.parent / "tests" / "bench" / "search-bench"
    output = subprocess.run([simulator, str(FIRST_SEED), str(SEEDS)], check=True, text=True,
                            stdout=subprocess.PIPE, timeout=120).stdout
    runs = [json.loads(line) for line in output.splitlines()]
    for run in runs:
        if run["mode"] == "cold":
            yield row(run["dut"], [run])
    for mode, what in TOTALS.items():
        yield row(what, [run for run in runs if run["mode"] == mode])
