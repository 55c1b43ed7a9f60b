"""Bisections that boot real guests. Each commit's build hands out Debian's kernel."""
import json
import os
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

import pytest

from guests import PATIENCE_S, debian_kernel, pack

COUNTED = "measure=lookup", "clock=instructions", "cpu=EPYC-Milan", "repeats=2"
BUILD = """#!/bin/sh
kind=$(cat kind)
echo "$(git log -1 --format=%s) $(id -u)" >> "$SHOP/builds"
if [ "$kind" = broken ]; then echo "trie.c:1: error: no such type"; exit 2; fi
if [ -p "$SHOP/hold-$kind" ]; then sleep 600 > "$SHOP/hold-$kind"; fi
cp "$SHOP/$kind.deb" k.deb
"""
# Stands in for a kernel's built-in command line, which is the last line of the image's file.
QEMU = """#!/bin/sh
for word; do
    case $option in
    -kernel) built_in=$(tail -n 1 "$word") ;;
    -append) word="$word $built_in" ;;
    esac
    option=$word
    shift
    set -- "$@" "$word"
done
exec %s "$@"
"""


class Repository:
    """Commit N has the subject and the tag cN, and builds the kernel `kinds[N]`."""

    def __init__(self, folder, kinds):
        self.folder = folder
        folder.mkdir()
        self.git("init", "-q")
        (folder / "build").write_text(BUILD)
        (folder / "build").chmod(0o755)
        self.ids = []
        for number, kind in enumerate(kinds.split()):
            (folder / "kind").write_text(kind)
            self.git("add", ".")
            self.git("commit", "-q", "--allow-empty", "-m", f"c{number}")
            self.git("tag", f"c{number}")
            self.ids.append(self.git("rev-parse", "HEAD"))
        self.words = ("bisect", "--repo", folder, "--good", "c0", "--bad", self.ids[-1],
                      "--build", "./build", "--kernel", "k.deb", *COUNTED)

    def git(self, *words):
        return subprocess.check_output(
            ["git", "-c", "user.name=A", "-c", "user.email=a@example.org", *words],
            cwd=self.folder, text=True).strip()

    def files(self):
        return {path: path.is_file() and path.read_bytes() for path in self.folder.rglob("*")}


@pytest.fixture
def shop(fwdlab, monkeypatch):
    """The kernels to hand out. The slow one has its mitigations on, which adds 5% to a lookup."""
    folder = fwdlab.folder / "shop"
    folder.mkdir()
    pack(debian_kernel(fwdlab), folder / "fast.deb", b"mitigations=off")
    pack(debian_kernel(fwdlab), folder / "slow.deb", b"mitigations=auto")
    qemu = folder / "qemu-system-x86_64"
    qemu.write_text(QEMU % shutil.which(qemu.name))
    qemu.chmod(0o755)
    monkeypatch.setenv("PATH", str(folder), prepend=":")
    (folder / "junk.deb").write_text("no package")
    monkeypatch.setenv("SHOP", str(folder))
    monkeypatch.setenv("FWDLAB_CACHE", str(fwdlab.folder / "cache"))
    monkeypatch.delenv("SUDO_UID", raising=False)
    return folder


def bisect(fwdlab, repository, *words, **options):
    return json.loads(fwdlab(*repository.words, "--json", *words, timeout=PATIENCE_S,
                             **options).stdout)


def built(shop):
    return [line.split()[0] for line in (shop / "builds").read_text().splitlines()]


@pytest.mark.once
def test_it_names_the_commit_past_a_broken_one_and_leaves_the_repository(fwdlab, shop):
    repository = Repository(fwdlab.folder / "linux", "fast fast broken fast slow")
    (repository.folder / "kind").write_text("work in progress")
    before = repository.files()
    result = bisect(fwdlab, repository)
    assert (result["outcome"], result["commit"]) == ("found", repository.ids[4])
    steps = {step["subject"]: step for step in result["steps"]}
    assert [steps[name]["verdict"] for name in ("c0", "c2", "c3", "c4")] == [
        "good", "skip", "good", "bad"]
    assert "error: no such type" in steps["c2"]["reason"] and steps["c2"]["mean"] is None
    cost = result["cost"]
    assert cost["verdict"] == "slower" and cost["metric"] == "instructions.p50"
    assert cost["baseline"]["mean"] == steps["c3"]["mean"] < steps["c4"]["mean"]
    assert result["explained_percent"] == pytest.approx(100, abs=10)
    assert repository.files() == before

    builds = built(shop)
    assert f'{repository.ids[4][:12]} ("c4")' in fwdlab(*repository.words).stdout
    assert built(shop) == builds
    other = fwdlab(*repository.words, "--metric", "depth_avg", "--out", result["folder"], status=2)
    assert "'metric' differs" in other.stderr


