"""The user's own configuration: rulesets, port names, a sysctl.conf and a script."""
import re
from pathlib import Path

import pytest
from conftest import ROOT, slow
from guests import KERNEL, PATIENCE_S, run_cells
from ssh_bench import managed, settled_state, ssh_bench_in, wait_for_state
from test_router import GENTLE, counts, ruleset

PAGE = (ROOT / "docs" / "qualify.md").read_text()
EDGE, NAMES = re.findall(r"```nft\n(.*?)```", PAGE, re.DOTALL)
IPTABLES = """*filter
:FORWARD DROP [5:300]
-A FORWARD -i mgmt0 -j ACCEPT
-A FORWARD -m statistic --mode nth --every 4 --packet 0 -j DROP
-A FORWARD -i lan0 -o wan0.7 -m conntrack --ctstate NEW -d 203.0.0.0/16 -j ACCEPT
COMMIT
"""
SYSCTLS = """; a comment
net/ipv4/conf/wan0.7/arp_announce = 2
net.ipv4.conf.default.log_martians=1
net.ipv4.conf.mgmt0.rp_filter = 1
-net.ipv4.no_such_thing = 1
vm.swappiness = 61
"""
SCRIPT = 'ip link add br0 type bridge\ntest "$IN $OUT" = "lan0 wan0.7"\nip link show wan0.7\n'


def hits(record):
    return [(rule["line"], rule["packets"], rule["dropped"])
            for rule in record["metrics"]["rule_hits"]]


def everything(fwdlab):
    """Of 1000 frames, nft drops every fifth, and iptables every fourth."""
    fwdlab.write("part.nft", "numgen inc mod 5 0 drop\r\n")
    return [ruleset(fwdlab, 'iif mgmt0 drop\niif "br0" drop\ninclude "part.nft"'),
            "iptables=" + fwdlab.write("rules.v4", IPTABLES),
            "sysctl_file=" + fwdlab.write("sysctl.conf", SYSCTLS),
            "setup=" + fwdlab.write("setup.sh", SCRIPT), "port_names=lan0,wan0.7",
            "routes=" + fwdlab.write("table", "203.0.113.0/24"), "warmup=0"]


