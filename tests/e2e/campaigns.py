"""Writes campaigns with known contents, for the tests of show and compare."""
import itertools
import json
import random

COSTS_NS = {"routes=view4:1M": 480, "nft=conntrack": 300, "rules=1": 15}


def repeats(cell, params, values, metric="forwarded_pps", dut=None, **metrics):
    """An ok record for each of the values."""
    return [{"cell": cell, "params": {"measure": "max"} | params, "repeat": repeat, "status": "ok",
             "reason": None, "metrics": {metric: value} | metrics, "dut": dut}
            for repeat, value in enumerate(values, 1)]


def spoiled(cell, params, status, reason, repeat=1):
    return [{"cell": cell, "params": {"measure": "max"} | params, "repeat": repeat,
             "status": status, "reason": reason, "metrics": {"forwarded_pps": 1}}]


def sliced(cell, params, repeat, times, group):
    rates = [round(1e9 / ns) for ns in times]
    mean = sum(times) / len(times)
    return {"cell": cell, "params": {"measure": "max"} | params, "repeat": repeat, "status": "ok",
            "metrics": {"forwarded_pps": round(1e9 / mean), "ns_per_packet": mean,
                        "lab_ns_per_packet": 0.4 * mean if repeat == 1 else None,
                        "limited_by": "dut"},
            "group": f"{group}-{repeat}",
            "slices": {"round": list(range(len(times))), "forwarded_pps": rates}}


def in_turns(count=5, group="a", **axes):
    """The machine's speed changes by a third between rounds, and routers differ by 0.2%."""
    noise = random.Random(group)
    cells = [dict(zip(axes, values)) for values in itertools.product(*axes.values())]
    for repeat in range(1, count + 1):
        slow_share = noise.random()
        machine = [1.2 if noise.random() < slow_share else 0.85 for _ in range(30)]
        for cell, params in enumerate(cells):
            ns = 1500 + sum(COSTS_NS.get(f"{key}={value}", 0) for key, value in params.items())
            ns += 900 * (params.get("src") == "random" and params.get("nft") == "conntrack")
            ns *= noise.gauss(1, 0.002)
            yield sliced(cell, params, repeat,
                         [ns * speed * noise.gauss(1, 0.005) for speed in machine], group)


def write(fwdlab, name, *cells, **header):
    folder = fwdlab.folder / name
    folder.mkdir()
    (folder / "campaign.json").write_text(json.dumps({"format": 1} | header))
    lines = [json.dumps(record) + "\n" for records in cells for record in records]
    (folder / "records.jsonl").write_text("".join(lines))
    return folder


def words(text):
    """The lines of a table, with single spaces."""
    return [" ".join(line.split()) for line in text.splitlines()]


def data_of(path):
    return json.loads(path.read_text().rpartition('<script id="data" type="application/json">')[2]
                      .removesuffix("</script>\n"))


def report(fwdlab, *folders):
    return data_of(fwdlab.folder / fwdlab("report", *folders).stdout.rstrip("\n"))
