"""show, compare and the report on campaigns whose cells took turns, with known differences."""
import json
import re

import pytest
from campaigns import in_turns, report, words, write


def pairs(fwdlab, *arguments):
    return json.loads(fwdlab("compare", "--json", *arguments, status=None).stdout)["pairs"]


def test_the_table_proves_the_table_and_conntrack_and_not_the_label(fwdlab):
    write(fwdlab, "a", in_turns(routes=["view4:1k", "view4:1M"], nft=["", "conntrack"],
                                label="ab"))
    text = fwdlab("show", "a").stdout
    lines = words(text)
    first = lines.index("Against routes=view4:1k nft=(none) label=a, in the forwarding rate") + 3
    assert [line.endswith("slower") for line in lines[first:first + 7]] == [False] + [True] * 6
    table, conntrack, label = (next(line for line in lines if line.startswith(key))
                               for key in ("routes=view4:1M 4", "nft=conntrack 4", "label=b 4"))
    assert label.endswith("no proven change")
    speed = json.loads(fwdlab("show", "--json", "a").stdout)[0]["means"]["ns_per_packet"][0] / 1500
    for line, ns in (table, 480), (conntrack, 300):
        assert line.endswith("slower")
        assert float(line.split()[6]) == pytest.approx(ns * speed, rel=0.02)
    own = re.search(r"The lab's own work is (\d+) ns to \d+ ns of CPU/packet \(40.0%\)", text)
    assert int(own[1]) == pytest.approx(0.4 * 1500 * speed, rel=0.005)
    assert report(fwdlab, "a")["cautions"][0].startswith("The lab's own work is")
    assert max(map(len, text.splitlines())) <= 100


def test_one_percent_is_proven_everywhere_with_the_same_figures(fwdlab):
    write(fwdlab, "a", in_turns(rules="01"))
    [pair] = pairs(fwdlab, "a", "--by", "rules")
    low, high = pair["interval_percent"]
    assert pair["paired"] and pair["proven"] and low < -100 * 15 / 1515 < high < 0
    figures = f"{pair['change_percent']:+.2f}% {low:+.2f}% to {high:+.2f}% {pair['change_ns']:+.1f}"
    assert any(line.startswith(f"1 {figures}") and line.endswith("slower")
               for line in words(fwdlab("show", "a").stdout))
    text = fwdlab("compare", "a", "--by", "rules").stdout
    assert figures in words(text)[3] and "proven slower, but not by more than the threshold" in text
    fwdlab("compare", "a", "--by", "rules", "--threshold", "0.5%", status=1)
    [section] = report(fwdlab, "a")["sections"]
    before, after = (cell["means"]["forwarded_pps"][0] for cell in section["cells"])
    assert 100 * (after / before - 1) == pytest.approx(pair["change_percent"])
    [change] = section["axes"][0]["changes"]
    assert change["verdict"] == "slower"
    assert change["cost"] == pytest.approx([pair["change_ns"], *pair["interval_ns"]])


def without(member, found):
    return [{key: value for key, value in each.items() if key != member} for each in found]


def width(pair):
    return pair["interval_percent"][1] - pair["interval_percent"][0]


def test_records_pair_by_repeat_without_slices_and_not_at_all_without_a_group(fwdlab):
    write(fwdlab, "trials", without("slices", in_turns(rules="01")))
    write(fwdlab, "apart", without("group", in_turns(rules="01")))
    [trials], [apart] = (pairs(fwdlab, name, "--by", "rules") for name in ("trials", "apart"))
    assert trials["proven"] and not apart["paired"] and width(apart) > 10 * width(trials)


def test_two_campaigns_are_never_paired(fwdlab):
    write(fwdlab, "a", in_turns(rules="01"))
    write(fwdlab, "b", in_turns(rules="01"))
    assert all(not pair["paired"] and width(pair) > 10 for pair in pairs(fwdlab, "a", "b"))


