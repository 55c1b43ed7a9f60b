"""Writes campaigns with known contents, for the tests of show and compare."""
import json


def repeats(cell, params, values, metric="forwarded_pps", dut=None, **metrics):
    """An ok record for each of the values."""
    return [{"cell": cell, "params": {"measure": "max"} | params, "repeat": repeat, "status": "ok",
             "reason": None, "metrics": {metric: value} | metrics, "dut": dut}
            for repeat, value in enumerate(values, 1)]


def spoiled(cell, params, status, reason, repeat=1):
    return [{"cell": cell, "params": {"measure": "max"} | params, "repeat": repeat,
             "status": status, "reason": reason, "metrics": {"forwarded_pps": 1}}]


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
