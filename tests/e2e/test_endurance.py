"""Many kills, and a long campaign."""
import contextlib
import operator
import os
import random
import subprocess
import time
from pathlib import Path

import pytest
from test_campaign import children, has_ended, host_state, start, stored, wait_until

pytestmark = [pytest.mark.slow, pytest.mark.once, pytest.mark.live]

MIXED = """return {
  duration = "100ms", warmup = 0, repeats = %d, routes = { "view4:1k", "view6:1k" },
  { measure = "lookup", rules = { 0, 1 } },
  { rate = "2k", src = { "valid", "random" }, forward = { "stack", "xdp" } },
  { rate = "2k", nft = "conntrack", profile = "on" },
  { flood = { rate = "2k" } },
  { rate = "2k", churn_rate = 100 },
  { lab = "loop", rate = "100k", size = "imix" },
}"""

# No cell here needs a fresh namespace, so the same agents serve from start to end.
LASTING = """return {
  duration = "100ms", warmup = 0, repeats = 1000, rate = "2k",
  { src = { "valid", "random" }, dst = { "table", "zipf" }, proto = { "udp", "tcp-syn", "icmp" },
    size = { 64, "imix" } },
  { profile = "on" },
  { flood = { rate = "2k", proto = { "udp", "tcp-syn" } } },
}"""


def test_a_hundred_kills_lose_no_finished_record_and_leave_nothing(fwdlab):
    chance, before = random.Random(1), host_state()
    scenario = fwdlab.write("mixed.lua", MIXED % 100)
    printed = set()
    for _ in range(100):
        with open(fwdlab.folder / "printed", "w") as output:
            process = start(fwdlab, scenario, "--out", "out", "--json", stdout=output,
                            stderr=subprocess.DEVNULL)
        time.sleep(chance.uniform(0, 1.5))
        agents = children(process)
        process.kill()
        assert process.wait() == -9
        wait_until(lambda: all(map(has_ended, agents)))
        printed |= set((fwdlab.folder / "printed").read_text().split("\n")[:-1])
    lines = (fwdlab.folder / "out/records.jsonl").read_text().split("\n")[:-1]
    assert len(printed) > 20 and printed <= set(lines)
    done = [(r["cell"], r["repeat"]) for r in stored(fwdlab) if r["status"] == "ok"]
    assert len(done) == len(set(done))
    assert host_state() <= before
    assert set(os.listdir(fwdlab.folder / "out")) <= {"campaign.json", "records.jsonl", "profiles"}


def holdings(process):
    """For a run and each of its agents: the memory in kB, the descriptors and the threads."""
    found = {}
    for pid in process.pid, *children(process):
        with contextlib.suppress(OSError, KeyError):  # an agent may end while it is read
            lines = Path(f"/proc/{pid}/status").read_text().splitlines()
            status = dict(line.split()[:2] for line in lines if len(line.split()) > 1)
            found[status["Name:"], pid] = (int(status["RssAnon:"]) + int(status["RssShmem:"]),
                                           len(os.listdir(f"/proc/{pid}/fd")),
                                           int(status["Threads:"]))
    return found


def usual(samples, process):
    """Upper quartiles: a run holds less while its agents restart, and more for a moment then."""
    columns = zip(*(sample[process] for sample in samples if process in sample))
    return [sorted(column)[len(column) * 3 // 4] for column in columns]


def test_long_campaigns_do_not_grow(fwdlab):
    """FWDLAB_SOAK_SECONDS sets the length. The store's index may take 200 bytes for a record."""
    scenarios = {"restarting": MIXED % 1000, "lasting": LASTING}
    runs = {name: start(fwdlab, fwdlab.write(f"{name}.lua", text), "lab=netns", "--out", name,
                        stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
            for name, text in scenarios.items()}
    samples = {name: [] for name in runs}
    deadline = time.monotonic() + int(os.environ.get("FWDLAB_SOAK_SECONDS", 120))
    try:
        while time.monotonic() < deadline:
            time.sleep(0.1)
            for name, process in runs.items():
                assert process.poll() is None
                samples[name].append(holdings(process))
    finally:
        for process in runs.values():
            process.terminate()
            process.wait(timeout=120)
    watched, grown = [], []
    for name, taken in samples.items():
        records = len((fwdlab.folder / name / "records.jsonl").read_text().splitlines())
        quarter = len(taken) // 4
        for process in sorted(taken[quarter].keys() & taken[-1].keys()):
            early = usual(taken[quarter:2 * quarter], process)
            late = usual(taken[-quarter:], process)
            print(f"{name}, {records} records, {process[0]}: {early}, then {late}")
            watched.append(process[0])
            allowed = early[0] + 500 + records / 5, *early[1:]
            if any(map(operator.gt, late, allowed)):
                grown.append((name, process))
    assert sorted(watched) == ["fwdlab", "fwdlab", "fwdlab-dut", "fwdlab-dut", "fwdlab-gen"]
    assert not grown
