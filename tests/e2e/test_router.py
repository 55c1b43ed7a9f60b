"""A real kernel router in the netns lab, set up so that the truth is known."""
import pytest
from conftest import slow

pytestmark = pytest.mark.live

# Slow enough that the 256-slot ring rides out a 60 ms stall.
GENTLE = "rate=4k", "duration=250ms"
FAMILIES = pytest.mark.parametrize("family", [4, 6])
NEXT_HOP = "252.97.48.2"


def ruleset(fwdlab, rules, family="inet", hook="forward"):
    text = f"table {family} t {{\n chain c {{\n type filter hook {hook} priority 0\n{rules}\n}}\n}}"
    return "nft=" + fwdlab.write("rules.nft", text)


def counts(metrics):
    """The counts that are not zero."""
    assert metrics["sent"] == metrics["received"] + metrics["corrupted"] + metrics["lost"]
    assert metrics["lost"] == sum(metrics["drops"].values()) + metrics["unexplained"]
    names = "received", "rewritten", "corrupted", "duplicated", "reordered", "stray", "unexplained"
    return {name: metrics[name] for name in names if metrics[name]} | metrics["drops"]


@pytest.mark.sanitized
@FAMILIES
def test_every_frame_is_forwarded_and_the_dut_described(fwdlab, family):
    record = fwdlab.record(f"routes=view{family}:5k", "src=random", *GENTLE)
    assert counts(record["metrics"]) == {"received": 1000}
    assert 0 < record["metrics"]["latency_ns"]["min"] <= record["metrics"]["latency_ns"]["p50"]
    dut = record["dut"]
    assert dut["routes_installed"] == 5000 and dut["conntrack"] is False
    assert dut["kernel"] == open("/proc/sys/kernel/osrelease").read().strip()
    assert dut["cmdline"] == open("/proc/cmdline").read().strip()
    assert "spectre_v2" in dut["vulnerabilities"]


@pytest.mark.parametrize("family, proto", [
    (4, "tcp-syn"), (6, "icmp"), slow(4, "icmp"), slow(6, "tcp-syn")])
def test_both_directions_have_their_own_counts(fwdlab, family, proto):
    rules = ruleset(fwdlab, "iifname out numgen inc mod 10 0 drop")
    metrics = fwdlab.metrics(rules, f"routes=view{family}:1k", f"proto={proto}", "size=imix",
                             "direction=both", *GENTLE)
    assert counts(metrics) == {"received": 950, "netfilter": 50}
    assert [(way["sent"], way["lost"]) for way in metrics["streams"]] == [(500, 0), (500, 50)]


@pytest.mark.sanitized
def test_churn_loses_only_frames_whose_route_is_withdrawn(fwdlab):
    metrics = fwdlab.metrics("routes=hosts4:2", "churn_rate=100", "rate=2k", "warmup=0")
    assert metrics["route_changes_per_s"] == pytest.approx(100, rel=0.2)
    found = counts(metrics)
    assert set(found) <= {"received", "no_route", "stray"}
    assert 300 < found["no_route"] < 700  # one of two routes is away half of the time


@pytest.mark.parametrize("size", [slow(1518), 3400])
def test_large_frames(fwdlab, size):
    assert counts(fwdlab.metrics(f"size={size}", *GENTLE)) == {"received": 1000}


@pytest.mark.parametrize("family, hook", [
    (4, "prerouting"), (6, "forward"), (4, "postrouting"),
    slow(6, "prerouting"), slow(4, "forward"), slow(6, "postrouting")])
def test_dropped_frames(fwdlab, family, hook):
    rules = ruleset(fwdlab, "udp dport 7 numgen inc mod 10 < 3 drop", hook=hook)
    assert counts(fwdlab.metrics(rules, f"routes=view{family}:1k", *GENTLE)) == {
        "received": 700, "netfilter": 300}


@pytest.mark.sanitized
def test_duplicates_do_not_hide_loss(fwdlab):
    rules = ruleset(fwdlab, f"""numgen inc mod 10 0 drop
                                numgen inc mod 9 0 dup to {NEXT_HOP} device out""", family="ip")
    assert counts(fwdlab.metrics(rules, *GENTLE)) == {
        "received": 900, "duplicated": 100, "netfilter": 100}


@pytest.mark.parametrize("change, outcome", [
    ("ip dscp set 8", {"received": 1000, "rewritten": 250}),
    ("@th,176,8 set 0xff", {"received": 750, "corrupted": 250}),
    slow("udp dport set 10", {"received": 1000, "rewritten": 250}),
    slow("ip saddr set 240.1.2.3", {"received": 1000, "rewritten": 250})])
