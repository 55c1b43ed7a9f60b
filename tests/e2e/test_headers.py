"""Addresses, ports, replies, tags and tunnels: as tshark decodes them, and through routers."""
import collections
import ipaddress

import pytest
from conftest import slow
from guests import KERNEL, run_cells
from test_frames import capture, decode
from test_router import GENTLE, counts, ruleset

TUNNELS = {"vxlan": "udp:vxlan:eth:ethertype:", "geneve": "udp:geneve:eth:ethertype:",
           "gre": "gre:", "ipip": "", "mpls": None, "srv6": "ipv6.routing:"}
CHECKED = ["frame.protocols", "ip.checksum.status", "udp.checksum.status", "_ws.malformed"]


def stack(family, tunnel, tags=""):
    """As tshark names the headers, up to the inner UDP."""
    ip = "ip" if family == 4 else "ipv6"
    outer = "mpls:" if tunnel == "mpls" else f"{ip}:{TUNNELS[tunnel]}" if tunnel else ""
    return f"eth:ethertype:{tags}{outer}{ip}:udp"


def assert_well_formed(frames, family, tunnel, tags=""):
    """An outer UDP header over IPv4 may have no checksum, which is tshark's 3."""
    assert frames
    for protocols, ip, udp, malformed, *_ in frames:
        assert protocols.startswith(stack(family, tunnel, tags)) and not malformed
        assert set(ip.split(",")) == {"1" if family == 4 else ""}
        assert udp in ["1", "1,1"] + ["3,1"] * (family == 4)


@pytest.mark.once
@pytest.mark.parametrize("family", [4, 6])
def test_tshark_decodes_every_tunnel_that_is_sent(fwdlab, family):
    tunnels = list(TUNNELS)[:5 if family == 4 else 6]
    cells = ", ".join(f'{{decap = "{name}", lab = "pcap:{name}.pcap"}}' for name in tunnels)
    fwdlab("run", fwdlab.write("s.lua", f"return {{{cells}}}"), f"family={family}", "size=imix",
           "vlan=30.4094", "src=random", "flows=12", "rate=48")
    parts = [(fwdlab.folder / f"{name}.pcap").read_bytes() for name in tunnels]
    (fwdlab.folder / "all.pcap").write_bytes(parts[0] + b"".join(part[24:] for part in parts[1:]))
    frames = decode(fwdlab.folder / "all.pcap", *CHECKED, "ieee8021ad.id", "vlan.id", "udp.srcport")
    assert len(frames) == 48 * len(tunnels)
    for index, tunnel in enumerate(tunnels):
        own = frames[48 * index:48 * index + 48]
        assert_well_formed(own, family, tunnel, "ieee8021ad:ethertype:vlan:ethertype:")
        assert {tuple(frame[4:6]) for frame in own} == {("30", "4094")}
        assert len({frame[6] for frame in own}) == 12  # so a flow keeps its outer port
    assert len({frame[6].split(",")[0] for frame in frames[:48]}) > 9


def test_a_bit_rate_counts_the_tags(fwdlab):
    frames = capture(fwdlab, "vlan=9", "rate=704kbps", fields=["frame.len", "vlan.id"])
    assert frames == [["64", "9"]] * 1000


def test_addresses_and_ports_come_from_their_lists(fwdlab):
    sources = fwdlab.write("sources.txt", "10.0.0.0/8\r\n\r\n192.0.2.0/24\r\n")
    frames = capture(fwdlab, f"src={sources}", "dst=172.16.0.0/12", "sport=random", "dport=80-83",
                     "rate=2k", fields=["ip.src", "ip.dst", "udp.srcport", "udp.dstport",
                                        "udp.checksum.status"])
    by_source = collections.Counter(
        [ipaddress.ip_address(frame[0]) in ipaddress.ip_network(folded)
         for folded in ("240.160.0.0/12", "252.0.0.32/28")].index(True) for frame in frames)
    assert 900 < by_source[0] < 1100
    assert {frame[1][:8] for frame in frames} == {"250.193."}
    ports = sorted(int(frame[2]) for frame in frames)
    assert 1024 <= ports[0] < 1500 and ports[-1] > 65000 and len(set(ports)) > 1900
    assert {tuple(frame[3:]) for frame in frames} == {(str(port), "1") for port in range(80, 84)}


@pytest.mark.parametrize("keys, words", [
    ("sport=70000", "not a port"), ("dport=9-3", "rising range"), ("src=randm", "'random'"),
    ("src=10.0.0.0/33", "not an IPv4 address"), ("dst=absent.txt", "absent.txt"),
    ("src=2001:db8::/32 family=4", "not an IPv4"), ("proto=icmp dport=1", "no ports"),
    ("dst=valid sport=1-4 flows=5", "4 pairs of ports"), ("vlan=4095", "not a VLAN"),
    ("vlan=1.2.3", "not a VLAN"), ("encap=srv6 family=4", "family=6"),
    ("encap=gre nexthops=2", "one far end"), ("vlan=5 forward=xdp", "does not go with"),
    ("forward=tc decap=gre", "does not go with"), ("forward=tc nexthops=2", "does not go with"),
    ("lab=loop encap=gre", "no router"), ("direction=reply src=random", "route back"),
    ("direction=reply proto=tcp-syn", "measure=connections"), ("size=3400 vlan=1", "3404 bytes")])
