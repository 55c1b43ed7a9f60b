"""Lists that could be read in two ways, ranges, and what routers show of their tables."""
import gzip
import json
import random
import subprocess
from ipaddress import ip_address, summarize_address_range

import pytest
from test_routes_readers import SAMPLES, described, listed, routes

# FRR 8.4 and BIRD 2.0 wrote the samples, as BGP peers over two links.
ANNOUNCED4 = ["0.0.0.0/0", "1.0.0.0/24", "1.0.4.0/22", "10.0.0.0/8", "172.16.0.0/16",
              "198.51.100.77/32", "203.0.113.0/24", "203.100.113.128/25"]
ANNOUNCED6 = ["::/0", "2001:db8::/32", "2001:db8:aaaa:bbbb:cccc:dddd::/96"]
LINKS4 = ["240.0.0.0/24", "240.0.1.0/24"]
FIB4 = ANNOUNCED4 + LINKS4 + ["30.0.0.0/8", "40.0.0.0/8", "50.0.0.0/8"]
BGP4, BGP6 = ANNOUNCED4 + ["20.0.0.0/8"], ANNOUNCED6 + ["2001:db8:20::/48"]
FIB6 = ANNOUNCED6 + ["2001:db8:30::/48", "2001:2:0:1::/64", "2001:2::/64", "fe80::/64"]
BIRD = BGP4 + BGP6 + LINKS4 + ["2001:2:0:1::/64", "2001:2::/64"]


@pytest.mark.parametrize("name, prefixes, multipath, discard", [
    ("frr-kernel", FIB4, 9, 1), ("frr-ip-route", FIB4, 9, 1), ("frr-ip-route-json", FIB4, 9, 1),
    ("frr-ipv6-route", FIB6, 3, 1), ("frr-ipv6-route-json", FIB6, 3, 1),
    ("frr-ip-bgp", BGP4, 8, 0), ("frr-ip-bgp-json", BGP4, 8, 0),
    ("frr-bgp-ipv6", BGP6, 3, 0), ("frr-bgp-ipv6-json", BGP6, 3, 0),
    ("frr-bgp-all-json", BGP4 + BGP6, 11, 0),
    ("bird-route", BIRD, 2, 9), ("bird-route-all", BIRD, 2, 9)])
def test_what_the_daemons_show(fwdlab, name, prefixes, multipath, discard):
    content = (SAMPLES / "routes" / name).read_bytes()
    reserved = {prefix for prefix in prefixes if prefix.startswith(("2001:2:", "fe80"))}
    assert set(listed(fwdlab, content)) == set(prefixes) - reserved
    summary = described(fwdlab, content)
    assert (summary["multipath"], summary["discard"], summary["set_aside"]) == (
        multipath, discard, len(reserved))


TWO = "10.1.0.0/16 10.2.3.0/24"
BGP_HEADING = "   Network          Next Hop            Metric LocPrf Weight Path\n"
READINGS = {
    "next hop first": ("gateway,Network,Prefix Length\n10.9.9.1,10.1.0.0,16\n"
                       "10.9.9.1,10.2.3.0,24\n", TWO),
    "next hop first, untitled": ("10.9.9.1,10.1.0.0,16\n10.9.9.1,10.2.3.0,24\n", TWO),
    "next hop with a length": ("peer;prefix\n10.9.9.1/30;10.1.0.0/16\n::1/128;10.2.3.0/24\n", TWO),
    "a length titled prefix": ("network,prefix\n10.1.0.0,16\n10.2.3.0,24\n", TWO),
    "one line": ("10.1.0.0/16, 10.2.3.0/24", TWO),
    "lines of any length": ("10.1.0.0/16\n10.1.0.0/16 10.2.3.0/24\n", TWO),
    "two columns": ("10.1.0.0,10.1.255.255,NL\n10.2.3.0,10.2.3.255,DE\n", TWO),
    "dashes": ("10.1.0.0 - 10.1.255.255\n10.2.3.0-10.2.3.255\n", TWO),
    "counts": ("start,addresses\n10.1.0.0,65536\n10.2.3.0,256\n", TWO),
    "all addresses": ("0.0.0.0-255.255.255.255", "0.0.0.0/0"),
    "titled hosts": ("ip,score,next_hop\n10.0.0.4,30,10.9.9.1\n", "10.0.0.4/32"),
    "delegations": ((SAMPLES / "routes/delegations").read_text(),
                    "10.4.0.0/23 10.4.2.0/24 2001:db8::/32"),
    "IOS's classful networks": (
        BGP_HEADING + "*>i11.0.0.0         10.9.9.1   0 i\n* i                 10.9.9.2   0 i\n"
        "*> 172.16.0.0       10.9.9.1   0 i\n h 12.0.0.0/9       10.9.9.1   0 i\n",
        "11.0.0.0/8 172.16.0.0/16"),
    "paths with no heading": ("*> 10.1.0.0/16      10.9.9.1   0 i\n*                   10.9.9.2\n",
                              "10.1.0.0/16"),
    "BIRD 1": ("10.1.0.0/16  via 10.9.9.1 on eth0 [bgp1 2020-01-01] * (100) [AS1i]\n"
               "             via 10.9.9.2 on eth0 [bgp2 2020-01-01] (100) [AS1i]\n", "10.1.0.0/16"),
}


