"""A kernel from before Linux 3.6, which FWDLAB_OLD_KERNEL names, beside Debian's."""
import os

import pytest
from conftest import Fwdlab
from guests import KERNEL, boots, run_cells

OLD = os.environ.get("FWDLAB_OLD_KERNEL")
pytestmark = [pytest.mark.slow, pytest.mark.once]
needs_old = pytest.mark.skipif(not OLD, reason="FWDLAB_OLD_KERNEL names no kernel")

SMALL = "sysctl = { net = { ipv4 = { route = { gc_thresh = 64, max_size = 256 } } } }"
FLOODS = {"valid": "{ flood = { src = 'valid', rate = '1M' } }",
          "random": "{ flood = { rate = '1M' } }",
          "small": f"{{ flood = {{ rate = '20k' }}, {SMALL} }}",
          "afterwards": "{ flood = { rate = '20k' } }"}


def floods(folder, kernel):
    return run_cells(Fwdlab(folder), FLOODS, kernel, "measure=flood", "dst=valid",
                     "flood.dst=valid", "duration=1s")


@pytest.fixture(scope="module")
def old(tmp_path_factory):
    return floods(tmp_path_factory.mktemp("old"), f"kernel={OLD}")


def rate(record):
    return record["metrics"]["forwarded_pps"]


@needs_old
@pytest.mark.live
def test_random_sources_halve_an_old_router(old):
    assert rate(old["random"]) < rate(old["valid"]) / 2
    assert old["valid"]["metrics"]["route_cache"]["miss_ratio"] < 0.01
    assert old["random"]["metrics"]["route_cache"]["miss_ratio"] > 0.9
    assert "route cache" in old["random"]["metrics"]["verdict"]
    assert "route cache" not in old["valid"]["metrics"]["verdict"]


@needs_old
@pytest.mark.live
def test_a_small_cache_overflows_by_as_many_frames_as_it_loses(old):
    metrics = old["small"]["metrics"]
    cache, drops = metrics["route_cache"], metrics["drops"]
    assert drops["route_cache_full"] > 1000 and metrics["unexplained"] == 0
    assert cache["overflows"] == pytest.approx(drops["route_cache_full"], rel=0.01)
    assert cache["limit"] == 256 and cache["collections"] > 0
    assert "full at 256 entries" in metrics["verdict"]
    rows = metrics["timeline"]
    assert rows[0]["route_cache"]["overflows"] == 0
    assert sum(row["route_cache"]["overflows"] for row in rows) == pytest.approx(
        cache["overflows"], rel=0.01)


@needs_old
@pytest.mark.live
def test_the_next_router_gets_the_settings_back(old):
    assert old["afterwards"]["metrics"]["route_cache"]["limit"] > 100000
    assert "route_cache_full" not in old["afterwards"]["metrics"]["drops"]
    assert boots(old.values()) < len(old)


@pytest.mark.live
def test_a_new_kernel_has_no_cache_and_says_so(tmp_path):
    new = floods(tmp_path, KERNEL)
    assert rate(new["random"]) > rate(new["valid"]) / 1.5
    assert new["random"]["metrics"]["route_cache"] is None
    assert new["small"]["status"] == "skipped" and "no route cache" in new["small"]["reason"]


@needs_old
def test_instructions_show_what_a_miss_costs(fwdlab):
    cells = {"hit": "{ dst = 'valid' }", "miss": "{ dst = 'valid', src = 'random' }",
             "six": "{ family = 6 }", "lookup": "{ measure = 'lookup' }"}
    records = run_cells(fwdlab, cells, f"kernel={OLD}", "clock=instructions", "profile=on")
    assert records["lookup"]["status"] == "skipped"
    assert "measure=load clock=instructions" in records.pop("lookup")["reason"]
    functions = {}
    for name, record in records.items():
        metrics = record["metrics"]
        assert metrics["received"] == 2048
        assert metrics["profile"]["instructions"] == pytest.approx(
            metrics["instructions"]["p50"], abs=0.5)
        functions[name] = {each["symbol"] for each in metrics["profile"]["functions"]}
    assert {"fib_table_lookup", "rt_intern_hash"} <= functions["miss"] - functions["hit"]
