"""What compare and show make of the machine's changes between campaigns."""
import json
import os

import pytest
from campaigns import repeats, words, write

SPREAD = 0.999, 1, 1.001


def campaign(fwdlab, name, rate, nop_ns=None, cpu="one"):
    records = repeats(0, {}, [rate * factor for factor in SPREAD], dut={"cpu": cpu})
    host = {"host": {"nop_ns": nop_ns, "round_trip_ns": 100}} if nop_ns else {}
    write(fwdlab, name, [record | host for record in records])
    return name


def pair(fwdlab, *names, status=0):
    return json.loads(fwdlab("compare", "--json", *names, status=status).stdout)["pairs"][0]


def test_a_slowdown_counts_unless_the_machine_slowed_down_as_much(fwdlab):
    before = campaign(fwdlab, "before", 1000e3, 0.04)
    kernel = pair(fwdlab, before, campaign(fwdlab, "kernel", 800e3, 0.04), status=1)
    assert (kernel["verdict"], kernel["remark"]) == ("slower", None)
    machine = pair(fwdlab, before, campaign(fwdlab, "machine", 800e3, 0.04 * 1.25 ** 2))
    assert machine["verdict"] == "noisy" and machine["change_percent"] == pytest.approx(-20)
    assert "itself was slower for the candidate, which alone would make -20.0%" in machine["remark"]
    slower_cpu = campaign(fwdlab, "cpu", 800e3, 0.04 * 1.25 ** 2, cpu="another")
    assert pair(fwdlab, before, slower_cpu, status=1)["verdict"] == "slower"
    assert pair(fwdlab, before, campaign(fwdlab, "old", 800e3), status=1)["verdict"] == "slower"


def test_show_says_when_pooled_campaigns_disagree(fwdlab):
    rates = 700, 701, 560, 699, 703, 561, 700, 698
    names = [campaign(fwdlab, f"day{day}", rate * 1e3) for day, rate in enumerate(rates)]
    assert ("These 8 campaigns disagree: the forwarding rate is 560 kpps in day2, and 703 kpps in "
            "day4.") in " ".join(words(fwdlab("show", *names).stdout))
    assert "disagree" not in fwdlab("show", *names[:2], *names[3:5]).stdout


def test_campaigns_that_differ_no_more_than_their_repeats_do_not_disagree(fwdlab):
    write(fwdlab, "a", repeats(0, {}, [80, 100, 120]))
    write(fwdlab, "b", repeats(0, {}, [90, 110, 130]))
    assert "disagree" not in fwdlab("show", "a", "b").stdout


@pytest.mark.live
def test_a_record_says_how_fast_the_machine_was(fwdlab):
    output = fwdlab("run", "--json", "measure=lookup", "duration=200ms", "repeats=1").stdout
    record = json.loads(output)
    host = record["host"]
    assert len(set(record["slices"]["round"])) >= 40  # it was probed after each
    assert host["nop_ns"] > 0
    if len(os.sched_getaffinity(0)) > 1:
        assert host["round_trip_ns"] > 10 * host["nop_ns"]
    else:
        assert host["round_trip_ns"] is None
