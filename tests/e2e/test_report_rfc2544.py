"""The deviations that an RFC 2544 report states, and the results that it flags."""
import json

import pytest
import report_samples as samples
from campaigns import repeats, report, write

ALWAYS = ["26.2", "26.2", "26.4", "12", "11, 23", "26.5, 26.6"]


def deviations(fwdlab, **changes):
    return report(fwdlab, samples.rfc2544(fwdlab, **changes))["deviations"]


def test_a_full_run_on_cables_has_only_the_methods_deviations(fwdlab):
    assert [section for section, _ in deviations(fwdlab)] == ALWAYS


@pytest.mark.parametrize("changes, expected", [
    ({"duration": "1s"}, ["Trials lasted 1s, not 60 s", "The waits before and after trials of 1s",
                          "Bursts lasted at most 1s"]),
    ({"tester": {"link_bps": None}}, ["The links are virtual"]),
    ({"dut": {"ports": {"in": {"driver": "veth"}}}}, ["The DUT's ports are virtual"]),
    ({"lab": "nic:10Gbps"}, ["The ports, the cable and any DUT were modelled"]),
    ({"dut": {"emulated": True}}, ["The DUT was emulated"]),
    ({"sizes": (64, 128, 256, 512, 1518)},
     [f"There is no result for {test} at 1024, 1280 bytes"
      for test in ("throughput and latency", "frame loss rate", "back-to-back frames")]),
    ({"directions": ["one-way"]}, ["Traffic was not offered in both directions"]),
    ({"bursts": 3}, ["The longest burst was searched for fewer than 50 times"]),
    ({"bursts": 0}, ["There is no result for back-to-back frames."]),
    ({"loss_goal": "0.5%"}, ["Latency was taken at the load that loses up to 0.5%"]),
    ({"exceed_ratio": "50%"}, ["A load passed although up to 50%"]),
    ({"shortcuts": "on"}, ["The waits before and after trials of 60s", "The search ended failing"]),
    ({"rate": "50%"}, ["The highest load was 50%"]),
    ({"proto": "icmp", "pattern": "poisson"}, ["Frames carried icmp", "The gaps between frames"]),
], ids=str)
def test_each_deviation_comes_from_the_records(fwdlab, changes, expected):
    usual = deviations(fwdlab, name="usual")
    added = [sentence for section, sentence in deviations(fwdlab, **changes)
             if [section, sentence] not in usual]
    assert len(added) == len(expected) and all(map(str.startswith, added, expected)), added


def test_hardware_timestamps_are_those_of_probes(fwdlab):
    cell = search(0, "64", 1e5, hardware_latency_at={"100": {"p50": 900}})
    stated = str(report(fwdlab, write(fwdlab, "c", cell, title="RFC 2544"))["deviations"])
    assert "timed small probes" in stated and "in software" not in stated


def test_other_campaigns_keep_the_usual_report(fwdlab):
    assert report(fwdlab, samples.curve(fwdlab))["deviations"] is None


def flags(fwdlab, folder):
    return {(cell["params"].get("size"), cell["params"].get("direction")): cell["contradiction"]
            for section in report(fwdlab, folder)["sections"] for cell in section["cells"]
            if "contradiction" in cell}


def test_a_stall_is_flagged_and_its_neighbors_are_not(fwdlab):
    folder = samples.rfc2544(fwdlab)
    sentence = "Probably too low: a trial of the loss curve lost nothing at 481 kpps."
    assert flags(fwdlab, folder) == {("1280", "one-way"): sentence}
    assert "size=1280 direction=one-way" in report(fwdlab, folder)["cautions"][0]
    shown = fwdlab("show", folder).stdout
    assert f"[1] {sentence}" in shown
    assert [line.split()[0] for line in shown.splitlines() if " [1] " in line] == ["1280"]


def search(index, size, pps, trials=(), params=None, **metrics):
    keys = {"measure": "throughput", "size": size, "exceed_ratio": "0"} | (params or {})
    return repeats(index, keys, [pps], "ndr_pps", **{
        "pdr_pps": pps, "ndr_upper_pps": pps and 1.005 * pps, "ndr_limited_by": "dut",
        "trials": [samples.trial(pps or 1e3, 0 if pps else 0.1), *trials]} | metrics)


def curve(index, trial, **params):
    return repeats(index, {"measure": "curve", "size": "64"} | params, [1], trials=[trial])


@pytest.mark.parametrize("cells, expected", [
    ([search(0, "1024", 589e3), search(1, "1280", 142e3), search(2, "1518", 475e3)],
     "Probably too low: larger frames, of 1518 bytes, lost nothing at 475 kpps."),
    ([search(0, "64", 1e5, [samples.trial(2e5, 0)])],
     "Probably too low: a trial of the search lost nothing at 200 kpps."),
    ([search(0, "64", None), curve(1, samples.trial(2e5, 0))],
     "Probably too low: a trial of the loss curve lost nothing at 200 kpps."),
    ([search(0, "64", 1e5), curve(1, samples.trial(5e4, 1e-6))],
     "Not repeatable: a trial of the loss curve lost <0.001% at 50.0 kpps."),
    ([search(0, "64", 1e5, latency_loss_at={"10": 0, "50": 1e-6, "90": None})],
     "Not repeatable: a trial of the latency test lost <0.001% at 50.0 kpps."),
    ([search(0, "64", 1e5, latency_loss_at={"100": 0.04})],
     "Not repeatable: a trial of the latency test lost 4.00% at 100 kpps."),
    ([search(0, "64", 1e5, [samples.trial(1.005e5, 0.04)])], None),
    ([search(0, "64", 1e5, latency_loss_at={"100": 1e-6})], None),
    ([search(0, "64", 1e5), search(1, "128", 1.09e5)], None),
    ([search(0, "64", 1e5, ndr_limited_by="tester"), search(1, "128", 2e5)], None),
    ([search(0, "64", 1e5), curve(1, samples.trial(2e5, 0) | {"seconds": 1})], None),
    ([search(0, "64", 1e5), curve(1, samples.trial(5e4, 0.1) | {"discarded": "stalled"})], None),
    ([search(0, "64", 1e5), curve(1, samples.trial(2e5, 0), forward="xdp")], None),
    ([search(0, "64", 1e5, [samples.trial(2e5, 0)], {"exceed_ratio": "50%"})], None),
], ids=("larger own none curve latency gross above edge noise bound short spoiled other-dut "
        "majority").split())
def test_what_contradicts_a_throughput(fwdlab, cells, expected):
    assert list(flags(fwdlab, write(fwdlab, "c", *cells)).values()) == [expected] * bool(expected)


def test_the_rehearsal_has_the_cells_of_the_real_run(fwdlab):
    def cells(scenario):
        lines = fwdlab("run", scenario, "--dry-run", "--json").stdout.splitlines()
        return [json.loads(line)["params"] | dict.fromkeys(["duration", "duration_sum", "repeats"])
                for line in lines]
    assert len(cells("rfc2544")) == 35 and cells("rfc2544-rehearsal") == cells("rfc2544")
