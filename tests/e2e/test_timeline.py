"""A trial's figures while it runs: under the progress bar, and in the timeline of a long load."""
import json
import os
import pty
import re
import subprocess
import time

import pytest

pytestmark = pytest.mark.live


def lines_of(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


@pytest.mark.slow
def test_a_long_load_keeps_each_second_and_frames_with_no_route_are_no_loss(fwdlab):
    record = fwdlab.record("rate=2k", "hits=50%", "duration=2s", "warmup=0", "--out", "out")
    rows = record["metrics"]["timeline"]
    assert [round(row["t_ms"], -3) for row in rows] == [0, 1000]
    for row in rows:
        assert row["offered_pps"] == pytest.approx(2000, rel=0.1)
        assert row["forwarded_pps"] == pytest.approx(1000, rel=0.15)
        assert row["loss_ratio"] == 0
        whole = record["metrics"]["latency_ns"]
        assert whole["min"] * 0.99 <= row["latency_ns"]["p50"] <= row["latency_ns"]["p99"]
        assert row["latency_ns"]["p99"] <= whole["max"] * 1.01
    [path] = fwdlab.folder.glob(f"*/{record['metrics']['timeline_file']}")
    assert lines_of(path) == [{"cell": 0, "repeat": 1, "params": record["params"]}, *rows]


def test_figures_show_in_mid_trial_and_a_kill_leaves_the_timeline(fwdlab):
    ours, theirs = pty.openpty()
    command = fwdlab.program, "run", "lab=loop", "rate=50k", "duration=30s", "warmup=0", "-o", "out"
    with subprocess.Popen(command, cwd=fwdlab.folder, stderr=theirs,
                          env=os.environ | {"TERM": "xterm"}) as process:
        os.close(theirs)
        shown, deadline = b"", time.monotonic() + 20
        pattern = rb"offered (\S+) kpps, forwarded (\S+) kpps, loss 0%, latency p50 [\d.]+ "
        while not (figures := re.search(pattern, shown)) and time.monotonic() < deadline:
            shown += os.read(ours, 65536)
        process.kill()
    os.close(ours)
    assert [float(rate) for rate in figures.groups()] == pytest.approx([50, 50], rel=0.1)
    assert (fwdlab.folder / "out/records.jsonl").read_text() == ""
    [path] = fwdlab.folder.glob("out/timelines/*.jsonl.part")
    head, row, *_ = lines_of(path)
    assert head["params"]["rate"] == "50k"
    assert row["forwarded_pps"] == pytest.approx(50e3, rel=0.1)