@pytest.mark.parametrize("name", READINGS)
def test_one_reading_is_possible(fwdlab, name):
    content, prefixes = READINGS[name]
    assert listed(fwdlab, content) == prefixes.split()


@pytest.mark.parametrize("bits, base", [(32, "10.0.0.0"), (128, "2001:db8::")])
def test_ranges_agree_with_python(fwdlab, bits, base):
    draw = random.Random(bits)
    ends = sorted(ip_address(base) + draw.getrandbits(bits * 3 // 4) for _ in range(100))
    pairs = list(zip(ends[::2], ends[1::2]))
    assert listed(fwdlab, "from,to\n" + "".join(f"{first},{last}\n" for first, last in pairs)) == [
        str(network) for pair in pairs for network in summarize_address_range(*pair)]


PLAIN_LIST = "to make a plain list"
REFUSALS = {
    "a gateway or a range's end": ("10.0.0.0,10.9.9.1\n", "'10.9.9.1' may or may not belong"),
    "a wildcard mask": ("permit 10.0.0.0 0.0.0.255\n", "'0.0.0.255' may or may not belong"),
    "a count": ("10.0.0.0,256,NL\n", "'256' may or may not belong"),
    "a length further on": ("10.0.0.0,NL,24\n", "'24' may or may not belong"),
    "two lengths": ("10.0.0.0,16,24\n", "'24' may or may not belong"),
    "a title in another language": ("Ziel;Länge\n10.0.0.0;8\n", "'8' may or may not belong"),
    "a later row that is no network": ("10.0.0.0,8\n10.1.1.1,20\n", "line 2: '20' may or may not"),
    "networks with no length": ("network,gateway\n10.0.0.0,10.9.9.1\n", "nothing gives its length"),
    "a backward range": ("10.0.0.9-10.0.0.1\n", "ends before it starts"),
    "a count past the last address": ("arin|US|ipv4|255.0.0.0|16777217|1|assigned\n", "16777217"),
    "next hops under a route": ("10.0.0.0/8  10.9.9.1\n            10.9.9.2\n", PLAIN_LIST),
    "IOS": ("Codes: L - local, C - connected\nGateway of last resort is not set\n"
            "      172.16.0.0/24 is subnetted, 1 subnets\n"
            "O        172.16.1.0 [110/2] via 10.9.9.1, Gi0/0\n", PLAIN_LIST),
    "Junos": ("inet.0: 1 destinations\n10.0.0.0/8   *[Static/5] 1d\n"
              "              > to 10.9.9.1 via ge-0/0/0.0\n", PLAIN_LIST),
    "other JSON": ('{"prefixes": [{"ip_prefix": "10.0.0.0/8"}]}', PLAIN_LIST),
    "FRR's JSON, cut": ((SAMPLES / "routes/frr-ip-bgp-json").read_text()[:-4], "truncated"),
}


@pytest.mark.parametrize("name", REFUSALS)
def test_two_readings_are_possible(fwdlab, name):
    content, message = REFUSALS[name]
    assert message in routes(fwdlab, content, "--list", status=2).stderr


def test_the_advice_makes_a_plain_list(fwdlab):
    advice = routes(fwdlab, REFUSALS["Junos"][0], status=2).stderr.rpartition(": ")[2]
    plain = subprocess.check_output(advice.replace("FILE", "table"), shell=True, cwd=fwdlab.folder)
    assert listed(fwdlab, plain) == ["10.0.0.0/8"]


def test_what_is_flattened_is_said_under_the_results(fwdlab):
    fwdlab.write("table", "10.0.0.0/8 proto bgp\n\tnexthop via 10.9.9.1 dev a\n"
                 "\tnexthop via 10.9.9.2 dev b\nblackhole 11.0.0.0/8\n12.0.0.1 dev a table 7\n"
                 "12.0.0.2 encap mpls 5 dev c\n198.18.0.0/24 tos 4 dev a\n::/0 dev a\n")
    done = fwdlab("run", "lab=pcap:out.pcap", "routes=table", "rate=10", "--out", "results")
    [note] = json.loads((fwdlab.folder / "results/records.jsonl").read_text())["input_notes"]
    assert note.partition(": ")[2].split("; ") == [f"{words}: 1" for words in (
        "multipath routes read as plain ones", "blackhole and reject routes made to forward",
        "routes of other tables and VRFs put in the main one",
        "routes of further devices given the one egress port",
        "routes read without their encapsulation", "routes read without their source or TOS",
        "IPv6 routes not used", "set aside as martians or inside the lab's links",
        "merged by folding")]
    assert note in " ".join(done.stdout.split())


@pytest.mark.once
@pytest.mark.parametrize("line", [b"\n", b"10.0.0.0/8\n"])
def test_a_small_file_that_unpacks_without_end_is_refused(fwdlab, line):
    endless = gzip.compress(line * (10 ** 7 // len(line))) * 100
    assert "64 MB in a row hold no new route" in routes(fwdlab, endless, status=2).stderr
