"""What fwdlab report writes: its findings, its commands, and what it refuses."""
import os
import resource
import shlex
import signal
import subprocess

import pytest
import report_samples as samples
from campaigns import data_of, repeats, report, spoiled, words, write


def findings(fwdlab, *cells):
    [section] = report(fwdlab, write(fwdlab, "c", *cells))["sections"]
    return section["findings"]


def pair(before, after, limits=("dut", "dut"), **params):
    return [repeats(index, {"src": src} | params, values, limited_by=limits[index])
            for index, (src, values) in enumerate((("valid", before), ("random", after)))]


def test_one_cell_gives_its_median_and_interval(fwdlab):
    assert findings(fwdlab, repeats(0, {}, [594e3, 600e3, 606e3])) == [
        "The forwarding rate is 600 kpps; its 95% interval from 3 repeats is 585 kpps to 615 kpps."]


def test_equal_levels_are_no_range(fwdlab):
    assert findings(fwdlab, *pair([100.1e3], [100.2e3]))[0] == (
        "The forwarding rate is 100 kpps in each of 2 cells.")


def test_a_proven_change_agrees_with_compare(fwdlab):
    assert findings(fwdlab, *pair(samples.around(500e3), samples.around(400e3))) == [
        "The forwarding rate ranges from 400 kpps to 500 kpps.\n"
        "Lowest with src=random; highest with src=valid.",
        "Going from src=valid to src=random lowers the forwarding rate by 20.0% (500 ns more "
        "per packet).\nMeasured -20.0%; 95% interval -21.8% to -18.2%."]
    assert "-20.0% -21.8% to -18.2% +500 slower" in words(
        fwdlab("compare", "c", "--by", "src", status=1).stdout)[3]
    [change] = report(fwdlab, "c")["sections"][0]["axes"][0]["changes"]
    cost, low, high = change["cost"]
    assert [round(ns) for ns in (cost, low, high)] == [500, 444, 557]


@pytest.mark.parametrize("cells, expected", [
    (pair([400e3, 500e3, 600e3], [350e3, 450e3, 550e3]),
     "makes no proven difference to the forwarding rate.\nMeasured"),
    (pair([500e3, 500.1e3, 500.2e3], [501e3, 501.1e3, 501.2e3]),
     "raises the forwarding rate by 0.20% (3.99 ns less per packet)."),
    (pair([500e3, 501e3, 502e3], [501e3, 502e3, 503e3]),
     "moves the forwarding rate by less than 2%."),
    (pair([400e3], [500e3]),
     "showed a change of +25.0% (500 ns less per packet) in the forwarding rate.\n"
     "That is no proof"),
    (pair(samples.around(500e3), samples.around(400e3), ("dut", "tester")),
     "has an unknown effect on the forwarding rate.\nOne side is only a lower bound."),
    (pair(samples.around(400e3), samples.around(800e3), ("dut", "tester")),
     "raises the forwarding rate by at least 95.5%."),
    (pair(samples.around(500e3), samples.around(400e3), measure="load", rate="500k"),
     "lowers the forwarding rate by 20.0%."),
    (pair(samples.around(500e3), [0, 0, 0]), "lowers the forwarding rate by 100%."),
    (pair([0, 0, 0], samples.around(500e3)), "raises the forwarding rate from 0 pps to 500 kpps."),
], ids="noisy small same single bound above-bound set-load to-zero from-zero".split())
def test_findings_claim_no_more_than_the_evidence(fwdlab, cells, expected):
    assert findings(fwdlab, *cells)[1].startswith(f"Going from src=valid to src=random {expected}")


def test_findings_name_the_setting_and_what_changed_along(fwdlab):
    [section] = report(fwdlab, samples.kernels(fwdlab))["sections"]
    assert [axis["key"] for axis in section["axes"] if not axis["free"]] == ["family"]
    assert section["findings"][2] == (
        "Going from mitigations=off to mitigations=auto raises the lookup time by 50.0% (200 ns "
        "more per lookup), with routes=view6:40k kernel=6.0 (debian:bullseye).\nMeasured +50.0%; "
        "95% interval +43.9% to +56.3%. This is the largest proven change of 7 comparisons, all "
        "worse. Over its 7 pairs, mitigations=auto averages +42.4% (127 ns more per lookup): "
        "slower.")
    assert "to routes=view6:40k family=6 raises" in section["findings"][3]


