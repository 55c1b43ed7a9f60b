"""Physical ports, on emulated hardware. One guest serves every test, and each leaves it as it was.
"""
import json

import pytest
from pci_bench import (DEVICES, POOL, WATCHDOG, assert_all_return, driver, interfaces, opened, pci,
                       refusal, second_reply, trial)
from pci_bench import boot, unchanged  # noqa: F401 (fixtures)
from pci_guest import (DUT_AGENT, E1000E, FWDLAB, GEN, ROUTER_MACS, TWINS, VIRTIO, VIRTIO_MACS,
                       Generator)

pytestmark = [pytest.mark.slow, pytest.mark.once]


def test_two_cores_with_rss_jumbo_frames_and_a_given_mac(guest):
    ports = [{**port, "mac": f"02:fd:00:00:0{i}:02"} for i, port in enumerate(pci(VIRTIO))]
    generator, reply = opened(guest, ports, cpus=[2, 1], frame_bytes=9018)
    assert [(port["mac"], port["offloads"], port["queues"], port["promiscuous"])
            for port in reply["ports"]] == [(port["mac"], ["rss"], 2, True) for port in ports]
    assert reply["warnings"] == [f"CPU 1 is on NUMA node 0, and port {address} on node 1"
                                 for address in VIRTIO]
    assert_all_return(generator)
    assert_all_return(generator, frame_bytes=9018)


def test_the_only_core_is_on_another_node(guest):
    generator, reply = opened(guest, pci(VIRTIO), cpus=[1])
    assert len(reply["warnings"]) == 2
    assert_all_return(generator)


def test_an_intel_nic_with_no_driver_and_no_node(guest):
    generator, reply = opened(guest, pci(address[len("0000:"):] for address in E1000E))
    assert [(port["driver"], port["speed_mbps"], port["pause"], port["numa_node"])
            for port in reply["ports"]] == [("net_e1000_em", 1000, False, None)] * 2
    assert_all_return(generator)


@pytest.mark.parametrize("cpus, frame_bytes, megabytes", [(1, 1518, 98), (2, 9018, 570)])
def test_the_pages_suffice_for_every_pool(guest, cpus, frame_bytes, megabytes):
    generator, reply = opened(guest, pci(VIRTIO), cpus, frame_bytes)
    for size in {78, 1518, frame_bytes}:
        trial(generator, frame_bytes=size, frames=2, streams=4)
    assert reply["huge_megabytes"] == megabytes


def test_too_little_memory_is_named_and_leaves_none_reserved(guest):
    guest("mkdir -p full; mount -t tmpfs -o size=90%,mpol=bind:1 full full; "
          "fallocate -l 500M full/file")
    generator = Generator(guest)
    reply = generator.request("open", cpus=2, frame_bytes=9018, ports=pci(VIRTIO))
    guest("umount full")
    assert "NUMA node 1 has room for only" in reply["error"]


