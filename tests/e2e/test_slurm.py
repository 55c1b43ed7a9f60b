"""Campaigns on many testbeds: folders of shards, the array job, and a real one-node Slurm."""
import contextlib
import json
import os
import socket
import subprocess
import tempfile
import time
from pathlib import Path

import campaigns
import pytest
from conftest import ROOT

JOB = ROOT / "contrib" / "fwdlab.sbatch"
AWKWARD = "a b'c\"$(d)*;%j"


def write_shards(fwdlab, name, values, **metrics):
    (fwdlab.folder / name).mkdir()
    for number, record in enumerate(campaigns.repeats(0, {}, values, **metrics), 1):
        campaigns.write(fwdlab, f"{name}/shard-{number}", [record], plan={"cells": 1})


def test_a_folder_of_shards_is_one_campaign(fwdlab):
    write_shards(fwdlab, "before", [1000, 1001, 1002])
    write_shards(fwdlab, "after", [500, 501, 502])
    fwdlab.write("before/job.log", "")
    shards = [f"before/shard-{number}" for number in (1, 2, 3)]
    expected = fwdlab("show", "--json", *shards).stdout
    assert fwdlab("show", "--json", "before").stdout == expected
    assert fwdlab("show", "--json", "before", shards[0]).stdout == expected
    assert "50.0%" in fwdlab("compare", "before", "after", status=1).stdout


@pytest.mark.parametrize("name, status", [("lab.lua", 0), ("routes.txt", 2)])
def test_testbeds_may_differ_in_their_lab_files_only(fwdlab, name, status):
    (fwdlab.folder / "all").mkdir()
    for number, record in enumerate(campaigns.repeats(0, {}, [1000, 1001]), 1):
        campaigns.write(fwdlab, f"all/shard-{number}", [record], inputs={name: str(number)},
                        plan={"cells": 1, "grids": [{"lab": ["lab.lua"]}]})
    done = fwdlab("show", "--json", "all", status=status)
    assert name in done.stderr if status else json.loads(done.stdout)[0]["n"] == 2


def test_a_report_finds_the_trials_in_shards(fwdlab):
    write_shards(fwdlab, "all", [1000, 1001, 1002], trials=[{"offered_pps": 987654}])
    for _ in range(2):
        assert fwdlab("report", "all").stdout == "all/report.html\n"
    assert "[987654," in (fwdlab.folder / "all/report.html").read_text()


def test_other_folders_are_not_taken_for_shards(fwdlab):
    write_shards(fwdlab, "all", [1000])
    campaigns.write(fwdlab, "all/stray", plan={"cells": 2})
    assert ("all/stray is unlike all/shard-1: its plan differs: cells was 1 and is now 2"
            in fwdlab("show", "all", status=2).stderr)
    (fwdlab.folder / "all/notes").mkdir()
    assert "all/notes has no campaign.json" in fwdlab("show", "all", status=2).stderr


@pytest.mark.once
@pytest.mark.parametrize("array, words, complaint", [
    ((1, 2, 2), [], "usage"),
    ((0, 1, 2), ["new"], "--array=1-N"),
    ((2, 2, 1), ["new"], "--array=1-N"),
    (("", "", ""), ["new"], "--array=1-N"),
    ((1, 2, 2), ["new", "--out=x"], "leave out '--out=x'"),
    ((1, 2, 2), ["old"], "old/shard-1-of-3/ is not one of 2 shards"),
])
def test_the_job_refuses(tmp_path, array, words, complaint):
    (tmp_path / "old/shard-1-of-3").mkdir(parents=True)
    slurm = {f"SLURM_ARRAY_TASK_{name}": str(value)
             for name, value in zip(("MIN", "MAX", "COUNT"), array)}
    done = subprocess.run([JOB, *words], cwd=tmp_path, env=slurm | {"FWDLAB": "/bin/true"},
                          text=True, capture_output=True)
    assert done.returncode == 2 and complaint in done.stderr


SLURM_CONF = """ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmUser=root
AuthInfo=socket={folder}/munge.socket
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
NodeName={host} NodeAddr=127.0.0.1 CPUs=2
PartitionName=testbeds Nodes=ALL Default=YES MaxTime=10
"""


def wait_for(condition, timeout_s=300):
    deadline = time.monotonic() + timeout_s
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@contextlib.contextmanager
def running(*command, **options):
    with subprocess.Popen(command, **options) as process:
        try:
            yield process
        finally:
            process.terminate()
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(20)
            process.kill()


