"""Runs fwdlab for the benchmarks."""
import importlib
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

Row = tuple[str, ...]
ANY_VERDICT = 0, 1  # noise may be called a regression, and doctor may find fault


class Cost(NamedTuple):
    """The time from a command's start to its end, and the peak memory of its largest process."""

    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.{3 if self.seconds < 0.1 else 2}f} s, {self.megabytes:.0f} MB"


def cost_once(*command: str | Path, statuses: tuple[int, ...] = (0,)) -> Cost:
    """In a folder of its own, so that a run has nothing to resume."""
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        done = subprocess.run(["/usr/bin/time", "--quiet", "-f", "%M", "-o", "peak", *command],
                              cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
        seconds = time.perf_counter() - start
        if done.returncode not in statuses:
            raise RuntimeError(f"{command} failed: {os.fsdecode(done.stderr)}")
        return Cost(seconds, int(Path(folder, "peak").read_text()) / 1000)


def cost(*command: str | Path, statuses: tuple[int, ...] = (0,)) -> Cost:
    """The best of three."""
    return min(cost_once(*command, statuses=statuses) for _ in range(3))


def from_tests(name: str) -> ModuleType:
    """A helper of the end-to-end tests."""
    tests = Path(__file__).resolve().parent.parent
    sys.path += str(tests), str(tests / "e2e")
    return importlib.import_module(name)


def records(fwdlab: Path, *keys: str) -> list[dict[str, Any]]:
    with tempfile.TemporaryDirectory() as folder:
        done = subprocess.run([fwdlab, "run", "--json", "--out", folder, *keys], text=True,
                              capture_output=True)
    found = [json.loads(line) for line in done.stdout.splitlines()]
    valid = [record for record in found if record["status"] == "ok"]
    if not valid:
        raise RuntimeError(f"no valid record for {' '.join(keys)}: {done.stderr}")
    return valid