def test_headers_may_be_rewritten_and_the_payload_may_not(fwdlab, change, outcome):
    rules = ruleset(fwdlab, f"numgen inc mod 4 0 {change}", family="ip")
    assert counts(fwdlab.metrics(rules, *GENTLE)) == outcome


def test_a_destroyed_signature_is_lost_and_stray(fwdlab):
    rules = ruleset(fwdlab, "numgen inc mod 5 0 @th,128,32 set 0", family="ip")
    assert counts(fwdlab.metrics(rules, *GENTLE)) == {
        "received": 800, "stray": 200, "unexplained": 200}


@FAMILIES
def test_icmp_errors_that_quote_a_frame_are_stray(fwdlab, family):
    """IPv4 allows one error a second, and an attempt that was stalled may have used the burst."""
    keys = {4: ("routes=hosts4:1", "rate=800", "duration=1250ms"), 6: ("routes=sites6:1", *GENTLE)}
    found = counts(fwdlab.metrics(*keys[family], "dst=random", "warmup=0"))
    assert found.pop("stray") > 0
    assert found == {"no_route": 1000}


def test_an_icmp_error_is_not_taken_for_a_damaged_echo(fwdlab):
    rules = ruleset(fwdlab, "iifname out numgen inc mod 10 0 drop")
    found = counts(fwdlab.metrics(rules, "family=6", "proto=icmp", "size=imix", "hits=1/2",
                                  "direction=both", "warmup=0", *GENTLE))
    assert set(found) == {"received", "stray", "netfilter"} and found["netfilter"] == 50


def test_when_nothing_comes_back_it_says_where_the_frames_went(fwdlab):
    record = fwdlab.record("src=random", "sysctl.net.ipv4.conf.all.rp_filter=1", *GENTLE)
    assert counts(record["metrics"]) == {"rp_filter": 1000}
    assert record["metrics"]["latency_ns"] is None
    assert "nothing came back" in record["note"] and "rp_filter" in record["note"]
    assert record["dut"]["sysctl"] == {"net.ipv4.conf.all.rp_filter": "1"}


def expiring_neighbors(family):
    settings = {"base_reachable_time_ms": 20, "delay_first_probe_time": 0, "retrans_time_ms": 40}
    return [f"routes=view{family}:1k"] + [
        f"sysctl.net.ipv{family}.neigh.out.{name}={value}" for name, value in settings.items()]


@FAMILIES
def test_the_tester_answers_for_its_address_under_full_load(fwdlab, family):
    metrics = fwdlab.metrics(*expiring_neighbors(family), "measure=load", "rate=max", status=None)
    assert metrics["received"] > 0 and "neighbor" not in metrics["drops"]


@FAMILIES
def test_without_those_answers_the_cause_is_the_neighbor(fwdlab, family):
    rules = ruleset(fwdlab, "drop", family="netdev", hook="ingress device out")
    found = counts(fwdlab.metrics(rules, *expiring_neighbors(family), "rate=2k"))
    assert found["neighbor"] > 1000 and "netfilter" not in found


@FAMILIES
def test_frames_with_no_route_on_purpose_are_not_loss(fwdlab, family):
    metrics = fwdlab.metrics(f"routes=view{family}:1k", "hits=2/3", *GENTLE)
    assert metrics["sent"] + metrics["unrouted"] == 1000
    assert 270 < metrics["unrouted"] < 400
    assert metrics["received"] == metrics["sent"] and metrics["drops"] == {}


def slow_rules(fwdlab):
    """Makes the router several times slower than the tester on any machine."""
    return ruleset(fwdlab, "\n".join(f"meta mark {mark} drop" for mark in range(1, 1000)))


def test_an_overloaded_router_is_the_limit(fwdlab):
    metrics = fwdlab.metrics(slow_rules(fwdlab), "duration=300ms")
    assert metrics["limited_by"] == "dut" and set(metrics["drops"]) <= {"dut_ring_full"}
    assert metrics["unexplained"] == 0
    assert metrics["trials"][0]["offered_pps"] > 1.5 * metrics["forwarded_pps"]
    assert metrics["forwarded_pps"] >= metrics["overload_pps"] > 0
    assert 0.5 < metrics["ns_per_packet"] * metrics["forwarded_pps"] / 1e9 < 1.1
    assert metrics["light_latency_ns"]["p50"] < metrics["latency_ns"]["max"]


def test_bursts_that_overflow_the_ring_are_the_routers_loss(fwdlab):
    metrics = fwdlab.metrics(slow_rules(fwdlab), "rate=4k", "pattern=burst:1000", "warmup=0")
    assert metrics["drops"]["dut_ring_full"] > 1000


