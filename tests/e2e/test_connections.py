"""measure=connections against tables of a known size, and the scenarios for NAT and DoS."""
import collections

import pytest
from conftest import slow
from guests import KERNEL, run_cells
from ssh_bench import managed, ssh_bench_in
from test_frames import decode
from test_router import GENTLE, counts, ruleset

QUICK = "measure=connections", "rate=8k", "duration=50ms"


def nat(fwdlab, ports):
    """One server, so each connection takes one of these ports."""
    rules = fwdlab.write("nat.nft", """table inet t { chain c {
        type nat hook postrouting priority 100
        meta l4proto { tcp, udp } masquerade to :1001-%d
    }; }""" % (1000 + ports))
    return f"nft={rules}", "dst=valid", "sport=10000-19999", "dport=80", "flows=10k"


@pytest.mark.live
@pytest.mark.sanitized
@pytest.mark.parametrize("proto, family", [("tcp-syn", 4), slow("udp", 4), slow("tcp-syn", 6)])
def test_a_nat_holds_as_many_connections_as_it_has_ports(fwdlab, proto, family):
    record = fwdlab.record(*nat(fwdlab, 48), f"proto={proto}", f"family={family}", *QUICK)
    metrics = record["metrics"]
    assert (metrics["connections_max"], metrics["connections_max_upper"]) == (48, 49)
    assert metrics["connections_max_limited_by"] == "dut" and "of 49 connections" in record["note"]
    assert metrics["limited_by"] == "tester" and metrics["rule_hits"][0]["packets"] == 48


@pytest.mark.live
@pytest.mark.slow
def test_a_dut_over_ssh_has_its_table_emptied_too(tmp_path):
    with ssh_bench_in(tmp_path) as bench:
        metrics = bench.metrics(managed(bench), *nat(bench, 48), *QUICK)
    assert (metrics["connections_max"], metrics["connections_max_upper"]) == (48, 49)


@pytest.mark.live
@pytest.mark.slow
def test_handshakes_are_whole_for_tshark_and_for_a_strict_firewall(fwdlab):
    rules = ruleset(fwdlab, "tcp flags != syn ct state != established drop")
    metrics = fwdlab.metrics(rules, "sysctl.net.netfilter.nf_conntrack_tcp_loose=0", "flows=100",
                             "proto=tcp-syn", "capture=back.pcap", *QUICK)
    assert (metrics["connections_max"], metrics["connections_max_limited_by"]) == (100, "tester")
    streams = collections.defaultdict(list)
    for stream, *fields in decode(fwdlab.folder / "back.pcap", "tcp.stream", "tcp.flags", "tcp.seq",
                                  "tcp.ack", "tcp.checksum.status"):
        streams[stream].append(fields)
    streams.pop("", None)  # ARP
    assert len(streams) == 100
    for (syn_flags, _, _, syn_checksum), *rest in streams.values():
        assert (syn_flags, syn_checksum) == ("0x0002", "1")
        assert rest == [["0x0012", "0", "1", "1"], ["0x0010", "1", "1", "1"]]


@pytest.mark.live
def test_the_rate_is_that_of_a_limit_on_new_connections(fwdlab):
    rules = ruleset(fwdlab, "ct state new limit rate over 3000/second burst 20 packets drop")
    metrics = fwdlab.metrics(rules, "measure=connections", "rate=4k", "flows=400", "duration=100ms",
                             "width=4%")
    assert metrics["connections_per_s"] == pytest.approx(3000, rel=0.08)
    assert (metrics["limited_by"], metrics["connections_max"]) == ("dut", 400)


@pytest.mark.live
@pytest.mark.slow
def test_a_connection_counts_only_if_its_answer_gets_back(fwdlab):
    record = fwdlab.record(ruleset(fwdlab, "iifname out drop"), "flows=4", *QUICK)
    assert record["metrics"]["connections_max"] == 0
    assert record["metrics"]["connections_per_s"] is None
    assert "dropped as netfilter" in record["note"]


@pytest.mark.live
@pytest.mark.slow
def test_a_syn_proxy_is_not_called_a_router_without_connections(fwdlab):
    record = fwdlab.record("nft=synproxy", "proto=tcp-syn", *QUICK)
    assert record["status"] == "skipped" and "answers each SYN itself" in record["reason"]


@pytest.mark.live
@pytest.mark.slow
def test_a_conntrack_table_of_n_entries_has_a_capacity_of_n(fwdlab):
    cases = [("conntrack", "udp", 300), ("masquerade", "udp", 1000), ("masquerade", "tcp-syn", 777)]
    records = run_cells(fwdlab, {case: "{ nft = '%s', proto = '%s', sysctl = { "
                                 "['net.netfilter.nf_conntrack_max'] = %d } }" % case
                                 for case in cases},
                        KERNEL, "measure=connections", "rate=2k", "min_rate=200", "width=10%")
    for (_, _, entries), record in records.items():
        metrics = record["metrics"]
        assert metrics["connections_max"] == entries
        assert metrics["connections_max_limited_by"] == "dut"


@pytest.mark.parametrize("keys, words", [
    ("proto=icmp", "udp or tcp-syn"), ("direction=both", "no direction"), ("lab=loop", "no router"),
    ("forward=flowtable", "empties"), ("sport=1-9 dport=5", "give flows=9"),
    ("rate=1Gbps", "connections a second"), ("rate=10", "below min_rate")])
def test_bad_usage(fwdlab, keys, words):
    assert words in fwdlab("run", "-n", "measure=connections", *keys.split(), status=2).stderr


@pytest.mark.live
@pytest.mark.slow
def test_the_scenario_for_nat(fwdlab):
    records = fwdlab.records("nat", "flows=300", "rate=4k", "duration=100ms", "repeats=1")
    assert [record["metrics"]["rewritten"] > 0 for record in records[:3]] == [False, False, True]
    assert [record["metrics"]["connections_max"] for record in records[3:]] == [300] * 4


@pytest.mark.live
@pytest.mark.slow
def test_each_defence_drops_the_flood_in_its_own_place(fwdlab):
    records = fwdlab.records("dos-defences", "flood.rate=3k", "duration=100ms", "warmup=0",
                             "repeats=1", "--out", "out")
    found = {record["params"]["label"]: record["metrics"] for record in records}
    assert {label: metrics["drops"] for label, metrics in found.items()} == {
        "none": {}, "notrack": {}, "rp_filter": {"rp_filter": 300}, "synproxy": {"netfilter": 300},
        "early rp_filter": {"netfilter": 300}, "XDP blocklist": {"fast_path": 300}}
    for metrics in found.values():
        assert metrics["valid_survival"] == 1 and metrics["ns_per_packet"] > 0
        assert metrics["dropped_pps"] == pytest.approx(3000 * bool(metrics["drops"]), abs=100)
    table = fwdlab("show", "out").stdout
    assert "survival" in table and "dropped" in table and "CPU/packet" in table


@pytest.mark.live
def test_the_shipped_blocklist_takes_a_prefix(fwdlab):
    """Half of the sources are listed. The seed fixes the draw, whose deviation is 16 frames."""
    record = fwdlab.record("forward=xdp-blocklist", "xdp_map.blocked6=2a00::/17", "src=2a00::/16",
                           *GENTLE)
    found = counts(record["metrics"])
    assert 440 < found["fast_path"] < 560 and found["fast_path"] + found["received"] == 1000
    assert record["note"] is None
