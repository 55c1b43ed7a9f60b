"""Results that fwdlab 0.1.0 stored, of every measure, still open whole.

They are as it wrote them, but for the machine's boot arguments and its kernel's suffix. Each cell
has two repeats, and campaign.json has the command.
"""
import csv
import io
import json
import shutil
import statistics
from pathlib import Path

import pytest
from campaigns import report, words

RESULTS = Path(__file__).parent / "results-0.1.0"
HEADLINES = {"max": "forwarded_pps", "load": "forwarded_pps", "throughput": "pdr_pps",
             "curve": "forwarded_pps", "churn": "forwarded_pps", "burst": "burst_frames",
             "lookup": "lookup_ns.p50", "flood": "valid_survival"}


@pytest.fixture(params=["rates", "others", "flood"])
def folder(request):
    return RESULTS / request.param


def stored_cells(folder):
    records = [json.loads(line) for line in (folder / "records.jsonl").read_text().splitlines()]
    return [[record for record in records if record["cell"] == cell]
            for cell in range(len(records) // 2)]


def numbers(value, path=""):
    """Each number that is in no list, by its path."""
    if isinstance(value, dict):
        return {longer: number for key, member in value.items()
                for longer, number in numbers(member, f"{path}.{key}".lstrip(".")).items()}
    return {path: value} if type(value) in (int, float) else {}


def medians(records):
    first, second = (numbers(record["metrics"]) for record in records)
    return {path: statistics.median([first[path], second[path]])
            for path in first.keys() & second.keys() if not path.startswith("histogram.")}


def test_json_csv_and_the_report_have_every_key_and_number(fwdlab, folder):
    cells = json.loads(fwdlab("show", "--json", folder).stdout)
    rows = list(csv.DictReader(io.StringIO(fwdlab("show", "--csv", folder).stdout)))
    page = {cell["cell"]: cell for section in report(fwdlab, folder, "-o", "r.html")["sections"]
            for cell in section["cells"]}
    for records, cell, row in zip(stored_cells(folder), cells, rows, strict=True):
        stored, drawn = records[-1], page[cell["cell"]]
        assert [cell[name] for name in ("params", "dut", "tester", "n")] == [
            stored["params"], stored["dut"], stored["tester"], 2]
        assert stored["params"].items() <= row.items()
        for path, median in medians(records).items():
            found = numbers(cell["metrics"])[path], numbers(drawn["metrics"])[path], row[path]
            assert list(map(float, found)) == pytest.approx([median] * 3), path
        for name in "trials", "timeline":
            assert len(drawn.get(name, [])) in [len(record["metrics"].get(name, []))
                                                for record in records]


def test_the_table_has_each_measures_columns(fwdlab):
    lines = [line for folder in RESULTS.iterdir() for line in words(fwdlab("show", folder).stdout)]
    for titles, figures in [
            ("under overload CPU/packet light latency p50 p99",
             "≥50.0 kpps 14.0 µs 28.6 µs 101 µs"),
            ("offered latency p50 p99 loss", "50.0 kpps 21.8 µs 646 µs 0%"),
            ("latency at 10% 50% 90%", "29.7 µs 22.5 µs 22.9 µs"),
            ("offered loss at 100% 90%", "50.0 kpps 0% 0%"),
            ("changes/s latency p50 p99 loss lost to", "972 160 µs 1.75 ms 0.65% no_route"),
            ("burst frames buffer", "182 µs"),
            ("p95 cycles hits depth avg max memory", "445 ns 354 100% 2.48 5 16.4 kB"),
            ("idle scheduling delay recovery", "0% 256 µs <10 ms")]:
        assert any(titles in line and figures in below for line, below in zip(lines, lines[1:]))


def test_compare_judges_each_measure_by_its_main_result(fwdlab, folder):
    pairs = json.loads(fwdlab("compare", "--json", folder, folder).stdout)["pairs"]
    for records, pair in zip(stored_cells(folder), pairs, strict=True):
        metrics, measure = records[0]["metrics"], records[0]["params"]["measure"]
        path = "ns_per_packet" if metrics.get("limited_by") == "tester" else HEADLINES[measure]
        mean = statistics.geometric_mean(numbers(record["metrics"])[path] for record in records)
        assert (pair["metric"], pair["change_percent"]) == (path, 0)
        assert pair["baseline"]["mean"] == pytest.approx(mean)


def test_compare_finds_what_a_rule_cost_a_lookup(fwdlab):
    done = fwdlab("compare", "--json", RESULTS / "others", "--by", "rules", status=None)
    assert json.loads(done.stdout)["pairs"][1]["change_ns"] == pytest.approx(230, abs=1)


def test_an_unfinished_campaign_is_not_added_to(fwdlab):
    out = Path(shutil.copytree(RESULTS / "others", fwdlab.folder / "out"))
    half = "".join((out / "records.jsonl").read_text().splitlines(keepends=True)[:4])
    fwdlab.write("out/records.jsonl", half)
    _, *command = json.loads((out / "campaign.json").read_text())["command"]
    assert "give a new --out" in fwdlab(*command, "--out", "out", status=2).stderr
    assert (out / "records.jsonl").read_text() == half
