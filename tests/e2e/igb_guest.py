"""A guest with four emulated Intel 82576: the tester's t0 and t1, cabled to the DUT's d0 and d1.

The DUT is a network namespace of the guest, which a stand-in for ssh leads to. The cables are hubs
inside QEMU, which runs in a namespace with no link at all.
"""
import contextlib
import difflib
import json
import socket
import threading

import pytest
from backports import kernel_with_igb, qemu_with_igb
from pci_guest import FWDLAB, Guest

NICS = {"t0": "0000:01:00.0", "t1": "0000:02:00.0", "d0": "0000:03:00.0", "d1": "0000:04:00.0"}
INTERFACES = ("t0", "t1")
PCI = tuple(NICS[name] for name in INTERFACES)
MANAGED = 'dut = { ssh = "dut", ports = { "d0", "d1" }, cores = "2-3" },'
RXSATRH = 0xb630
SSH = (r"#!/box/sh\nuntil [ $1 = -- ]; do shift; done; shift 2\n"
       r'exec /usr/sbin/ip netns exec dut sh -c "$*"\n')
STATE = """ip -o link | cut -d" " -f2-5 | sort; for link in %s; do
    /usr/sbin/ethtool -l $link; /usr/sbin/ethtool -a $link | head -4
    /usr/sbin/ethtool -n $link rx-flow-hash udp4; cat /sys/class/net/$link/queues/tx-[01]/xps_cpus
done""".replace("do\n", "do").replace("\n", ";")


def hardware():
    yield "-machine q35 -accel tcg -cpu max -smp 4 -m 2G -device intel-iommu,intremap=on,aw-bits=48"
    for i, name in enumerate(NICS):
        yield f"-netdev hubport,id={name},hubid={name[1]}"
        yield f"-device pcie-root-port,id=slot{i},chassis={i + 1},addr={6 + i}"
        yield f"-device igb,netdev={name},romfile=,bus=slot{i}"


def at_dut(guest, line):
    return guest(f"ip netns exec dut sh -c '{line}'")


def state(guest):
    return (guest(STATE % "t0 t1") + "\n" + at_dut(guest, STATE % "d0 d1")).splitlines()


@pytest.fixture(scope="module", name="booted")
def boot(tmp_path_factory):
    folder = tmp_path_factory.mktemp("guest")
    monitor = ["-monitor", f"unix:{folder}/monitor,server,nowait"]
    guest = Guest(folder, kernel_with_igb(), [*qemu_with_igb(), *monitor], hardware)
    try:
        guest.answer()
        guest("/sbin/modprobe igb; ip netns add dut; mkdir -p /var/tmp /usr/bin; "
              f"ln -s /box/sh /bin/sh; printf '{SSH}' >/usr/bin/ssh; chmod +x /usr/bin/ssh")
        for name, address in NICS.items():
            guest(f"ip link set $(ls /sys/bus/pci/devices/{address}/net) name {name}"
                  + " netns dut" * (name not in INTERFACES))
        at_dut(guest, "echo 5 >/sys/class/net/d1/queues/tx-0/xps_cpus")
        yield guest
    finally:
        guest.stop()


@pytest.fixture(name="guest")
def unchanged(booted):
    before = state(booted)
    yield booted
    booted.wait_until("! pidof fwdlab-gen fwdlab-dut")
    after = state(booted)
    assert after == before, "\n".join(difflib.unified_diff(before, after))


def bridge(guest, delay=None):
    """Makes the DUT a piece of cable, which may be a long one."""
    guest("ip -n dut link add cable up type bridge mcast_snooping 0; "
          "ip netns exec dut sysctl -w net.ipv6.conf.all.disable_ipv6=1; "
          "for link in d0 d1; do ip -n dut link set $link master cable up; done")
    if delay:
        guest(f"/usr/sbin/tc -n dut qdisc add dev d1 root netem delay {delay}")


@pytest.fixture(name="looped")
def with_bridge(guest):
    yield lambda delay=None: bridge(guest, delay)
    guest("ip -n dut link del cable; /usr/sbin/tc -n dut qdisc del dev d1 root; "
          "ip -n dut link set d0 down; ip -n dut link set d1 down")


@contextlib.contextmanager
def freeing_arrival_register(guest, name):
    """Linux and DPDK free it by reading RXSTMPH. QEMU waits for a reading of RXSATRH instead, and
    would time only one frame, so its monitor makes that reading."""
    registers = int(guest(f"cat /sys/bus/pci/devices/{NICS[name]}/resource").split()[0], 16)
    done = threading.Event()

    def read_often():
        with socket.socket(socket.AF_UNIX) as monitor:
            monitor.connect(str(guest.console.with_name("monitor")))
            while not done.wait(0.01):
                monitor.sendall(f"xp /1wx {registers + RXSATRH}\n".encode())
                monitor.recv(1 << 20)

    reader = threading.Thread(target=read_often, daemon=True)
    reader.start()
    try:
        yield
    finally:
        done.set()
        reader.join()


def fwdlab(guest, command, ports, dut="", cores="1", status=None):
    """Its lines of JSON."""
    names = ", ".join(f'"{port}"' for port in ports)
    guest(f"""echo 'return {{ tester = {{ ports = {{ {names} }}, cores = "{cores}" }}, {dut} }}' """
          ">lab.lua")
    output = guest(f"{FWDLAB} {command} lab=lab.lua --json 2>errors", status=status)
    assert output, guest("cat errors")
    return [json.loads(line) for line in output.splitlines()]


def record_of(guest, keys, ports, dut="", **options):
    """An emulated tester on a busy machine may fall short of any rate, which is then "invalid"."""
    [record] = fwdlab(guest, f"run routes=view4:100 repeats=1 warmup=0 {keys}", ports, dut,
                      **options)
    assert record["status"] in ("ok", "skipped") or record["reason"].startswith(
        ("the tester fell short", "the tester was stalled")), record["reason"]
    return record