def test_a_ceiling_beyond_the_tester_is_no_obstacle_to_max(fwdlab):
    metrics = fwdlab.metrics("lab=loop", "measure=max", "rate=5G", "duration=50ms")
    assert metrics["limited_by"] == "tester" and metrics["load_pps"] is None


def test_a_router_that_keeps_up_is_only_bounded_from_below(fwdlab):
    rules = ruleset(fwdlab, "numgen inc mod 2 0 drop")
    assert fwdlab.metrics(rules, "measure=max", *GENTLE, "--out", "out")["limited_by"] == "tester"
    assert "≥" in fwdlab("show", "out").stdout


def test_no_setting_leaks_into_the_next_cell(fwdlab):
    tracking = ruleset(fwdlab, "ct state new counter")[len("nft="):]
    scenario = fwdlab.write("s.lua", f"""return {{
        src = "random", repeats = 1,
        {{ sysctl = {{ ["net.ipv4.conf.in.rp_filter"] = 1 }} }}, {{ nft = "{tracking}" }}, {{}},
    }}""")
    records = fwdlab.records(scenario, *GENTLE)
    assert [record["metrics"]["received"] for record in records] == [0, 1000, 1000]
    assert [record["dut"]["conntrack"] for record in records] == [False, True, False]


@pytest.mark.slow
@pytest.mark.once
def test_the_full_view(fwdlab, data):
    records = fwdlab.records(f"routes={data}/routes/full-view.txt.gz", "src=valid", "src=random",
                             "repeats=1", *GENTLE)
    assert [counts(record["metrics"]) for record in records] == [{"received": 1000}] * 2
    dut = records[0]["dut"]
    assert dut["routes_installed"] + dut["routes_set_aside"] == 901585
    assert dut["fib"]["depth_avg"] == 2.22


@pytest.mark.once
def test_the_pdr_is_a_policers_rate(fwdlab):
    rules = ruleset(fwdlab, "limit rate over 40000/second burst 256 packets drop")
    metrics = fwdlab.metrics(rules, "measure=throughput", "duration=500ms", "duration_sum=1500ms",
                             "loss_goal=0.5%", "width=1%")
    assert metrics["pdr_pps"] == pytest.approx(40000, rel=0.03)
    assert metrics["pdr_pps"] < metrics["pdr_upper_pps"] <= 1.011 * metrics["pdr_pps"]
    assert metrics["ndr_pps"] <= metrics["pdr_upper_pps"] and metrics["limited_by"] == "dut"
    assert set(metrics["latency_at"]) == {"10", "50", "90"}


def test_a_trial_that_has_lost_too_much_ends_early(fwdlab):
    metrics = fwdlab.metrics(ruleset(fwdlab, "numgen inc mod 2 0 drop"), "measure=throughput",
                             "rate=4k", "min_rate=2k", "duration=200ms", "duration_sum=200ms",
                             "warmup=0")
    assert {"early_end", "ndr_early_end"} & set(metrics["shortcuts"])
    assert any(trial.get("ended_early") and trial["seconds"] < 0.1 for trial in metrics["trials"])


@pytest.mark.sanitized
def test_a_search_that_reaches_its_highest_load_is_a_lower_bound(fwdlab):
    metrics = fwdlab.metrics("lab=loop", "measure=throughput", "rate=100k", "duration=50ms",
                             "duration_sum=50ms", "shortcuts=off")
    assert (metrics["ndr_pps"], metrics["ndr_upper_pps"]) == (100000, None)
    assert metrics["limited_by"] == "tester" and metrics["shortcuts"] == []


@pytest.mark.sanitized
def test_the_longest_burst_is_a_policers_bucket(fwdlab):
    rules = ruleset(fwdlab, "limit rate over 20000/second burst 100 packets drop")
    metrics = fwdlab.metrics(rules, "measure=burst", "duration=50ms")
    assert 100 <= metrics["burst_frames"] <= 130 and metrics["limited_by"] == "dut"


def test_the_loss_curve_falls_until_two_trials_lose_nothing(fwdlab):
    rules = ruleset(fwdlab, "limit rate over 2900/second burst 20 packets drop")
    trials = fwdlab.metrics(rules, "measure=curve", "rate=4k", "duration=300ms")["trials"]
    assert [trial["load_pps"] for trial in trials[:5]] == [4000, 3600, 3200, 2800, 2400]
    assert trials[0]["loss_ratio"] == pytest.approx(0.26, abs=0.04)
    assert [trial["lost"] for trial in trials[-2:]] == [0, 0]
