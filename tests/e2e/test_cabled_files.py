"""What a lab file may say, and what it makes of a plan. Nothing here touches a port."""
import json

import pytest

from conftest import ROOT

TESTER = 'tester = { ssh = "far", ports = { "0000:01:00.0", "0000:01:00.1" }, cores = "2-5" },'
DUT = 'dut = { ssh = "router", ports = { "a", "b" }, cores = "1,3", %s },'
MANAGED = DUT % ""


def lab(fwdlab, *lines):
    return "lab=" + fwdlab.write("lab.lua", "return {\n%s\n}" % "\n".join(lines))


def params(fwdlab, *words):
    [line] = fwdlab("run", "--dry-run", "--json", *words).stdout.splitlines()
    return json.loads(line)["params"]


def test_the_command_line_overrides_the_scenario_which_overrides_the_lab_file(fwdlab):
    lab(fwdlab, TESTER, MANAGED, 'duration = "7s", warmup = "1s", seed = 5,',
        'sysctl = { ["net.core.netdev_budget"] = 9 }')
    scenario = fwdlab.write("s.lua", 'return { lab = "lab.lua", warmup = "2s", seed = 6 }')
    found = params(fwdlab, scenario, "seed=7")
    expected = {"duration": "7s", "warmup": "2s", "seed": "7", "tester_cores": "4",
                "dut_cores": "2", "sysctl.net.core.netdev_budget": "9"}
    assert {name: found[name] for name in expected} == expected


def test_a_lab_files_ending_may_be_in_capitals_and_its_keys_can_be_unset(fwdlab):
    fwdlab.write("SERVER.LUA", "return { %s %s seed = 5, rules = 2 }" % (TESTER, MANAGED))
    found = params(fwdlab, "lab=SERVER.LUA", "rules=")
    assert (found["lab"], found["seed"], found["rules"]) == ("SERVER.LUA", "5", "0")


@pytest.mark.parametrize("lines, complaint", [
    ([TESTER, "dut = {", 'prots = { "a", "b" } }'],
     "lab.lua:4: unknown field 'dut.prots'; did you mean 'dut.ports'?"),
    ([TESTER, 'dut = { ssh = "r",', 'ports = { "a" } }'], "lab.lua:4: dut.ports: it must be a"),
    ([TESTER, 'dut = { ssh = "r", ports = { "a", "a" } }'], "lab.lua:3: dut.ports: a is listed"),
    ([TESTER, 'dut = { ssh = "-oX=y" }'], "lab.lua:3: dut.ssh: '-oX=y' is not a destination"),
    ([TESTER, 'dut = { ssh = "a;b" }'], "'a;b' is not a destination"),
    ([TESTER, 'dut = { ports = { "a", "b" } }'], "lab.lua:3: dut needs ssh"),
    ([TESTER, DUT % 'setup = { "ip link" }'], "dut.setup: it must be a list of commands"),
    ([TESTER, DUT % 'power_cycle = { "x" }'], "dut.power_cycle needs reboot = true"),
    ([TESTER, DUT % "managed = false"], "does not go with managed = false"),
    ([TESTER, 'isolated = "yes"'], "lab.lua:3: isolated: it must be true or false"),
    ([TESTER, 'link = "10G"'], "lab.lua:3: link: it must be a speed"),
    ([TESTER, 'duraton = "1s"'], "lab.lua:3: unknown key 'duraton'; did you mean 'duration'?"),
    ([TESTER, "size = { 64, 128 }"], "lab.lua:3: size has several values"),
    ([TESTER, 'lab = "lab.lua"'], "cannot name another lab"),
    ([TESTER, 'dut = io.open("x")'], "lab.lua:3: 'io' is not defined"),
    (['tester = { ports = { "01:00.0", "01:00.1" }, devargs = "a=1 -d x" }'],
     "lab.lua:2: tester.devargs: 'a=1 -d x' is not a list of device arguments"),
    (['tester = { ports = { "a", "b" }, devargs = "iface=eth0" }'], "PCI addresses only"),
    ([MANAGED], "tester needs ports"),
])
def test_a_mistake_is_named_with_its_line(fwdlab, lines, complaint):
    assert complaint in fwdlab("run", "--dry-run", lab(fwdlab, *lines), status=2).stderr


@pytest.mark.parametrize("rest, word, complaint", [
    (MANAGED, "addresses=real", "lab.lua must say isolated = true"),
    (DUT % "namespace = false" + "isolated = true", "addresses=real", "and not namespace = false"),
    (DUT % "namespace = false", "nft=conntrack", "would filter SSH too"),
    (DUT % "namespace = false", "measure=lookup", "could take over the route"),
    (MANAGED, "mitigations=off", "lab.lua must say reboot = true"),
    (DUT % "reboot = true", "cpu=max", "cpu needs an emulated CPU"),
    (MANAGED, "tester_cores=5", "5 cores were asked for, and the lab file lists 4"),
    (MANAGED, "dut_cores=cpus:2", "the lab file does not list CPU 2"),
    (MANAGED, "rate=101%", "up to 100%"),
    ("dut = { managed = false }", "forward=xdp", "has no router to set up"),
])
def test_what_the_lab_cannot_honour_is_bad_usage(fwdlab, rest, word, complaint):
    assert complaint in fwdlab("run", "--dry-run", lab(fwdlab, TESTER, rest), word, status=2).stderr


def test_an_isolated_lab_may_have_real_addresses(fwdlab):
    word = lab(fwdlab, TESTER.replace("cores", 'ipv4 = { "198.18.0.2", "198.19.0.2" }, cores'),
               'dut = { managed = false, ipv4 = { "198.18.0.1", "198.19.0.1" } }, isolated = true')
    assert params(fwdlab, word, "addresses=real")["addresses"] == "real"
    assert "lies outside 240.0.0.0/4" in fwdlab("run", "--dry-run", word, status=2).stderr


@pytest.mark.parametrize("example", sorted((ROOT / "lua" / "labs").glob("*.lua")),
                         ids=lambda path: path.name)
def test_the_examples_are_right(fwdlab, example):
    remote = example.read_text().replace("tester = {", 'tester = { ssh = "far",', 1)
    assert params(fwdlab, "lab=" + fwdlab.write("lab.lua", remote), "rate=50%")["rate"] == "50%"


def test_a_lab_without_nics_skips_hardware_timestamps(fwdlab):
    record = fwdlab.record("lab=loop", "timestamps=hardware")
    assert record["status"] == "skipped" and "lab=loop has none" in record["reason"]