def test_what_cannot_work_is_refused(fwdlab, keys, words):
    assert words in fwdlab("run", "--dry-run", *keys.split(), status=2).stderr


@pytest.mark.live
@pytest.mark.sanitized
def test_the_loop_checks_tunnelled_frames_and_replies(fwdlab):
    metrics = fwdlab.metrics("lab=loop", "decap=geneve", "vlan=7", "family=6", "direction=reply",
                             "size=imix", "src=random", "measure=load", "rate=max", "duration=50ms",
                             status=None)
    assert counts(metrics) == {"received": metrics["sent"]} and metrics["sent"] > 1000


@pytest.mark.live
@pytest.mark.parametrize("family, proto", [(4, "udp"), slow(6, "udp"), slow(4, "icmp")])
def test_replies_pass_nat_and_a_firewall_that_admits_only_those(fwdlab, family, proto):
    rules = fwdlab.write("edge.nft", """table inet t {
        chain a { type nat hook postrouting priority 100; oifname out masquerade random; }
        chain b { type filter hook forward priority 0; iifname out ct state != established drop; }
    }""")
    source = "10.9.0.0/16" if family == 4 else "fd00:9::/32"
    metrics = fwdlab.metrics(f"nft={rules}", "direction=reply", "flows=100", f"src={source}",
                             f"proto={proto}", "capture=back.pcap", *GENTLE,
                             "warmup=0" if family == 4 else "warmup=100ms")  # past MLD's reports
    assert counts(metrics) == {"received": 1000, "rewritten": 500}
    assert metrics["rule_hits"][0]["packets"] == 100  # each flow's first frame
    assert metrics["retranslations"] == 0 and metrics["latency_ns"]["p50"] > 0
    sources = decode(fwdlab.folder / "back.pcap", "ip.src" if family == 4 else "ipv6.src")
    assert sources.count(["252.97.48.1" if family == 4 else "2001:2:0:8:10:4:0:1"]) == 500


@pytest.mark.live
def test_a_translation_that_changes_is_told(fwdlab):
    rules = ruleset(fwdlab, "udp sport set numgen inc mod 3 map { 0 : 1, 1 : 2, 2 : 3 }", "ip")
    record = fwdlab.record(rules, "flows=10", "warmup=0", *GENTLE)
    assert counts(record["metrics"]) == {"received": 1000, "rewritten": 1000}
    assert record["metrics"]["retranslations"] == 990 and "translation changed" in record["note"]


@pytest.mark.live
@pytest.mark.sanitized
def test_damage_inside_a_tunnel_is_corrupted(fwdlab):
    rules = ruleset(fwdlab, "numgen inc mod 4 0 @th,176,8 set 0xff", family="ip")
    metrics = fwdlab.metrics(rules, "encap=vxlan", "decap=vxlan", "capture=back.pcap", *GENTLE)
    assert counts(metrics) == {"received": 750, "rewritten": 750, "corrupted": 250}
    frames = decode(fwdlab.folder / "back.pcap", *CHECKED)
    whole = [frame for frame in frames if frame[2] != "1,0"]
    assert len(frames) - len(whole) == 250
    assert_well_formed(whole, 4, "vxlan")


@pytest.mark.live
@pytest.mark.parametrize("family", [4, slow(6)])
def test_each_next_hop_has_its_share(fwdlab, family):
    metrics = fwdlab.metrics("nexthops=5", f"family={family}", "flows=250", "capture=back.pcap",
                             *GENTLE)
    assert counts(metrics) == {"received": 1000} and metrics["next_hop_changes"] == 0
    seen = collections.Counter(mac for [mac] in decode(fwdlab.folder / "back.pcap", "eth.dst"))
    assert metrics["next_hop_shares"] == [seen[f"02:fd:00:00:02:0{i}"] / 1000 for i in range(5)]
    assert min(metrics["next_hop_shares"]) > 0.05


@pytest.mark.live
def test_flows_that_move_between_next_hops_are_told(fwdlab):
    """The kernel hashes a source port that changes, and the next rule puts the old one back."""
    ports = ", ".join(f"{i} : {1000 + i}" for i in range(50))
    rules = fwdlab.write("spray.nft", """table ip t {
        chain a { type filter hook prerouting priority 0
                  udp sport set numgen inc mod 50 map { %s }; }
        chain b { type filter hook postrouting priority 0; udp sport set 9; }
    }""" % ports)
    record = fwdlab.record(f"nft={rules}", "nexthops=64", "dst=valid", "sport=9", "warmup=0",
                           "sysctl.net.ipv4.fib_multipath_hash_policy=1", *GENTLE)
    assert counts(record["metrics"]) == {"received": 1000}
    assert record["metrics"]["next_hop_changes"] > 800 and "another next hop" in record["note"]


