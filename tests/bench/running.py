"""Runs fwdlab for the benchmarks."""
import json
import subprocess
import tempfile
from pathlib import Path
from typing import Any

Row = tuple[str, str, str, str]


def records(fwdlab: Path, *keys: str) -> list[dict[str, Any]]:
    with tempfile.TemporaryDirectory() as folder:
        done = subprocess.run([fwdlab, "run", "--json", "--out", folder, *keys], text=True,
                              capture_output=True)
    found = [json.loads(line) for line in done.stdout.splitlines()]
    valid = [record for record in found if record["status"] == "ok"]
    if not valid:
        raise RuntimeError(f"no valid record for {' '.join(keys)}: {done.stderr}")
    return valid
