"""Verdicts that must hold where plain statistics would mislead."""
import json
import shutil

import pytest
from campaigns import repeats, report, words, write
from test_bisect import Repository

LIMITED = {"limited_by": "tester", "offered_pps": 5e4}


def along(fwdlab, key, before, after, **header):
    """Two cells, each given as the value of `key`, its other keys, its values and its metrics."""
    write(fwdlab, "a", *(repeats(cell, {key: value} | params, values, **metrics)
                         for cell, (value, params, values, metrics) in enumerate([before, after])),
          **header)


def judged(fwdlab, key, status, *more):
    """The pair as JSON, and what is printed for people."""
    arguments = "compare", "a", "--by", key, *more
    [pair] = json.loads(fwdlab(*arguments, "--json", status=status).stdout)["pairs"]
    return pair, " ".join(words(fwdlab(*arguments, status=status).stdout))


@pytest.mark.parametrize("count", [1, 2])
def test_dropping_everything_is_a_regression_however_noisy_the_baseline(fwdlab, count):
    along(fwdlab, "nft",
          ("", {}, [5e5, 7e5][:count], {"received": 600, "drops": {"dut_ring_full": 400}}),
          ("all", {}, [0] * count, {"received": 0, "drops": {"netfilter": 1000}}))
    pair, text = judged(fwdlab, "nft", 1)
    assert (pair["verdict"], pair["change_percent"]) == ("worse", -100)
    assert pair["interval_percent"] == [-100 if count > 1 else None] * 2
    assert "lost 100% of the frames that it took in, and the baseline none" in text
    assert "worse [1]" in fwdlab("show", "a").stdout
    assert "to nft=all loses frames." in report(fwdlab, "a")["sections"][0]["findings"][1]


@pytest.mark.parametrize("fate", [{"drops": {"netfilter": 100}}, {"corrupted": 100}])
def test_losing_a_tenth_is_not_hidden_behind_cpu_time(fwdlab, fate):
    along(fwdlab, "nft", ("", {}, [5e4], LIMITED | {"received": 1000, "ns_per_packet": 900}),
          ("tenth", {}, [45e3], LIMITED | fate | {"received": 900, "ns_per_packet": 800}))
    pair, text = judged(fwdlab, "nft", 1)
    assert (pair["verdict"], pair["metric"], pair["change_ns"]) == ("worse", "forwarded_pps", None)
    assert "lost at least 10.0% of the frames" in text


@pytest.mark.parametrize("params, before, after, status", [
    ({"rate": "max"}, {}, {"dut_ring_full": 300}, 0),
    ({"rate": "max"}, {"netfilter": 100}, {"netfilter": 120}, 0),
    ({"measure": "load", "rate": "50k"}, {}, {"dut_ring_full": 5}, 0),
    ({"measure": "load", "rate": "50k"}, {}, {"dut_ring_full": 300}, 1),
    ({"measure": "flood", "rate": "1k"}, {}, {"fast_path": 900}, 0),
], ids="overload both-filter stall set-load flood".split())
def test_which_losses_are_a_regression_in_one_repeat(fwdlab, params, before, after, status):
    def cell(name, drops):
        lost = sum(drops.values())
        return name, params, [1000 - lost], {"received": 1000 - lost, "drops": drops,
                                             "loss_ratio": lost / 1000, "valid_survival": 1}
    along(fwdlab, "x", cell("a", before), cell("b", after))
    assert judged(fwdlab, "x", status)[0]["verdict"] == ("worse" if status else "noisy")


def search(value, lower, upper):
    return value, {"measure": "throughput"}, [lower] * 3, {
        "metric": "pdr_pps", "pdr_upper_pps": upper, "limited_by": "dut"}


def test_a_search_with_no_result_is_a_regression(fwdlab):
    along(fwdlab, "nft", search("", 5e4, None), search("tenth", None, 1e3))
    pair, text = judged(fwdlab, "nft", 1)
    assert pair["verdict"] == "worse" and "pdr_pps, and the candidate has none" in text
    assert "to nft=tenth leaves no result." in report(fwdlab, "a")["sections"][0]["findings"][1]


def test_another_clock_has_no_result_and_is_no_regression(fwdlab):
    write(fwdlab, "a", repeats(0, {"clock": "time"}, [5e5]))
    write(fwdlab, "b", repeats(0, {"clock": "instructions"}, [None]))
    assert "did not measure" in fwdlab("compare", "a", "b", status=2).stderr


def test_brackets_that_overlap_prove_nothing(fwdlab):
    along(fwdlab, "rate", search("100k", 20e3, 24e3), search("90k", 18e3, 21.6e3))
    pair, text = judged(fwdlab, "rate", 0)
    assert (pair["verdict"], pair["repeats_needed"]) == ("noisy", None) and "lower their" in text
    assert pair["interval_percent"] == pytest.approx([100 * (18 / 24 - 1), 100 * (21.6 / 20 - 1)])
    assert "no proven change" in fwdlab("show", "a").stdout


def test_brackets_that_lie_apart_do(fwdlab):
    along(fwdlab, "nft", search("", 20e3, 24e3), search("slow", 10e3, 12e3))
    assert judged(fwdlab, "nft", 1)[0]["verdict"] == "slower"


@pytest.mark.parametrize("load, verdict", [(5e4, "slower"), (4e4, "unknown")])
def test_cpu_time_is_compared_at_equal_loads_only(fwdlab, load, verdict):
    along(fwdlab, "src", ("valid", {}, [5e4] * 2, LIMITED | {"ns_per_packet": 900}),
          ("random", {}, [load] * 2, LIMITED | {"ns_per_packet": 1100, "offered_pps": load}))
    pair, text = judged(fwdlab, "src", int(verdict == "slower"))
    assert pair["verdict"] == verdict and ("unequal loads" in text) == (verdict == "unknown")