def test_two_generators_share_the_pool(guest):
    request = json.dumps({"op": "open", "cpus": [0], "frame_bytes": 64, "ports": pci(E1000E)})
    guest(f"(echo '{request}'; until [ -e enough ]; do sleep 0.2; done) | {GEN} >first &")
    guest.wait_until("[ -s first ]")
    first = json.loads(guest("cat first"))["ok"]["huge_megabytes"]
    generator, second = opened(guest, pci(VIRTIO), cpus=[1])
    assert guest("cat /proc/meminfo | grep HugePages_[TS]").split()[1::2] == [
        str((first + second["huge_megabytes"]) // 2)] * 2
    guest("touch enough")
    guest.wait_until(f"[ ! -e {DEVICES}/{E1000E[0]}/driver ]")
    assert_all_return(generator)


def test_pages_that_were_reserved_are_used_and_stay(guest):
    guest(f"echo 10 >{POOL.format(1, 'nr')}")
    generator, reply = opened(guest, pci(VIRTIO))
    assert guest("cat " + POOL.format(1, "nr")) == str(reply["huge_megabytes"] // 2)
    generator.end()
    assert guest("cat " + POOL.format(1, "free")) == "10"
    guest(f"echo 0 >{POOL.format(1, 'nr')}")


@pytest.mark.parametrize("cores", [1, 2])
def test_an_interface_gets_as_many_queues_as_are_read(guest, cores):
    generator, reply = opened(guest, interfaces(), cpus=cores)
    assert [(port["mac"], port["driver"], port["numa_node"]) for port in reply["ports"]] == [
        (mac, "virtio_net", 1) for mac in VIRTIO_MACS]
    assert guest("ethtool -l nic1").split()[-1] == str(cores)
    assert_all_return(generator)
    assert_all_return(generator, family=6)


@pytest.mark.parametrize("ports", [pci(VIRTIO), interfaces()], ids=["pci", "interface"])
def test_the_watchdog_gives_back_after_kill_9(guest, ports):
    generator, _ = opened(guest, ports)
    guest(f"kill -9 {generator.pid}")


@pytest.mark.parametrize("ports", [pci(VIRTIO), interfaces()], ids=["pci", "interface"])
def test_a_new_start_gives_back_when_the_watchdog_was_killed_too(guest, ports):
    generator, _ = opened(guest, ports)
    guest(f"kill -9 {WATCHDOG} {generator.pid}")
    generator.end(status=137)
    assert "fwdlab-gen.undo" in guest("ls /run")
    assert guest("cat " + POOL.format(1, "nr")) == "0"
    generator, _ = opened(guest, ports)
    assert_all_return(generator)


def test_giving_back_by_hand_spares_a_running_generator(guest):
    generator, _ = opened(guest, pci(VIRTIO))
    guest(f"{GEN} --give-back")
    assert "another program is using it" in second_reply(guest, pci(VIRTIO))
    guest(f"kill -9 {WATCHDOG} {generator.pid}")
    generator.end(status=137)
    assert driver(guest, VIRTIO[0]) == "vfio-pci"
    guest(f"{GEN} --give-back")


@pytest.mark.parametrize("namespace, watchdog_too", [(True, False), (True, True), (False, True)])
def test_a_dut_whose_agent_is_killed_is_restored(guest, namespace, watchdog_too):
    """The fixture compares the names, MTUs, flags and queues."""
    rest = ("for irq in $(ls /sys/bus/pci/devices/0000:81:00.0/msi_irqs); do "
            "cat /proc/irq/$irq/smp_affinity_list; done; ethtool -k nic0; "
            "cat /proc/sys/net/core/netdev_max_backlog /proc/sys/net/ipv4/conf/nic0/arp_ignore")
    guest("echo 2 >/proc/sys/net/ipv4/conf/nic0/arp_ignore")
    before = guest(rest)
    agent = Generator(guest, DUT_AGENT)
    agent.ask("claim")
    agent.ask("take_ports", ports=["nic0", "nic1"], mtu=2000, queues=2, family=4,
              namespace=namespace, setup=[], teardown=[])
    assert agent.ask("pin", cpus=[0, 3])["irqs"]
    agent.ask("ethtool", name="in", settings={"feature.gro": 0})
    agent.ask("sysctl", settings={"net.core.netdev_max_backlog": "4321"})
    guest(f"kill -9 {WATCHDOG * watchdog_too} {agent.pid}")
    agent.end(status=137)
    if watchdog_too:
        assert "4321" in guest(rest, status=None)
        later = Generator(guest, DUT_AGENT)
        later.ask("claim")
        later.end()
    guest.wait_until(f'[ -z "{WATCHDOG}" ]')
    assert guest(rest) == before


USES = {
    "has the address 252.97.40.9/24": ("ip address add 252.97.40.9/24 dev nic1",
                                       "ip address flush dev nic1"),
    "has the address 2001:2::9/64": ("ip address add 2001:2::9/64 dev nic1",
                                     "ip address del 2001:2::9/64 dev nic1"),
    "has the route 250.0.0.0/8": ("ip route add 250.0.0.0/8 dev nic1 table 7",
                                  "ip route flush table 7"),
    "has the master br7": ("ip link add br7 type bridge; ip link set nic1 master br7",
                           "ip link del br7"),
    "carries the interface tagged": ("ip link add link nic1 name tagged type vlan id 5",
                                     "ip link del tagged"),
}


@pytest.mark.parametrize("use", USES)
def test_a_nic_in_use_is_refused_before_any_is_touched(guest, use):
    make, remove = USES[use]
    index = guest("cat /sys/class/net/nic0/ifindex")
    guest(make)
    generator = Generator(guest)
    errors = [generator.request("open", cpus=1, frame_bytes=64, ports=ports)["error"]
              for ports in (pci(VIRTIO), interfaces())]
    guest(remove)
    assert f"pci port '{VIRTIO[1]}': nic1 {use}" in errors[0]
    assert f"interface port 'nic1': nic1 {use}" in errors[1]
    assert guest("cat /sys/class/net/nic0/ifindex") == index


def test_an_interface_of_another_tester_or_of_ssh_is_refused(guest):
    session = "SSH_CONNECTION='fe80::1%nic1 5000 fe80::2%nic1 22'"
    assert "nic1 carries this SSH session" in second_reply(guest, pci(VIRTIO), session)
    opened(guest, interfaces())
    assert "nic0 runs an XDP program" in second_reply(guest, interfaces())
    assert "nic0 runs an XDP program" in second_reply(guest, pci(VIRTIO))


def test_other_refusals(guest):
    generator = Generator(guest)
    for addresses, reason in {
        ("0000:00:1f.2",): "not a network controller",
        ("0000:00:06.0",): "no interface in this network namespace",
        ("0000:77:00.0",): "no such device",
        ("nic0",): "not a PCI address",
        (VIRTIO[0], "81:00.0"): "named twice",
        TWINS[:1]: f"shares its IOMMU group with {TWINS[1]}",
    }.items():
        assert reason in generator.request("open", cpus=1, frame_bytes=64,
                                           ports=pci(addresses))["error"]


def test_a_start_that_fails_late_gives_back(guest):
    assert "each of the tester's 2 cores needs a queue, and it has 1" in refusal(
        guest, pci(TWINS), cpus=2)


def write_lab(guest, ports, tester=""):
    names = ", ".join(f'"{port}"' for port in ports)
    guest(f"echo 'return {{ tester = {{ ports = {{ {names} }}, {tester} }}, "
          "dut = { managed = false } }' >lab.lua")


def lines_of(guest, command, status):
    output = guest(f"{FWDLAB} {command} lab=lab.lua --json 2>errors", status=status)
    return [json.loads(line) for line in output.splitlines()]


@pytest.fixture(name="routed")
def with_default_route(guest):
    guest("ip -n router route add 240.0.0.0/4 via 252.97.48.2")
    yield guest
    guest("ip -n router route del 240.0.0.0/4")


def test_a_campaign_through_a_lab_file(routed):
    write_lab(routed, E1000E, 'cores = "2"')  # an isolated one
    # An emulated tester on a busy machine may fall short of any rate, which is then "invalid".
    [record] = lines_of(routed, "run rate=0.01% duration=2s repeats=1", None)
    assert record["status"] == "ok" or "tester" in record["reason"], record["reason"]
    metrics = record["metrics"]
    assert 0 < metrics["sent"] == metrics["received"]
    assert record["status"] != "ok" or metrics["sent"] in (297, 298)  # 148.8 a second
    assert (record["tester"]["port"], record["tester"]["link_bps"]) == ("pci", 10**9)
    assert record["dut"]["macs"] == list(ROUTER_MACS)


@pytest.mark.parametrize("ports", [VIRTIO, E1000E], ids=["virtio", "e1000e"])
def test_a_replay_is_intact_once_its_buffers_have_been_round_the_ring(routed, ports):
    write_lab(routed, ports, 'cores = "2"')
    routed(f"{FWDLAB} run lab=pcap:mix.pcap size=imix src=random rate=81")
    [record] = lines_of(routed, "run replay=mix.pcap rate=800 duration=7s repeats=1", None)
    metrics = record["metrics"]
    assert metrics["received"] > 4200 and metrics["corrupted"] == metrics["duplicated"] == 0


def test_a_lab_files_device_arguments_reach_the_driver(routed):
    write_lab(routed, VIRTIO, 'cores = "2", devargs = "speed=25000,vectorized=0"')
    [record] = lines_of(routed, "run rate=100 duration=100ms repeats=1", None)
    assert record["tester"]["link_bps"] == 25 * 10**9
    assert record["tester"]["warnings"] == [
        f"the driver of port {address} cannot turn pause frames off, so turn them off at the DUT"
        for address in VIRTIO]
    [record] = lines_of(routed, "run timestamps=hardware repeats=1", 0)
    assert record["status"] == "skipped" and "net_virtio has no hardware time" in record["reason"]


def test_a_campaign_refuses_a_port_with_an_address(guest):
    write_lab(guest, VIRTIO)
    guest("ip address add 252.97.40.9/24 dev nic1")
    [record] = lines_of(guest, "run rate=100 repeats=1", 1)
    guest("ip address flush dev nic1")
    assert "nic1 has the address 252.97.40.9/24" in record["reason"]


def test_the_doctor_sees_the_iommu_the_nodes_and_the_cables(routed):
    write_lab(routed, VIRTIO, 'cores = "1"')
    found = [(line["check"], line["status"], line["finding"])
             for line in lines_of(routed, "doctor --quick", 0)]
    assert ("nics", "ok", f"{VIRTIO[0]}: driver virtio-pci, interface nic0, NUMA node 1") in found
    assert ("nics", "ok", f"{E1000E[0]}: driver none, interface none, NUMA node any") in found
    assert ("iommu", "ok", "on, so PCI ports can go to vfio-pci") in found
    assert ("numa", "noise", f"port {VIRTIO[1]} is on node 1, and these cores are not: 1") in found
    assert ("cabling", "ok", "a probe frame came back") in found

    write_lab(routed, reversed(VIRTIO))
    [problem] = [line for line in lines_of(routed, "doctor", 1) if line["status"] == "problem"]
    assert problem["check"] == "cabling" and "ethtool --identify" in problem["fix"]
