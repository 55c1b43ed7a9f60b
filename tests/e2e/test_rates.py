"""Rates that a queue or a token bucket must not inflate, and causes that need their evidence."""
import pytest
from test_paths import compile_bpf
from test_router import GENTLE, counts, ruleset

pytestmark = pytest.mark.live

SHORT = "duration=100ms", "warmup=100ms"
SEARCH = "measure=throughput", *SHORT, "duration_sum=100ms", "min_rate=1k", "width=4%"


def shaper(limit_frames, burst_frames=40):
    """4,000 frames of 64 bytes a second; a qdisc does not count their FCS."""
    return f"qdisc=tbf rate 1920kbit burst {60 * burst_frames} limit {60 * limit_frames}"


def policer(fwdlab, burst):
    return ruleset(fwdlab, f"limit rate over 4000/second burst {burst} packets drop")


def xdp(fwdlab, verdict):
    """A program that gives IPv4 frames this verdict, in which `turn` counts them."""
    compile_bpf(fwdlab, "own", """
        #include <linux/bpf.h>
        #include <bpf/bpf_helpers.h>
        unsigned turn;
        SEC("xdp") int own(struct xdp_md *context)
        {
            unsigned char *frame = (void *)(long)context->data;
            if (frame + 34 > (unsigned char *)(long)context->data_end || frame[13])
                return XDP_PASS;
            turn++;
            return %s;
        }""" % verdict)
    return "forward=xdp:own.o"


def test_frames_that_drain_after_a_trial_are_not_throughput(fwdlab):
    record = fwdlab.record(shaper(5000), "measure=max", "rate=10k", *SHORT)
    metrics = record["metrics"]
    assert record["dut"]["qdisc"].startswith("tbf ")
    assert metrics["forwarded_pps"] == pytest.approx(4000, rel=0.03)
    assert (metrics["limited_by"], metrics["lost"]) == ("dut", 0)
    assert metrics["trials"][0]["loss_ratio"] == pytest.approx(0.6, abs=0.02)


def test_a_qdiscs_drops_are_its_own(fwdlab):
    found = counts(fwdlab.metrics(shaper(20), "rate=8k", *SHORT))
    assert set(found) == {"received", "qdisc"} and found["qdisc"] == pytest.approx(350, abs=60)


def test_a_qdisc_that_tc_refuses_is_bad_usage(fwdlab):
    assert "qdisc=tbf rate fast: " in fwdlab("run", "qdisc=tbf rate fast", status=2).stderr
    record = fwdlab.record("qdisc=nosuch", status=None)
    assert record["status"] == "skipped" and "unknown" in record["reason"]


def test_a_bucket_that_outlasts_the_trial_does_not_inflate_it(fwdlab):
    record = fwdlab.record(policer(fwdlab, 300), "rate=8k", "duration=20ms", "warmup=200ms")
    assert record["metrics"]["forwarded_pps"] == pytest.approx(4000, rel=0.05)


@pytest.mark.parametrize("kind", ["shaper", "policer"])
def test_a_search_finds_the_sustained_rate(fwdlab, kind):
    router = shaper(1000) if kind == "shaper" else policer(fwdlab, 100)
    metrics = fwdlab.metrics(router, "rate=10k", *SEARCH)
    assert metrics["pdr_pps"] == pytest.approx(4000, rel=0.06) and metrics["limited_by"] == "dut"


def test_a_search_counts_the_frames_that_a_forwarding_rate_counts(fwdlab):
    search = fwdlab.metrics("hits=1/2", "rate=10k", *SEARCH)
    assert search["pdr_pps"] == pytest.approx(5000, rel=0.1) and search["limited_by"] == "tester"


def test_corrupted_frames_are_loss_in_every_measure(fwdlab):
    rules = ruleset(fwdlab, "numgen inc mod 10 0 @th,176,8 set 0xff", family="ip")
    metrics = fwdlab.metrics(rules, "measure=curve", "rate=2k", "duration=50ms", "warmup=0")
    assert metrics["loss_at"]["100"] == metrics["loss_ratio"] == 0.1


def test_a_flood_offers_its_unrouted_frames_too(fwdlab):
    records = fwdlab.records("flood.rate=9k", "flood.hits=1/2", "flood.hits=0", *SHORT, "repeats=1")
    for record in records:
        assert record["metrics"]["offered_pps"] == pytest.approx(10000, rel=0.02)
        assert record["metrics"]["processed_pps"] == pytest.approx(10000, rel=0.02)


def test_a_floods_cpu_time_does_not_alias_with_its_rate(fwdlab):
    """At these rates every timer tick finds the router at the same point of its work, or of its
    rest; a clock that samples there sees no work at all, or several times too much."""
    metrics = fwdlab.metrics("flood.rate=49k", "duration=300ms")
    busy = [1 - row["idle"][0] for row in metrics["timeline"] if row["phase"] == "flood"]
    whole_trial_ns = metrics["dut_busy_ratio"] * metrics["seconds"] * 1e9
    flood_ns = metrics["ns_per_packet"] * metrics["processed_pps"] * 0.3
    assert min(busy) > 0 and 0.7 * whole_trial_ns < flood_ns < 1.05 * whole_trial_ns


def test_a_policer_spares_neither_stream(fwdlab):
    metrics = fwdlab.metrics(policer(fwdlab, 20), "flood.rate=9k", "duration=400ms")
    assert metrics["valid_survival"] == pytest.approx(0.4, abs=0.1)
    assert metrics["forwarded_pps"] == pytest.approx(4000, rel=0.03)
    assert metrics["gave_way"] == "netfilter"


def test_xdp_and_netfilter_each_get_their_own_drops(fwdlab):
    rules = ruleset(fwdlab, "numgen inc mod 10 0 drop")
    found = counts(fwdlab.metrics(xdp(fwdlab, "turn % 4 ? XDP_PASS : XDP_TX"), rules, *GENTLE,
                                  "warmup=0"))
    assert (found["fast_path"], found["netfilter"], found["received"]) == (250, 75, 675)


def test_a_filter_has_the_rate_and_cost_of_what_it_processed(fwdlab):
    keys = xdp(fwdlab, "XDP_DROP"), "rate=10k", *SHORT
    metrics = fwdlab.metrics(*keys, "--out", "out")
    assert metrics["forwarded_pps"] == 0
    assert metrics["processed_pps"] == pytest.approx(10000, rel=0.01)
    assert metrics["ns_per_packet"] == pytest.approx(metrics["dut_busy_ratio"] * 1e5, abs=60)
    table = fwdlab("show", "out").stdout
    assert "processed" in table and "CPU/packet" in table


def test_each_direction_has_its_own_causes(fwdlab):
    rules = ruleset(fwdlab, "iifname out numgen inc mod 10 0 drop")
    there, back = fwdlab.metrics(shaper(20), rules, "direction=both", "rate=16k", *SHORT)["streams"]
    assert there["drops"] == {"qdisc": there["lost"]} and there["lost"] > 0
    assert back["drops"] == {"netfilter": 80}


def test_each_egress_port_has_its_own_causes(fwdlab):
    metrics = fwdlab.metrics(xdp(fwdlab, "XDP_PASS"), "egress=2", "rate=2k", *SHORT)
    assert [port["drops"] for port in metrics["egress"]] == [{}, {"fast_path": 200}]
    ports = fwdlab.metrics("forward=xdp-broadcast", "egress=2", "rate=max", *SHORT)["egress"]
    assert all(port["unexplained"] == 0 for port in ports)
