"""A DUT is restored although its agent gets SIGKILL. test_pci.py has the same on emulated NICs."""
import os
import signal
import subprocess

import pytest

from agents import MACS, Agent
from cables import CONTROLLER, wait_until
from conftest import BUILD
from ssh_bench import managed, settled_state, ssh_bench_in, state, wait_for_state

AGENT = BUILD / "dut-config" / "fwdlab-dut"


@pytest.fixture
def bench(tmp_path):
    with ssh_bench_in(tmp_path) as made:
        yield made


def whole_state(bench):
    return state(bench) + bench.dut.run("sh", "-c", "nft list tables; ls /run")


def router(bench, namespace):
    """An agent that has changed something of every kind, and the id of its watchdog."""
    agent = Agent(bench.dut, AGENT)
    assert "id" in agent("claim")
    assert "macs" in agent("take_ports", ports=["d0", "d1"], mtu=3000, queues=1, family=4,
                           namespace=namespace, setup=[["touch", "/var/tmp/set-up"]],
                           teardown=[["rm", "/var/tmp/set-up"]])
    for name, address in ("in", "252.97.32.1/20"), ("out", "252.97.48.1/20"):
        assert agent("link", name=name, address=address) == {}
    assert agent("ethtool", name="in", settings={"feature.gro": 1, "feature.tx": 0}) == {}
    assert "net.ipv6.route.max_size" in agent("sysctl", settings={
        "net.ipv4.ip_forward": "1", "net.ipv4.conf.in.arp_ignore": "1",
        "net.ipv6.route.max_size": "7654321"})
    assert agent("routes", bytes([241]).ljust(16, b"\0") + bytes([8]), family=4, link="out",
                 gateway="252.97.48.2/32") == {}
    assert agent("rules", family=4, count=3) == {}
    assert "ruleset" in agent("nft", b"table inet fwdlab_path {}\n", file="own")
    assert "program" in agent("xdp", program="xdp_lookup", native=False, stubs=False,
                              ports=["out"], macs=MACS)
    assert agent("tc_redirect", both_ways=False, macs=MACS) == {}
    watchdog = subprocess.check_output(["pgrep", "--parent", str(agent.pid()), "fwdlab-watchdog"])
    return agent, int(watchdog)


@pytest.mark.parametrize("namespace", [True, False])
def test_the_watchdog_restores_the_dut(bench, namespace):
    settled_state(bench)
    before = whole_state(bench)
    agent, _ = router(bench, namespace)
    assert whole_state(bench) != before
    os.kill(agent.pid(), signal.SIGKILL)
    assert agent.process.stdout.read() == b""  # which the watchdog keeps open until it is done
    wait_until(lambda: bench.dut.run("ip", "link").count("state UP") == 2)
    assert whole_state(bench) == before


def test_the_next_agent_restores_the_dut_when_the_watchdog_was_killed_too(bench):
    settled_state(bench)
    before = whole_state(bench)
    agent, watchdog = router(bench, namespace=False)
    for process in watchdog, agent.pid():
        os.kill(process, signal.SIGKILL)
    agent.process.wait(60)
    assert "fwdlab-dut.undo." in whole_state(bench) and "unreachable" in whole_state(bench)
    assert "id" in Agent(bench.dut, AGENT)("claim")
    wait_until(lambda: bench.dut.run("ip", "link").count("state UP") == 2)
    assert whole_state(bench) == before


def test_a_change_made_at_home_meanwhile_stays(bench):
    """The router's own ip_forward is not the machine's, so there is nothing to put back."""
    bench.dut.sysctl("net.ipv4.ip_forward=0")
    agent, _ = router(bench, namespace=True)
    bench.dut.sysctl("net.ipv4.ip_forward=1")
    agent.process.stdin.close()
    assert agent.process.wait(60) == 0
    assert bench.dut.run("sysctl", "-n", "net.ipv4.ip_forward") == "1\n"


@pytest.mark.live
def test_a_run_over_ssh_whose_agent_is_killed_fails_and_leaves_the_dut_as_it_was(bench):
    bench.dut.ip(f"route add default via inet6 {CONTROLLER} dev mgmt")
    before = settled_state(bench)
    lab = managed(bench, 'namespace = false, setup = { { "sh", "-c", "echo $PPID >/run/agent" } }')
    bench.dut.start("sh", "-c", "until ip rule | grep -q fwmark; do sleep 0.05; done; "
                    "sleep 0.5; kill -9 $(cat /run/agent)")
    assert bench.record(lab, "rate=10k", "duration=2s", "rules=2", status=1)["status"] == "failed"
    wait_for_state(bench, before)
