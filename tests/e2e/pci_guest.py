"""A guest with an IOMMU, two NUMA nodes and PCI NICs, in which fwdlab-gen may take what it likes.

QEMU runs in a network namespace of its own. There, two bridges without addresses are the cables:
each joins a port of the guest's router to a virtio NIC and an e1000e of the tester's.
"""
import json
import os
import re
import select
import shutil
import stat
import subprocess
import time
from pathlib import Path

from conftest import BUILD

GEN = BUILD / "traffic-gen" / "fwdlab-gen"
DUT_AGENT = BUILD / "dut-config" / "fwdlab-dut"
FWDLAB = BUILD / "src" / "fwdlab"
LAUNCHER = BUILD / "src" / "launcher" / "fwdlab-launcher"
SIDES = ("in", "out")
VIRTIO = ("0000:81:00.0", "0000:82:00.0")  # on node 1, with four queues; named nic0 and nic1
E1000E = ("0000:00:08.0", "0000:00:09.0")  # on no node, and the kernel has no driver for them
TWINS = ("0000:00:0a.0", "0000:00:0a.1")   # in one IOMMU group, and without a cable
VIRTIO_MACS = ("02:00:00:00:01:00", "02:00:00:00:01:01")
ROUTER_MACS = ("02:00:00:00:03:00", "02:00:00:00:03:01")
PATIENCE_S = 300
PLUGINS = ("mempool_ring", "net_af_xdp", "net_e1000", "net_virtio")  # each brings its bus
MODULES = ("virtio_pci", "virtio_console", "virtio_net", "vfio-pci", "vfio_iommu_type1", "bridge",
           "8021q", "igb", "sch_netem")
END = "end-of-output"
SHELL = ("-chardev stdio,id=shell,signal=off -device virtio-serial-pci,bus=pcie.0,addr=4 "
         "-device virtserialport,chardev=shell,nr=1")

INIT = f"""#!/bin/busybox sh
/bin/busybox mkdir -p /proc /sys /dev /run /tmp /box /sbin /var
/bin/busybox --install -s /box
/box/chmod 755 / # or DPDK would load no driver
export PATH=/usr/sbin:/usr/bin:/box HOME=/tmp
ln -s /usr/sbin/modprobe /sbin/modprobe; ln -s /run /var/run
mount -t proc proc /proc; mount -t sysfs sysfs /sys; mount -t devtmpfs dev /dev
mount -t bpf bpf /sys/fs/bpf
for module in virtio_pci virtio_console virtio_net; do /sbin/modprobe $module; done
until [ -e /dev/vport*p1 ]; do sleep 0.1; done
ip() {{ /usr/sbin/ip "$@"; }} # busybox would prefer its own
exec 3<>"$(echo /dev/vport*p1)"
cd /tmp
echo {END} 0 >&3
while read -r line <&3; do
    eval "$line" </dev/null >/tmp/output 2>&1 3>&-
    status=$?; cat /tmp/output >&3; echo {END} $status >&3
done
"""

CABLES = """set -e
echo 1 >/proc/sys/net/ipv6/conf/default/disable_ipv6
for side in in out; do
    ip link add name $side up type bridge mcast_snooping 0
    ip tuntap add dev virtio-$side mode tap multi_queue
    ip tuntap add dev e1000e-$side mode tap
    ip tuntap add dev router-$side mode tap
    for nic in virtio e1000e router; do ip link set dev $nic-$side mtu 9000 master $side up; done
done
exec "$@"
"""


def libraries(program):
    return re.findall(r"(/\S+) \(0x", subprocess.run(["ldd", program], text=True,
                                                     capture_output=True).stdout)


def programs():
    """Each at the path that it has here, so that fwdlab finds its agents and DPDK its drivers."""
    plugins = [path for name in PLUGINS
               for path in Path("/usr/lib").glob(f"*/dpdk/pmds-*/librte_{name}.so.*.*")]
    tools = [f"/usr/sbin/{name}" for name in ("ethtool", "ip", "modprobe", "tc")]
    own = [GEN, FWDLAB, LAUNCHER, DUT_AGENT, *plugins, *tools]
    return {*map(str, own), *(library for program in own for library in libraries(program)),
            *map(str, Path("/usr/lib").glob("*/bpf/xsk_def_xdp_prog*.o"))}


def modules(kernel):
    [folder] = (kernel / "lib" / "modules").iterdir()
    needs = dict(line.split(":") for line in (folder / "modules.dep").read_text().splitlines())
    wanted = [name for name in needs if Path(name).name.split(".")[0] in MODULES]
    names = {"modules.dep.bin", "modules.alias.bin", "modules.softdep", *wanted,
             *(other for name in wanted for other in needs[name].split())}
    return {f"/lib/modules/{folder.name}/{name}": (folder / name).read_bytes() for name in names}


def write_initramfs(path, kernel):
    files = {"/init": INIT.encode(), "/bin/busybox": Path(shutil.which("busybox")).read_bytes(),
             **modules(kernel), **{name: Path(name).read_bytes() for name in programs()}}
    folders = sorted({str(parent) for name in files for parent in Path(name).parents} - {"/"})
    entries = [*((name, stat.S_IFDIR, b"") for name in folders),
               *((name, stat.S_IFREG, data) for name, data in files.items()),
               ("/TRAILER!!!", 0, b"")]
    with open(path, "wb") as archive:
        for name, kind, data in entries:  # cpio's "newc" format
            fields = (0, kind | 0o755, 0, 0, 1, 0, len(data), 0, 0, 0, 0, len(name), 0)
            header = "070701" + "".join(f"{field:08x}" for field in fields) + name[1:] + "\0"
            for part in header.encode(), data:
                archive.write(part + bytes(-len(part) % 4))


