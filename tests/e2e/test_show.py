"""fwdlab show, on campaigns whose contents are known."""
import csv
import io
import json

import pytest
from campaigns import repeats, spoiled, words, write


def cells(fwdlab, *folders):
    return json.loads(fwdlab("show", "--json", *folders).stdout)


def sheet(fwdlab, *folders):
    return list(csv.DictReader(io.StringIO(fwdlab("show", "--csv", *folders).stdout)))


def test_the_table_has_the_varying_keys_rate_loss_causes_and_latency(fwdlab):
    latency = {"p50": 18000, "p99": 1.2e6}
    write(fwdlab, "a",
          repeats(1, {"src": "random", "size": "64"}, [4e5] * 3, loss_ratio=0.25, unexplained=10,
                  latency_ns=latency, drops={"rp_filter": 30, "dut_ring_full": 60, "no_route": 0}),
          repeats(0, {"src": "valid", "size": "64"}, [612e3, 600e3, 624e3], loss_ratio=0,
                  latency_ns=None, drops={}))
    assert words(fwdlab("show", "a").stdout)[:3] == [
        "src n forwarded latency p50 p99 loss lost to",
        "valid 3 612 kpps ±5.0% - - 0%",
        "random 3 400 kpps ±0.0% 18.0 µs 1.20 ms 25.0% "
        "dut_ring_full 60%, rp_filter 30%, unexplained 10%"]


def test_max_shows_overload_and_light_latency_in_place_of_its_best_trials(fwdlab):
    write(fwdlab, "a", repeats(0, {}, [555e3], overload_pps=310e3, loss_ratio=0.58,
                               drops={"dut_ring_full": 9}, latency_ns={"p50": 5e5, "p99": 6e5},
                               light_latency_ns={"p50": 12e3, "p99": 30e3}))
    assert words(fwdlab("show", "a").stdout)[:2] == [
        "n forwarded under overload light latency p50 p99",
        "1 555 kpps 310 kpps 12.0 µs 30.0 µs"]
    write(fwdlab, "b", repeats(0, {}, [1], overload_pps=1, drops={"dut_ring_full": 9, "qdisc": 1}))
    assert "dut_ring_full 90%, qdisc 10%" in fwdlab("show", "b").stdout


def test_headings_and_columns_name_only_the_keys_that_were_asked_for(fwdlab):
    grids = [{"measure": ["load"], "rate": ["2k"], "routes": ["view4:1", "view6:1"]},
             {"measure": ["flood"]}]
    load = {"measure": "load", "rate": "2k", "dst": "table"}
    write(fwdlab, "a", repeats(0, load | {"routes": "view4:1", "size": "64"}, [1]),
          repeats(1, load | {"routes": "view6:1", "size": "78"}, [1]),
          repeats(2, {"measure": "flood", "rate": "1k", "dst": "valid", "flood.hits": "1"}, [1]),
          plan={"grids": grids})
    lines = words(fwdlab("show", "a").stdout)
    assert (lines[0], lines[2]) == ("measure=load rate=2k", "routes n forwarded")
    assert "measure=flood" in lines


def test_a_default_that_differs_between_pooled_testbeds_keeps_its_column(fwdlab):
    for cores in "48":
        write(fwdlab, cores, repeats(0, {"dut_cores": cores}, [1]), plan={"grids": [{}]})
    assert words(fwdlab("show", "4", "8").stdout)[0] == "dut_cores n forwarded"


def test_a_floods_note_is_the_typical_repeats_and_recovery_claims_no_more_than_it_knows(fwdlab):
    records = repeats(0, {"measure": "flood"}, [0.2, 0.1, 0.3], "valid_survival", recovery_ms=0)
    for record in records:
        record["note"] = f"{record['metrics']['valid_survival']} survived."
    records[1]["metrics"]["recovery_ms"] = None
    write(fwdlab, "a", records)
    lines = words(fwdlab("show", "a").stdout)
    assert lines[1].startswith("3 [1][2] 18.2% (4.57% to 72.2%)") and lines[1].endswith("<10 ms")
    assert lines[-2] == "[1] 0.2 survived." and "never recovered" in lines[-1]


