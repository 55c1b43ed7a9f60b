"""./run and the Debian package, on a clean Debian 12. They are made from the last commit."""
import json
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

import pytest
from conftest import ROOT

pytestmark = [pytest.mark.slow, pytest.mark.once]

SUITE = "bookworm"
USER, USER_ID = "tester", 4321
HOME = f"/home/{USER}"
CHECKOUT = f"{HOME}/fwdlab"
PROGRAMS = "/usr/libexec/fwdlab"
QUICKSTART = ["run", "quickstart", "duration=100ms", "repeats=1"]
APT = ["apt-get", "-qq", "-y", "--no-install-recommends"]
# The mounts end with the command. The root is a mount point, as the lab's namespaces need.
ENTER = """mount --bind "$0" "$0"
for system in proc sys dev; do mount --rbind "/$system" "$0/$system"; done
exec chroot "$0" "$@"
"""


def output(*command, statuses=(0,)):
    done = subprocess.run(command, text=True, capture_output=True, stdin=subprocess.DEVNULL,
                          timeout=1800)
    assert done.returncode in statuses, done.stdout[-4000:] + done.stderr[-4000:]
    return done.stdout


class Debian:
    def __init__(self, root):
        self.root = root

    def __truediv__(self, path):
        return self.root / path.lstrip("/")

    def __call__(self, *command, user=USER, folder="/", **options):
        return output("unshare", "--mount", "sh", "-ec", ENTER, self.root,
                      "env", "-i", "-C", folder, "PATH=/usr/sbin:/usr/bin", "LC_ALL=C.UTF-8",
                      "DEBIAN_FRONTEND=noninteractive", "runuser", "-u", user, "--", *command,
                      **options)

    def copy(self, name):
        output("cp", "-a", self.root, self.root.with_name(name))
        return Debian(self.root.with_name(name))

    def owners(self, folder):
        return {path.lstat().st_uid for path in (self / folder).rglob("*")}


def bootstrap(root):
    """With the mirror and the download settings of this machine's apt."""
    mirrors = output("apt-get", "indextargets", "--format", "$(REPO_URI)", "Label: Debian").split()
    assert mirrors, "apt knows no Debian mirror"
    proxy = output("apt-config", "dump", "--format", "%v", "Acquire::http::Proxy")
    output("env", *([f"http_proxy={proxy}"] if proxy else []), "debootstrap", "--variant=minbase",
           "--include=sudo,git", SUITE, root, mirrors[0])
    (root / "etc/apt/apt.conf.d/host").write_text(output("apt-config", "dump", "Acquire"))


@pytest.fixture(scope="module")
def clean():
    """The base system, sudo, git, and an ordinary user."""
    with tempfile.TemporaryDirectory(prefix="fwdlab-debian-") as folder:
        debian = Debian(Path(folder) / "clean")
        bootstrap(debian.root)
        (debian / "/etc/hosts").write_text(f"127.0.0.1 localhost {socket.gethostname()}\n")
        (debian / "/etc/dpkg/dpkg.cfg.d/quick").write_text("force-unsafe-io\n")
        (debian / "/etc/sudoers.d/tester").write_text(f"{USER} ALL=(ALL) NOPASSWD: ALL\n")
        (debian / "/usr/sbin/policy-rc.d").write_text("#!/bin/sh\nexit 101\n")
        (debian / "/usr/sbin/policy-rc.d").chmod(0o755)
        debian("useradd", "--create-home", f"--uid={USER_ID}", USER, user="root")
        yield debian


@pytest.fixture(scope="module")
def cloned(clean):
    debian = clean.copy("cloned")
    output("git", "-c", "safe.directory=*", "-C", ROOT, "bundle", "create",
           debian / "/srv/fwdlab.bundle", "HEAD")
    debian("git", "clone", "/srv/fwdlab.bundle", CHECKOUT)
    return debian


@pytest.fixture(scope="module")
def package(cloned):
    cloned("sudo", "apt-get", "-qq", "update")
    cloned("sudo", *APT, "build-dep", "./", folder=CHECKOUT)
    cloned("dpkg-buildpackage", "--build=binary", "--no-sign", folder=CHECKOUT)
    [built] = (cloned / HOME).glob("fwdlab_*.deb")
    return built


