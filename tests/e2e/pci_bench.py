"""The fixtures of the tests of PCI ports, and the requests that they make of the generator."""
import ipaddress
import json

import pytest
from conftest import Fwdlab
from guests import debian_kernel
from pci_guest import GEN, ROUTER_MACS, Generator, Guest

DUT_ADDRESSES = (("252.97.32.1/20", "2001:2:0:8:10::1/94"),
                 ("252.97.48.1/20", "2001:2:0:8:10:4:0:1/94"))
TESTER_ADDRESSES = {4: ("252.97.32.2", "252.97.48.2"),
                    6: ("2001:2:0:8:10::2", "2001:2:0:8:10:4:0:2")}
DEVICES = "/sys/bus/pci/devices"
POOL = "/sys/devices/system/node/node{}/hugepages/hugepages-2048kB/{}_hugepages"
FRAMES = 200
# busybox's pidof takes a name of 15 letters for one that was cut short, and never finds it.
WATCHDOG = "$(grep -ls fwdlab-watchdog /proc/[0-9]*/comm | cut -d/ -f3)"


def state(guest):
    """All that a generator may change."""
    links = json.loads(guest("ip -json link"))
    return {
        "drivers": guest(f"for device in {DEVICES}/*; do readlink $device/driver; "
                         "cat $device/driver_override; done"),
        "links": {link["ifname"]: (link["mtu"], link.get("xdp"),
                                   {"UP", "PROMISC", "ALLMULTI"} & set(link["flags"]))
                  for link in links},
        "queues": guest("ethtool -l nic0; ethtool -l nic1"),
        "ipv6": guest("cat /proc/sys/net/ipv6/conf/nic?/disable_ipv6"),
        "pages": guest("cat " + POOL.format("*", "*")),
        "files": guest("ls /run"),
    }


@pytest.fixture(scope="module", name="booted")
def boot(tmp_path_factory):
    folder = tmp_path_factory.mktemp("guest")
    guest = Guest(folder, debian_kernel(Fwdlab(folder)))
    try:
        guest.set_up(DUT_ADDRESSES)
        guest("ip link set nic1 mtu 1400 up")
        yield guest
    finally:
        guest.stop()


@pytest.fixture(name="guest")
def unchanged(booted):
    before = state(booted)
    yield booted
    booted("exec 4>&- 5<&-; wait; ip -n router neighbor flush all")
    booted.wait_until(f'! pidof fwdlab-gen && [ -z "{WATCHDOG}" ]')
    assert state(booted) == before


def pci(addresses, **more):
    return [{"kind": "pci", "name": address, **more} for address in addresses]


def interfaces(**more):
    return [{"kind": "interface", "name": name, "must_be_unused": True, **more}
            for name in ("nic0", "nic1")]


def opened(guest, ports, cpus=1, frame_bytes=1518):
    generator = Generator(guest)
    return generator, generator.ask("open", cpus=cpus, frame_bytes=frame_bytes, ports=ports)


def refusal(guest, ports, cpus=1, **members):
    generator = Generator(guest)
    reply = generator.request("open", cpus=cpus, frame_bytes=1518, ports=ports, **members)
    generator.end()
    return reply["error"]


def second_reply(guest, ports, environment=""):
    """From a generator beside the one that the test holds."""
    request = json.dumps({"op": "open", "cpus": 1, "frame_bytes": 64, "ports": ports})
    return guest(f"rm -f reply; (echo '{request}'; until [ -s reply ]; do sleep 0.2; done) | "
                 f"{environment} {GEN} >reply; cat reply")


def driver(guest, address):
    return guest(f"basename $(readlink {DEVICES}/{address}/driver)")


def trial(generator, family=4, frame_bytes=78, frames=FRAMES, destination=None, streams=1,
          **members):
    """Sends across the router, after one frame that makes it find the tester."""
    source, far_end = map(ipaddress.ip_address, TESTER_ADDRESSES[family])
    far_end = ipaddress.ip_address(destination or far_end)
    space = {"family": family, "folded": True}
    for index in range(streams):
        generator.ask("destinations", stream=index, family=family, unrouted=0,
                      attached=far_end.packed.ljust(16, b"\0") + bytes([far_end.max_prefixlen]))
    gateway = generator.ask("resolve", port=0, **space)["mac"]
    assert gateway == ROUTER_MACS[0]
    stream = {"sources": f"{source}/{source.max_prefixlen}", "seed": 1, "zipf": False, "hits": 1,
              "protocol": 0, "frame_bytes": frame_bytes, "mixed": False, "flows": 64,
              "rate_pps": 500, "duration_ns": 30 * 10**9, "gateway_mac": gateway}
    for count in 1, frames:
        report = generator.ask("trial", streams=[{**stream, "frames": count}] * streams,
                               quiet_ns=3 * 10**9, linger_ns=10**7, **space, **members)
    return report


def assert_all_return(generator, **options):
    report = trial(generator, **options)
    [stream] = report["streams"]
    [back] = stream["returns"]
    assert (stream["sent"], back["received"]) == (FRAMES, FRAMES), report
    assert (back["corrupted"], back["duplicated"], back["reordered_in_flow"]) == (0, 0, 0)
    assert [port["missed"] for port in report["ports"]] == [0, 0]
