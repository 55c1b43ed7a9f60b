"""Keys, axes and scenarios: what is planned, and what is refused before anything is touched."""
import json

import pytest
from conftest import ROOT


def cells(fwdlab, *words):
    lines = fwdlab("run", "--dry-run", "--json", *words).stdout.splitlines()
    return [json.loads(line)["params"] for line in lines]


def test_axes_multiply_and_a_dry_run_touches_nothing(fwdlab):
    output = fwdlab("run", "--dry-run", "size=64", "size=128", "src=valid", "src=random").stdout
    *labels, summary = output.splitlines()
    assert labels == ["size=64 src=valid", "size=64 src=random", "size=128 src=valid",
                      "size=128 src=random"]
    assert summary.startswith("4 cells, 20 records, about ")
    assert not list(fwdlab.folder.iterdir())


def test_a_cell_with_an_empty_value_has_a_label(fwdlab):
    labels = fwdlab("run", "--dry-run", "nft=", "nft=conntrack").stdout.splitlines()
    assert labels[:2] == ["no nft", "nft=conntrack"]


def test_an_empty_value_leaves_any_key_unset(fwdlab):
    [default] = cells(fwdlab)
    booting = {"kernel", "kernel_repo", "mitigations", "cmdline", "cpu", "clock"}
    plain = [f"{name}=" for name in default if name not in booting | {"churn_rate"}]
    assert cells(fwdlab, *plain, "ethtool.feature.rx-gro=") == [default]
    name = "sysctl.net.ipv4.conf.all.rp_filter"
    assert cells(fwdlab, f"{name}=", f"{name}=1") == [default, default | {name: "1"}]
    scenario = fwdlab.write("s.lua", f'return {{ rules = 5, ["{name}"] = 1 }}')
    assert cells(fwdlab, scenario, "rules=", f"{name}=") == [default]


@pytest.mark.parametrize("key, value, default", [("flood.rate", "1M", "max"),
                                                 ("churn_rate", "5k", "1k")])
def test_an_axis_with_an_empty_value_varies_one_key(fwdlab, key, value, default):
    unset, given = cells(fwdlab, f"{key}=", f"{key}={value}")
    assert unset == given | {key: default}


@pytest.mark.parametrize("words, expected", [
    ([], {"measure": "max", "rate": "max", "family": "4", "size": "64", "repeats": "5"}),
    (["measure=lookup"], {"repeats": "5", "duration": "500ms"}),
    (["measure=curve"], {"repeats": "3", "duration": "1s"}),
    (["rate=1M"], {"measure": "load", "rate": "1M"}),
    (["measure=load"], {"rate": "100k"}),
    (["measure=max", "rate=1M"], {"measure": "max", "rate": "1M"}),
    (["routes=view6:1k"], {"family": "6", "size": "78"}),
    (["lab=pcap:x"], {"measure": "load", "repeats": "1", "warmup": "0"}),
    (["duration=100ms"], {"duration_sum": "2.1s"}),
])
def test_defaults_follow_the_other_keys(fwdlab, words, expected):
    [cell] = cells(fwdlab, *words)
    assert {name: cell[name] for name in expected} == expected


