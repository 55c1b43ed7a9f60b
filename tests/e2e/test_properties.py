"""Random combinations of keys, against routers whose truth is known.

FWDLAB_CASES=100-399 runs the cases with those seeds. A seed always gives the same keys.
"""
import math
import os
import random

import pytest
from test_router import ruleset

pytestmark = pytest.mark.live

FIRST, LAST = map(int, os.environ.get("FWDLAB_CASES", "1-3").split("-"))
SECONDS = 0.1
VALID_PPS = 2000  # beside a flood


class Case:
    def __init__(self, seed):
        draw = random.Random(seed).choice
        self.measure = draw(["max", "throughput", "curve", "flood", "flood", "load"])
        self.router = draw(["plain", "filter", "policer", "policer", "shaper", "shaper"])
        self.family = draw([4, 6])
        self.size = draw([96, 128, 512, 1518, 64 if self.family == 4 else 100])
        self.rate = draw([6000, 8000, 12000])
        self.hits = draw([1, 1, 0.75, 0.5])
        self.both = self.measure != "flood" and draw([False, False, True])
        self.path = draw(["stack"] * 4 + ["xdp"])
        self.keys = [f"routes=view{self.family}:1k", f"proto={draw(['udp', 'tcp-syn', 'icmp'])}",
                     f"flows={draw(['', '', '1k'])}", f"src={draw(['valid', 'random'])}",
                     f"forward={self.path}", f"direction={'both' if self.both else 'one-way'}",
                     f"duration={SECONDS}s", f"warmup={SECONDS}s"]
        if self.router != "shaper" and draw([False, False, True]):
            self.size = "imix"
        self.dropped_tenths = draw([1, 3, 5])
        # The limit is well below the load that meets it, and the bucket lasts for part of a trial.
        load = self.rate * self.hits / (2 if self.both else 1)
        self.limit_pps = round(draw([0.4, 0.6]) * load, -1)
        self.bucket = draw([12, 25, max(12, round((load - self.limit_pps) * SECONDS / 2))])
        self.queue = draw([10, 60, 5000])

    def router_keys(self, fwdlab):
        if self.router == "filter":
            return [ruleset(fwdlab, f"numgen inc mod 10 < {self.dropped_tenths} drop")]
        if self.router == "policer":
            return [ruleset(fwdlab, f"limit rate over {self.limit_pps:.0f}/second "
                                    f"burst {self.bucket} packets drop")]
        if self.router == "shaper":
            size = self.size - 4
            return [f"qdisc=tbf rate {8 * size * self.limit_pps:.0f} burst {size * self.bucket} "
                    f"limit {size * self.queue}"]
        return []

    def traffic_keys(self):
        if self.measure == "flood":
            return [f"rate={VALID_PPS}", f"size={self.size}", f"flood.size={self.size}",
                    f"flood.rate={self.rate}", f"flood.hits={self.hits}"]
        return [f"rate={self.rate}", f"size={self.size}", f"hits={self.hits}"]

    @property
    def acting(self):
        """XDP passes by netfilter and the qdisc."""
        return "plain" if self.path == "xdp" else self.router

    @property
    def cause(self):
        return {"plain": None, "shaper": "qdisc"}.get(self.acting, "netfilter")

    def forwarded(self, there_pps, back_pps=0):
        """The truth, for these rates of frames that have a route."""
        return {"plain": there_pps + back_pps,
                "filter": (there_pps + back_pps) * (1 - self.dropped_tenths / 10),
                "policer": min(there_pps + back_pps, self.limit_pps),
                "shaper": min(there_pps, self.limit_pps) + back_pps}[self.acting]


def about(pps, share=0.03):
    """A rate is known to a few frames in the part of a trial that follows a bucket's end."""
    return pytest.approx(pps, abs=share * pps + 8 / SECONDS)


def check_counts(case, metrics):
    for counts in metrics, *metrics.get("streams", []):
        assert counts["sent"] == counts["received"] + counts["lost"]
        assert counts["corrupted"] == counts["duplicated"] == 0
        if "drops" in counts:
            assert counts["unexplained"] == 0
            assert counts["drops"] == ({case.cause: counts["lost"]} if counts["lost"] else {})
    unforwarded = metrics["lost"] + metrics["excess"]
    assert metrics["loss_ratio"] == pytest.approx(unforwarded / metrics["sent"], abs=0.005)


def routed_pps(metrics):
    """In each direction."""
    return [stream["sent"] / metrics["seconds"] for stream in metrics.get("streams", [metrics])]


def check_trial(case, metrics):
    check_counts(case, metrics)
    assert metrics["offered_pps"] == pytest.approx(metrics["load_pps"], rel=0.002)
    assert metrics["forwarded_pps"] == about(case.forwarded(*routed_pps(metrics)))
    assert metrics["forwarded_pps"] <= metrics["processed_pps"] <= 1.01 * metrics["offered_pps"]


def check_max(case, metrics, load):
    check_counts(case, metrics)
    assert metrics["forwarded_pps"] == about(load["forwarded_pps"], 0.1 if case.hits < 1 else 0.04)
    assert metrics["limited_by"] == ("dut" if case.acting in ("policer", "shaper") else "tester")


def check_throughput(case, metrics, load):
    routed = routed_pps(load)
    if case.acting == "filter":
        assert metrics["pdr_pps"] is None
        return
    truth = {"plain": sum(routed), "policer": case.limit_pps,
             "shaper": case.limit_pps * sum(routed) / routed[0]}[case.acting]
    assert metrics["pdr_pps"] == about(truth, 0.15 if case.hits < 1 else 0.06)
    assert metrics["limited_by"] == ("tester" if case.acting == "plain" else "dut")


def check_curve(case, metrics, load):
    check_trial(case, metrics)
    for percent, loss in metrics["loss_at"].items():
        routed = [pps * int(percent) / 100 for pps in routed_pps(load)]
        if loss is not None:
            assert sum(routed) * (1 - loss) == about(case.forwarded(*routed),
                                                     0.15 if case.hits < 1 else 0.04)


def check_flood(case, metrics):
    check_counts(case, metrics)
    routed = VALID_PPS + metrics["streams"][1]["sent"] / SECONDS
    assert metrics["offered_pps"] == about(VALID_PPS + case.rate)
    assert metrics["forwarded_pps"] == about(case.forwarded(routed), 0.06)
    stored = {"policer": case.bucket, "shaper": case.bucket + case.queue}.get(case.acting, 0)
    least = case.forwarded(routed) / routed
    most = min(1, least + stored / (routed * SECONDS))
    chance = 4 * math.sqrt(0.25 / (VALID_PPS * SECONDS))
    assert least - chance <= metrics["valid_survival"] <= most + chance
    assert metrics["gave_way"] in (None, case.cause)
    assert case.acting not in ("plain", "filter") or metrics["gave_way"] is None


@pytest.mark.parametrize("seed", range(FIRST, LAST + 1))
def test_measures_find_the_truth_and_agree(fwdlab, seed):
    case = Case(seed)
    keys = case.keys + case.router_keys(fwdlab) + case.traffic_keys()
    print(case.measure, *keys, vars(case))
    if case.measure == "flood":
        check_flood(case, fwdlab.metrics(*keys))
        return
    load = fwdlab.metrics(*keys, "measure=load")
    check_trial(case, load)
    if case.measure == "throughput":
        keys += f"duration_sum={SECONDS}s", "min_rate=500", "width=4%"
    check = {"max": check_max, "throughput": check_throughput, "curve": check_curve}
    if case.measure in check:
        check[case.measure](case, fwdlab.metrics(*keys, f"measure={case.measure}"), load)
