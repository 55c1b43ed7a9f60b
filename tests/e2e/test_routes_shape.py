"""The trie that Linux builds from a table, against our model of it and against the real view."""
import json
import os
import sys
from pathlib import Path

import pytest

sys.path.append(str(Path(__file__).resolve().parent.parent / "bench"))
import routes_shape  # noqa: E402


@pytest.mark.skipif(os.geteuid() != 0, reason="a network namespace needs root")
@pytest.mark.parametrize("table", ["view4:1k", "view4:20k", "hosts4:5k"])
def test_the_ipv4_model_gives_the_depth_that_linux_reports(fwdlab, table):
    shape = routes_shape.measure(fwdlab.program, 4, table)
    assert shape.modelled_depth == pytest.approx(shape.depth, rel=0.1)


@pytest.mark.parametrize("family", [4, 6])
def test_a_view_is_as_deep_as_the_real_one(fwdlab, data, family):
    def describe(table):
        return json.loads(fwdlab("routes", table, f"family={family}", "--json").stdout)

    key = f"ipv{family}"
    real = describe(data / "routes" / "full-view.txt.gz")
    view = describe(f"view{family}:{real[key]}")
    assert view["depth"][key]["average"] == pytest.approx(real["depth"][key]["average"], rel=0.1)