@pytest.mark.slow
@pytest.mark.once
@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_a_stop_ends_the_build_and_the_next_run_resumes(fwdlab, shop, stop):
    repository = Repository(fwdlab.folder / "linux", "fast junk slow")
    os.mkfifo(shop / "hold-junk")
    with subprocess.Popen([fwdlab.program, *repository.words], cwd=fwdlab.folder) as first:
        with subprocess.Popen(["timeout", "300", "sh", "-c", 'exec < "$0"; echo held; cat',
                               shop / "hold-junk"], stdout=subprocess.PIPE) as reader:
            held = reader.stdout.readline()
            first.send_signal(stop)
        assert held == b"held\n"
        assert reader.returncode == 0  # the pipe closed, so the build's child has gone
    assert first.returncode == (130 if stop == signal.SIGINT else -stop)
    (shop / "hold-junk").unlink()
    result = bisect(fwdlab, repository, status=1)
    assert built(shop) == ["c0", "c2", "c1", "c1"]
    assert (result["outcome"], result["commit"], result["cost"]) == ("ambiguous", None, None)
    assert [step["commit"] for step in result["suspects"]] == repository.ids[1:]

    shutil.copy(shop / "slow.deb", Path(result["folder"]) / repository.ids[1][:12] / "k.deb")
    assert bisect(fwdlab, repository)["commit"] == repository.ids[1]


@pytest.mark.slow
@pytest.mark.once
def test_ends_that_do_not_differ_are_not_bisected(fwdlab, shop):
    result = bisect(fwdlab, Repository(fwdlab.folder / "linux", "fast slow fast"), status=1)
    assert result["outcome"] == "no-regression" and built(shop) == ["c0", "c2"]
    assert result["comparison"]["pairs"][0]["verdict"] == "same"


def test_under_sudo_the_build_runs_as_the_caller(fwdlab):
    with tempfile.TemporaryDirectory() as name:
        home = fwdlab.folder = Path(name)
        repository = Repository(home / "linux", "broken slow")
        subprocess.run(["chown", "-R", "65534:65534", home], check=True)
        done = fwdlab(*repository.words, status=1, env=os.environ | {
            "SUDO_USER": "nobody", "SUDO_UID": "65534", "SUDO_GID": "65534", "SHOP": name,
            "FWDLAB_CACHE": str(home / "cache")})
        assert "the build failed: trie.c:1: error: no such type" in done.stderr
        assert (home / "builds").read_text() == "c0 65534\n"
        assert {path.lstat().st_uid for path in home.rglob("*")} == {65534}


def test_the_default_build_gets_the_shipped_configuration(fwdlab, monkeypatch):
    monkeypatch.delenv("SUDO_UID", raising=False)
    monkeypatch.setenv("FWDLAB_CACHE", str(fwdlab.folder / "cache"))
    repository = Repository(fwdlab.folder / "linux", "fast")
    fwdlab.write("linux/Makefile", "allnoconfig: ; @cp $(KCONFIG_ALLCONFIG) .config\n"
                 "bzImage: ; @echo error: $$(grep _VIRTIO_NET= .config); false\n")
    repository.git("add", ".")
    repository.git("commit", "-q", "-m", "make")
    record = fwdlab.record("kernel=git:HEAD", "kernel_repo=linux", "clock=instructions", status=1)
    assert record["status"] == "invalid"
    assert "the build failed: error: CONFIG_VIRTIO_NET=y" in record["reason"]


@pytest.mark.parametrize("words, message", [
    (["--good", "nowhere"], "'nowhere' is not a commit"),
    (["--good", "c1"], "the same commit"),
    (["--good", "c1", "--bad", "c0"], "swapped"),
    (["--repo", "/"], "not a git repository"),
    (["--kernel", "../k.deb"], "within the work tree"),
    (["--metric", "instruction"], "did you mean"),
    (["--boots", "0"], "--boots"),
    (["kernel=debian:trixie"], "come from --repo"),
    (["lab=netns"], "lab=netns"),
])
def test_bad_usage_touches_nothing(fwdlab, monkeypatch, words, message):
    monkeypatch.delenv("SUDO_UID", raising=False)
    monkeypatch.setenv("ASAN_OPTIONS", "detect_leaks=0")  # popt drops a repeated option's string
    repository = Repository(fwdlab.folder / "linux", "fast slow")
    assert message in fwdlab(*repository.words, *words, status=2).stderr
    assert os.listdir(fwdlab.folder) == ["linux"]