def machine():
    virtio = "virtio-net-pci,disable-legacy=on,romfile=,rx_queue_size=1024"
    yield "-machine q35 -accel tcg -cpu max -smp 4,sockets=2 -m 2G"
    yield "-device intel-iommu,intremap=on,aw-bits=48"
    yield "-device pxb-pcie,id=far,bus_nr=128,numa_node=1,addr=5"
    for i, side in enumerate(SIDES):
        tap = "-netdev tap,script=no,downscript=no"
        yield f"-object memory-backend-ram,id=ram{i},size=1G"
        yield f"-numa node,memdev=ram{i},cpus={2 * i}-{2 * i + 1}"
        yield f"-device pcie-root-port,id=slot{i},bus=far,chassis={i + 1}"
        yield f"{tap},id=v{i},ifname=virtio-{side},queues=4"
        yield (f"-device {virtio},netdev=v{i},bus=slot{i},mac={VIRTIO_MACS[i]},iommu_platform=on,"
               "mq=on,rss=on,vectors=10")
        yield f"{tap},id=e{i},ifname=e1000e-{side}"
        yield f"-device e1000e,netdev=e{i},romfile=,bus=pcie.0,addr={8 + i}"
        yield f"{tap},id=r{i},ifname=router-{side}"
        yield f"-device {virtio},netdev=r{i},bus=pcie.0,addr={6 + i},mac={ROUTER_MACS[i]}"
        yield f"-device {virtio},bus=pcie.0,addr=a.{i},multifunction=on,iommu_platform=on"


class Guest:
    """Calling it runs a line of shell in the guest, and returns what that printed."""

    def __init__(self, folder, kernel, qemu=("sh", "-c", CABLES, "sh", "qemu-system-x86_64"),
                 hardware=machine):
        write_initramfs(folder / "initramfs", kernel)
        self.console = folder / "console"
        self.qemu = subprocess.Popen(
            ["unshare", "--net", "setpriv", "--pdeathsig", "KILL", *qemu,
             "-nodefaults", "-no-user-config", "-no-reboot", "-display", "none",
             *" ".join([*hardware(), SHELL]).split(), "-serial", f"file:{self.console}",
             "-kernel", kernel / "vmlinuz", "-initrd", folder / "initramfs", "-append",
             "console=ttyS0 quiet panic=-1 no_timer_check intel_iommu=on iommu=pt isolcpus=2"],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)

    def stop(self):
        self.qemu.kill()
        self.qemu.communicate()

    def answer(self):
        text, deadline = "", time.monotonic() + PATIENCE_S
        while not (end := re.search(END + r" (\d+)\n", text)):
            ready, _, _ = select.select([self.qemu.stdout], [], [],
                                        max(0, deadline - time.monotonic()))
            more = ready and os.read(self.qemu.stdout.fileno(), 1 << 16)
            assert more, text + self.console.read_text(errors="replace")[-3000:]
            text += more.decode(errors="replace")
        return int(end[1]), text[:end.start()].strip()

    def __call__(self, line, status=0):
        self.qemu.stdin.write(line.encode() + b"\n")
        found, output = self.answer()
        assert status is None or found == status, f"{line}: {output}"
        return output

    def wait_until(self, condition):
        self(f"timeout 60 sh -c 'until {condition}; do sleep 0.2; done'")

    def set_up(self, links):
        """Names the NICs, and routes between `links`, the DUT's addresses on each side."""
        self.answer()
        self("ip netns add router")
        for i, side in enumerate(SIDES):
            self(f"ip link set $(ls /sys/bus/pci/devices/{VIRTIO[i]}/virtio*/net) "
                 f"name nic{i}")
            self(f"ip link set $(ls /sys/bus/pci/devices/0000:00:0{6 + i}.0/virtio*/net)"
                 f" netns router name {side} mtu 9000 up")
            for address in links[i]:
                self(f"ip -n router address add {address} dev {side}"
                     + " nodad" * (":" in address))
        self("ip netns exec router sysctl -w net.ipv4.ip_forward=1 "
             "net.ipv6.conf.all.forwarding=1")


class Generator:
    """An agent in the guest, behind two FIFOs. The guest's shell holds their other ends."""

    def __init__(self, guest, program=GEN):
        self.guest = guest
        self.pid = guest(f"rm -f to from; mkfifo to from; {program} <to >from 2>log & "
                         "exec 4>to 5<from; echo $!")

    def request(self, operation, attached=b"", **members):
        size = {"attachment": len(attached)} if attached else {}
        line = json.dumps({"op": operation, **members, **size})
        octal = "".join(f"\\{byte:03o}" for byte in attached)
        reply = self.guest(f"printf '%s\\n{octal}' '{line}' >&4; "
                           'read -r reply <&5 && echo "$reply" || cat log')
        assert reply.startswith("{"), reply
        return json.loads(reply)

    def ask(self, operation, **members):
        reply = self.request(operation, **members)
        assert "ok" in reply, reply["error"] + "\n" + self.guest("cat log")
        return reply["ok"]

    def end(self, status=0):
        self.guest(f"exec 4>&- 5<&-; wait {self.pid}", status=status)
