"""Runs whose surroundings are at fault: their output, their rights, or a part of their lab."""
import fcntl
import json
import os
import shlex
import signal
import subprocess
import time
from pathlib import Path

import pytest
from guests import KERNEL, PATIENCE_S
from test_campaign import children, descendants, has_ended, named, start, stored, wait_until

NULL = "lab=null duration=1ms warmup=0 repeats=3"
GENTLE = "measure=load", "rate=400", "duration=100ms", "warmup=0"
NEEDED = "sys_admin", "net_admin", "net_raw", "ipc_lock"


def shell(fwdlab, line):
    return subprocess.run(["bash", "-o", "pipefail", "-c",
                           line.replace("fwdlab", shlex.quote(str(fwdlab.program)))],
                          cwd=fwdlab.folder, text=True, capture_output=True, timeout=120)


@pytest.mark.parametrize("closing", [">&- 2>&-", "<&- >&- 2>&-", "2>&-"])
def test_closed_descriptors_leave_the_records_whole(fwdlab, closing):
    assert shell(fwdlab, f"fwdlab run {NULL} --json --out out {closing}").returncode == 0
    assert [record["repeat"] for record in stored(fwdlab)] == [1, 2, 3]
    fwdlab("show", "out")


def test_a_full_disk_is_named(fwdlab):
    for command in f"run {NULL} --json --out out", f"run {NULL} -o out", "show --csv out", "list":
        done = shell(fwdlab, f"fwdlab {command} >/dev/full")
        assert done.returncode == 1
        assert done.stderr.endswith("cannot write to standard output: No space left on device\n")
    assert len(stored(fwdlab)) == 3


def test_a_closed_pipe_ends_the_run_quietly(fwdlab):
    done = shell(fwdlab, "fwdlab run lab=null duration=1ms repeats=300 --json --out out | head -1")
    assert done.returncode == 128 + signal.SIGPIPE and "fwdlab:" not in done.stderr
    assert stored(fwdlab)[0] == json.loads(done.stdout) and len(stored(fwdlab)) < 300


def with_only(fwdlab, capabilities, *words):
    kept = "".join(f",+{name}" for name in capabilities)
    return subprocess.run(["prlimit", "--memlock=65536", "setpriv", f"--bounding-set=-all{kept}",
                           fwdlab.program, "run", "--out", "out", "repeats=1", *words],
                          cwd=fwdlab.folder, text=True, capture_output=True, timeout=120)


@pytest.mark.parametrize("missing, words", [
    *(([name], []) for name in NEEDED), (["sys_admin", "net_admin"], [KERNEL]),
    (["syslog"], ["profile=on"]), (["sys_nice"], ["measure=max", "measure=flood"])])
def test_a_missing_capability_is_named_before_anything_starts(fwdlab, missing, words):
    done = with_only(fwdlab, set(NEEDED) - set(missing), *words)
    assert done.returncode == 2 and not list(fwdlab.folder.iterdir())
    assert [word[4:-1].lower() for word in done.stderr.split() if word[:4] == "CAP_"] == missing


@pytest.mark.live
def test_it_runs_without_the_capability_that_only_reduces_noise(fwdlab):
    done = with_only(fwdlab, NEEDED, *GENTLE)
    [record] = stored(fwdlab)
    assert done.stderr.count("without CAP_SYS_NICE") == 1 and record["dut"]["pinned"] is False
    assert record["metrics"]["received"] == record["metrics"]["sent"] == 40, record["reason"]


def test_a_dry_run_says_what_it_could_not_check(fwdlab):
    environment = os.environ | {"FWDLAB_CACHE": str(fwdlab.folder)}
    said = fwdlab("run", "-n", "kernel=debian:nonsense", "rules=0", "rules=1",
                  env=environment).stderr
    assert said.count("Not checked until the run: whether the mirror has a suite 'nonsense'") == 1
    assert "whether the guest's kernel boots" in said
    assert "Not checked" not in fwdlab("run", "-n", "nft=conntrack").stderr


def state(pid):
    return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0]


@pytest.mark.live
@pytest.mark.slow
@pytest.mark.once
@pytest.mark.parametrize("part, reason", [
    ("fwdlab-gen", "the tester ended unexpectedly"),
    ("qemu-system-x86", "QEMU ended unexpectedly"),
    ("fwdlab-launcher", "QEMU ended unexpectedly")])
def test_a_killed_part_of_a_guests_lab_costs_one_invalid_record(fwdlab, part, reason):
    cells = "size=64", "size=65", "size=66", "repeats=1"  # they share a router
    with start(fwdlab, KERNEL, *GENTLE, *cells, "--json", "--out", "out") as process:
        assert process.stdout.readline()
        [pid] = named(descendants(process.pid), part)
        os.kill(int(pid), signal.SIGKILL)
        process.communicate(timeout=PATIENCE_S)
    _, broken, last = stored(fwdlab)
    assert (broken["status"], broken["reason"][:len(reason)]) == ("invalid", reason)
    assert last["metrics"]["received"] == 40


def two_guests(fwdlab, *words, **options):
    return start(fwdlab, KERNEL, "measure=lookup", "rules=0", "rules=1", "warmup=0", *words,
                 "--json", "--out", "out", **options)


def paused_guests(process):
    return [pid for pid in named(children(process), "qemu-system-x86") if state(pid) == "T"]


@pytest.mark.live
@pytest.mark.slow
@pytest.mark.once
def test_a_kill_ends_a_paused_guest_too(fwdlab):
    with two_guests(fwdlab, "duration=1m") as process:
        wait_until(lambda: paused_guests(process))
        everything = descendants(process.pid)
        assert len(named(everything, "qemu-system-x86")) == 2
        process.kill()
    wait_until(lambda: all(map(has_ended, everything)))


@pytest.mark.live
@pytest.mark.slow
@pytest.mark.once
def test_a_guest_outlasts_a_pause_longer_than_any_deadline(fwdlab):
    """The run stands at its first record, which a full pipe does not take."""
    reader, writer = os.pipe()
    os.write(writer, bytes(fcntl.fcntl(writer, fcntl.F_GETPIPE_SZ)))
    with start(fwdlab, KERNEL, *GENTLE, "src=valid", "src=random", "repeats=1", "--json", "--out",
               "out", stdout=writer) as process, open(reader, "rb") as output:
        os.close(writer)
        records = fwdlab.folder / "out/records.jsonl"
        wait_until(lambda: records.exists() and records.read_text())
        [guest] = map(int, named(children(process), "qemu-system-x86"))
        os.kill(guest, signal.SIGSTOP)
        time.sleep(65)
        os.kill(guest, signal.SIGCONT)
        output.read()
    assert [record["metrics"]["received"] for record in stored(fwdlab)] == [40, 40]
