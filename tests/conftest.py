"""Fixtures that every test shares."""
import json
import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("FWDLAB_BUILD", ROOT / "build" / "release")).resolve()
DATA = Path(os.environ.get("FWDLAB_DATA", ROOT.parent / "shared" / "data"))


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

    def record(self, *arguments, **options):
        """The one record of a single cell."""
        [record] = self.records("repeats=1", *arguments, **options)
        return record

    def metrics(self, *arguments, **options):
        return self.record(*arguments, **options)["metrics"]

    def write(self, name, text):
        (self.folder / name).write_text(text)
        return name


@pytest.fixture
def fwdlab(tmp_path):
    return Fwdlab(tmp_path)


@pytest.fixture
def data():
    """The folder of real inputs, which lies beside the checkout."""
    if not DATA.is_dir():
        pytest.skip(f"{DATA} is absent")
    return DATA


def pytest_terminal_summary(terminalreporter):
    """Leaves the counts for scripts/test, which adds up several runs."""
    def count(*outcomes):
        return sum(len(terminalreporter.stats.get(outcome, [])) for outcome in outcomes)

    if "FWDLAB_TALLY" in os.environ:
        counts = count("passed"), count("failed", "error"), count("skipped")
        Path(os.environ["FWDLAB_TALLY"]).write_text("%d %d %d\n" % counts)
