"""What fwdlab-gen does for a cabled lab and needs no NIC for, on loop ports and sealed links."""
import os
import subprocess

import pytest
from agents import sealed_agent
from conftest import ROOT
from pci_guest import GEN

SPACE = {"family": 6, "folded": True}


@pytest.fixture
def ask():
    with sealed_agent(GEN) as agent:
        yield agent


def test_a_count_of_cpus_is_chosen_from_those_allowed(ask):
    ports = [{"kind": "loop"}]
    assert ask("open", cpus=0, frame_bytes=64, ports=ports) == "a tester has 1 to 16 cores"
    assert "a CPU is a number" in ask("open", cpus=[-1], frame_bytes=64, ports=ports)
    reply = ask("open", cpus=2, frame_bytes=64, ports=ports)
    assert len(set(reply["cpus"])) == 2 and max(reply["cpus"]) < os.cpu_count()
    assert (reply["huge_megabytes"], reply["ports"][0]["speed_mbps"]) == (0, None)


def test_resolving_finds_whoever_answers_and_gives_up(ask):
    ask("open", cpus=1, frame_bytes=128, ports=[{"kind": "loop", "mac": "02:00:00:00:00:07"}])
    for family, own in (4, "252.97.32.9"), (6, "2001:2::9"):
        assert ask("resolve", port=0, family=family, folded=True, address=own,
                   source=own) == {"mac": "02:00:00:00:00:07"}
    assert "nobody answered for 2001:2:0:8:10::1" in ask("resolve", port=0, timeout_ns=10**7,
                                                         **SPACE)
    assert "not an IPv6 address" in ask("resolve", port=0, address="252.97.32.9", **SPACE)
    assert "no port 1" in ask("resolve", port=1, **SPACE)


def test_waiting_for_a_link_has_a_deadline(ask):
    ask.namespace.ip("link add name near type veth peer name far")
    assert "port 'near' has no link" in ask(
        "open", cpus=1, frame_bytes=1518, link_timeout_ns=10**8,
        ports=[{"kind": "interface", "name": "near", "must_be_unused": True}])


@pytest.mark.live
@pytest.mark.slow
@pytest.mark.once
def test_debian_13_with_dpdk_24_11():
    done = subprocess.run([ROOT / "scripts" / "test-in-debian", "trixie"], text=True,
                          capture_output=True, timeout=3600)
    assert done.returncode == 0, done.stdout[-5000:] + done.stderr[-5000:]
    assert "DPDK 24.11" in done.stdout
