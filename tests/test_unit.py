"""Runs each cmocka program."""
import os
import subprocess

import pytest
from conftest import BUILD, DATA, ROOT

SIMULATIONS = {"test_paired"}  # thousands of campaigns, too many for the sanitizers
PROGRAMS = [pytest.param(name, marks=[pytest.mark.once] * (name in SIMULATIONS)) for name in sorted(
    source.stem for source in (ROOT / "tests" / "unit").rglob("test_*.c"))]


@pytest.mark.parametrize("name", PROGRAMS)
def test_unit(name, tmp_path):
    done = subprocess.run([BUILD / "tests" / "unit" / name], cwd=tmp_path, text=True, timeout=300,
                          env={**os.environ, "FWDLAB_DATA": str(DATA)},
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    assert done.returncode == 0 and "[  PASSED  ]" in done.stdout, done.stdout
    if "SKIPPED" in done.stdout:
        pytest.skip("some of its tests were skipped")
