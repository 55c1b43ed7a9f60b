"""fwdlab doctor on this machine, on a made-up /sys, and on cables between sealed namespaces."""
import json
import os
import re
import shutil
import subprocess

import pytest
from cables import bench_in
from guests import KERNEL, PATIENCE_S


def parse(output):
    return [json.loads(line) for line in output.splitlines()]


def findings(fwdlab, *words, **options):
    return parse(fwdlab("doctor", "--json", *words, **options).stdout)


def of(check, found):
    return [(line["status"], line["finding"]) for line in found if line["check"] == check]


@pytest.fixture
def bench(tmp_path):
    with bench_in(tmp_path) as made:
        yield made


@pytest.mark.sanitized
@pytest.mark.live
def test_this_machine(fwdlab):
    found = findings(fwdlab)
    assert {line["check"] for line in found} >= {
        "cpus", "nics", "iommu", "huge-pages", "numa", "governor", "boost", "irqbalance",
        "isolation", "steal", "cabling", "kvm"}
    assert of("cpus", found) == [("ok", f"{os.sysconf('SC_NPROCESSORS_ONLN')} online")]
    assert of("cabling", found) == [("ok", "a probe frame came back")]
    [(_, speed)] = of("speed", found)
    mpps, cores = re.fullmatch(r"one core .* ([\d.]+) Mpps .* tester_cores=(\d+)", speed).groups()
    assert (int(cores) - 1) * (float(mpps) - 0.05) < 148.81 < int(cores) * (float(mpps) + 0.05)
    assert all(line["fix"] for line in found if line["status"] in ("noise", "lacking"))
    assert not list(fwdlab.folder.iterdir())


def test_without_root_it_reads_what_it_can(fwdlab):
    with open(fwdlab.program) as program:  # the build may lie where that user cannot look
        done = subprocess.run([f"/proc/self/fd/{program.fileno()}", "doctor", "--json"], cwd="/",
                              pass_fds=[program.fileno()], user=65534, group=65534, text=True,
                              env={"PATH": os.defpath}, capture_output=True, timeout=120)
    found = parse(done.stdout)
    assert of("cpus", found)[0][0] == "ok", done.stderr
    [cabling] = [line for line in found if line["check"] == "cabling"]
    assert (cabling["status"], cabling["fix"]) == ("unknown", "sudo fwdlab doctor")


def test_a_made_up_machine_as_text(fwdlab):
    cpus = fwdlab.folder / "cpu"
    for name, text in {"online": "0-7", "isolated": "", "cpufreq/boost": "1",
                       "cpu3/cpufreq/scaling_governor": "schedutil"}.items():
        (cpus / name).parent.mkdir(parents=True, exist_ok=True)
        (cpus / name).write_text(text + "\n")
    script = 'mount --bind cpu /sys/devices/system/cpu && exec "$0" doctor lab=pcap:kept'
    fwdlab.write("kept", "as it was")
    text = subprocess.run(["unshare", "--mount", "sh", "-c", script, fwdlab.program], check=True,
                          cwd=fwdlab.folder, text=True, capture_output=True, timeout=120).stdout
    assert "  noise    governor    schedutil lets the clock follow the load on CPUs 3\n" in text
    assert " $ echo 0 | sudo tee /sys/devices/system/cpu/cpufreq/boost\n" in text
    assert "isolcpus=6-7 nohz_full=6-7" in text
    assert (fwdlab.folder / "kept").read_text() == "as it was"


@pytest.mark.live
def test_a_looped_cable_and_a_port_in_use(bench):
    bench.cable("t0", "t1", bench.tester)
    found = findings(bench, bench.lab(more='link = "100Gbps"'), "--out", "findings.json")
    assert ("ok", "a probe frame came back") in of("cabling", found)
    written = json.loads((bench.folder / "findings.json").read_text())
    assert written["findings"] == found
    received = written["runs"]["counters"]["metrics"]["received"]
    assert of("counters", found) == [("ok", f"all {received} frames of a light load came back")]
    assert of("line-rate", found)[0][0] in ("lacking", "noise")  # no veth carries 100 Gbit/s
    assert of("timestamps", found) == [
        ("lacking", "interface port 't0': it has no hardware timestamps; see 'ethtool -T t0'")]
    bench.tester.ip("address add 252.97.40.9/24 dev t1")
    [(status, finding)] = of("cabling", findings(bench, bench.lab(), status=1))
    assert status == "problem" and "t1 has the address 252.97.40.9/24" in finding


@pytest.mark.slow
@pytest.mark.live
def test_quick_only_probes(bench):
    bench.cable("t0", "t1", bench.tester)
    found = findings(bench, bench.lab(), "--quick")
    assert of("cabling", found) and not of("counters", found) + of("timestamps", found)


def test_a_port_that_is_not_there(bench):
    assert ("problem", "there is no port t0") in of("nics", findings(bench, bench.lab(), status=1))


def test_a_remote_machine_is_read_through_ssh(bench):
    """This ssh runs the command here, loses its connection, or meets an unknown host key."""
    ssh = bench.folder / bench.write("ssh", """#!/bin/sh
while [ "$1" != -- ]; do shift; done
[ "$2" = cut ] && { printf '==> /proc/stat <==\\ncpu 1\\n'; exit 255; }
[ "$2" = known ] || { echo Host key verification failed. >&2; exit 255; }
shift 2
exec sh -c "$*"
""")
    ssh.chmod(0o755)
    env = {**os.environ, "PATH": f"{bench.folder}:{os.environ['PATH']}"}
    program = f'program = "{shutil.which("false")}"'
    known, cut, unknown = (
        findings(bench, bench.lab(tester=f'ssh = "{host}", {program}'), status=1, env=env)
        for host in ("known", "cut", "unknown"))
    assert of("access", cut) == [("problem", "the connection ended before all was read")]
    assert of("cpus", known)[0][0] == "ok"
    assert of("access", unknown) == [("problem", "Host key verification failed.")]


@pytest.mark.slow
@pytest.mark.live
@pytest.mark.once
def test_a_boot_settles_the_question_of_kvm(fwdlab):
    found = findings(fwdlab, KERNEL, timeout=PATIENCE_S, env={**os.environ, "FWDLAB_KVM": "off"})
    assert of("cabling", found) == [("ok", "a probe frame came back")]
    [(status, finding)] = of("kvm", found)
    assert status == "lacking" and "guests are emulated" in finding


def test_bad_usage(fwdlab):
    assert "did you mean" in fwdlab("doctor", "lab=nets", status=2).stderr
    assert "one lab at a time" in fwdlab("doctor", "lab=null", "lab=loop", status=2).stderr
