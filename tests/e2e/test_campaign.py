"""Campaigns that are interrupted, killed, resumed, or run side by side."""
import contextlib
import json
import os
import pty
import signal
import subprocess
import time
from pathlib import Path

import pytest

pytestmark = pytest.mark.live

KEYS = "rate=2k", "duration=200ms", "warmup=0", "src=valid", "src=random", "repeats=2"
EVERY_RECORD = [(0, 1), (1, 1), (1, 2), (0, 2)]


def start(fwdlab, *words, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True} | options
    return subprocess.Popen([fwdlab.program, "run", *words], cwd=fwdlab.folder, **options)


def stored(fwdlab):
    return [json.loads(line) for line in (fwdlab.folder / "out/records.jsonl").open()]


def settled(fwdlab):
    return [(r["cell"], r["repeat"]) for r in stored(fwdlab) if r["status"] == "ok"]


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return result


def descendants(pid):
    found = []
    with contextlib.suppress(FileNotFoundError, ProcessLookupError):
        for thread in os.listdir(f"/proc/{pid}/task"):
            with contextlib.suppress(FileNotFoundError, ProcessLookupError):
                found += Path(f"/proc/{pid}/task/{thread}/children").read_text().split()
    return [each for child in found for each in (child, *descendants(child))]


def children(process):
    """Its agents and guests, oldest first, without the launcher that started them."""
    launchers = named(descendants(process.pid), "fwdlab-launcher")
    return [pid for launcher in launchers for pid in descendants(launcher)]


def named(pids, name):
    found = []
    for pid in pids:
        with contextlib.suppress(FileNotFoundError, ProcessLookupError):
            found += [pid] if Path(f"/proc/{pid}/comm").read_text().strip() == name else []
    return found


def has_ended(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2].startswith("Z")
    except (FileNotFoundError, ProcessLookupError):
        return True


def host_state():
    """This machine's links, and the files where a run might leave some."""
    folders = "netns", "dpdk", "fwdlab", "xdp"
    places = [*(f"/run/{name}" for name in folders), "/sys/fs/bpf", "/dev/shm", "/dev/hugepages"]
    return {*os.listdir("/sys/class/net"), *(p for place in places for p in Path(place).rglob("*"))}


@pytest.mark.parametrize("signal_number, status", [(signal.SIGINT, 130), (signal.SIGKILL, -9)])
def test_an_interrupted_campaign_leaves_nothing_and_resumes(fwdlab, signal_number, status):
    before = host_state()
    process = start(fwdlab, *KEYS, "--out", "out", "--json")
    first = json.loads(process.stdout.readline())
    agents = children(process)
    process.send_signal(signal_number)
    assert "Results in out" in process.communicate(timeout=60)[1]
    assert process.returncode == status and len(agents) == 3
    wait_until(lambda: all(map(has_ended, agents)))
    assert host_state() <= before
    assert stored(fwdlab)[0] == first and len(stored(fwdlab)) < 4

    assert len(fwdlab.records(*KEYS, "--out", "out")) == 4
    assert sorted(settled(fwdlab)) == sorted(EVERY_RECORD) and stored(fwdlab)[0] == first
    assert sorted(os.listdir(fwdlab.folder / "out"))[:2] == ["campaign.json", "records.jsonl"]


def test_a_kill_in_a_long_trial_stops_the_traffic(fwdlab):
    process = start(fwdlab, "rate=1k", "duration=10m", "warmup=0")
    wait_until(lambda: len(children(process)) == 3)
    agents = children(process)
    time.sleep(1)
    process.kill()
    process.communicate()
    wait_until(lambda: all(map(has_ended, agents)))


@pytest.mark.parametrize("name", ["fwdlab-gen", "fwdlab-dut"])
def test_a_dead_agent_costs_one_record_which_is_run_again(fwdlab, name):
    process = start(fwdlab, *KEYS, "--out", "out", "--json")
    process.stdout.readline()
    os.kill(int(named(children(process), name)[-1]), signal.SIGKILL)
    process.communicate(timeout=60)
    assert process.returncode == 1
    [bad] = [record for record in stored(fwdlab) if record["status"] != "ok"]
    assert bad["status"] == "invalid" and "ended unexpectedly" in bad["reason"]
    assert len(stored(fwdlab)) == 4

    fwdlab("run", *KEYS, "--out", "out")
    assert sorted(settled(fwdlab)) == sorted(EVERY_RECORD)
    assert "invalid" not in fwdlab("show", "out").stdout


