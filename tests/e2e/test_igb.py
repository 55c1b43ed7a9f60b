"""An emulated Intel 82576 under DPDK's igb and Linux's, as the tester's NIC and as the DUT's."""
import json

import pytest
from igb_guest import INTERFACES, MANAGED, NICS, PCI, freeing_arrival_register, fwdlab, record_of
from igb_guest import boot, unchanged, with_bridge  # noqa: F401 (fixtures)
from pci_guest import DUT_AGENT, Generator

pytestmark = [pytest.mark.slow, pytest.mark.once]

LOAD = "rate=300 duration=2s"
DELAY_NS = 15_000_000


def assert_all_returned(record):
    metrics = record["metrics"]
    assert 0 < metrics["sent"] == metrics["received"], metrics
    assert (metrics["corrupted"], metrics["duplicated"]) == (0, 0)


@pytest.mark.parametrize("ports, driver", [(PCI, "net_e1000_igb"), (INTERFACES, "igb")],
                         ids=["vfio", "af_xdp"])
def test_flows_between_fixed_addresses_spread_over_the_duts_cores(guest, ports, driver):
    record = record_of(guest, f"{LOAD} dst=valid flows=200", ports, MANAGED)
    assert_all_returned(record)
    assert [(port["driver"], port["speed_mbps"], port["pause"])
            for port in record["tester"]["ports"]] == [(driver, 1000, False)] * 2
    dut = record["dut"]
    assert dut["rss_udp_ports"] and dut["ports"]["in"]["driver"] == "igb"
    assert [(port["queues"], port["pause"]["rx"], port["pause"]["tx"])
            for port in dut["ports"].values()] == [(2, False, False)] * 2
    frames = record["metrics"]["dut_queue_frames"]["in"]
    assert min(frames) > sum(frames) / 3 and sum(frames) >= record["metrics"]["sent"]
    assert record["note"] is None


def test_one_flow_is_said_to_load_one_core_after_xdp_has_reset_the_ports(guest):
    """igb closes and opens a port for its first XDP program. The script makes it take new
    interrupts too, as ixgbe does then."""
    guest("echo 'for n in 1 2; do /usr/sbin/ethtool -L $IN combined $n; done' >reset.sh")
    record = record_of(guest, f"{LOAD} dst=valid forward=xdp setup=reset.sh", PCI, MANAGED)
    assert_all_returned(record)
    assert record["metrics"]["fast_path_ratio"] == 1
    assert "got 100% of its frames" in record["note"]


def test_each_core_gets_a_send_queue_of_its_own(guest):
    agent = Generator(guest, f"ip netns exec dut {DUT_AGENT}")
    agent.ask("claim")
    agent.ask("take_ports", ports=["d0", "d1"], mtu=1500, queues=2, family=4, namespace=True,
              setup=[], teardown=[])
    for name in "in", "out":
        agent.ask("link", name=name)
    irqs = agent.ask("pin", cpus=[3, 1])["irqs"]
    masks = guest("cat /proc/$(pidof fwdlab-dut | xargs -n1 | sort -n | head -1)/root"
                  "/sys/class/net/out/queues/tx-*/xps_cpus")
    agent.end()
    assert masks.split() == ["8", "2"]
    assert {name: cpu for name, cpu in irqs.items() if name.startswith("in-")} == {
        "in-rx-0": 3, "in-tx-0": 3, "in-rx-1": 1, "in-tx-1": 1}


def test_the_nics_time_a_cable_of_known_length(guest, looped):
    """The two clocks start at different times, so they are far apart."""
    looped(f"{DELAY_NS // 1000}us")
    with freeing_arrival_register(guest, "t1"):
        record = record_of(guest, f"{LOAD} timestamps=hardware", INTERFACES)
    assert record["status"] != "skipped", record["reason"]
    assert_all_returned(record)
    metrics = record["metrics"]
    probes, latency = metrics["probes"], metrics["hardware_latency_ns"]
    assert record["tester"]["probes"] == "ethernet" and probes["timed"] >= 10, probes
    assert DELAY_NS - probes["clock_error_ns"] <= latency["min"] < 1.2 * DELAY_NS
    assert metrics["stray"] == 0 and metrics["latency_ns"]["min"] > DELAY_NS
    for jitter in metrics["hardware_jitter_ns"], metrics["jitter_ns"]:
        assert jitter["ipdv"]["min"] < 0 < jitter["ipdv"]["max"] and jitter["pdv"] > 0


def test_a_router_is_skipped_where_the_nic_times_no_udp(guest):
    """QEMU's igb times PTP over Ethernet alone. The message shows that the UDP came back."""
    record = record_of(guest, f"{LOAD} timestamps=hardware", INTERFACES, MANAGED)
    assert (record["status"], record["reason"]) == (
        "skipped",
        "port t1 does not time PTP over UDP, and the DUT does not pass PTP over Ethernet")


def test_debians_dpdk_says_why_it_times_no_departure(guest, looped):
    looped()
    record = record_of(guest, f"{LOAD} timestamps=hardware", PCI)
    assert record["status"] == "skipped" and "RTE_LIBRTE_IEEE1588" in record["reason"]
    assert f"port {NICS['t0']} timed no probe that it sent" in record["reason"]


def test_the_doctor_accepts_a_new_lab(guest):
    findings = fwdlab(guest, "doctor --out findings.json routes=view4:100", INTERFACES,
                      MANAGED)
    found = {line["check"]: line for line in findings}
    assert [found[check]["status"] for check in ("cabling", "counters", "queues", "timestamps")
            ] == ["ok", "ok", "ok", "lacking"], findings
    written = json.loads(guest("cat findings.json"))
    assert written["findings"] == findings
    assert written["runs"]["counters"]["dut"]["ports"]["in"]["driver"] == "igb"
