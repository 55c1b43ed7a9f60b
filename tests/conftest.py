"""Fixtures that every test shares."""
import json
import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("FWDLAB_BUILD", ROOT / "build" / "release")).resolve()


class Fwdlab:
    """Runs the built program in a scratch folder."""

    program = BUILD / "src" / "fwdlab"

    def __init__(self, folder):
        self.folder = folder

    def __call__(self, *arguments, status=0, timeout=120, **options):
        done = subprocess.run([self.program, *map(str, arguments)], cwd=self.folder, text=True,
                              capture_output=True, timeout=timeout, **options)
        assert "Sanitizer" not in done.stderr and "runtime error" not in done.stderr, done.stderr
        assert status is None or done.returncode == status, done.stderr + done.stdout
        return done

    def records(self, *arguments, **options):
        lines = self("run", "--json", *arguments, **options).stdout.splitlines()
        return [json.loads(line) for line in lines]


@pytest.fixture
def fwdlab(tmp_path):
    return Fwdlab(tmp_path)


@pytest.fixture
def data():
    """The folder of real inputs, which lies beside the checkout."""
    folder = Path(os.environ.get("FWDLAB_DATA", ROOT.parent / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip(f"{folder} is absent")
    return folder
