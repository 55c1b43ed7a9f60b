"""The CPU's counters for each packet, with perf's software events in their places."""
import os

import pytest


@pytest.mark.live
def test_events_are_counted_for_each_packet(fwdlab):
    environment = os.environ | {"FWDLAB_TEST_SOFTWARE_EVENTS": "1"}
    metrics = fwdlab.metrics("measure=load", "rate=max", "duration=200ms", env=environment)
    # The CPU clock stands for cycles, and page faults, which a kernel thread has not, for misses.
    assert metrics["cycles_per_packet"] == pytest.approx(metrics["ns_per_packet"], rel=0.2)
    assert metrics["cache_misses_per_packet"] is None