def test_a_rare_loss_is_explained_and_sysctl_titles_are_short_where_clear(fwdlab):
    keys = ["sysctl.net.ipv4.ip_early_demux", "sysctl.all.rp_filter", "sysctl.in.rp_filter"]
    rare = repeats(0, dict.fromkeys(keys, "0"), [100] * 3, loss_ratio=0)
    rare[1]["metrics"] |= {"loss_ratio": 0.1, "drops": {"neighbor": 5}}
    write(fwdlab, "a", rare, repeats(1, dict.fromkeys(keys, "1"), [100]))
    assert words(fwdlab("show", "a").stdout)[:2] == [
        "ip_early_demux sysctl.all.rp_filter sysctl.in.rp_filter n forwarded loss lost to",
        "0 0 0 3 100 pps ±0.0% 0% neighbor (in 1 of 3)"]


def test_spoiled_repeats_are_marked_and_stay_out_of_the_statistics(fwdlab):
    write(fwdlab, "a", repeats(0, {"x": "a"}, [100, 102]),
          spoiled(0, {"x": "a"}, "invalid", "the tester fell short", repeat=3),
          spoiled(1, {"x": "b"}, "failed", "the DUT hung"))
    lines = words(fwdlab("show", "a").stdout)
    assert lines[1:3] == ["a 2/3 [1] 101 pps ±13%", "b failed [2] -"]
    assert lines[-2:] == ["[1] invalid: the tester fell short", "[2] failed: the DUT hung"]
    good, bad = cells(fwdlab, "a")
    assert (good["status"], good["n"], good["metrics"]) == ("ok", 2, {"forwarded_pps": 101})
    assert good["left_out"] == [
        {"repeat": 3, "status": "invalid", "reason": "the tester fell short"}]
    assert (bad["status"], bad["reason"], bad["metrics"]) == ("failed", "the DUT hung", {})


def test_the_newest_record_counts_and_equal_params_stay_apart(fwdlab):
    write(fwdlab, "a", spoiled(0, {"rules": "0"}, "failed", "no"), repeats(2, {"rules": "0"}, [3]),
          repeats(1, {"rules": "1"}, [2]), repeats(0, {"rules": "0"}, [1]))
    assert [(cell["metrics"]["forwarded_pps"], cell["left_out"]) for cell in cells(fwdlab, "a")] \
        == [(1, []), (2, []), (3, [])]


def test_records_without_a_cell_group_by_params(fwdlab):
    folder = write(fwdlab, "a", repeats(None, {"x": "1", "y": "2"}, [1, 2])[:1],
                   repeats(None, {"x": "2"}, [9]), repeats(None, {"y": "2", "x": "1"}, [1, 2])[1:])
    assert [cell["n"] for cell in cells(fwdlab, folder / "records.jsonl")] == [2, 1]


def test_folders_pool_their_repeats_only_within_one_plan(fwdlab):
    write(fwdlab, "a", repeats(0, {}, [1, 2]), inputs={"table": "x"})
    write(fwdlab, "b", repeats(0, {}, [3, 4, 5]), inputs={"table": "x"})
    write(fwdlab, "c", repeats(0, {}, [7]), inputs={"table": "changed"})
    found = cells(fwdlab, "a", "b", "./a", "c")
    assert [(cell["n"], cell["metrics"]["forwarded_pps"]) for cell in found] == [(5, 3), (1, 7)]
    assert words(fwdlab("show", "a", "c").stdout)[2] == "c 1 7.00 pps"


def test_pooling_different_kernels_is_pointed_out(fwdlab):
    for kernel in "6.1", "6.12":
        write(fwdlab, kernel, repeats(0, {}, [1], dut={"kernel": kernel}))
    assert "[1] These repeats ran on different kernels." in fwdlab("show", "6.1", "6.12").stdout


