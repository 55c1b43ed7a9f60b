"""Includes point downward in docs/architecture.md's table of folders, and make no circle."""
import graphlib
import re
from collections import defaultdict
from pathlib import Path

import pytest
from conftest import ROOT

pytestmark = pytest.mark.once

SHARED = ["src/packet", "src/common"]
# For each program, its folders from the top down. Those in one string share a row.
PROGRAMS = [
    ["src/cli",
     "src/campaign src/bisect src/doctor src/live src/report",
     "src/plan",
     "src/measure src/search",
     "src/lab src/kernel",
     "src/results/render src/routes src/replay src/ruleset",
     "src/results/stats src/routes/read",
     "src/results/store",
     "src/model src/input",
     "src/packet",
     "src/host",
     "src/common"],
    ["src/launcher", "src/common"],
    ["src/plugin", "src/common"],
    ["dut-config", "dut-config/boot", "dut-config/observe", "dut-config/path", "dut-config/route",
     "dut-config/link", "dut-config/bpf", *SHARED],
    ["traffic-gen", "traffic-gen/rx", "traffic-gen/tx", "traffic-gen/port", *SHARED],
]


def includes(root):
    """Pairs of a file and one of ours that it includes, found where the compiler would look."""
    for top in ("src", "dut-config", "traffic-gen"):
        for path in sorted((root / top).rglob("*.[ch]")):
            for name in re.findall(r'^\s*#\s*include\s*["<](.+?)[">]', path.read_text(), re.M):
                places = (folder / name for folder in (path.parent, root / top, root / "src"))
                found = next((place for place in places if place.is_file()), None)
                if found:
                    yield path.relative_to(root), found.resolve().relative_to(root)


def points_down(source, target):
    for rows in PROGRAMS:
        row_of = {folder: i for i, row in enumerate(rows) for folder in row.split()}
        if str(source) in row_of and str(target) in row_of:
            return row_of[str(source)] <= row_of[str(target)]
    return False


def circle(pairs):
    """Some names that lead back to the first, or None."""
    graph = defaultdict(set)
    for source, target in pairs:
        if source != target:
            graph[str(target)].add(str(source))
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as error:
        return " -> ".join(error.args[1])
    return None


def faults(root):
    pairs = list(includes(root.resolve()))
    assert pairs
    found = [f"{source} includes {target}, which is not below it" for source, target in pairs
             if not points_down(source.parent, target.parent)]
    circles = (circle((source.parent, target.parent) for source, target in pairs),
               circle((source.with_suffix(""), target.with_suffix("")) for source, target in pairs))
    return found + [f"a circle: {names}" for names in circles if names]


def test_includes_point_downward_and_make_no_circle():
    assert not faults(ROOT)


@pytest.mark.parametrize("files, fault", [
    ({"src/lab/a.c": "plan/b.h"}, "src/lab/a.c includes src/plan/b.h"),
    ({"src/lab/a.c": "../plan/b.h"}, "src/lab/a.c includes src/plan/b.h"),
    ({"src/results/store/a.c": "results/stats/b.h"}, "includes src/results/stats/b.h"),
    ({"dut-config/link/a.c": "route/b.h"}, "includes dut-config/route/b.h"),
    ({"dut-config/a.c": "plan/b.h"}, "dut-config/a.c includes src/plan/b.h"),
    ({"traffic-gen/tx/a.c": "rx/b.h"}, "includes traffic-gen/rx/b.h"),
    ({"src/unlisted/a.c": "lab/b.h"}, "src/unlisted/a.c includes"),
    ({"src/lab/c.c": "kernel/b.h", "src/kernel/c.c": "lab/b.h"}, "a circle: src/"),
    ({"src/lab/a.c": "b.h", "src/lab/b.c": "a.h"}, "a circle: src/lab/"),
])
def test_each_kind_of_fault_is_found(tmp_path, files, fault):
    def write(name, text=""):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)

    for folder in " ".join(sum(PROGRAMS, [])).split():
        write(Path(folder, "a.h"))
        write(Path(folder, "b.h"))
    write("src/cli/main.c", '#include "plan/a.h"\n')
    assert not faults(tmp_path)
    for name, header in files.items():
        write(name, f'#include "{header}"\n')
    assert [text for text in faults(tmp_path) if fault in text]
