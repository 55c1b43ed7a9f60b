"""./run bench [NAME]...: each figure beside its peer, measured in the same run."""
import importlib
import itertools
import os
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BENCHES = ["generator", "nic", "commands", "features", "lab", "precision", "routes", "search",
           "results", "report", "watching"]
HEADER = "What", "fwdlab", "Peer", "Ratio"


def print_table(name: str) -> None:
    data = Path(os.environ.get("FWDLAB_DATA", ROOT.parent / "shared" / "data")).resolve()
    bench = importlib.import_module(name)
    header = getattr(bench, "HEADER", HEADER)
    rows = bench.rows(ROOT / "build/release/src/fwdlab", data if data.is_dir() else None)
    for row in itertools.chain([header, ["---"] * len(header)], rows):
        print("|", " | ".join(row), "|", flush=True)
    print()


def main(names: list[str]) -> int:
    unknown = set(names) - set(BENCHES)
    if unknown:
        print(f"unknown benchmark {unknown.pop()}; there are {', '.join(BENCHES)}", file=sys.stderr)
        return 2
    for name in names or BENCHES:
        print_table(name)
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
