"""Kernels, boot arguments and instruction counts, in real guests."""
import json
import shutil
import subprocess

import pytest
from conftest import Fwdlab
from guests import KERNEL, PATIENCE_S, boots, commit_nothing, debian_kernel, run_cells
from test_rates import xdp

COUNTED = "clock=instructions", "cpu=EPYC-Milan"
TRACK = "table inet t { chain c { type filter hook forward priority 0; ct state new accept; }; }"
WORK = {(measure, family): f"measure = '{measure}', routes = 'view{family}:1k'"
        for measure in ("lookup", "load") for family in (4, 6)}
EACH_KIND = pytest.mark.parametrize("work", WORK, ids=str)


def count(record):
    assert record["status"] == "ok", record["reason"]
    return record["metrics"]["instructions"]["p50"]


@pytest.fixture(scope="module")
def counted(tmp_path_factory):
    fwdlab = Fwdlab(tmp_path_factory.mktemp("counted"))
    fwdlab.write("track.nft", TRACK)
    cells = {work: f"{{ {keys} }}" for work, keys in WORK.items()}
    cells |= {"tracked": "{ nft = 'track.nft' }", "ruled": "{ rules = 20 }", "afterwards": "{}",
              "unrouted": "{ hits = 0.5 }"}
    cells |= {path: f"{{ forward = '{path}' }}" for path in ("xdp", "xdp-redirect")}
    cells["generic"] = "{ forward = 'xdp', xdp_mode = 'generic' }"
    cells["passed"] = "{ forward = '%s' }" % xdp(fwdlab, "XDP_PASS").removeprefix("forward=")
    return run_cells(fwdlab, cells, KERNEL, *COUNTED, "mitigations=auto")


@pytest.fixture(scope="module")
def mitigations(tmp_path_factory):
    """The folder of a campaign with and without them, on the cached image as a plain file."""
    fwdlab = Fwdlab(tmp_path_factory.mktemp("mitigations"))
    cells = {(flag, work): f"{{ mitigations = '{flag}', {keys} }}"
             for flag in ("off", "auto") for work, keys in WORK.items()}
    image = debian_kernel(fwdlab) / "vmlinuz"
    return fwdlab, run_cells(fwdlab, cells, f"kernel={image}", *COUNTED, "--out", "out")


@pytest.mark.once
@EACH_KIND
def test_instructions_are_never_shown_as_time(counted, work):
    metrics = counted[work]["metrics"]
    assert list(metrics["instructions"]) == ["min", "p50", "p90", "p95", "max", "mad"]
    assert 100 < metrics["instructions"]["min"] <= count(counted[work]) < 10000
    assert metrics["instructions"]["max"] < 2 * count(counted[work]) + 1000  # so no interrupt
    assert all(value is None for name, value in metrics.items() if name.endswith(("_ns", "_pps")))


@pytest.mark.once
@pytest.mark.parametrize("family", [4, 6])
def test_forwarding_is_a_lookup_and_more(counted, family):
    forwarded, looked_up = counted["load", family], counted["lookup", family]
    assert forwarded["metrics"]["received"] == forwarded["metrics"]["sent"] == 2048
    assert looked_up["metrics"]["hit_ratio"] == 1
    assert count(forwarded) > count(looked_up) + 500


@pytest.mark.once
def test_unrouted_frames_are_not_loss(counted):
    metrics = counted["unrouted"]["metrics"]
    assert metrics["unrouted"] == pytest.approx(1024, abs=100) and metrics["lost"] == 0


@pytest.mark.once
def test_xdp_saves_work_and_its_lookup_costs_one(counted):
    for path in "xdp", "xdp-redirect", "generic":
        metrics = counted[path]["metrics"]
        assert (metrics["received"], metrics["fast_path_ratio"]) == (2048, 1)
    assert counted["load", 4]["metrics"]["fast_path_ratio"] == 0
    assert count(counted["xdp"]) < min(count(counted["load", 4]), count(counted["generic"]))
    lookup = count(counted["xdp"]) - count(counted["xdp-redirect"])
    assert lookup == pytest.approx(count(counted["lookup", 4]), rel=0.3)


@pytest.mark.once
def test_xdp_that_only_passes_adds_next_to_nothing(counted):
    assert counted["passed"]["metrics"]["received"] == 2048
    assert count(counted["passed"]) == pytest.approx(count(counted["load", 4]), rel=0.05)


@pytest.mark.once
def test_a_ruleset_and_fib_rules_add_work_and_leave_no_trace(counted):
    assert count(counted["tracked"]) > count(counted["load", 4]) + 500
    assert count(counted["ruled"]) > count(counted["load", 4]) + 20 * 10
    assert count(counted["afterwards"]) == pytest.approx(count(counted["load", 4]), rel=0.005)
    assert boots(counted.values()) == 1


@pytest.mark.once
@EACH_KIND
def test_counts_repeat_between_boots_and_show_mitigations(counted, mitigations, work):
    _, records = mitigations
    assert count(records["auto", work]) == pytest.approx(count(counted[work]), rel=0.005)
    assert count(records["auto", work]) > 1.02 * count(records["off", work])


@pytest.mark.once
def test_compare_says_which_mitigations_differed(mitigations):
    fwdlab, records = mitigations
    assert "mitigations=off" in records["off", ("load", 4)]["dut"]["cmdline"]
    printed = fwdlab("compare", "out", "--by", "mitigations", status=None).stdout
    assert "vulnerabilities.spec_rstack_overflow" in printed and "meltdown" not in printed


