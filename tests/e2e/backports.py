"""A QEMU that has an igb, and a kernel that drives one, unpacked in the cache and never installed.

apt gets a state folder of its own, and checks the archive's signature as usual.
"""
import functools
import re
import subprocess
import tempfile
from pathlib import Path

from conftest import CACHE
from guests import SUITE

QEMU = "qemu-system-x86_64"
KEYRING = "/usr/share/keyrings/debian-archive-keyring.gpg"
SETTINGS = """Dir::State::lists "{0}/lists"; Dir::State::extended_states "{0}/marks";
Dir::Cache "{0}";
Dir::Etc::SourceList "{0}/sources"; Dir::Etc::SourceParts "/dev/null"; Debug::NoLocking "true";
APT::Sandbox::User "root"; APT::Install-Recommends "false"; Acquire::Languages "none"; quiet "2";
#clear APT::Update::Pre-Invoke;
#clear APT::Update::Post-Invoke;
#clear APT::Update::Post-Invoke-Success;
"""


def output(*words, **options):
    return subprocess.run(words, check=True, text=True, stdout=subprocess.PIPE, **options).stdout


def unpacked(name, suites, download, finish):
    """`download` is given a function that runs apt's programs, and `finish` the unpacked tree."""
    tree = CACHE / "tests" / name
    if tree.exists():
        return tree
    tree.parent.mkdir(parents=True, exist_ok=True)
    mirror = output("apt-get", "indextargets", "--format", "$(REPO_URI)", "Label: Debian").split()
    with tempfile.TemporaryDirectory(dir=tree.parent) as scratch:
        folder = Path(scratch)
        for part in "lists", "archives":
            (folder / part / "partial").mkdir(parents=True)
        (folder / "settings").write_text(SETTINGS.format(folder))
        (folder / "sources").write_text("".join(
            f"deb [arch=amd64 signed-by={KEYRING}] {mirror[0]} {suite} main\n" for suite in suites))

        def apt(program, *words):
            return output(program, "-c", "settings", *words, cwd=folder)

        apt("apt-get", "update")
        download(apt)
        for package in folder.rglob("*.deb"):
            output("dpkg-deb", "-x", package, folder / "tree")
        finish(folder / "tree")
        (folder / "tree").rename(tree)
    return tree


@functools.cache
def qemu_with_igb():
    """The words that start it: the machine's own since 8.0, or else bookworm-backports'."""
    if '"igb"' in output(QEMU, "-device", "help"):
        return [QEMU]
    backports = f"{SUITE}-backports"
    tree = unpacked(
        "qemu", [SUITE, backports],
        lambda apt: apt("apt-get", "install", "--download-only", "-t", backports,
                        "qemu-system-x86", "seabios"), lambda tree: None)
    libraries = tree / "usr/lib/x86_64-linux-gnu"
    return ["env", f"LD_LIBRARY_PATH={libraries}", f"QEMU_MODULE_DIR={libraries}/qemu",
            tree / "usr/bin" / QEMU, "-L", tree / "usr/share/qemu",
            "-L", tree / "usr/share/seabios"]


def kernel_with_igb():
    """Laid out as guests.debian_kernel(), whose cloud kernel has no driver for a real NIC."""
    def download(apt):
        needed = apt("apt-cache", "depends", "linux-image-amd64")
        apt("apt-get", "download", re.search(r"linux-image-\d\S+", needed)[0])

    def finish(tree):
        [image] = tree.glob("boot/vmlinuz-*")
        output("/usr/sbin/depmod", "-b", tree, image.name.partition("-")[2])
        image.rename(tree / "vmlinuz")

    return unpacked("kernel", [SUITE], download, finish)
