"""Runs each cmocka program."""
import os
import subprocess

import pytest
from conftest import BUILD, DATA, ROOT

PROGRAMS = sorted(source.stem for source in (ROOT / "tests" / "unit").rglob("test_*.c"))


@pytest.mark.parametrize("name", PROGRAMS)
def test_unit(name, tmp_path):
    done = subprocess.run([BUILD / "tests" / "unit" / name], cwd=tmp_path, text=True, timeout=300,
                          env={**os.environ, "FWDLAB_DATA": str(DATA)},
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    assert done.returncode == 0 and "[  PASSED  ]" in done.stdout, done.stdout
    if "SKIPPED" in done.stdout:
        pytest.skip("some of its tests were skipped")