def test_shares_change_in_points_and_stay_between_none_and_all(fwdlab):
    flood, survival = {"measure": "flood"}, {"metric": "valid_survival"}
    along(fwdlab, "x", ("a", flood, [0.75, 0.8, 0.85], survival), ("b", flood, [0.8, 1], survival))
    assert " +9.5 points -46.7 to +20.1 points " in judged(fwdlab, "x", 0)[1]
    assert words(fwdlab("show", "a").stdout)[1:3] == [
        "a 3 79.9% (68.4% to 93.3%)", "b 2 89.4% (21.7% to 100%)"]
    cell = json.loads(fwdlab("show", "--json", "a").stdout)[1]
    assert cell["intervals"]["valid_survival"] == [0, 1]


def test_no_interval_goes_below_nothing(fwdlab):
    along(fwdlab, "x", ("a", {}, [0, 9e5], {}), ("b", {}, [1e5, 7e5], {}))
    assert judged(fwdlab, "x", 0)[0]["interval_percent"][0] == -100
    assert words(fwdlab("show", "a").stdout)[1] == "a 2 450 kpps -100% +1271%"


def test_a_value_that_is_listed_twice_is_compared_with_itself(fwdlab):
    along(fwdlab, "rules", ("0", {}, [999, 1001, 1000], {}), ("0", {}, [1000, 1002, 999], {}),
          plan={"grids": [{"rules": ["0", "0"]}]})
    assert judged(fwdlab, "rules", 0)[0]["verdict"] == "same"
    assert "Against rules=0" in fwdlab("show", "a").stdout


def test_rulesets_differ_in_a_few_words(fwdlab):
    def cell(name, element, port):
        rules = " ".join(f"udp dport {number} drop" for number in [*range(40), port, *range(40)])
        text = f"table ip t {{ set bad {{ elements = {{ 10.0.0.1, {element} }} }} {rules} }}"
        return name, {}, [100] * 2, {"dut": {"nft": text}}
    along(fwdlab, "nft", cell("a", "10.0.0.2", 53), cell("b", "10.0.0.3, 10.0.0.4", 123))
    assert fwdlab("compare", "a", "--by", "nft").stdout.splitlines()[-2:] == [
        "dut.nft: … = { 10.0.0.1, 10.0.0.2 } } udp … → … = { 10.0.0.1, 10.0.0.3, 10.0.0.4 } } "
        "udp …",
        "dut.nft: … drop udp dport 53 drop udp dport … → … drop udp dport 123 drop udp dport …"]


def test_the_bars_and_the_table_move_as_the_sentence_says(fwdlab):
    """The medians rise from 516 to 541 kpps, and the means fall."""
    along(fwdlab, "x", ("a", {}, [510e3, 516e3, 640e3], {}), ("b", {}, [480e3, 541e3, 555e3], {}))
    [section] = report(fwdlab, "a")["sections"]
    before, after = (cell["means"]["forwarded_pps"][0] for cell in section["cells"])
    assert f"Measured {100 * (after / before - 1):+.1f}%" in section["findings"][1]
    assert [cell["texts"]["forwarded_pps"] for cell in section["cells"]] == ["552 kpps", "524 kpps"]
    assert section["cells"][1]["against"]["change"] == "-5.1%"


def test_what_was_left_out_of_an_input_stands_under_the_results(fwdlab):
    everywhere, once = "t.txt: 2 multipath routes got one next hop", "\x1b[2J.pcap: 1 is left out"
    write(fwdlab, "a", *([record | {"input_notes": notes}
                          for record in repeats(cell, {"x": str(cell)}, [100, 101])]
                         for cell, notes in enumerate([[everywhere], [everywhere, once]])))
    lines = words(fwdlab("show", "a").stdout)
    assert lines[-2:] == [everywhere, r"[1] \x1b[2J.pcap: 1 is left out"] and "[1]" in lines[2]
    assert everywhere in fwdlab("compare", "a", "--by", "x").stdout
    assert everywhere in fwdlab("show", "--csv", "a").stdout
    assert report(fwdlab, "a")["cautions"] == [f"In all 2 cells, {everywhere}",
                                               f"In 1 of 2 cells, {once}"]


@pytest.mark.parametrize("broken", [
    repeats(0, {}, [9e5, 1e5], received=900, drops={"netfilter": 100}), repeats(0, {}, [None] * 2)],
    ids=["frames", "result"])
def test_bisect_finds_the_commit_that_lost_them(fwdlab, monkeypatch, broken):
    """No build works, so the bisection goes by the boots that are laid in its folder."""
    monkeypatch.delenv("SUDO_UID", raising=False)
    monkeypatch.setenv("FWDLAB_CACHE", str(fwdlab.folder / "cache"))
    monkeypatch.setenv("SHOP", str(fwdlab.folder))
    repository = Repository(fwdlab.folder / "linux", "broken " * 5)
    fwdlab(*repository.words, "--out", "out", status=1)
    for number, commit in enumerate(repository.ids):
        found = broken if number >= 3 else repeats(0, {}, [1e5, 9e5], received=1000)
        shutil.copytree(write(fwdlab, commit, found), fwdlab.folder / "out" / commit[:12] / "1")
    result = json.loads(fwdlab(*repository.words, "--out", "out", "--json").stdout)
    assert (result["outcome"], result["commit"]) == ("found", repository.ids[3])
