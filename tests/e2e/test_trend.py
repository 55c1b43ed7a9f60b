"""fwdlab trend, JUnit XML and the CSV of several campaigns, on histories with known contents."""
import csv
import io
import json
import os
import random
import re
import shlex
import subprocess
from xml.etree import ElementTree

import pytest
from campaigns import in_turns, repeats, spoiled, words, write
from conftest import ROOT, Fwdlab

AWKWARD = "<a href=\"x\">&\x1b\uffff"
EIGHT_NIGHTS = [600, 606, 594, 480, 486, 603, 597, 609]


def night(fwdlab, number, *cells):
    """Their names sort against time, so that only `started` gives the order."""
    (fwdlab.folder / "nights").mkdir(exist_ok=True)
    return write(fwdlab, f"nights/n{99 - number}", *cells, started=f"2027-01-{number:02}T02:00:00Z")


def nights(fwdlab, rates, **metrics):
    for number, rate in enumerate(rates, 1):
        night(fwdlab, number, repeats(
            0, {"label": f"v{number}"}, [rate * 990, rate * 1e3, rate * 1010],
            dut={"kernel": "6.12" if rate < 500 else "6.1"}, **metrics))


def trend(fwdlab, *arguments, status=0):
    return json.loads(fwdlab("trend", "--json", *arguments, status=status).stdout)


def changes(series):
    return [(change["campaign"], change["verdict"]) for change in series["changes"]]


def outcomes(path):
    suite = ElementTree.parse(path).find("testsuite")
    found = {case.get("name"): case[0] for case in suite}
    tags = [each.tag for each in found.values()]
    assert [int(suite.get(name)) for name in ("tests", "failures", "errors", "skipped")] == [
        len(tags), tags.count("failure"), tags.count("error"), tags.count("skipped")]
    return found


def test_two_slow_nights_of_eight_stand_out_with_what_differed(fwdlab):
    nights(fwdlab, EIGHT_NIGHTS)
    lines = words(fwdlab("trend", "nights").stdout)
    assert lines[0] == "started campaign label [1]"
    assert lines[3:7] == ["2027-01-03T02:00:00Z nights/n96 v3 594 kpps",
                          "2027-01-04T02:00:00Z nights/n95 v4 480 kpps ▼",
                          "2027-01-05T02:00:00Z nights/n94 v5 486 kpps",
                          "2027-01-06T02:00:00Z nights/n93 v6 603 kpps ▲"]
    text = " ".join(lines)
    assert "slower from nights/n95 (v4): 600 kpps → 483 kpps, -19.5% (" in text
    assert "What differed: dut.kernel 6.1 → 6.12." in text
    named = trend(fwdlab, *sorted(f"nights/{path.name}" for path in fwdlab.folder.glob("nights/*")))
    assert named == trend(fwdlab, "nights", "nights/n95") and not named["regression"]
    [series] = named["series"]
    assert changes(series) == [(3, "slower"), (5, "faster")]
    assert [round(point["value"] / 1e3) for point in series["points"]] == EIGHT_NIGHTS


def test_a_regression_fails_until_it_has_left_the_window(fwdlab):
    nights(fwdlab, [600, 606, 594, 603, 480, 486, 483])
    assert trend(fwdlab, "nights", "--junit", "out.xml", status=1)["regression"]
    failure = outcomes(fwdlab.folder / "out.xml")["measure=max"]
    assert failure.tag == "failure" and failure.get("message").startswith("slower from nights/n94")
    assert not trend(fwdlab, "nights", "--last", "3")["series"][0]["changes"]
    assert not trend(fwdlab, "nights", "--threshold", "30%")["series"][0]["changes"]


def test_a_small_gain_does_not_hide_an_earlier_fall(fwdlab):
    nights(fwdlab, [600] * 6 + [300] * 6 + [360] * 6)
    [series] = trend(fwdlab, "nights", "--junit", "out.xml", status=1)["series"]
    assert [change["verdict"] for change in series["changes"]] == ["slower", "faster"]
    assert "slower from" in (fwdlab.folder / "out.xml").read_text()


def test_a_night_with_no_result_fails_and_a_slower_tester_does_not(fwdlab):
    nights(fwdlab, [600, 606, 594, 603, 480, 486, 483], limited_by="tester")
    assert not trend(fwdlab, "nights")["series"][0]["changes"]
    night(fwdlab, 8, spoiled(0, {"label": "v8"}, "failed", "the DUT hung"))
    assert "the newest campaign has no result" in fwdlab("trend", "nights", status=1).stdout


def test_a_cell_that_took_turns_shows_a_step_that_the_machine_hides(fwdlab):
    noise = random.Random(1)
    for number in range(1, 13):
        records, speed = list(in_turns(group=f"g{number}", rules=["0", "2"])), noise.gauss(1, 0.1)
        for record in records:
            factor = speed * (0.96 if record["cell"] and number > 8 else 1)
            record["metrics"]["forwarded_pps"] *= factor
            record["slices"]["forwarded_pps"] = [
                rate * factor for rate in record["slices"]["forwarded_pps"]]
        night(fwdlab, number, records)
    series = trend(fwdlab, "nights", status=1)["series"]
    assert {each["name"]: changes(each) for each in series} == {
        "rules=0": [], "rules=2": [], "rules=2 against rules=0": [(8, "slower")]}