def test_instructions_are_neither_time_nor_marked_as_emulated(fwdlab):
    data = report(fwdlab, samples.instructions(fwdlab))
    assert data["sections"][0]["findings"][1].startswith(
        "Going from mitigations=off to mitigations=auto showed a change of +5.3% (33 more per "
        "lookup) in the instruction count.\n")
    assert data["cautions"] == []


def test_labels_of_their_own_stand_for_the_cells_keys(fwdlab):
    cells = [repeats(index, {"nft": nft, "forward": forward, "label": label}, samples.around(rate))
             for index, (nft, forward, label, rate) in enumerate(
                 (("a", "stack", "none", 5e5), ("b", "stack", "rpf", 6e5),
                  ("a", "xdp", "list", 9e5)))]
    assert [text.split(" raises")[0] for text in findings(fwdlab, *cells)[1:]] == [
        "Going from label=none to label=list"]
    assert words(fwdlab("show", "c").stdout)[0] == "label n forwarded"


@pytest.mark.parametrize("drops, cost", [(5, 500), (500, None)])
def test_a_firewall_that_drops_a_few_frames_still_has_a_cost(fwdlab, drops, cost):
    write(fwdlab, "c", repeats(0, {"nft": ""}, samples.around(5e5), received=1000, drops={}),
          repeats(1, {"nft": "edge"}, samples.around(4e5), received=1000,
                  drops={"netfilter": drops}, processed_pps=400 * (1000 + drops)))
    [change] = report(fwdlab, "c")["sections"][0]["axes"][0]["changes"]
    assert change["verdict"] == "worse"
    assert change["cost"][0] == (cost and pytest.approx(cost, 0.01))


def test_cautions(fwdlab):
    data = report(fwdlab, samples.marked(fwdlab))
    assert [caution.partition("\n")[0] for caution in data["cautions"]] == [
        "In 1 of 5 cells, there is no result (invalid).",
        "In 1 of 5 cells, there is no result (skipped).",
        "In 1 of 5 cells, the result is a lower bound (≥), since the tester or the link was the "
        "limit.",
        "In 1 of 5 cells, the DUT was emulated."]
    assert "only one side was emulated" in data["sections"][0]["findings"][1]


def test_campaigns_without_a_valid_record(fwdlab):
    assert report(fwdlab, write(fwdlab, "empty"))["cautions"] == ["There are no records yet."]
    data = report(fwdlab, write(fwdlab, "bad", spoiled(0, {}, "failed", "a panic"),
                                plan={"cells": 3}))
    assert data["sections"][0]["findings"] == []
    assert data["cautions"] == [
        "Only 1 of the 3 planned cells were recorded.",
        "In the only cell, there is no result (failed).\nThe reason: a panic"]


def test_campaigns_with_the_same_keys_are_told_apart_by_folder(fwdlab):
    for name, rate in (("old", 500e3), ("new", 400e3)):
        write(fwdlab, name, repeats(0, {}, samples.around(rate)), inputs={"router.o": name})
    assert report(fwdlab, "old", "new")["sections"][0]["findings"][1].startswith(
        "Going from campaign=old to campaign=new lowers the forwarding rate by 20.0%")


def test_trials_come_from_the_typical_repeat_of_pooled_folders(fwdlab):
    for name, rate in (("a", 100), ("b", 200), ("c", 300)):
        trial = {"offered_pps": 400, "forwarded_pps": rate, "loss_ratio": 1 - rate / 400}
        write(fwdlab, name, repeats(0, {}, [rate], trials=[trial]))
    [cell] = report(fwdlab, "a", "b", "c")["sections"][0]["cells"]
    assert cell["trials"] == [[400, 200, 0.5, False]]


def test_trials_come_through_a_pipe(fwdlab):
    fwdlab("report", "/dev/stdin", "--out", "r.html",
           input=(samples.curve(fwdlab) / "records.jsonl").read_text())
    assert len(data_of(fwdlab.folder / "r.html")["sections"][0]["cells"][0]["trials"]) == 4


def test_a_cells_command_has_the_keys_that_were_asked_for(fwdlab):
    """A lab file's own default is all its cores, so dut_cores=1 does not go without saying."""
    params = {"lab": "bench.lua", "dut_cores": "1", "size": "64"}
    grid = {"lab": ["bench.lua"], "dut_cores": ["1"]}
    [section] = report(fwdlab, write(fwdlab, "c", repeats(0, params, [1]),
                                     plan={"grids": [grid]}))["sections"]
    assert section["cells"][0]["command"] == "fwdlab run lab=bench.lua dut_cores=1"