def test_a_torn_last_line_is_measured_again(fwdlab):
    fwdlab("run", "lab=loop", *KEYS, "--out", "out")
    path = fwdlab.folder / "out/records.jsonl"
    path.write_bytes(path.read_bytes()[:-40])
    fwdlab("run", "lab=loop", *KEYS, "--out", "out")
    assert settled(fwdlab) == EVERY_RECORD


def test_another_plan_or_a_changed_input_is_refused(fwdlab):
    words = "run", "lab=null", "duration=10ms", "routes=t.txt", "--out", "out"
    fwdlab.write("t.txt", "10.0.0.0/8\n")
    fwdlab(*words)
    records = stored(fwdlab)
    assert "seed" in fwdlab(*words, "seed=2", status=2).stderr
    fwdlab.write("t.txt", "11.0.0.0/8\n")
    assert "t.txt" in fwdlab(*words, status=2).stderr
    assert stored(fwdlab) == records


def test_a_change_to_an_included_ruleset_is_refused_too(fwdlab):
    words = "run", "nft=top.nft", "rate=1k", "duration=100ms", "repeats=1", "--out", "out"
    fwdlab.write("top.nft", '# rules\n  include "./more.nft"\n')
    fwdlab.write("more.nft", "table ip one {}\n")
    fwdlab(*words, status=None)
    fwdlab.write("more.nft", "table ip two {}\n")
    assert "top.nft" in fwdlab(*words, status=2).stderr


def test_two_runs_at_once_both_measure_truly(fwdlab):
    processes = [start(fwdlab, *KEYS, "--json") for _ in range(2)]
    for process in processes:
        output, errors = process.communicate(timeout=120)
        assert process.returncode == 0, errors
        records = map(json.loads, output.splitlines())
        assert [record["metrics"]["received"] for record in records] == [400] * 4
    assert len(os.listdir(fwdlab.folder / "results")) == 2


def test_a_terminal_gets_a_bar_and_then_only_the_keys_that_vary(fwdlab):
    ours, theirs = pty.openpty()
    process = start(fwdlab, "lab=loop", *KEYS, stderr=theirs, env=os.environ | {"TERM": "xterm"})
    heading = process.communicate(timeout=60)[0].splitlines()[0].split()
    shown = os.read(ours, 65536).decode()
    assert "] 4/4, " in shown and " s left" in shown
    assert heading[0] == "src" and "rate" not in heading and "routes" not in heading
    os.close(ours)
    os.close(theirs)


def test_under_sudo_results_belong_to_the_caller(fwdlab):
    os.chown(fwdlab.folder, 65534, 65534)
    fwdlab("run", "lab=pcap:x.pcap", "rate=10", "--out", "out",
           env=os.environ | {"SUDO_USER": "nobody", "SUDO_UID": "65534", "SUDO_GID": "65534"})
    assert {path.stat().st_uid for path in fwdlab.folder.rglob("*")} == {65534}


@pytest.mark.parametrize("count", [2, 5])
def test_shards_read_as_the_whole_campaign(fwdlab, count):
    keys = "lab=null", "duration=1ms", "warmup=0", "seed=1", "seed=2", "seed=3", "repeats=3"
    shards = [fwdlab.records(*keys, "--shard", f"{i}/{count}", "--out", f"s{i}")
              for i in range(1, count + 1)]
    assert sorted((r["cell"], r["repeat"]) for shard in shards for r in shard) == [
        (cell, repeat) for cell in range(3) for repeat in (1, 2, 3)]
    rows = json.loads(fwdlab("show", "--json", *(f"s{i}" for i in range(1, count + 1))).stdout)
    assert [(row["params"]["seed"], row["n"]) for row in rows] == [("1", 3), ("2", 3), ("3", 3)]
    assert (fwdlab.folder / "s1/report.html").exists()
