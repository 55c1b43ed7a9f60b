"""Fixtures that every test shares."""
import json
import os
import pwd
import subprocess
import warnings
from pathlib import Path

import pytest
from _pytest.runner import runtestprotocol

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("FWDLAB_BUILD", ROOT / "build" / "release")).resolve()
DATA = Path(os.environ.get("FWDLAB_DATA", ROOT.parent / "shared" / "data"))
HOME = Path(pwd.getpwuid(os.geteuid()).pw_dir)  # root's, under sudo too
CACHE = Path(os.environ.get("FWDLAB_CACHE")
             or Path(os.environ.get("XDG_CACHE_HOME") or HOME / ".cache") / "fwdlab")

ATTEMPTS = 3
DISTURBED = "the tester was stalled", "the tester fell short", "something else had", "a hypervisor"
RETRIED = "retried: "
# These keep one worker busy for long, so they start first.
LONGEST = ["test_vm_kernels.py", "test_bisect.py", "test_pci_smoke.py", "test_report_page.py"]


def slow(*values):
    """A case that only --all runs, since another of the same test covers it in kind."""
    return pytest.param(*values, marks=pytest.mark.slow)


def note_retry(cause):
    """As a warning, which pytest carries from its workers and files under the running test."""
    warnings.warn(RETRIED + cause)


def disturbance(text):
    """The line in which fwdlab says that the machine disturbed it, if there is one."""
    return next((line.strip() for line in text.splitlines()
                 if any(words in line for words in DISTURBED)), None)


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
            if not left or not disturbance(done.stderr):
                break
            note_retry(disturbance(done.stderr))
        assert status is None or done.returncode == status, done.stderr + done.stdout
        return sorted(map(json.loads, done.stdout.splitlines()),
                      key=lambda record: (record.get("repeat"), record["cell"]))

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


def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: item.path.name not in LONGEST)


def pytest_runtest_protocol(item, nextitem):
    """A test of live traffic gets another try if a hypervisor took 50 ms while it failed."""
    if not item.get_closest_marker("live"):
        return None
    for left in reversed(range(ATTEMPTS)):
        before = stolen_ticks()
        reports = runtestprotocol(item, nextitem=nextitem, log=False)
        stolen_ms = 10 * (stolen_ticks() - before)
        failures = [report for report in reports if report.failed]
        if not left or not failures or stolen_ms < 50:
            break
        note_retry(f"it failed while a hypervisor took {stolen_ms} ms: "
                   + failures[0].longreprtext.rpartition("\n")[2])
    for report in reports:
        item.ihook.pytest_runtest_logreport(report=report)
    return True


def pytest_terminal_summary(terminalreporter):
    """Leaves the counts and the retries for scripts/test, which adds up several runs."""
    def count(*outcomes):
        return sum(len(terminalreporter.stats.get(outcome, [])) for outcome in outcomes)

    if "FWDLAB_TALLY" not in os.environ or hasattr(terminalreporter.config, "workerinput"):
        return
    folder = Path(os.environ["FWDLAB_TALLY"])
    with open(folder / "counts", "a") as counts, open(folder / "retries", "a") as retries:
        print(count("passed"), count("failed", "error"), count("skipped"), file=counts)
        for warning in terminalreporter.stats.get("warnings", []):
            if cause := warning.message.partition(RETRIED)[2]:
                print(f"{warning.nodeid} ({BUILD.name}): {cause.splitlines()[0]}", file=retries)
