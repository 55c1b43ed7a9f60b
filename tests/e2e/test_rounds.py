"""Routers that stand side by side and take turns."""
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