def test_a_share_may_fall_to_zero(fwdlab):
    for number, share in enumerate([0.9, 0.91, 0.89, 0.9, 0, 0], 1):
        night(fwdlab, number, repeats(0, {"measure": "flood"}, [share] * 2, "valid_survival"))
    [change] = trend(fwdlab, "nights", status=1)["series"][0]["changes"]
    assert (change["campaign"], change["verdict"]) == (4, "worse")
    assert change["change_percent"] == pytest.approx(-100)


def test_the_csv_has_a_row_for_each_campaign_and_pools_only_shards(fwdlab):
    params = {"rate": "1.5M", "routes": "view4:1M", "duration": "500ms", "hits": "50%",
              "label": "7", "size": "imix", "flood.rate": "10Gbps", "warmup": "0", "rules": "0"}
    first, second = repeats(0, params, [10, 30])
    night(fwdlab, 1, [first, second | {"time": "2027-01-01T02:03:04Z"}])
    night(fwdlab, 2, [first])
    (fwdlab.folder / "nights/sharded").mkdir()
    for name, record in ("a", first), ("b", second):
        write(fwdlab, f"nights/sharded/{name}", [record], started="2027-01-03T02:00:00Z")
    rows = list(csv.DictReader(io.StringIO(fwdlab("show", "--csv", "nights").stdout)))
    assert [(row["campaign"], row["time"], row["n"]) for row in rows] == [
        ("nights/n98", "2027-01-01T02:03:04Z", "2"), ("nights/n97", "2027-01-02T02:00:00Z", "1"),
        ("nights/sharded", "2027-01-03T02:00:00Z", "2")]
    assert {name: text for name, text in rows[0].items() if name.rpartition(".")[0] in params} == {
        "rate.pps": "1500000", "routes.number": "1000000", "duration.seconds": "0.5",
        "hits.number": "0.5", "flood.rate.bps": "10000000000", "warmup.seconds": "0",
        "rules.number": "0"}


def test_compare_writes_each_verdict_as_a_test(fwdlab):
    steady = [999, 1000, 1001]
    cells = {"same": steady, "slow": [899, 900, 901], "noisy": [700, 1000, 1400], AWKWARD: steady}
    write(fwdlab, "a", *(repeats(i, {"x": name, "label": "old"}, steady)
                         for i, name in enumerate([*cells, "dead"])))
    write(fwdlab, "b", *(repeats(i, {"x": name, "label": "new"}, values)
                         for i, (name, values) in enumerate(cells.items())),
          spoiled(4, {"x": "dead", "label": "new"}, "failed", AWKWARD))
    done = fwdlab("compare", "a", "b", "--junit", "out.xml", status=1)
    assert done.stdout.startswith("Baseline: a (old); candidate: b (new)\n")
    found = outcomes(fwdlab.folder / "out.xml")
    assert [each.tag for each in found.values()] == [
        "system-out", "failure", "skipped", "system-out", "error"]
    assert found["x=slow"].get("message").startswith("slower: forwarded_pps 1.00 kpps → 900 pps")
    assert '<a href="x">&\\x1b' in found["x=dead"].text
    done = fwdlab("compare", "a", "b", "--junit", "b/records.jsonl", status=2)
    assert "is not XML" in done.stderr and fwdlab("show", "b").stdout


def test_bad_usage(fwdlab):
    nights(fwdlab, [600])
    (fwdlab.folder / "empty").mkdir()
    for arguments, message in [
            ([], "name the campaigns"), (["absent"], "cannot read absent"),
            (["empty"], "holds none"), (["nights", "--last", "0"], "--last: '0'"),
            (["nights", "--metric", "ndr_pps"], "no campaign has measured ndr_pps"),
            (["nights", "--junit", "absent/x.xml"], "cannot write absent/x.xml")]:
        assert message in fwdlab("trend", *arguments, status=2).stderr
    assert "once three campaigns" in fwdlab("trend", "nights").stdout


@pytest.mark.live
def test_the_manuals_job_passes_until_a_night_is_slower(fwdlab):
    """The earlier nights are copies of the first, as if the generator had been 100 times faster."""
    job = re.search(r"```yaml\n(.*?)```", (ROOT / "docs/trend.md").read_text(), re.S)[1]
    [line] = re.findall(r"- (\S+nightly.sh .*)", job)
    script, _, scenario, *keys = shlex.split(line.replace("$CI_COMMIT_SHORT_SHA", "abc123"))
    assert script == "/usr/share/fwdlab/nightly.sh"
    fwdlab("run", "--dry-run", scenario, *keys)

    def tonight():
        for artifact in fwdlab.folder.glob("fwdlab-*"):
            artifact.unlink()
        done = subprocess.run(
            [ROOT / "contrib/nightly.sh", "my nights", "lab=null", "duration=10ms", "warmup=0",
             "repeats=1", *keys], cwd=fwdlab.folder, text=True, capture_output=True,
            env=os.environ | {"FWDLAB": str(Fwdlab.program)})
        for artifact in re.findall(r"fwdlab-\w+\.\w+", job):
            assert (fwdlab.folder / artifact).is_file(), done.stderr
        [outcome] = outcomes(fwdlab.folder / "fwdlab-junit.xml").values()
        return done.returncode, outcome.tag

    assert tonight() == (0, "skipped")
    [first] = fwdlab.folder.glob("my nights/*")
    header = json.loads((first / "campaign.json").read_text())
    assert header["label"] == "abc123"
    record = json.loads((first / "records.jsonl").read_text())
    record["metrics"]["offered_pps"] *= 100
    for number in range(1, 13):
        write(fwdlab, f"my nights/{number}", [record], plan=header["plan"],
              started=f"2001-{number:02}")
    assert tonight() == (1, "failure")
