"""measure=lookup on the running kernel."""
import math

import pytest

pytestmark = pytest.mark.live

QUICK = "measure=lookup", "duration=100ms", "warmup=10ms"


@pytest.mark.parametrize("routes, hits, share", [
    ("view4:20k", "1", 1), ("view4:20k", "1/2", 1 / 2), ("hosts4:5k", "0", 0),
    ("view6:20k", "1", 1), ("sites6:5k", "2/3", 2 / 3), ("hosts6:5k", "1/400", 1 / 400)])
def test_the_kernel_agrees_about_hits_and_misses(fwdlab, routes, hits, share):
    metrics = fwdlab.metrics(*QUICK, f"routes={routes}", f"hits={hits}")
    error = 5 * math.sqrt(share * (1 - share) / metrics["lookups"])
    assert abs(metrics["hit_ratio"] - share) <= error


@pytest.mark.parametrize("family", [4, 6])
@pytest.mark.parametrize("dst", ["valid", "zipf", "deepest"])
def test_the_distribution_and_the_trie(fwdlab, family, dst):
    metrics = fwdlab.metrics(*QUICK, f"routes=view{family}:10k", f"dst={dst}")
    assert metrics["hit_ratio"] == 1 and metrics["harness_ns"] > 0
    for unit in "lookup_ns", "lookup_cycles":
        ordered = [metrics[unit][name] for name in ("min", "p50", "p90", "p95", "max")]
        assert ordered == sorted(ordered) and ordered[1] > 0 and metrics[unit]["mad"] > 0
    histogram = metrics["histogram"]
    assert sum(histogram["counts"]) + histogram["above"] == metrics["lookups"]
    assert 1 < metrics["depth_avg"] < metrics["depth_max"]
    assert 50 < metrics["fib_bytes"] / 10000 < 1000


def test_flows_fix_the_addresses(fwdlab):
    assert fwdlab.metrics(*QUICK, "flows=4", "hits=1/3")["hit_ratio"] in (0, 0.25, 0.5, 0.75, 1)


def test_a_file_is_installed_unfolded(fwdlab):
    table = fwdlab.write("t.txt", "".join(f"10.0.0.{host}/32\n" for host in range(16)))
    assert fwdlab.record(*QUICK, f"routes={table}")["dut"]["routes_installed"] == 16
    assert fwdlab.record("rate=1k", "duration=100ms", f"routes={table}")["dut"][
        "routes_installed"] == 1


def test_rules_are_gone_again_in_the_next_cell(fwdlab):
    """A lookup that passes 500 rules takes several times as long, on any machine."""
    records = fwdlab.records(*QUICK, "dst=valid", "rules=500", "rules=0", "repeats=1")
    ruled, plain = (record["metrics"]["lookup_ns"]["p50"]
                    for record in sorted(records, key=lambda record: record["cell"]))
    assert ruled > 5 * plain


def test_misses_are_refused_under_a_default_route(fwdlab):
    table = fwdlab.write("t.txt", "0.0.0.0/0\n10.0.0.0/8\n")
    assert "hits=1/2" in fwdlab("run", *QUICK, f"routes={table}", "hits=1/2", status=2).stderr


@pytest.mark.sanitized
def test_the_table_has_a_histogram_that_fits_a_commit_message(fwdlab):
    output = fwdlab("run", *QUICK, "repeats=1").stdout
    rows = [line for line in output.splitlines() if "│" in line]
    assert len(rows) > 2 and max(map(len, rows)) <= 72 and "░" in rows[-1]
