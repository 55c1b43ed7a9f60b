"""Rehearses a command of a manual: a campaign is planned and not measured, and the rest run."""
import gzip
import json
import os
import subprocess

import campaigns
import pytest
from conftest import Fwdlab
from guests import commit_nothing, debian_kernel
from test_paths import OWN_PROGRAM, compile_bpf

FORWARDER = OWN_PROGRAM.replace("frame[42] % 4", "2")
TESTER = 'tester = { ssh = "tester", ports = { "0000:01:00.0", "0000:01:00.1" }, cores = "2-5" },'
DUT = 'dut = { ssh = "root@router", ports = { "enp1s0f0", "enp1s0f1" }, cores = "2-9" },'
PROGRAMS = {"ssh": "echo no such host >&2; exit 255", "make-deb": "exit 1",
            "ip": "echo 10.0.0.0/8 via 192.0.2.1 dev eth0"}


def furnish(home):
    """Makes the files that the manual's commands name."""
    (home.folder / "bin").mkdir()
    for name, text in PROGRAMS.items():
        (home.folder / home.write(f"bin/{name}", f"#!/bin/sh\n{text}\n")).chmod(0o755)
    home.write("server.lua", f'return {{ {TESTER} {DUT} duration = "10s" }}')
    home.write("looped.lua", f"return {{ {TESTER} }}")
    home.write("rules.nft", "table inet mine {}\n")
    (home.folder / "bview.gz").write_bytes(gzip.compress(b"10.0.0.0/8\n"))
    for name in "before", "after", "mine":
        compile_bpf(home, name, FORWARDER)
    linux = home.folder / "linux"
    for tags in ("v6.1", "stock"), ("flag-first",), ("v6.2", "eight"):
        commit_nothing(linux)
        for tag in tags:
            subprocess.run(["git", "-C", linux, "tag", tag], check=True)
    (linux / "arch/x86/boot").mkdir(parents=True)
    (linux / "arch/x86/boot/bzImage").symlink_to(debian_kernel(home) / "vmlinuz")


@pytest.fixture(scope="session", name="furnished")
def furnished_folder(tmp_path_factory):
    home = Fwdlab(tmp_path_factory.mktemp("home"))
    furnish(home)
    return home.folder


@pytest.fixture(name="home")
def own_home(fwdlab, furnished):
    subprocess.run(["cp", "-aT", furnished, fwdlab.folder], check=True)
    return fwdlab


def in_shell(home, line):
    """Nothing leaves the machine: ssh is a stand-in, and the Debian mirror is an empty folder."""
    done = subprocess.run(
        ["bash", "-c", f'"$0" {line}', home.program], cwd=home.folder, text=True, timeout=120,
        capture_output=True, env={
            "HOME": str(home.folder), "PATH": f"{home.folder}/bin:{os.environ['PATH']}",
            "FWDLAB_CACHE": f"{home.folder}/cache",
            "FWDLAB_DEBIAN_MIRROR": f"file:{home.folder}/mirror"})
    return done.returncode, done.stdout, f"{line}: {done.stderr}"


def plan(home, line):
    """Leaves made-up records of the planned cells in --out, for the commands that follow."""
    status, output, errors = in_shell(home, f"{line} --dry-run --json")
    cells = [json.loads(cell) for cell in output.splitlines()]
    assert status == 0 and cells, errors
    if folder := line.partition("--out ")[2]:
        (home.folder / folder).parent.mkdir(parents=True, exist_ok=True)
        campaigns.write(home, folder.split()[0], *(
            campaigns.repeats(cell["cell"], cell["params"], [999, 1000, 1001],
                              instructions={"p50": 500}) for cell in cells))


def rehearse(home, line):
    if line.startswith("run"):
        return plan(home, line)
    status, output, errors = in_shell(home, line)
    if line.startswith("bisect"):  # no test builds Linux
        assert status == 1 and "the build failed" in errors, errors
    elif line.startswith("doctor"):  # which may find fault with the machine or the stand-ins
        assert status in (0, 1) and output, errors
    else:
        assert status == 0 and output, errors