@pytest.mark.parametrize("words, message", [
    (["rotues=view4:1k"], "unknown key 'rotues'; did you mean 'routes'?"),
    (["vrf=1"], "unknown key 'vrf'; 'fwdlab list' names the keys"),
    (["ecmp=2"], "unknown key 'ecmp'; 'fwdlab list' names the keys"),
    (["net.ipv4.ip_forward=1"], "did you mean 'sysctl.net.ipv4.ip_forward'?"),
    (["direction=sideways"], "unknown value 'sideways'; the choices are "),
    (["ethtool.feature.teleport=on"], "the DUT has no feature teleport\n"),
    (["src=randm"], "did you mean 'random'?"),
    (["lab=netsn"], "did you mean 'netns'?"),
    (["lab=pcap"], "did you mean 'pcap:FILE'?"),
    (["measure=lookups"], "did you mean 'lookup'?"),
    (["routes=veiw4:1k"], "view4"),
    (["quikstart"], "did you mean 'quickstart'?"),
    (["flood"], "did you mean measure=flood?"),
    (["systcl.net.ipv4.ip_forward=1"], "did you mean 'sysctl.net.ipv4.ip_forward'?"),
    (["sysctl.net.ipv4.conf.all.rp_fliter=1"], "did you mean 'net.ipv4.conf.all.rp_filter'?"),
    (["sysctl.net.ipv4.conf.all.rp_filter=yes"], "refused sysctl net.ipv4.conf.all.rp_filter=yes"),
    (["sysctl.net/../kernel/panic=1"], "unknown key"),
    (["sysctl.kernel.panic=1"], "use lab=vm"),
    (["sysctl.net.core.netdev_max_backlog=5"], "use lab=vm"),
    (["sysctl.net.netfilter.nf_conntrack_max=5"], "use lab=vm"),
    (["sysctl.net.ipv4.neigh.default.gc_thresh3=5"], "use lab=vm"),
    (["src=valid,random"], "src={valid,random}"),
    (["duration=5"], "did you mean 5s?"),
    (["rate=fast"], "'fast' is not a rate"),
    (["rate=1", "duration=10ms"], "less than one frame"),
    (["size=63"], "from 64 to 9018"),
    (["size=9018"], "at most 3400"),
    (["size=64", "routes=view6:1k"], "IPv6 needs 78"),
    (["hits=3/2"], "not a share"),
    (["hits=1/2", "dst=random"], "dst=table only"),
    (["hits=0"], "no frame that could come back"),
    (["srcc="], "did you mean 'src'?"),
    (["precision=0"], "'0' can never be reached"),
    (["flood.rte=1k"], "did you mean 'flood.rate'?"),
    (["flood.rate=1k", "measure=load"], "measure=flood only"),
    (["flood.dst=neighbors"], "shares its neighbor table with the host; use lab=vm"),
    (["measure=flood", "rate=max"], "needs a steady rate"),
    (["tester_cores=2"], "one queue"),
    (["lab=null", "tester_cores=cpus:1000"], "no CPU 1000"),
    (["pattern=burst:0"], "from 1 to"),
    (["forward=xpd"], "did you mean 'xdp'?"),
    (["forward=xdp:none.o"], "none.o"),
    (["egress=2"], "xdp-broadcast"),
    (["forward=tc", "direction=both"], "one way only"),
    (["ethtool.feature.gro=off"], "would undo"),
    (["ethtool.rnig.rx=64"], "did you mean 'ethtool.ring.rx'?"),
    (["ethtool.feature.tso=maybe"], "not on, off or a whole number"),
    (["addresses=real"], "passes frames to a network stack"),
    (["lab=null", "rules=1"], "has no router"),
    (["lab=null", "measure=throughput"], "receives no frames"),
    (["lab=pcap:x", "rate=max"], "no highest rate"),
    (["lab=pcap:x", "seed=1", "seed=2"], "one trial only"),
    (["lab=pcap:none/x"], "cannot write none/x"),
    (["nft=none.nft"], "cannot read none.nft"),
    (["routes=none.txt"], "none.txt"),
    (["src=\x1b[31m"], "'\\x1b[31m'"),
    (["--jsno"], "did you mean '--json'?"),
    ([f"{key}={n}" for key in ("seed", "rules", "subset") for n in range(1, 101)], "1000000 cells"),
])
def test_bad_usage(fwdlab, words, message):
    done = fwdlab("run", *words, status=2)
    assert message in done.stderr and not done.stdout
    assert not list(fwdlab.folder.iterdir())


@pytest.mark.parametrize("word", ["xdp", "src=random", "mine.lua"])
def test_a_forgotten_command_is_named(fwdlab, word):
    assert f"did you mean 'run {word}'?" in fwdlab(word, status=2).stderr


def test_an_output_never_replaces_an_input(fwdlab):
    fwdlab("run", "lab=pcap:t.pcap", "rate=10")
    before = (fwdlab.folder / "t.pcap").read_bytes()
    for words in ["lab=loop", "capture=./t.pcap"], ["lab=pcap:./t.pcap", "rate=10"]:
        assert "overwrite the input" in fwdlab("run", "replay=t.pcap", *words, status=2).stderr
    assert (fwdlab.folder / "t.pcap").read_bytes() == before


def test_an_empty_boot_key_keeps_its_axis_in_one_lab(fwdlab):
    found = cells(fwdlab, "mitigations=", "mitigations=off", "kernel=debian:bookworm")
    assert [cell["lab"] for cell in found] == ["vm", "vm"]
    done = fwdlab("run", "--dry-run", "--json", "cmdline=", status=None)
    assert '"lab":"vm"' in done.stdout or "kernel=running" in done.stderr