@pytest.fixture
def slurm(fwdlab):
    """Runs a command in a network namespace that has only loopback, and a Slurm of its own."""
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="slurm-")))
        folder.chmod(0o755)
        (folder / "slurm.conf").write_text(
            SLURM_CONF.format(folder=folder, host=socket.gethostname().partition(".")[0]))
        (folder / "cgroup.conf").write_text("CgroupPlugin=cgroup/v1\n")
        environment = os.environ | {"SLURM_CONF": str(folder / "slurm.conf"),
                                    "FWDLAB": str(fwdlab.program)}
        holder = stack.enter_context(running("unshare", "--net", "sh", "-c", "echo; exec cat",
                                             stdin=subprocess.PIPE, stdout=subprocess.PIPE))
        assert holder.stdout.readline()
        inside = ["nsenter", f"--net=/proc/{holder.pid}/ns/net"]

        def start(*command):
            stack.enter_context(running(*inside, *command, env=environment))

        def run(*command):
            return subprocess.check_output([*inside, *command], env=environment, text=True,
                                           cwd=fwdlab.folder, timeout=60).strip()

        def drain():
            run("scancel", "--partition=testbeds")
            wait_for(lambda: not run("squeue", "--noheader"), 60)

        run("ip", "link", "set", "lo", "up")
        # Slurm resolves with AI_ADDRCONFIG, for which 127.0.0.1 is no address.
        run("ip", "address", "add", "127.0.0.2/8", "dev", "lo")
        run("mungekey", f"--keyfile={folder}/munge.key")
        start("munged", "--foreground", f"--socket={folder}/munge.socket",
              *(f"--{name}-file={folder}/munge.{name}" for name in ("key", "pid", "seed")))
        wait_for((folder / "munge.socket").exists, 30)
        start("slurmctld", "-D")
        start("slurmd", "-D")
        wait_for(lambda: run("sinfo", "--noheader", "--format=%T") == "idle", 60)
        stack.callback(drain)
        yield run


def lines_of(shard):
    path = shard / "records.jsonl"
    return path.read_text().split("\n")[:-1] if path.exists() else []


def cells_of(records):
    return sorted((each["cell"], each["repeat"], sorted(each["params"].items()),
                   each["dut"]["routes_installed"]) for each in records)


@pytest.mark.live
@pytest.mark.slow
@pytest.mark.once
def test_slurm_gives_the_cells_of_an_unsharded_campaign(fwdlab, slurm):
    scenario = fwdlab.write(f"{AWKWARD}.lua", 'return { routes = { "view4:1k", "hosts4:10" } }')
    words = [scenario, "src=valid", "src=random", "rate=1k", "duration=500ms", "repeats=2"]
    shards = [fwdlab.folder / AWKWARD / f"shard-{number}-of-3" for number in (1, 2, 3)]
    job = slurm("sbatch", "--parsable", "--array=1-3", JOB, AWKWARD, *words)

    wait_for(lambda: lines_of(shards[1]))
    assert slurm("squeue", "--noheader", "--states=running", "--format=%K %C") == "2 2"
    slurm("scontrol", "requeue", f"{job}_2")
    wait_for(lambda: slurm("squeue", "--noheader", f"--jobs={job}_2", "--format=%T") == "PENDING")
    before = lines_of(shards[1])
    assert 0 < len(before) < 4
    slurm("scontrol", "update", f"JobId={job}_2", "StartTime=now")
    wait_for(lambda: not slurm("squeue", "--noheader"))

    assert (fwdlab.folder / f"fwdlab-{job}_2.log").read_text().count("Results in") == 2
    assert lines_of(shards[1])[:len(before)] == before
    records = [json.loads(line) for shard in shards for line in lines_of(shard)]
    kept = [each for each in records if each["status"] == "ok"]
    assert len(kept) == len({(each["cell"], each["repeat"]) for each in kept}) > 0
    newest = {(each["cell"], each["repeat"]): each for each in records}.values()
    assert len(newest) == 8
    assert cells_of(newest) == cells_of(fwdlab.records(*words, "--out", "whole", status=None))
    assert json.loads((shards[0] / "campaign.json").read_text())["command"][2:] == words
    assert len(fwdlab("show", "--csv", AWKWARD).stdout.splitlines()) == 5
