"""Many kills, and a long campaign."""
import os
import random
import subprocess
import time
from pathlib import Path

import pytest
from test_campaign import children, has_ended, host_state, start, stored, wait_until

pytestmark = [pytest.mark.slow, pytest.mark.once]

MIXED = """return {
  duration = "100ms", warmup = 0, repeats = %d, routes = { "view4:1k", "view6:1k" },
  { measure = "lookup", rules = { 0, 1 } },
  { rate = "2k", src = { "valid", "random" }, forward = { "stack", "xdp" } },
  { rate = "2k", nft = "conntrack", profile = "on" },
  { flood = { rate = "2k" } },
  { rate = "2k", churn_rate = 100 },
  { lab = "loop", rate = "100k", size = "imix" },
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


def holdings(pid):
    status = Path(f"/proc/{pid}/status").read_text().splitlines()
    numbers = {line.split()[0]: line.split()[1] for line in status if len(line.split()) > 1}
    return int(numbers["RssAnon:"]), len(os.listdir(f"/proc/{pid}/fd")), int(numbers["Threads:"])


def test_a_long_campaign_does_not_grow(fwdlab):
    """FWDLAB_SOAK_SECONDS sets its length. The store's index may take 200 bytes for a record."""
    seconds = int(os.environ.get("FWDLAB_SOAK_SECONDS", 120))
    process = start(fwdlab, fwdlab.write("mixed.lua", MIXED % 1000), "lab=netns", "--out", "out",
                    stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    samples = []
    for _ in range(10 * seconds):
        time.sleep(0.1)
        samples.append(holdings(process.pid))
    process.terminate()
    process.wait(timeout=120)
    quarter = len(samples) // 4
    early, late = ([max(column) for column in zip(*part)]
                   for part in (samples[quarter:2 * quarter], samples[-quarter:]))
    print(f"{len(stored(fwdlab))} records; kB, descriptors and threads: {early}, then {late}")
    assert late[0] <= early[0] + 500 + len(stored(fwdlab)) / 5
    assert late[1] <= early[1] + 4 and late[2] <= early[2]  # pipes are open for a moment at a start