def test_one_limited_repeat_makes_a_lower_bound_in_every_format(fwdlab):
    records = repeats(0, {}, [9e5] * 3, limited_by="dut")
    records[2]["metrics"]["limited_by"] = "tester"
    write(fwdlab, "a", records)
    assert "≥900 kpps" in fwdlab("show", "a").stdout
    assert "≥900 kpps" in fwdlab("show", "--markdown", "a").stdout
    assert cells(fwdlab, "a")[0]["lower_bounds"] == ["forwarded_pps"]
    row, = sheet(fwdlab, "a")
    assert (row["lower_bounds"], row["limited_by"]) == ("forwarded_pps", "tester")


def test_each_measure_has_its_own_table(fwdlab):
    write(fwdlab, "a",
          repeats(0, {"measure": "throughput"}, [2e6], "pdr_pps", ndr_pps=1e6, limited_by="link",
                  ndr_limited_by="dut", latency_at={"50": {"p50": 9000}}),
          repeats(1, {"measure": "lookup"}, [{"p50": 620}], "instructions", {"emulated": True}))
    assert words(fwdlab("show", "a").stdout) == [
        "measure=throughput", "", "n NDR PDR latency at 50%", "1 1.00 Mpps ≥2.00 Mpps 9.00 µs", "",
        "NDR: the highest load with no loss, RFC 2544's throughput. PDR: the highest within "
        "loss_goal.",
        "≥ marks a lower bound: the limit was the link, not the DUT.", "",
        "measure=lookup", "", "n instructions", "1 emulated 620", "",
        "An emulated DUT's rates and times are not those of hardware."]


def test_notes_and_the_null_port_are_explained(fwdlab):
    records = repeats(0, {"lab": "null"}, [1.5e8], "offered_pps", forwarded_pps=None)
    records[0]["note"] = "Nothing came back."
    write(fwdlab, "a", records)
    text = fwdlab("show", "a").stdout
    assert words(text)[:2] == ["n offered", "1 [1] 150 Mpps"]
    assert "not a NIC's" in text and "[1] Nothing came back." in text


def test_json_and_csv_carry_every_key_and_metric(fwdlab):
    records = repeats(0, {"shortcuts": "on"}, [10, 20, 60], drops={}, novel={"deep": -1.5},
                      shortcuts=["early", "hint"], unmeasured=None, trials=[{"sent": 1}])
    records[0]["metrics"]["drops"] = {"no_route": 6}
    write(fwdlab, "a", records, repeats(1, {"sysctl.x": "1"}, [2 ** 40 + 1]))
    first, _ = cells(fwdlab, "a")
    assert first["metrics"] == {"forwarded_pps": 20, "drops": {"no_route": 0}, "unmeasured": None,
                                "novel": {"deep": -1.5}, "shortcuts": ["early", "hint"]}
    assert first["intervals"]["forwarded_pps"] == [0, pytest.approx(95.724, abs=0.001)]
    one, two = sheet(fwdlab, "a")
    assert (one["shortcuts"], one["metrics.shortcuts"]) == ("on", "early hint")
    assert (one["novel.deep"], one["unmeasured"], one["sysctl.x"]) == ("-1.5", "", "")
    assert (two["forwarded_pps"], two["forwarded_pps.low"]) == (str(2 ** 40 + 1), "")


def lookups(fwdlab, count):
    histogram = {"start_ns": 40, "width_ns": 10, "counts": [20, 50, 0, 20], "above": 10}
    write(fwdlab, "a", *(repeats(cell, {"measure": "lookup", "routes": f"view4:{cell}"},
                                 [{"p50": 55}], "lookup_ns", histogram=histogram)
                         for cell in range(count)))
    return fwdlab("show", "a").stdout


def test_many_histograms_would_bury_the_table(fwdlab):
    text = lookups(fwdlab, 3)
    assert "│" not in text
    assert text.endswith("\nThe histograms are in the report, and in fwdlab show --json.\n")


