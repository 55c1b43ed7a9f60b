"""A server in QEMU, with a disk, an installed kernel and sshd, cabled to a bench's tester."""
import re
import subprocess
from pathlib import Path

from cables import DUT, Namespace, wait_until
from pci_guest import libraries
from ssh_bench import Keys, sshd, sshd_config

PROGRAMS = "/bin/busybox", "/sbin/modprobe", "/usr/sbin/ethtool"
CMDLINE = "console=ttyS0 root=/dev/nvme0n1 rw init=/init no_timer_check quiet"
LINKS = [("t0", "52:54:00:00:00:01"), ("t1", "52:54:00:00:00:02"), ("m0", "52:54:00:00:00:03")]

INIT = f"""#!/bin/busybox sh
/bin/busybox --install -s /bin
mount -t proc proc /proc; mount -t sysfs sysfs /sys; mount -t tmpfs tmpfs /run
mount -t devtmpfs dev /dev; mkdir /run/sshd
grep -q test.hang /proc/cmdline && exec sleep 1800
/sbin/modprobe -a virtio_pci virtio_net
echo 0 >/proc/sys/net/ipv6/conf/eth2/accept_dad
ip link set lo up; ip link set eth2 up; ip address add {DUT}/64 dev eth2
/usr/sbin/sshd -f /etc/sshd_config
echo ready
while :; do sleep 1800 & wait; done
"""
# Stands in for the distribution's tool: mkinitramfs -o FILE RELEASE.
MKINITRAMFS = """#!/bin/sh
set -e
test -f "/lib/modules/$3/modules.dep"
cd /usr/share/initramfs && cp /bin/busybox . && find . | cpio -o -H newc >"$2"
"""
EARLY_INIT = """#!/busybox sh
/busybox mkdir -p /dev /new; /busybox mount -t devtmpfs dev /dev
until /busybox mount -t ext4 /dev/nvme0n1 /new; do /busybox sleep 0.1; done
exec /busybox switch_root /new /init
"""


def put(root, path, text=None, source=None):
    target = root / path.lstrip("/")
    target.parent.mkdir(parents=True, exist_ok=True)
    target.write_bytes(Path(source or path).read_bytes() if text is None else text.encode())
    target.chmod(0o700 if "key" in path else 0o755)


def install_kernel(root, kernel):
    """With only the modules that its NICs need. Returns the release."""
    [modules] = (kernel / "lib" / "modules").iterdir()
    put(root, f"/boot/vmlinuz-{modules.name}", source=kernel / "vmlinuz")
    for file in modules.rglob("*"):
        if file.is_file() and re.match(r"modules\.|virtio|.*failover", file.name):
            put(root, str(file.relative_to(kernel)), source=file)
    return modules.name


def make_disk(folder, keys, kernel):
    root = folder / "root"
    for name, program in {"/usr/sbin/sshd": sshd(), **dict(zip(PROGRAMS, PROGRAMS))}.items():
        put(root, name, source=program)
        for library in libraries(program):
            put(root, library)
    for path, text in {"/init": INIT, "/usr/sbin/mkinitramfs": MKINITRAMFS,
                       "/usr/share/initramfs/init": EARLY_INIT,
                       "/etc/passwd": "root:*:0:0::/:/bin/sh\nsshd:*:1:1::/:/bin/false\n",
                       "/etc/sshd_config": sshd_config("/etc/host_key", "/etc/user")}.items():
        put(root, path, text)
    put(root, "/etc/host_key", source=keys.host)
    put(root, "/etc/user", source=f"{keys.user}.pub")
    for name in "proc", "sys", "dev", "run", "var/tmp":
        (root / name).mkdir(parents=True)
    release = install_kernel(root, kernel)
    subprocess.run(["mkfs.ext4", "-q", "-d", root, folder / "disk", "400M"], check=True)
    return release


class Server:
    """QEMU runs in a namespace of its own, where a bridge joins each NIC's tap to a cable."""

    def __init__(self, bench, kernel):
        self.bench, self.keys = bench, Keys(bench.folder, router=DUT)
        self.release = make_disk(bench.folder, self.keys, kernel)
        self.console, self.monitor = bench.folder / "console", bench.folder / "monitor"
        self.rack = Namespace(bench.stack)
        self.rack.sysctl("net.ipv6.conf.default.disable_ipv6=1")
        nics = [word for link in LINKS for word in self.add_nic(*link)]
        bench.raise_management_link()
        subprocess.run(["mkfifo", f"{self.monitor}.in", f"{self.monitor}.out"], check=True)
        self.console.touch()
        self.rack.start(
            "qemu-system-x86_64", "-nodefaults", "-no-user-config", "-display", "none",
            "-accel", "tcg", "-cpu", "qemu64", "-smp", 2, "-m", "1G", "-kernel", kernel / "vmlinuz",
            "-append", CMDLINE, "-serial", f"file:{self.console}",
            "-monitor", f"pipe:{self.monitor}", "-device", "virtio-rng-pci",
            "-drive", f"file={bench.folder}/disk,format=raw,if=none,id=disk,cache=unsafe",
            "-device", "nvme,drive=disk,serial=1", *nics)
        wait_until(lambda: self.said("ready"), 300)

    def add_nic(self, name, mac):
        self.bench.cable(name, f"{name}-far", self.rack)
        self.rack.ip(f"link add {name}-bridge up type bridge mcast_snooping 0",
                     f"tuntap add {name}-tap mode tap multi_queue",
                     *(f"link set {name}-{end} master {name}-bridge up" for end in ("far", "tap")))
        return ["-netdev", f"tap,id={name},ifname={name}-tap,script=no,downscript=no,queues=2",
                "-device", f"virtio-net-pci,netdev={name},mac={mac},mq=on,vectors=6,romfile="]

    def said(self, word):
        return self.console.read_text(errors="replace").count(word)

    def run(self, script):
        return self.bench.tester.run("ssh", "-n", "-F", self.keys.config, "router", script)

    def lab(self, more=""):
        return self.bench.lab(
            f'{self.keys.site("router")}, ports = {{ "eth0", "eth1" }}, cores = "0-1", {more}',
            more='rate = "500", routes = "view4:100"')
