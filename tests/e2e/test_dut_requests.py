"""What one request to fwdlab-dut leaves behind for the next, and what it does on odd machines."""
import os
import re

import pytest
from agents import MACS, sealed_agent
from conftest import BUILD

CPU = max(os.sched_getaffinity(0))
PREFIX = bytes([241]).ljust(16, b"\0") + bytes([8])
NEXT_HOP = {"family": 4, "link": "out", "gateway": "252.97.48.2/32"}


@pytest.fixture
def dut():
    with sealed_agent(BUILD / "dut-config" / "fwdlab-dut") as agent:
        agent.namespace.ip("link add name in up type veth peer name out", "link set out up",
                           "address add 252.97.48.1/20 dev out")
        agent.namespace.sysctl("net.ipv4.ip_forward=1")
        assert agent("routes", PREFIX, **NEXT_HOP) == {}
        yield agent


def standing(dut):
    """What a thread that it starts inherits, such as the one that times userland in a flood."""
    session = dut.proc("autogroup")
    return (os.getpriority(os.PRIO_PROCESS, dut.pid()), os.sched_getaffinity(dut.pid()),
            session.exists() and session.read_text())


def test_timing_lookups_leaves_the_agent_an_ordinary_task(dut):
    before = standing(dut)
    dut("destinations", PREFIX, family=4, unrouted=0)
    result = dut("lookup", cpu=CPU, family=4, folded=True, warmup_ns=0, duration_ns=1,
                 sources="252.97.48.2/32", seed=1, zipf=False, hits=1)
    assert result["hits"] > 0 and standing(dut) == before


def test_churn_leaves_the_agent_an_ordinary_task(dut):
    before = standing(dut)
    assert dut("churn", PREFIX, cpu=CPU, rate_per_s=100, **NEXT_HOP) == {}
    assert "changes" in dut("churn_end") and standing(dut) == before


def test_a_profile_covers_every_cpu_though_their_numbers_have_gaps(dut, tmp_path):
    """As with nosmt, the count of CPUs that are online says nothing of the highest number."""
    (tmp_path / "online").write_text(f"{CPU}\n")
    dut.namespace.run("mount", "--bind", tmp_path / "online", "/sys/devices/system/cpu/online")
    assert dut("profile", threads=[], period_ns=10**7) == {}
    files = [os.readlink(path) for path in dut.proc("fd").iterdir()]
    assert files.count("anon_inode:[perf_event]") == os.cpu_count()


def test_a_refused_xdp_request_names_its_own_cause(dut):
    request = {"native": False, "stubs": False, "macs": MACS}
    assert "no XDP program 'other'" in dut("xdp", program="other", ports=["out"], **request)
    for ports in [], ["out"] * 17, [1]:
        assert "1 to 16 links" in dut("xdp", program="xdp_lookup", ports=ports, **request)


def test_a_refusal_carries_the_kernels_own_words(dut):
    """A veth offloads nothing. A kernel without flower says that instead."""
    refusal = dut("flower", PREFIX, family=4, hardware=True, macs=MACS)
    assert "does not offload a flower rule" in refusal
    assert re.search(r"\((TC classifier not found|TC offload is|Failed to load TC)", refusal)