def test_a_resumed_cell_goes_by_the_baseline_that_was_measured_with_it(fwdlab):
    first, later = list(in_turns(rules="01")), list(in_turns(group="b", rules="01"))
    write(fwdlab, "a", first[::2],
          [cell | {"baseline": base} for base, cell in zip(later[::2], later[1::2])])
    [pair] = pairs(fwdlab, "a", "--by", "rules")
    assert pair["proven"] and pair["change_percent"] == pytest.approx(-1, abs=0.3)


def test_spoiled_and_stalled_slices_and_a_failed_repeat_do_no_harm(fwdlab):
    found = list(in_turns(6, rules="01"))
    for each in found[1::2]:
        each["slices"]["forwarded_pps"][:5] = [None, 0, 1000, None, 1000]
        for values in each["slices"].values():
            del values[10]
    found[2]["status"] = "invalid"
    write(fwdlab, "a", found)
    [pair] = pairs(fwdlab, "a", "--by", "rules")
    assert pair["proven"] and pair["change_percent"] == pytest.approx(-1, abs=0.3)


def test_the_report_leads_with_an_average_that_proves_what_no_pair_does(fwdlab):
    write(fwdlab, "a", in_turns(3, rules="01", label="abcdefgh"))
    assert not any(pair["proven"] for pair in pairs(fwdlab, "a", "--by", "rules"))
    line = next(line for line in words(fwdlab("show", "a").stdout) if line.startswith("rules=1 8"))
    _, _, change, low, _, high, *_, verdict = line.split()
    sentence = report(fwdlab, "a")["sections"][0]["findings"][1]
    assert verdict == "slower" and sentence.startswith("Going from rules=0 to rules=1 lowers")
    assert sentence.endswith(f"over 8 pairs.\nMeasured {change}; 95% interval {low} to {high}.")


def test_an_average_is_of_one_key_and_says_if_its_pairs_disagree(fwdlab):
    def with_destinations(record):
        record["params"]["dst"] = "valid" if record["params"]["nft"] else "table"
        return record

    records = in_turns(routes=["view4:1k", "view4:1M"], nft=["", "conntrack"],
                       src=["valid", "random"])
    write(fwdlab, "a", map(with_destinations, records))
    text = fwdlab("show", "a").stdout
    averages = words(text.partition("Each key's average effect")[2])
    table, sources = (next(line for line in averages if line.startswith(key))
                      for key in ("routes=view4:1M 4", "src=random 4"))
    assert table.endswith("slower") and sources.endswith("slower [1]")
    assert "[1] The effect depends on the other keys." in averages
    assert not any(line.startswith(("dst=", "nft=")) for line in averages)


def test_a_share_is_not_scaled_by_a_baseline_that_was_measured_again(fwdlab):
    """That would make 96% into 128%."""
    def flood(cell, nft, repeat, survival, **more):
        return {"cell": cell, "params": {"measure": "flood", "nft": nft}, "repeat": repeat,
                "status": "ok", "group": f"group-{cell}", "metrics": {
                    "valid_survival": survival, "forwarded_pps": 4e5 / (1 + 99 * cell),
                    "processed_pps": 4e5}} | more
    again = {"cell": 0, "status": "ok", "metrics": {"valid_survival": 0.45}}
    write(fwdlab, "a", *([flood(0, "", repeat, 0.6), flood(1, "rpf", repeat, 0.96, baseline=again)]
                         for repeat in (1, 2)))
    assert [pairs(fwdlab, "a", "--by", "nft")[0][side]["mean"] for side in ("baseline", "candidate")
            ] == pytest.approx([0.6, 0.96])
    assert words(fwdlab("show", "a").stdout)[:3] == [
        "nft n survival forwarded processed", "(none) 2 60.0% 400 kpps 400 kpps",
        "rpf 2 96.0% 4.00 kpps 400 kpps"]
