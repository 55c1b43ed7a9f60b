"""Fixtures that every test shares."""
import json
import os
import subprocess
from pathlib import Path

import pytest
from _pytest.runner import runtestprotocol

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("FWDLAB_BUILD", ROOT / "build" / "release")).resolve()
DATA = Path(os.environ.get("FWDLAB_DATA", ROOT.parent / "shared" / "data"))

ATTEMPTS = 3
DISTURBED = "the tester was stalled", "the tester fell short", "something else had", "a hypervisor"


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

    def records(self, *arguments, status=0, **options):
        """Runs again, as a user would, if fwdlab itself says that the machine disturbed it."""
        for left in reversed(range(ATTEMPTS if status == 0 else 1)):
            done = self("run", "--json", *arguments, status=None if left else status, **options)
            if not left or not any(words in done.stderr for words in DISTURBED):
                break
        assert status is None or done.returncode == status, done.stderr + done.stdout
        return [json.loads(line) for line in done.stdout.splitlines()]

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


def stolen_ticks():
    return int(Path("/proc/stat").read_text().split()[8])


def pytest_runtest_protocol(item, nextitem):
    """A test of live traffic gets another try if a hypervisor took 50 ms while it failed."""
    if not item.get_closest_marker("live"):
        return None
    for _ in range(ATTEMPTS):
        before = stolen_ticks()
        reports = runtestprotocol(item, nextitem=nextitem, log=False)
        if not any(report.failed for report in reports) or stolen_ticks() - before < 5:
            break
    for report in reports:
        item.ihook.pytest_runtest_logreport(report=report)
    return True


def pytest_terminal_summary(terminalreporter):
    """Leaves the counts for scripts/test, which adds up several runs."""
    def count(*outcomes):
        return sum(len(terminalreporter.stats.get(outcome, [])) for outcome in outcomes)

    if "FWDLAB_TALLY" in os.environ:
        counts = count("passed"), count("failed", "error"), count("skipped")
        Path(os.environ["FWDLAB_TALLY"]).write_text("%d %d %d\n" % counts)
