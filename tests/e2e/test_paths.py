"""Forwarding paths other than the stack, driver settings, and profiles."""
import json
import subprocess

import pytest
from conftest import Fwdlab, slow
from guests import KERNEL, run_cells
from test_router import GENTLE, counts, ruleset

pytestmark = pytest.mark.live

XDP_CASES = [(6, "forward=xdp"), (4, "forward=xdp xdp_mode=generic"), (4, "forward=xdp-redirect"),
             (4, "forward=xdp direction=both proto=tcp-syn"),
             (6, "forward=xdp-broadcast xdp_mode=generic")]


@pytest.mark.parametrize("family, keys", XDP_CASES + [
    slow({4: 6, 6: 4}[family], keys) for family, keys in XDP_CASES])
def test_xdp_carries_every_frame_intact(fwdlab, family, keys):
    metrics = fwdlab.metrics(f"routes=view{family}:1k", "src=random", *keys.split(), *GENTLE)
    assert counts(metrics) == {"received": 1000} and metrics["fast_path_ratio"] == 1


@pytest.mark.parametrize("keys", ["forward=tc-redirect direction=both", slow("forward=tc-redirect"),
                                  slow("forward=xdp-redirect direction=both")])
def test_a_redirect_needs_no_route(fwdlab, keys):
    """Forwarding is turned off once the probe has passed, so the stack would drop every frame."""
    metrics = fwdlab.metrics("sysctl.net.ipv4.ip_forward=0", *keys.split(), *GENTLE)
    assert counts(metrics) == {"received": 1000} and metrics["fast_path_ratio"] == 1


def test_xdp_leaves_frames_without_a_route_to_the_stack(fwdlab):
    found = counts(fwdlab.metrics("forward=xdp", "routes=hosts4:1", "dst=random", *GENTLE))
    assert found["no_route"] == 1000


def test_a_broadcast_reaches_each_port_once(fwdlab):
    metrics = fwdlab.metrics("forward=xdp-broadcast", "egress=3", *GENTLE)
    assert counts(metrics) == {"received": 1000}
    assert [(port["received"], port["duplicated"]) for port in metrics["egress"]] == [(1000, 0)] * 3


OWN_PROGRAM = """
#include <linux/bpf.h>
#include <bpf/bpf_helpers.h>
struct { __uint(type, BPF_MAP_TYPE_DEVMAP); __uint(max_entries, 1); __type(key, __u32);
         __type(value, __u32); } ports SEC(".maps");
SEC("xdp") int mine(struct xdp_md *context)
{
    unsigned char *frame = (void *)(long)context->data;
    if (frame + 60 > (unsigned char *)(long)context->data_end || frame[13])
        return XDP_PASS;
    int turn = frame[42] % 4; /* the low byte of the frame's number */
    return turn == 0 ? XDP_DROP : turn == 1 ? XDP_PASS : bpf_redirect_map(&ports, 0, 0);
}
char terms[] SEC("license") = "Dual MIT/GPL";
"""


def compile_bpf(fwdlab, name, source):
    """Leaves NAME.c and NAME.o."""
    multiarch = subprocess.check_output(["cc", "-print-multiarch"], text=True).strip()
    subprocess.run(["clang", "-target", "bpf", "-O2", "-g", f"-I/usr/include/{multiarch}", "-c",
                    fwdlab.write(f"{name}.c", source)], cwd=fwdlab.folder, check=True)


@pytest.mark.sanitized
def test_a_users_program_is_measured_for_what_it_does(fwdlab):
    compile_bpf(fwdlab, "own", OWN_PROGRAM)
    record = fwdlab.record("forward=xdp:own.o", *GENTLE)
    found = counts(record["metrics"])
    found.pop("reordered", None)  # within a batch, the redirected frames and the stack's race
    assert found == {"received": 750, "fast_path": 250}
    assert record["metrics"]["fast_path_ratio"] == pytest.approx(2 / 3)
    assert record["dut"]["xdp"] == {"program": "mine"}
    assert "own.c is not a BPF object" in fwdlab("run", "forward=xdp:own.c", status=2).stderr


def test_driver_settings_are_read_back_or_skipped(fwdlab):
    record = fwdlab.record("ethtool.feature.rx=off", *GENTLE)
    assert record["dut"]["ethtool"] == {"feature.rx": "off"}
    assert record["metrics"]["fast_path_ratio"] == 0
    for key in "ethtool.feature.hw-tc-offload=on", "ethtool.coalesce.rx-usecs=10":
        assert fwdlab.record(key, *GENTLE)["status"] == "skipped"


@pytest.mark.sanitized
def test_a_profile_shows_where_the_time_went(fwdlab):
    rules = ruleset(fwdlab, "\n".join(f"meta mark {mark} drop" for mark in range(1, 1000)))
    records = fwdlab.records("profile=on", "nft=", rules, "measure=load", "rate=max",
                             "duration=200ms", "repeats=1", "--out", "out", status=None)
    profile = records[1]["metrics"]["profile"]
    assert "nft_" in profile["top"][0]["symbol"]
    lines = (fwdlab.folder / "out" / profile["folded"]).read_text().splitlines()
    assert sum(int(line.rpartition(" ")[2]) for line in lines) == profile["samples"] > 100
    busiest = max(lines, key=lambda line: int(line.rpartition(" ")[2]))
    assert busiest.index(";veth_poll;") < busiest.index(";nf_hook_slow;") < busiest.index(";nft_")
    compared = fwdlab("compare", "out", "--by", "nft", "--json", status=None).stdout
    [pair] = json.loads(compared)["pairs"]
    assert "nft_" in pair["grown_symbols"][0]["symbol"]


@pytest.fixture(scope="module")
def guest(tmp_path_factory):
    cells = {(path, family): f"{{ forward = '{path}', routes = 'view{family}:100' }}"
             for path in ("xdp", "flowtable", "tc", "tc-redirect") for family in (4, 6)}
    cells |= {path: f"{{ forward = '{path}' }}" for path in ("flowtable-hw", "tc-hw", "stack")}
    cells["syn"] = "{ forward = 'flowtable', proto = 'tcp-syn' }"
    return run_cells(Fwdlab(tmp_path_factory.mktemp("paths")), cells, KERNEL, "flows=20", "rate=1k",
                     "duration=200ms")


@pytest.mark.once
@pytest.mark.parametrize("family", [4, 6])
@pytest.mark.parametrize("path", ["xdp", "flowtable", "tc", "tc-redirect"])
def test_each_path_in_a_guest(guest, path, family):
    metrics = guest[path, family]["metrics"]
    assert counts(metrics) == {"received": 200} and metrics["fast_path_ratio"] == 1


@pytest.mark.once
def test_a_path_is_never_silently_replaced(guest):
    for path in "flowtable-hw", "tc-hw":
        assert guest[path]["status"] == "skipped" and "hw-tc-offload" in guest[path]["reason"]
    assert guest["syn"]["metrics"]["fast_path_ratio"] == 0 and "only 0%" in guest["syn"]["note"]
    assert guest["stack"]["metrics"]["fast_path_ratio"] == 0
