"""replay=FILE and capture=FILE."""
import ipaddress

import pytest
from test_frames import LAB_RANGES, decode
from test_router import GENTLE, counts, ruleset

pytestmark = pytest.mark.live

CAPTURES = {"DnsPackets.pcap": (464, 449, 15), "VlanPackets.pcap": (26, 20, 0),
            "raw_ip.pcap": (100, 50, 50), "four_ipv6_http_streams.pcap": (81, 0, 81),
            "nanosecs_big_endian.pcap": (10, 10, 0), "ipv6.pcapng": (35, 14, 21)}


@pytest.mark.parametrize("name", CAPTURES)
def test_each_capture_crosses_a_router_whole(fwdlab, data, name):
    metrics = fwdlab.metrics(f"replay={data}/captures/{name}", *GENTLE)
    replay = metrics["replay"]
    assert (replay["frames"], replay["ipv4"], replay["ipv6"]) == CAPTURES[name]
    assert replay["kept"] + sum(replay["left_out"].values()) == replay["frames"]
    assert counts(metrics) == {"received": 1000}


@pytest.mark.parametrize("name, family", [("DnsPackets.pcap", 4), ("raw_ip.pcap", 4),
                                          ("raw_ip.pcap", 6), ("VlanPackets.pcap", 4)])
def test_addresses_are_folded_and_checksums_mended(fwdlab, data, name, family):
    fwdlab("run", "lab=pcap:out.pcap", f"replay={data}/captures/{name}", f"family={family}",
           "rate=1k")
    ip = "ip" if family == 4 else "ipv6"
    frames = decode(fwdlab.folder / "out.pcap", f"{ip}.src", f"{ip}.dst",
                    *(f"{layer}.checksum.status" for layer in ("ip", "udp", "tcp", "icmp")))
    assert len(frames) == 1000
    for frame in frames:
        outermost = [field.partition(",")[0] for field in frame]
        assert all(ipaddress.ip_address(text) in LAB_RANGES[family] for text in outermost[:2])
        assert "0" not in outermost[2:] and "1" in outermost[3:]


def test_several_link_types_are_refused_as_such(fwdlab, data):
    done = fwdlab("run", f"replay={data}/captures/many_interfaces-1.pcapng", status=2)
    assert "several link types" in done.stderr


@pytest.mark.sanitized
def test_a_sample_of_what_came_back_can_be_replayed(fwdlab):
    fwdlab("run", "capture=back.pcap", "rate=2k", "size=100", "repeats=1")
    assert decode(fwdlab.folder / "back.pcap", "ip.ttl", "frame.len") == [["63", "96"]] * 1000
    rules = ruleset(fwdlab, "numgen inc mod 4 0 udp dport set 10")
    assert counts(fwdlab.metrics("replay=back.pcap", rules, *GENTLE)) == {
        "received": 1000, "rewritten": 250}
    rules = ruleset(fwdlab, "numgen inc mod 4 0 @th,64,8 set 0xff", family="ip")
    assert counts(fwdlab.metrics("replay=back.pcap", rules, *GENTLE)) == {
        "received": 750, "corrupted": 250}


@pytest.mark.once
def test_packets_with_and_without_a_signature_come_through_nat_and_a_tunnel(fwdlab, data):
    rules = fwdlab.write("n.nft", "table ip6 t { chain c { type nat hook postrouting priority 100;"
                                  " oifname out-vxlan masquerade random; }; }")
    metrics = fwdlab.metrics(f"replay={data}/captures/four_ipv6_http_streams.pcap", f"nft={rules}",
                             "encap=vxlan", "rate=324", "duration=250ms")
    assert metrics["replay"]["unsigned"] > 0
    assert counts(metrics) == {"received": 81, "rewritten": 81}


def test_frames_with_no_room_for_a_signature_are_only_counted(fwdlab):
    fwdlab("run", "lab=pcap:syn.pcap", "proto=tcp-syn", "rate=10")
    rules = ruleset(fwdlab, "numgen inc mod 10 0 drop")
    metrics = fwdlab.metrics("replay=syn.pcap", rules, *GENTLE)
    assert metrics["replay"]["unsigned"] == 10 and metrics["latency_ns"] is None
    assert counts(metrics) == {"received": 900, "netfilter": 100}


def test_a_flood_counts_frames_with_no_signature_as_survivors(fwdlab):
    fwdlab("run", "lab=pcap:syn.pcap", "proto=tcp-syn", "rate=10")
    metrics = fwdlab.metrics("lab=loop", "replay=syn.pcap", "measure=flood", "flood.rate=1k",
                             "duration=200ms")
    assert metrics["lost"] == 0 and metrics["valid_survival"] > 0.95


@pytest.mark.sanitized
def test_buffers_never_keep_a_packet_of_an_earlier_capture(fwdlab):
    """The last capture is long enough for each core to have a part of its own."""
    names = {f"{packets}.pcap": packets for packets in (81, 1025, 8193)}
    for name, packets in names.items():
        fwdlab("run", f"lab=pcap:{name}", "size=imix", "src=random", f"rate={packets}")
    records = fwdlab.records("lab=loop", "measure=load", "rate=max", "duration=20ms", "warmup=5ms",
                             "repeats=1", "tester_cores=2", *(f"replay={name}" for name in names))
    assert len(records) == 3
    for metrics in (record["metrics"] for record in records):
        assert metrics["received"] == metrics["sent"] > 2048 and metrics["stray"] == 0


def test_a_capture_crosses_a_router_at_its_own_pace(fwdlab):
    fwdlab("run", "lab=pcap:x.pcap", "pattern=poisson", "rate=500")
    metrics = fwdlab.metrics("replay=x.pcap", "replay_speed=5")
    assert counts(metrics) == {"received": 500}
    assert metrics["offered_pps"] == pytest.approx(2500, rel=0.03)


def test_bad_captures_are_refused(fwdlab):
    fwdlab("run", "lab=pcap:x.pcap", "rate=10")
    whole = (fwdlab.folder / "x.pcap").read_bytes()
    (fwdlab.folder / "cut.pcap").write_bytes(whole[:-5])
    for words, message in [(["replay=cut.pcap"], "cut.pcap: frame 10: truncated"),
                           (["replay=" + fwdlab.write("t.txt", "hello, world")], "expected a pcap"),
                           (["replay=x.pcap", "family=6"], "no IPv6 frame"),
                           (["replay=x.pcap", "size=128"], "size does not go with replay"),
                           (["replay=x.pcap", "capture=x.pcap"], "overwrite")]:
        assert message in fwdlab("run", *words, status=2).stderr
    assert (fwdlab.folder / "x.pcap").read_bytes() == whole
