"""When frames are sent: a trial's lead-in, and streams side by side."""

import pytest
from agents import sealed_agent
from conftest import BUILD
from test_frames import capture

pytestmark = pytest.mark.live


def test_a_policer_passes_the_same_share_of_valid_frames_as_of_a_flood(fwdlab):
    rules = fwdlab.write("limit.nft", "table ip t { chain c { type filter hook forward priority 0;"
                                      " limit rate over 8000/second burst 40 packets drop; }; }")
    metrics = fwdlab.metrics(f"nft={rules}", "rate=2k", "flood.rate=18k", "duration=500ms")
    assert metrics["valid_survival"] == pytest.approx(0.4, abs=0.08)  # five sigma of 1,000 frames


def test_two_streams_are_evenly_spaced_together_and_in_no_fixed_order(fwdlab):
    frames = capture(fwdlab, "direction=both", "rate=1k", fields=["frame.time_relative", "ip.dst"])
    assert [float(time) for time, _ in frames] == pytest.approx(
        [i / 1000 for i in range(1000)], abs=2e-9)
    back = [destination == "252.97.32.2" for _, destination in frames]
    assert sum(back) == 500 and 200 < sum(back[::2]) < 300


def test_a_lead_in_is_counted_and_not_timed_and_trials_leave_each_other_no_bytes():
    stream = dict(sources="240.0.0.0/4", seed=1, zipf=False, hits=1.0, protocol=0, flows=0,
                  frame_bytes=1518, rate_pps=1e4, frames=1000, duration_ns=10**8,
                  gateway_mac="02:00:00:00:00:01")
    timeline = dict(slot_ns=2 * 10**7, slots=6, latency_from=0, latency_end=6)
    with sealed_agent(BUILD / "traffic-gen" / "fwdlab-gen") as ask:
        ask("open", cpus=1, frame_bytes=1518, ports=[{"kind": "loop"}])
        ask("destinations", bytes([241] + [0] * 15 + [8]), stream=0, family=4, unrouted=0)
        for mixed in True, False:
            [sent] = ask("trial", family=4, folded=True, streams=[{**stream, "mixed": mixed}],
                         lead_in_ns=2 * 10**7, timeline=timeline, quiet_ns=10**7)["streams"]
            [back] = sent["returns"]
            assert sent["sent"] == back["received"] == sum(back["arrivals"]) > 0
            assert back["timeline"] == sent["timeline"]
            assert sum(back["latency"]["buckets"][1::2]) == sum(sent["timeline"][1:])
