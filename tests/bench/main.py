"""./run bench [NAME]...: each figure beside its peer, measured in the same run."""
import importlib
import os
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BENCHES = ["generator", "lab", "routes", "search", "results", "report"]


def main(names: list[str]) -> int:
    unknown = set(names) - set(BENCHES)
    if unknown:
        print(f"unknown benchmark {unknown.pop()}; there are {', '.join(BENCHES)}", file=sys.stderr)
        return 2
    data = Path(os.environ.get("FWDLAB_DATA", ROOT.parent / "shared" / "data"))
    print("| What | fwdlab | Peer | Ratio |\n| --- | --- | --- | --- |")
    for name in names or BENCHES:
        bench = importlib.import_module(name)
        for row in bench.rows(ROOT / "build/release/src/fwdlab", data if data.is_dir() else None):
            print("|", " | ".join(row), "|", flush=True)
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