@pytest.fixture(scope="module")
def installed(clean, package):
    """It has never seen the checkout, a compiler or a recommended package."""
    debian = clean.copy("installed")
    shutil.copy(package, debian / "/srv/fwdlab.deb")
    debian("sudo", "apt-get", "-qq", "update")
    debian("sudo", *APT, "install", "/srv/fwdlab.deb")
    return debian


def check_quickstart(debian, *program, folder, user=USER):
    """A busy machine may spoil a trial, which the record then says."""
    lines = debian(*program, *QUICKSTART, "--json", folder=folder, user=user, statuses=(0, 1))
    records = [json.loads(line) for line in lines.splitlines()]
    assert sorted((each["cell"], each["dut"]["routes_installed"], each["dut"]["conntrack"])
                  for each in records) == [
        (0, 1000, False), (1, 1000, False), (2, 500000, False), (3, 1000, False), (4, 1000, True),
        (5, 1000, True)]
    assert {"ok"} <= {each["status"] for each in records} <= {"ok", "invalid"}, lines
    assert all(each["metrics"]["received"] > 0 for each in records if each["status"] == "ok")
    [results] = (debian / folder).glob("results/*-quickstart")
    assert (results / "report.html").stat().st_size > 100000
    return f"{folder}/results/{results.name}"


def check_reading_without_root(debian, program, results):
    def run(*words, **options):
        return debian("setpriv", "--no-new-privs", program, *words, folder=HOME, **options)

    assert len(run("show", "--csv", results).splitlines()) == 7
    assert "Baseline: src=valid" in run("compare", results, "--by", "src", statuses=(0, 1))
    assert run("report", results, "--out", "page.html") == "page.html\n"
    assert json.loads(run("routes", "view4:1k", "--json"))["ipv4"] == 1000


def test_run_installs_builds_and_measures_from_a_fresh_clone(cloned):
    results = check_quickstart(cloned, "./run", folder=CHECKOUT)
    assert cloned.owners(HOME) == {USER_ID}
    assert cloned("git", "status", "--porcelain", folder=CHECKOUT) == ""
    check_reading_without_root(cloned, f"{CHECKOUT}/run", results)


def test_package_measures_for_an_ordinary_user(installed):
    folder = f"{HOME}/any folder"
    installed("mkdir", folder)
    results = check_quickstart(installed, "sudo", "fwdlab", folder=folder)
    assert installed.owners(HOME) == {USER_ID}
    check_reading_without_root(installed, "fwdlab", results)


def test_package_measures_for_root(installed):
    check_quickstart(installed, "fwdlab", folder="/var/tmp", user="root")


@pytest.mark.parametrize("lab", ["null", "loop", "pcap:sent.pcap"])
def test_package_depends_on_the_drivers_of(installed, lab):
    record = installed("fwdlab", "run", f"lab={lab}", "rate=1k", "duration=100ms", "repeats=1",
                       "--json", folder="/tmp", statuses=(0, 1))
    assert json.loads(record)["metrics"]["sent"] > 0


def test_package_names_what_it_embeds_and_recommends(installed, package):
    def field(name):
        return {item.split()[0] for item in output("dpkg-deb", "-f", package, name).split(",")}

    assert field("Built-Using") == {"elfutils", "glibc", "jansson", "libbpf", "libnl3", "vega.js",
                                    "zlib"}
    assert {"librte-net-i40e23", "qemu-system-x86"} <= field("Recommends")
    installed(*APT, "--simulate", "install", *field("Recommends"), *field("Suggests"))
    notices = installed / "/usr/share/doc/fwdlab/embedded"
    assert {"d3.txt", "libjs-vega.txt"} <= {path.name.removesuffix(".gz")
                                            for path in notices.iterdir()}


def test_hardening_leaves_the_agent_static_and_the_generator_vectorised(installed):
    assert "INTERP" not in output("readelf", "-l", installed / f"{PROGRAMS}/dut-config/fwdlab-dut")
    assert "BIND_NOW" in output("readelf", "-d", installed / f"{PROGRAMS}/src/fwdlab")
    code = output("objdump", "-d", installed / f"{PROGRAMS}/traffic-gen/fwdlab-gen")
    assert any("vpmul" in line and "%ymm" in line for line in code.splitlines())