def test_the_command_survives_a_shell(fwdlab):
    command = ["fwdlab", "run", "my file.lua", "cmdline=a 'b' $(c) `d` \\ \"e\";\n*", "", "é={1,2}"]
    [plan] = report(fwdlab, write(fwdlab, "c", command=command))["plans"]
    assert shlex.split(plan["command"]) == command
    echoed = subprocess.check_output(["sh", "-c", "printf '%s\\0' " + plan["command"]], text=True)
    assert echoed.split("\0")[:-1] == command


def flame_of(fwdlab, folder):
    [cell] = report(fwdlab, folder)["sections"][0]["cells"]
    return cell.get("flame") or cell["flame_error"]


def test_a_flame_graph_is_read_from_the_folder(fwdlab):
    flame = flame_of(fwdlab, samples.profiled(fwdlab))
    assert flame["samples"] == 1000 and ["ip_forward", 2, 550, 450] in flame["frames"]


@pytest.mark.parametrize("path, why", [
    ("../outside/stacks", "outside the campaign's folder"),
    ("profiles/../../outside/stacks", "outside the campaign's folder"),
    ("{scratch}/outside/stacks", "outside the campaign's folder"),
    ("file-link", "not a plain file"),
    ("folder-link/stacks", "not a plain folder"),
    ("pipe", "not a plain file"),
    ("profiles", "not a plain file"),
    ("absent", "No such file"),
    ("campaign.json", "line 1: it does not end with a number"),
])
def test_a_profile_stays_inside_its_folder(fwdlab, path, why):
    (fwdlab.folder / "outside").mkdir()
    fwdlab.write("outside/stacks", "not_for_the_report 1\n")
    folder = samples.profiled(fwdlab, path.format(scratch=fwdlab.folder))
    (folder / "file-link").symlink_to("../outside/stacks")
    (folder / "folder-link").symlink_to("../outside")
    os.mkfifo(folder / "pipe")
    assert why in flame_of(fwdlab, folder)
    assert "not_for_the_report" not in (folder / "report.html").read_text()


def test_it_writes_one_file_and_replaces_only_a_page(fwdlab):
    folder = samples.curve(fwdlab)
    assert fwdlab("report", "curve").stdout == fwdlab("report", "curve").stdout
    assert sorted(os.listdir(folder)) == ["campaign.json", "records.jsonl", "report.html"]
    records = (folder / "records.jsonl").read_text()
    assert "not a report" in fwdlab("report", "curve", "-o", "curve/records.jsonl", status=2).stderr
    assert (folder / "records.jsonl").read_text() == records
    (fwdlab.folder / "link.html").symlink_to("elsewhere.html")
    assert "symbolic link" in fwdlab("report", "curve", "--out", "link.html", status=2).stderr
    assert not (fwdlab.folder / "elsewhere.html").exists()


def test_a_failed_write_leaves_nothing(fwdlab):
    def limit_files():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))
    folder = samples.curve(fwdlab)
    assert "cannot write" in fwdlab("report", folder, status=2, preexec_fn=limit_files).stderr
    assert not (folder / "report.html").exists()


def test_a_file_of_records_needs_out(fwdlab):
    records = samples.curve(fwdlab) / "records.jsonl"
    assert "--out" in fwdlab("report", records, status=2).stderr
    assert len(report(fwdlab, records, "--out", "r.html")["sections"][0]["cells"]) == 1


def test_bad_usage(fwdlab):
    assert "name a campaign's folder" in fwdlab("report", status=2).stderr
    assert "absent" in fwdlab("report", "absent", status=2).stderr


@pytest.mark.parametrize("clock, warned", [("time", True), ("instructions", False)])
def test_a_count_of_instructions_cannot_drift(fwdlab, clock, warned):
    cells = [[record | {"time": f"2027-01-02T09:0{index}:00Z"} for record in repeats(
        index, {"clock": clock, "rules": str(index)}, [{"p50": 500 + 100 * index}] * 2,
        "instructions")] for index in range(2)]
    assert ("drift" in findings(fwdlab, *cells)[1]) == warned
