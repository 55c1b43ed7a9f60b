"""The PCI path on the modelled NICs: line rate, the send ring, and drops that are the tester's."""
import math

import pytest
from conftest import slow

LINE_PPS = {64: 14_880_952, 1518: 812_743}
QUICK = "warmup=0", "routes=view4:100"


def best(records):
    """Other work on the machine only ever takes frames from a link."""
    return max((record["metrics"] for record in records if record["status"] == "ok"),
               key=lambda metrics: metrics["offered_pps"])


@pytest.mark.live
@pytest.mark.parametrize("duration, repeats", [("20ms", 4), slow("1s", 5)])
@pytest.mark.parametrize("size", LINE_PPS)
def test_a_full_link_and_no_send_ring_in_the_latency(fwdlab, size, duration, repeats):
    records = fwdlab.records("lab=nic:10Gbps", "measure=load", "rate=max", f"size={size}",
                             f"duration={duration}", f"repeats={repeats}", "warmup=10ms")
    for record in records:
        metrics = record["metrics"]
        assert metrics["offered_pps"] <= LINE_PPS[size]
        assert metrics["received"] == metrics["sent"]
        assert [port["offloads"] for port in record["tester"]["ports"]] == [["fast_free"]] * 2
    metrics = best(records)
    assert metrics["limited_by"] == "link"
    assert metrics["latency_ns"]["p90"] < 15_000  # the ring holds 69 us, or 1.26 ms


@pytest.mark.live
@pytest.mark.sanitized
@pytest.mark.parametrize("keys", [
    "size=imix direction=both", slow("size=9018"), slow("vlan=100 decap=vxlan"),
    slow("routes=view6:100 tester_cores=2"), slow("pattern=burst:500")])
def test_all_of_a_slow_link(fwdlab, keys):
    record = fwdlab.record("lab=nic:100Mbps", "rate=100%", "duration=100ms", "warmup=0",
                           *keys.split())
    metrics = record["metrics"]
    assert (metrics["lost"], metrics["corrupted"], metrics["limited_by"]) == (0, 0, "link")
    assert metrics["offered_pps"] == pytest.approx(metrics["load_pps"], rel=0.002)
    both = "both" in keys
    assert metrics["directions"] == 1 + both
    assert any("sum of two directions" in note for note in record["input_notes"]) == both


@pytest.mark.live
@pytest.mark.parametrize("speed, dut_pps, frames", [
    (1, 500_000, 150), slow(10, 5_000_000, 900), slow(10, 10_000_000, 20_000)])
def test_bursts_find_a_known_buffer(fwdlab, speed, dut_pps, frames):
    metrics = fwdlab.metrics(f"lab=nic:{speed}Gbps,dut={dut_pps}pps,buffer={frames}",
                             "measure=burst", "duration=100ms", "width=1%", "warmup=10ms")
    line_pps = LINE_PPS[64] * speed / 10
    assert metrics["limited_by"] == "dut"
    assert all(trial["offered_pps"] <= math.ceil(line_pps) for trial in metrics["trials"])
    assert metrics["buffer_frames"] == pytest.approx(frames, rel=0.02)
    assert metrics["buffer_ns"] == pytest.approx(frames / line_pps * 1e9, rel=0.02)


def dropping(fwdlab, options, status):
    return fwdlab.record(f"lab=nic:100Mbps,{options}", "measure=load", "rate=max", "duration=10ms",
                         *QUICK, status=status)


@pytest.mark.live
@pytest.mark.parametrize("counter", ["rx_phy_discard_packets", slow("bw_in_allowance_exceeded")])
def test_drops_that_only_an_xstat_has_are_the_testers(fwdlab, counter):
    record = dropping(fwdlab, f"mlx5,drop=10:{counter}", 0)
    metrics = record["metrics"]
    assert record["tester"]["ports"][0]["offloads"] == []  # fast free's queues would make it inline
    assert metrics["lost"] == pytest.approx(metrics["sent"] / 10, abs=1)
    assert metrics["drops"] == {"tester_ring_full": metrics["lost"]}
    assert metrics["limited_by"] != "dut"


@pytest.mark.live
@pytest.mark.slow
@pytest.mark.parametrize("options", [
    "mlx5,drop=10", "drop=10", "drop=10:oerrors", "drop=10:pps_allowance_exceeded",
    "mlx5,drop=10:tx_phy_discard_packets"])
def test_frames_that_never_reach_the_link_spoil_the_record(fwdlab, options):
    record = dropping(fwdlab, options, 1)
    metrics = record["metrics"]
    assert record["status"] == "invalid" and "never reached the link" in record["reason"]
    assert metrics["drops"] == {"tester_unsent": metrics["lost"]}
    assert metrics["limited_by"] != "dut"


@pytest.mark.live
@pytest.mark.slow
def test_drops_that_no_counter_of_the_tester_has_are_not_its_own(fwdlab):
    metrics = dropping(fwdlab, "drop=10:rx_good_packets", 0)["metrics"]
    assert (metrics["unexplained"], metrics["limited_by"]) == (metrics["lost"], "dut")


@pytest.mark.live
@pytest.mark.parametrize("options", ["flap=500", slow("cut=500")])
def test_a_link_that_goes_down_spoils_the_record(fwdlab, options):
    record = dropping(fwdlab, options, 1)
    assert record["status"] == "invalid" and "went down" in record["reason"]
    assert record["metrics"]["limited_by"] != "dut"


@pytest.mark.live
def test_the_cores_that_a_link_takes(fwdlab):
    record = fwdlab.record("lab=nic:800Gbps", "measure=load", "rate=max", "duration=20ms", *QUICK)
    metrics = record["metrics"]
    cores = math.ceil(800e9 / 672 / metrics["offered_pps"])
    assert (metrics["limited_by"], metrics["tester_cores_needed"]) == ("tester", cores)
    assert f"tester_cores={cores} " in record["note"]


@pytest.mark.live
def test_without_shortcuts_trials_have_rfc_2544s_waits(fwdlab):
    metrics = fwdlab.metrics("lab=nic:10Mbps", "measure=curve", "duration=120ms", "shortcuts=off",
                             "rate=1k", *QUICK)
    assert (metrics["wait_before_ns"], metrics["wait_after_ns"]) == (8_000_000, 14_000_000)
    assert metrics["trials"][1]["gap_ns"] > 22_000_000


@pytest.mark.parametrize("model, message", [
    ("10G", "speed '10G' is not such as 10Gbps"), ("1bps", "speed '1bps'"),
    ("10Gbps,bufer=1", "did you mean 'buffer'"), ("10Gbps,", "no option ''"),
    ("10Gbps,dut=1Mpps", "needs both"), ("10Gbps,drop=1.5", "drop '1.5'"),
    ("10Gbps,drop=2:", "drop '2:'"), ("10Gbps,ppm=-101", "ppm '-101'")])
def test_a_bad_model_is_refused(fwdlab, model, message):
    assert message in fwdlab("run", f"lab=nic:{model}", status=2).stderr
