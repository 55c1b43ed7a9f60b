"""Debian's kernels, for the tests that boot guests."""
import shutil
import subprocess

from conftest import CACHE

SUITE = "bookworm"
KERNEL = f"kernel=debian:{SUITE}"
PATIENCE_S = 900  # for a download, an emulated boot, and other runs that have the CPUs


def debian_kernel(fwdlab, suite=SUITE):
    """The cache's folder with `vmlinuz` and `lib/modules/RELEASE`, fetched if need be."""
    folder = CACHE / "kernels" / f"debian-{suite}"
    if not folder.is_dir():
        fwdlab.record(f"kernel=debian:{suite}", "clock=instructions", "measure=lookup",
                      timeout=PATIENCE_S)
    return folder


def pack(kernel, package, built_in=b""):
    """Makes a small .deb of a cached kernel, whose image ends with the line `built_in`."""
    root = package.with_suffix("")
    shutil.copytree(kernel / "lib", root / "lib", ignore=lambda folder, names: [
        name for name in names if ".ko" in name and not name.startswith(
            ("virtio", "veth", "failover", "net_failover", "dimlib"))])
    (root / "boot").mkdir()
    (root / "boot" / "vmlinuz-0").write_bytes((kernel / "vmlinuz").read_bytes() + b"\n" + built_in)
    (root / "DEBIAN").mkdir(mode=0o755)
    (root / "DEBIAN" / "control").write_text(
        "Package: k\nVersion: 1\nArchitecture: all\nMaintainer: A\nDescription: k\n")
    subprocess.run(["dpkg-deb", "-Znone", "-b", root, package], check=True,
                   stdout=subprocess.DEVNULL)


def commit_nothing(repository):
    """Adds an empty commit to a repository, which need not exist yet."""
    subprocess.run(["git", "init", "-q", repository], check=True)
    subprocess.run(["git", "-c", "user.name=A", "-c", "user.email=a@example.org", "commit", "-q",
                    "--allow-empty", "-m", "nothing"], cwd=repository, check=True)


def run_cells(fwdlab, cells, *words, **options):
    """One record for each Lua table of keys in `cells`, by the name that it has there."""
    scenario = fwdlab.write("cells.lua", "return {%s}" % ", ".join(cells.values()))
    records = fwdlab.records(scenario, "repeats=1", *words, timeout=PATIENCE_S, **options)
    assert len(records) == len(cells)
    return dict(zip(cells, sorted(records, key=lambda record: record["cell"])))


def boots(records):
    return len({record["dut"]["boot_seconds"] for record in records})