def through_a_guest(fwdlab, cases):
    """Each case is a family, a tunnel for both links, and their tags."""
    cells = {case: '{family = %d, encap = "%s", decap = "%s", vlan = "%s", capture = "%d.pcap"}' % (
        case[0], case[1], case[1], case[2], index) for index, case in enumerate(cases)}
    records = run_cells(fwdlab, cells, KERNEL, "rate=600", "duration=200ms", "size=imix")
    tags = {"": "", "100": "vlan:ethertype:", "100.200": "ieee8021ad:ethertype:vlan:ethertype:"}
    for index, (family, tunnel, vlan) in enumerate(cases):
        metrics = records[family, tunnel, vlan]["metrics"]
        assert (metrics["received"], metrics["rewritten"]) == (120, 120 if tunnel else 0), tunnel
        frames = decode(fwdlab.folder / f"{index}.pcap", *CHECKED)
        assert_well_formed([frame for frame in frames if "icmpv6" not in frame[0]], family, tunnel,
                           tags[vlan])


@pytest.mark.live
@pytest.mark.slow
def test_a_guest_has_every_tag_and_tunnel_for_ipv4(fwdlab):
    through_a_guest(fwdlab, [(4, "", "100"), (4, "vxlan", "100"), (4, "geneve", ""),
                             (4, "gre", "100.200"), (4, "ipip", ""), (4, "mpls", "100")])


@pytest.mark.live
@pytest.mark.slow
def test_a_guest_has_every_tag_and_tunnel_for_ipv6(fwdlab):
    through_a_guest(fwdlab, [(6, "vxlan", "100.200"), (6, "geneve", ""), (6, "gre", ""),
                             (6, "ipip", "100"), (6, "mpls", ""), (6, "srv6", "100")])


@pytest.mark.live
@pytest.mark.parametrize("keys", ["encap=vxlan decap=vxlan", slow("decap=vxlan family=6")])
def test_tc_redirects_between_tunnel_devices(fwdlab, keys):
    metrics = fwdlab.metrics("forward=tc-redirect", *keys.split(), *GENTLE)
    assert counts(metrics) == {"received": 1000, "rewritten": 1000}
    assert metrics["fast_path_ratio"] == 1


@pytest.mark.live
@pytest.mark.slow
@pytest.mark.parametrize("path, cases", [
    ("flowtable", ["vlan = '100.200'", "vlan = 100, encap = 'vxlan', family = 6", "decap = 'gre'",
                   "decap = 'vxlan', encap = 'geneve'", "nexthops = 4, family = 6"]),
    ("tc", ["vlan = '100.200', family = 6", "vlan = 100, encap = 'gre'",
            "decap = 'vxlan', encap = 'geneve'", "decap = 'geneve', encap = 'ipip', family = 6"])])
def test_fast_paths_carry_tags_and_tunnels(fwdlab, path, cases):
    records = run_cells(fwdlab, {case: f"{{ {case} }}" for case in cases}, KERNEL,
                        f"forward={path}", "subset=50", "flows=10", "rate=500", "duration=200ms",
                        "warmup=500ms")
    assert {case: (record["metrics"]["received"], record["metrics"]["fast_path_ratio"])
            for case, record in records.items()} == dict.fromkeys(cases, (100, 1))


@pytest.mark.live
def test_a_shipped_ruleset_follows_the_frames_into_a_tunnel(fwdlab):
    metrics = fwdlab.metrics("nft=masquerade", "encap=vxlan", "capture=back.pcap", *GENTLE)
    assert counts(metrics) == {"received": 1000, "rewritten": 1000}
    assert {source for [source] in decode(fwdlab.folder / "back.pcap", "ip.src")} - {""} == {
        "252.97.48.1,252.97.60.1"}


@pytest.mark.live
@pytest.mark.slow
def test_rulesets_find_the_vlan_devices_by_the_ports_names(fwdlab):
    ruleset(fwdlab, 'iifname "eth0.100" oifname "wan0.100" numgen inc mod 4 0 drop')
    records = run_cells(fwdlab, {"own": "{ nft = 'rules.nft' }", "label": "{ decap = 'mpls' }",
                                 "shipped": "{ nft = 'masquerade' }"}, KERNEL, "vlan=100",
                        "port_names=eth0,wan0", "rate=500", "duration=200ms", "warmup=0",
                        "sysctl.net.ipv4.conf.in-100.log_martians=1")
    assert counts(records["own"]["metrics"]) == {"received": 75, "netfilter": 25}
    for name in "shipped", "label":
        assert counts(records[name]["metrics"]) == {"received": 100, "rewritten": 100}