def test_the_histogram_fits_a_commit_message(fwdlab):
    bars = [line for line in lookups(fwdlab, 2).splitlines() if "│" in line]
    assert len(bars) == 2 * 5
    assert max(map(len, bars)) <= 72
    assert [(bar.split()[0], bar.count("▓"), bar.count("▓") + bar.count("░"), bar.split()[-1])
            for bar in bars[1:5]] == [("50", 30, 35, "50.0%"), ("60", 0, 35, "0.0%"),
                                      ("70", 12, 45, "20.0%"), (">80", 6, 50, "10.0%")]


def test_users_text_stays_text(fwdlab):
    values = ["=1+cmd|'x'", "\x1b[2J\n", '<b>*a*,"b"', "-5", " @x", "日本"]
    write(fwdlab, "a", *(repeats(cell, {"x": x}, [1]) for cell, x in enumerate(values)),
          title="\x07# title")
    table = fwdlab("show", "a").stdout
    assert "\x1b" not in table and "\x07" not in table and r"\x1b[2J\x0a  1" in table
    assert "日本" + " " * 9 + "1" in table
    markdown = fwdlab("show", "--markdown", "a").stdout
    assert r"=1+cmd\|'x'" in markdown and r"\<b\>\*a\*" in markdown
    assert [row["x"] for row in sheet(fwdlab, "a")] == [
        "'=1+cmd|'x'", r"\x1b[2J\x0a", '<b>*a*,"b"', "-5", "' @x", "日本"]
    assert [cell["params"]["x"] for cell in cells(fwdlab, "a")] == values


@pytest.mark.parametrize("edit, count", [
    (lambda text: text[:-20], 2),
    (lambda text: text[:-1], 3),
    (lambda text: text + "\0" * 100, 3),
    (lambda text: "\ufeff" + text.replace("\n", "\r\n\r\n"), 3)])
def test_a_torn_last_line_and_an_editors_habits_do_no_harm(fwdlab, edit, count):
    path = write(fwdlab, "a", repeats(0, {}, [1, 2, 3])) / "records.jsonl"
    path.write_text(edit(path.read_text()))
    assert cells(fwdlab, "a")[0]["n"] == count


@pytest.mark.parametrize("old, new, message", [
    ('"repeat": 2,', '"repeat": 2', "not JSON"),
    ('"repeat": 2,', '"repeat": "2",', '"repeat" must be a whole number'),
    ('2, "status": "ok"', '2, "status": "fine"', '"status" must be')])
def test_other_damage_is_named_by_file_and_line(fwdlab, old, new, message):
    path = write(fwdlab, "a", repeats(0, {}, [1, 2, 3])) / "records.jsonl"
    path.write_text(path.read_text().replace(old, new))
    done = fwdlab("show", "a", status=2)
    assert f"a/records.jsonl:2: {message}" in done.stderr and not done.stdout


def test_records_run_together_are_damage_and_not_a_torn_line(fwdlab):
    path = write(fwdlab, "a", repeats(0, {}, [1, 2, 3])) / "records.jsonl"
    path.write_text(path.read_text().replace("\n", "\r"))
    assert "a/records.jsonl:1: not JSON" in fwdlab("show", "a", status=2).stderr


@pytest.mark.parametrize("arguments, message", [
    (["future"], "has format 2"), (["absent"], "cannot read absent"), (["."], "not a campaign"),
    ([], "name a campaign"), (["--json", "--csv", "future"], "choose one")])
def test_bad_usage(fwdlab, arguments, message):
    write(fwdlab, "future", format=2)
    assert message in fwdlab("show", *arguments, status=2).stderr


def test_a_campaign_with_no_records_yet(fwdlab):
    write(fwdlab, "a")
    assert fwdlab("show", "a").stdout == "No records yet.\n"
    assert cells(fwdlab, "a") == []
