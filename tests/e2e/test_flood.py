"""Floods whose outcome is known: in the netns lab, and against the tables of a guest."""
import pytest
from conftest import Fwdlab
from guests import KERNEL, run_cells

pytestmark = pytest.mark.live


def test_a_flood_that_the_router_can_take_harms_nothing(fwdlab):
    metrics = fwdlab.metrics("flood.rate=1500", "rate=500", "flood.proto=tcp-syn", "duration=400ms")
    assert [(each["sent"], each["lost"]) for each in metrics["streams"]] == [(500, 0), (600, 0)]
    assert (metrics["valid_survival"], metrics["recovery_ms"], metrics["gave_way"]) == (1, 0, None)
    assert metrics["verdict"].startswith("Nothing gave way")
    rows = metrics["timeline"]
    assert [row["phase"] for row in rows] == ["before"] * 2 + ["flood"] * 4 + ["after"] * 4
    assert [row["t_ms"] for row in rows] == list(range(0, 1000, 100))
    assert all(len(row["idle"]) == len(row["softirq"]) == 1 for row in rows)
    assert all(row["memory_bytes"] > 0 and row["userland_delay_ns"] >= 0 for row in rows)


def test_under_overload_the_cpu_gives_way(fwdlab):
    rules = "\n".join(f"meta mark {mark} drop" for mark in range(1, 1000))
    fwdlab.write("slow.nft", "table ip t { chain c { type filter hook forward priority 0\n"
                             f"{rules}\n}}\n}}")
    metrics = fwdlab.metrics("measure=flood", "nft=slow.nft", "duration=500ms")
    assert metrics["gave_way"] == "cpu" and metrics["valid_survival"] < 0.7
    assert metrics["offered_pps"] > 1.5 * metrics["forwarded_pps"]
    assert metrics["forwarded_l2_bps"] == pytest.approx(512 * metrics["forwarded_pps"], rel=0.01)
    assert metrics["recovery_ms"] < 400 and metrics["idle_ratio"] < 0.5


@pytest.mark.sanitized
def test_a_defence_drops_the_flood_and_spares_the_rest(fwdlab):
    metrics = fwdlab.metrics("flood.rate=1500", "rate=500", "nft=conntrack-rpf", "routes=hosts4:1",
                             "duration=400ms")
    assert metrics["drops"] == {"netfilter": 600} and metrics["valid_survival"] == 1


def test_a_null_port_gives_only_the_offered_rate(fwdlab):
    metrics = fwdlab.metrics("lab=null", "flood.proto=tcp-syn", "duration=200ms")
    assert metrics["offered_pps"] > 100000
    assert metrics["valid_survival"] is metrics["verdict"] is metrics["forwarded_pps"] is None


def conntrack(rules, entries, buckets):
    return (f"{{ nft = '{rules}', flood = {{ rate = '4k' }}, sysctl = {{ net = {{ netfilter = "
            f"{{ nf_conntrack_max = {entries}, nf_conntrack_buckets = {buckets} }} }} }} }}")


def neighbors(limit):
    return (f"{{ dst = 'on-link', flood = {{ src = 'valid', dst = 'neighbors', rate = '4k' }}, "
            f"sysctl = {{ ['net.ipv4.neigh.default.gc_thresh3'] = {limit} }} }}")


@pytest.fixture(scope="module")
def guest(tmp_path_factory):
    cells = {"small": conntrack("conntrack", 512, 32768),
             "notrack": conntrack("notrack", 512, 32768),
             "default": conntrack("conntrack", 2048, 2048),
             "neighbors": neighbors(512), "roomy": neighbors(8192)}
    records = run_cells(Fwdlab(tmp_path_factory.mktemp("floods")), cells, KERNEL, "measure=flood",
                        "rate=200", "duration=1s", "warmup=0")
    return {name: record["metrics"] for name, record in records.items()}


@pytest.mark.slow
@pytest.mark.once
def test_a_sparse_conntrack_table_refuses_new_valid_flows(guest):
    assert guest["small"]["gave_way"] == "conntrack" and guest["small"]["valid_survival"] < 0.7
    assert "conntrack table" in guest["small"]["verdict"]
    assert any("table full" in line for line in guest["small"]["kernel_messages"])
    assert guest["small"]["drops"]["conntrack_full"] > 1000
    assert guest["notrack"]["valid_survival"] > 0.9 and guest["notrack"]["gave_way"] != "conntrack"


@pytest.mark.slow
@pytest.mark.once
def test_a_dense_one_evicts_instead(guest):
    metrics = guest["default"]
    assert metrics["valid_survival"] > 0.9 and metrics["conntrack_evictions"] > 1000
    assert metrics["eviction_ns_per_packet"] is not None and "evicted" in metrics["verdict"]


@pytest.mark.slow
@pytest.mark.once
def test_a_full_neighbor_table_refuses_hosts_not_yet_resolved(guest):
    metrics = guest["neighbors"]
    assert metrics["gave_way"] == "neighbor_table" and metrics["valid_survival"] < 0.7
    assert max(row["neighbor_entries"] for row in metrics["timeline"]) >= 512
    assert guest["roomy"]["valid_survival"] > 0.9
    assert guest["roomy"]["gave_way"] != "neighbor_table"
