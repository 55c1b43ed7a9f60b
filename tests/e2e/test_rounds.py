"""Routers that stand side by side and take turns."""
import json

import pytest

pytestmark = pytest.mark.live

LOOKUPS = "measure=lookup", "duration=40ms", "warmup=0"


def measured_rounds(slices, path):
    return {number for number, value in zip(slices["round"], slices[path], strict=True) if value}


@pytest.mark.sanitized
def test_the_cells_of_a_repeat_share_their_rounds(fwdlab):
    records = fwdlab.records(*LOOKUPS, "rules=0", "rules=100", "repeats=2")
    groups = [record["group"] for record in records]
    assert groups[0] == groups[1] != groups[2] == groups[3]
    for plain, ruled in records[:2], records[2:]:
        rounds = measured_rounds(plain["slices"], "lookup_ns.p50")
        assert len(rounds) > 1 and rounds == measured_rounds(ruled["slices"], "lookup_ns.p50")
        assert (plain["dut"]["rules"], ruled["dut"]["rules"]) == (0, 100)
        assert "baseline" not in ruled


def test_a_large_campaign_is_split_into_groups_that_share_a_baseline(fwdlab):
    records = fwdlab.records(*LOOKUPS, *(f"label={i}" for i in range(18)), "repeats=1")
    assert [record["cell"] for record in records] == list(range(18))
    first, second = records[:16], records[16:]
    assert len({record["group"] for record in first}) == 1
    assert first[0]["group"] != second[0]["group"] == second[1]["group"]
    assert not any("baseline" in record for record in first)
    for record in second:
        assert record["baseline"]["cell"] == 0
        assert record["baseline"]["slices"]["round"] == record["slices"]["round"]
        assert record["baseline"]["slices"] != records[0]["slices"]


def test_a_resumed_record_is_measured_beside_its_baseline(fwdlab):
    words = *LOOKUPS, "label=a", "label=b", "repeats=1", "--out", "out"
    first, _ = fwdlab.records(*words)
    path = fwdlab.folder / "out/records.jsonl"
    path.write_text(path.read_text().splitlines(keepends=True)[0])
    kept, again = fwdlab.records(*words)
    assert kept == first and again["group"] != first["group"]
    assert again["baseline"]["slices"]["round"] == again["slices"]["round"]
    assert len(path.read_text().splitlines()) == 2


def test_searches_take_turns_by_trial(fwdlab):
    """Only a pause for the other cell's trial makes the gap before one's own as long as a trial."""
    records = fwdlab.records("lab=loop", "measure=throughput", "rate=100k", "duration=30ms",
                             "warmup=0", "label=a", "label=b", "repeats=1")
    for record in records:
        gaps = [trial["gap_ns"] for trial in record["metrics"]["trials"][1:]]
        assert any(gap > 30e6 for gap in gaps) and "slices" not in record


def test_precision_adds_repeats_until_the_time_limit_and_goes_on_when_resumed(fwdlab):
    words = "run", *LOOKUPS, "label=a", "label=b", "repeats=1", "--out", "out", "--json"
    words += "precision=0.0001%", "time_limit=700ms"
    counts = []
    for _ in range(2):
        done = fwdlab(*words)
        assert "precision=0.0001% was not reached within time_limit" in done.stderr
        records = [json.loads(line) for line in done.stdout.splitlines()]
        counts.append(len(records) // 2)
        assert sorted((record["repeat"], record["cell"]) for record in records) == [
            (repeat + 1, cell) for repeat in range(counts[-1]) for cell in (0, 1)]
    assert counts[0] < counts[1]


def test_precision_stops_once_it_is_met(fwdlab):
    done = fwdlab("run", *LOOKUPS, "label=a", "label=b", "repeats=1", "precision=90%", "--json")
    assert "not reached" not in done.stderr
    assert 10 <= len(done.stdout.splitlines()) <= 30


def test_max_is_sliced_beside_a_router_that_does_only_the_labs_work(fwdlab):
    [record] = fwdlab.records("duration=200ms", "warmup=20ms", "repeats=1")
    metrics, slices = record["metrics"], record["slices"]
    assert metrics["sliced"] and len(measured_rounds(slices, "forwarded_pps")) >= 5
    rates = [rate for rate in slices["forwarded_pps"] if rate]
    assert min(rates) <= metrics["forwarded_pps"] <= max(rates)
    assert metrics["sent"] == metrics["received"] + metrics["lost"]
    assert 0 < metrics["lab_ns_per_packet"] < metrics["ns_per_packet"]


def test_a_token_bucket_that_refills_between_slices_does_not_inflate_the_rate(fwdlab):
    """Slices at 100 kpps, a third of the time, never empty this bucket."""
    rules = fwdlab.write("bucket.nft", """table ip t { chain c { type filter hook forward priority 0
        limit rate over 50000/second burst 10000 packets drop; }; }""")
    for record in fwdlab.records(f"nft={rules}", "measure=max", "rate=100k", "duration=400ms",
                                 "warmup=0", "label=a", "label=b", "repeats=1"):
        assert not record["metrics"]["sliced"] and "slices" not in record
        assert record["metrics"]["forwarded_pps"] == pytest.approx(50000, rel=0.03)


@pytest.mark.parametrize("flows, groups", [("", 2), ("100", 1)])
def test_routers_that_fill_the_shared_conntrack_table_stand_apart(fwdlab, flows, groups):
    records = fwdlab.records("nft=", "nft=conntrack", "label=a", "label=b", f"flows={flows}",
                             "rate=2k", "duration=20ms", "warmup=0", "repeats=1")
    assert len({record["group"] for record in records}) == groups
    assert records[0]["group"] == records[1]["group"] == records[2]["group"]
    assert ("baseline" in records[3]) == (groups > 1)


def test_cells_with_other_destinations_keep_them_through_the_rounds(fwdlab):
    """Only one of the two prefixes has a route."""
    fwdlab.write("t.txt", "10.0.0.0/8\n")
    records = fwdlab.records(*LOOKUPS, "routes=t.txt", "dst=10.1.0.0/16", "dst=11.1.0.0/16",
                             "repeats=1")
    assert [record["metrics"]["hit_ratio"] for record in records] == [1, 0]