@pytest.mark.once
def test_a_panic_fails_and_an_ignored_flag_is_skipped(fwdlab):
    found = run_cells(fwdlab, {
        "panic": "{ cmdline = 'rdinit=/missing' }",
        "ignored": "{ mitigations = 'auto,no_user_kernel' }",
        "ignored again": "{ mitigations = 'auto,no_user_kernel', routes = 'view6:1k' }",
        "needs kvm": "{ cpu = 'host' }",
    }, KERNEL, "clock=instructions", status=1)
    assert [record["status"] for record in found.values()] == ["failed"] + 3 * ["skipped"]
    assert "Kernel panic - not syncing: VFS" in found["panic"]["reason"]
    assert "Call Trace" in found["panic"]["dut"]["console"]
    assert "ignored mitigations=auto,no_user_kernel" in found["ignored"]["reason"]
    assert not found["ignored"]["metrics"]
    assert boots([found["ignored"], found["ignored again"]]) == 1


@pytest.mark.parametrize("chosen_by", ["apt", "the user"])
def test_an_unsigned_archive_is_refused(fwdlab, monkeypatch, chosen_by):
    (fwdlab.folder / "mirror/dists/sid").mkdir(parents=True)
    fwdlab.write("mirror/dists/sid/Release", "Suite: sid\nComponents: main\n")
    # The machine's own mirror is asked of apt, which may warn before it answers.
    apt = fwdlab.folder / fwdlab.write("apt-get", f"""#!/bin/sh
[ "$1" = indextargets ] || exec {shutil.which("apt-get")} "$@"
echo "W: a source is configured twice" >&2
echo file:{fwdlab.folder}/mirror
""")
    apt.chmod(0o755)
    if chosen_by == "apt":
        monkeypatch.setenv("PATH", str(fwdlab.folder), prepend=":")
        monkeypatch.delenv("FWDLAB_DEBIAN_MIRROR", raising=False)
    else:
        monkeypatch.setenv("FWDLAB_DEBIAN_MIRROR", f"file:{fwdlab.folder}/mirror")
    monkeypatch.setenv("FWDLAB_CACHE", str(fwdlab.folder / "cache"))
    record = fwdlab.record("kernel=debian:sid", status=1)
    assert record["status"] == "invalid" and "is not signed" in record["reason"]
    assert not list((fwdlab.folder / "cache/kernels").iterdir())


def test_a_revision_that_has_moved_is_not_resumed(fwdlab, monkeypatch):
    monkeypatch.setenv("FWDLAB_CACHE", str(fwdlab.folder / "cache"))
    words = "run", "kernel=git:HEAD", "kernel_repo=linux", *COUNTED, "repeats=1", "--out", "out"
    commit_nothing(fwdlab.folder / "linux")
    assert "the build failed" in fwdlab(*words, status=1).stderr
    commit_nothing(fwdlab.folder / "linux")
    assert "git:HEAD in linux is not the one" in fwdlab(*words, status=2).stderr


@pytest.mark.parametrize("words, advice", [
    (["kernel=missing"], "there is no file missing"),
    (["kernel=git:v6.1"], "kernel_repo"),
    ([KERNEL, "cpu=AMD"], "no such model"),  # a word of a model's description
    ([KERNEL, "cpu=avx2"], "no such model"),  # a flag
    ([KERNEL, "lab=netns"], "use lab=vm"),
    ([KERNEL, "clock=instructions", "measure=burst"], "needs clock=time"),
    ([KERNEL, "mitigations=off nosmt"], "use cmdline"),
    ([KERNEL, "addresses=real"], "network stack"),
])
def test_bad_input_is_refused_before_any_boot(fwdlab, words, advice):
    assert advice in fwdlab("run", *words, status=2).stderr
    assert not list(fwdlab.folder.iterdir())


@pytest.mark.parametrize("scenario, cells", [("kernels", 32), ("mitigations", 16)])
def test_the_scenarios_plan_guests(fwdlab, scenario, cells):
    planned = fwdlab("run", scenario, "--dry-run", "--json").stdout.splitlines()
    assert [json.loads(line)["params"]["lab"] for line in planned] == cells * ["vm"]


@pytest.mark.slow
def test_a_package_boots_with_its_modules(fwdlab, monkeypatch):
    source, root = debian_kernel(fwdlab), fwdlab.folder / "package"
    shutil.copytree(source / "lib", root / "lib", ignore=shutil.ignore_patterns("modules.dep*"))
    (root / "boot").mkdir()
    shutil.copy(source / "vmlinuz", root / "boot/vmlinuz-any")
    (root / "DEBIAN").mkdir()
    fwdlab.write("package/DEBIAN/control", "Package: k\nVersion: 1\nArchitecture: amd64\n")
    subprocess.run(["dpkg-deb", "-Zgzip", "-z1", "-b", root, fwdlab.folder / "k.deb"], check=True)
    monkeypatch.setenv("FWDLAB_CACHE", str(fwdlab.folder / "cache"))
    assert count(fwdlab.record("kernel=k.deb", *COUNTED, timeout=PATIENCE_S)) > 1000


@pytest.mark.slow
@pytest.mark.once
def test_a_boot_that_never_ends_fails(fwdlab):
    record = fwdlab.record(KERNEL, "cmdline=rdinit=/missing root=/dev/vdz rootwait", status=1,
                           timeout=PATIENCE_S)
    assert record["status"] == "failed" and "did not boot" in record["reason"]
    assert "Waiting for root device" in record["dut"]["console"]