def test_a_key_given_in_vain_is_pointed_out(fwdlab):
    assert "size has no effect" in fwdlab("run", "-n", "measure=lookup", "size=128").stderr
    assert not fwdlab("run", "-n", "measure=lookup", "measure=max", "size=128").stderr


def test_a_bad_ruleset_is_named_with_its_line(fwdlab):
    rules = fwdlab.write("r.nft", "table inet t {\n chain c {\n  udp dprot 9 drop\n }\n}\n")
    assert "r.nft:3:" in fwdlab("run", f"nft={rules}", status=2).stderr
    rules = fwdlab.write("r.nft", "table inet t {}\n\0table inet unread {}\n")
    assert "r.nft:2: a NUL byte" in fwdlab("run", f"nft={rules}", status=2).stderr


SCENARIO = """local sizes = {}
for i = 1, 2 do sizes[i] = 64 * i end
return {
  title = "Two by two",
  size = sizes,
  rate = 1.5e6,
  sysctl = { ["net.ipv4.conf.all.rp_filter"] = { 0, 1 } },
}
"""


@pytest.mark.parametrize("text", [SCENARIO, "\ufeff" + SCENARIO.replace("\n", "\r\n")])
def test_a_scenario_computes_its_table(fwdlab, text):
    found = cells(fwdlab, fwdlab.write("s.lua", text))
    assert [(c["size"], c["rate"], c["sysctl.net.ipv4.conf.all.rp_filter"]) for c in found] == [
        (size, "1500000", value) for size in ("64", "128") for value in "01"]


def test_the_command_line_overrides_a_scenario(fwdlab):
    scenario = fwdlab.write("s.lua", "return {seed = 5, {size = 128}, {size = 256, seed = 6}}")
    assert [(c["size"], c["seed"]) for c in cells(fwdlab, scenario, "size=512")] == [
        ("512", "5"), ("512", "6")]
    assert len(cells(fwdlab, scenario, "size=512", "seed=1")) == 1


@pytest.mark.parametrize("text, message", [
    ("local n = 0\nwhile true do n = n + 1 end", "s.lua:2: still running"),
    ("\nwhile true do pcall(function() while true do end end) end", "s.lua:2: still running"),
    ("\n\nreturn ('a'):rep(999):find(('a-'):rep(30) .. 'b')", "s.lua:3: still running"),
    ("local s = 'x'\nwhile true do s = s .. s end", "s.lua:2: uses more than 64 MB"),
    ("local function f() return 1 + f() end\nf()", "s.lua:1:"),
    ("\nio.open('/etc/passwd')", "s.lua:2: 'io' is not defined"),
    ("os.execute('true')", "'os' is not defined"),
    ("require('os')", "'require' is not defined"),
    ("dofile('x')", "'dofile' is not defined"),
    ("return {\n  src = random }", "s.lua:2: 'random' is not defined"),
    ("return {\n  src = = 1 }", "s.lua:2: unexpected symbol"),
    ("return {\n  size = 64,\n  scr = 'valid' }", "s.lua:3: unknown key 'scr'; did you mean 'src'"),
    ("return {\n  src = { 'valid',\n  'rnadom' } }", "s.lua:3: src: unknown value 'rnadom'"),
    ("return {\n  src = {} }", "s.lua:2: src has an empty list"),
    ("local t = {}\nt.t = t\nreturn t", "nested more than 8 deep"),
    ("src = 'valid'", "must return a table"),
])
def test_a_bad_scenario_is_stopped_with_its_place(fwdlab, text, message):
    assert message in fwdlab("run", fwdlab.write("s.lua", text), status=2).stderr


@pytest.mark.parametrize("name", sorted(path.stem for path in (ROOT / "lua").glob("*.lua")))
def test_every_shipped_scenario_is_listed_and_plans(fwdlab, name):
    assert f"\n  {name} " in fwdlab("list").stdout
    assert len(cells(fwdlab, name)) > 1


def test_the_manual_has_the_table_of_keys(fwdlab):
    assert fwdlab("list", "--markdown").stdout in (ROOT / "docs" / "keys.md").read_text()