def check_everything(record, frames):
    assert counts(record["metrics"]) == {"received": frames * 3 // 5, "netfilter": frames * 2 // 5}
    assert {"rules.nft: no traffic uses its other ports: mgmt0",
            "part.nft:1 dropped the most frames: numgen inc mod 5 0 drop",
            "rules.v4: addresses folded as the traffic is: 1",
            "sysctl.conf: left out, as of other ports than lan0 and wan0.7: "
            "net.ipv4.conf.mgmt0.rp_filter"} < set(record["input_notes"])
    counted = {(rule["file"], rule["line"]): rule["packets"]
               for rule in record["metrics"]["rule_hits"]}
    assert counted["rules.v4", 5] == 3 * counted["rules.v4", 4] > 0
    assert counted["rules.nft", 2] == 4 * counted["part.nft", 1] > 0 == counted["rules.nft", 5]
    settings = record["dut"]["sysctl_file"]
    assert settings["net.ipv4.conf.out.arp_announce"] == "2"
    assert settings["net.ipv4.conf.in.log_martians"] == "1"
    assert "counter" not in record["dut"]["nft"] and "-j DROP" in record["dut"]["iptables"]


@pytest.mark.live
@pytest.mark.sanitized
def test_all_of_it_in_a_namespace(fwdlab):
    swappiness = Path("/proc/sys/vm/swappiness").read_text()
    record = fwdlab.record(*everything(fwdlab), *GENTLE)
    check_everything(record, 1000)
    assert "vm.swappiness" not in record["dut"]["sysctl_file"]
    assert Path("/proc/sys/vm/swappiness").read_text() == swappiness
    assert any(note.endswith("sets them): vm.swappiness") for note in record["input_notes"])


@pytest.mark.live
def test_all_of_it_over_ssh(tmp_path):
    with ssh_bench_in(tmp_path) as bench:
        before = settled_state(bench)
        words = everything(bench)
        bench.write("sysctl.conf", SYSCTLS.replace("vm.", "# "))  # this DUT shares our kernel
        check_everything(bench.record(managed(bench), *words, *GENTLE), 1000)
        wait_for_state(bench, before)


@pytest.mark.live
@pytest.mark.slow
def test_all_of_it_in_a_guest_twice(fwdlab):
    for record in fwdlab.records(*everything(fwdlab), KERNEL, "rate=400", "duration=500ms",
                                 "repeats=2", timeout=PATIENCE_S):
        check_everything(record, 200)
        assert record["dut"]["sysctl_file"]["vm.swappiness"] == "61"


@pytest.mark.slow
@pytest.mark.once
def test_500_rules_cost_the_same_behind_the_users_own_port_name(fwdlab):
    rules = "\n".join(f"meta mark {mark} drop" for mark in range(1, 501))
    for port in "in", "wan0":
        fwdlab.write(f"{port}.nft", """table ip t { chain long { %s; }
            chain c { type filter hook forward priority 0; iifname "%s" jump long; }; }"""
                     % (rules, port))
    cells = {"none": "{}", "in": "{ nft = 'in.nft' }",
             "wan0": "{ nft = 'wan0.nft', port_names = 'wan0,lan0' }"}
    count = {name: record["metrics"]["instructions"]["p50"] for name, record in run_cells(
        fwdlab, cells, KERNEL, "clock=instructions", "dst=valid").items()}
    assert count["in"] > count["none"] + 500 * 20
    assert count["wan0"] == pytest.approx(count["in"], rel=0.005)


@pytest.mark.live
def test_the_manuals_ruleset_from_another_folder(fwdlab):
    (fwdlab.folder / "etc").mkdir()
    fwdlab.write("etc/edge.nft", EDGE), fwdlab.write("etc/names.nft", NAMES)
    assert "as in port_names=eth0,wan0" in fwdlab("run", "nft=etc/edge.nft", status=2).stderr
    record = fwdlab.record("nft=etc/edge.nft", "port_names=eth0,wan0", *GENTLE, "warmup=0",
                           "routes=" + fwdlab.write("table", "10.1.0.0/16"), "--out", "out")
    assert counts(record["metrics"]) == {"netfilter": 1000}
    [dropper] = [note for note in record["input_notes"] if " dropped " in note]
    assert dropper.removeprefix("etc/") in PAGE


@pytest.mark.live
@pytest.mark.parametrize("family", [4, slow(6)])
def test_each_kind_of_rule_is_counted(fwdlab, family):
    rules = "nft=" + fwdlab.write("rules.nft", """table inet t {
        chain c { type filter hook forward priority 0; policy drop
            numgen inc mod 10 vmap { 0 : drop, 1: accept }
            ct status dnat accept comment "no; }"
            udp dport 7 comment "only counts"
        }
        chain unused { drop; }
    }
    add rule inet t c ip daddr { 10.0.0.1, 10.0.0.2, 11.0.0.0/8 } numgen inc mod 2 0 accept
    add rule inet t c ip6 daddr 2001:db8::/32 numgen inc mod 2 0 accept""")
    table = fwdlab.write("table", "11.1.0.0/16\n2001:db8:1::/48")
    record = fwdlab.record(rules, f"routes={table}", f"family={family}", *GENTLE)
    assert counts(record["metrics"]) == {"received": 500, "netfilter": 500}
    assert hits(record) == [(3, 200, 100), (4, 0, 0), (5, 800, 0), (2, 400, 400), (7, 0, 0),
                            (9, 400 * (family == 4), 0), (10, 400 * (family == 6), 0)]
    assert "rules.nft:2 dropped the most frames: policy drop" in record["input_notes"]


@pytest.mark.live
def test_a_ruleset_that_sees_no_traffic_and_synproxy(fwdlab):
    unseen, proxied = fwdlab.records(ruleset(fwdlab, "drop", family="ip6"), "nft=synproxy",
                                     "port_names=a,b", "proto=tcp-syn", *GENTLE, "repeats=1")
    assert unseen["input_notes"] == ["rules.nft saw none of the traffic"]
    assert counts(proxied["metrics"]) == {"netfilter": 1000, "stray": 1000}  # the cookies
    assert "input_notes" not in proxied


@pytest.mark.live
@pytest.mark.slow
def test_a_script_stops_at_its_first_failure(fwdlab):
    record = fwdlab.record("setup=" + fwdlab.write("s.sh", "ip link show nosuch\ntrue"), status=1)
    assert record["status"] == "failed"
    assert record["reason"].startswith('setup=s.sh: it ended with status 1: Device "nosuch"')


@pytest.mark.live
@pytest.mark.slow
def test_the_examples_of_the_nftables_package(fwdlab):
    examples = sorted(Path("/usr/share/doc/nftables/examples").glob("*.nft"))
    if not examples:
        pytest.skip("the package's documentation is not installed")
    for example in examples:
        words = [f"nft={example}", "rate=1k", "duration=20ms", "warmup=0", "repeats=1", "--json"]
        done = fwdlab("run", *words, status=None)
        if mend := re.search(r"as in (port_names=\S+)", done.stderr):
            done = fwdlab("run", *words, mend[1], status=None)
        cause = {"load_balancing": "priority above -200", "secmark": "kernel may lack",
                 "ct_helpers": "kernel may lack",  # the SIP helper
                 "sets_and_maps": "starts with no tables"}.get(example.stem)
        assert '"rule_hits"' in done.stdout or cause and cause in done.stderr, done.stderr


@pytest.mark.parametrize("name, text, words, message", [
    ("s.lua", "return { setup = 'x.sh' }", "s.lua", "s.lua:1: setup runs a script as root"),
    ("a.nft", '\ninclude "b.nft"', "nft=a.nft", "a.nft:2: there is no file b.nft to include"),
    ("a.nft", 'include "a.nft"', "nft=a.nft", "does a file include itself?"),
    ("a.nft", 'iifname "wan0" jump x', "nft=a.nft", "as in port_names=wan0,out"),
    ("a.nft", 'iifname "eth0.7" oifname "wan0.7"', "nft=a.nft vlan=7", "port_names=eth0,wan0"),
    ("a.v4", "-A FORWARD -i eth+ -o ppp0", "iptables=a.v4", "as in port_names=eth0,ppp0"),
    ("a.v4", '-A FORWARD "--modprobe" x', "iptables=a.v4", "has the option --modprobe"),
    ("a.v6", "# Generated by ip6tables-save", "iptables=a.v6", "the cell has family=4"),
    ("a.conf", "\n\nip_forward 1", "sysctl_file=a.conf", "a.conf:3: 'ip_forward 1' does not"),
    ("a", "", "port_names=eth0", "is not two different names"),
    ("a", "", "port_names=out,in", "the name out has another meaning")])
def test_bad_usage(fwdlab, name, text, words, message):
    fwdlab.write(name, text)
    assert message in fwdlab("run", "--dry-run", *words.split(), status=2).stderr


@pytest.mark.live
def test_nft_blames_the_included_file_and_its_line(fwdlab):
    fwdlab.write("part.nft", "accept\n\nnonsense\n")
    rules = ruleset(fwdlab, 'include "part.nft"')
    assert "part.nft:3:" in fwdlab("run", "--dry-run", rules, status=2).stderr
    fwdlab.write("good.nft", "accept\n\naccept\n")
    rules = ruleset(fwdlab, 'include "good.nft"\nnonsense')
    assert "rules.nft:5:" in fwdlab("run", "--dry-run", rules, status=2).stderr
