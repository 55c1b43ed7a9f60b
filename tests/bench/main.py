"""./run bench [NAME]...: each figure beside its peer, measured in the same run."""
import importlib
import multiprocessing
import os
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BENCHES = ["generator", "lab", "routes", "search", "results", "report"]


def print_rows(name: str) -> None:
    data = Path(os.environ.get("FWDLAB_DATA", ROOT.parent / "shared" / "data"))
    bench = importlib.import_module(name)
    for row in bench.rows(ROOT / "build/release/src/fwdlab", data if data.is_dir() else None):
        print("|", " | ".join(row), "|", flush=True)


def main(names: list[str]) -> int:
    unknown = set(names) - set(BENCHES)
    if unknown:
        print(f"unknown benchmark {unknown.pop()}; there are {', '.join(BENCHES)}", file=sys.stderr)
        return 2
    print("| What | fwdlab | Peer | Ratio |\n| --- | --- | --- | --- |", flush=True)
    for name in names or BENCHES:
        # A process each, since a child's peak memory starts at that of its parent.
        process = multiprocessing.Process(target=print_rows, args=(name,))
        process.start()
        process.join()
        if process.exitcode:
            return 1
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
