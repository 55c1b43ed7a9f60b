"""Reading and making route tables: speed beside a peer, and growth with size."""
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from running import Row, cost


def growth(what: str, fwdlab: Path, small: str | Path, large: str | Path) -> Row:
    before, after = cost(fwdlab, "routes", small), cost(fwdlab, "routes", large)
    return (what, str(after), f"a tenth of it: {before}",
            f"{after.seconds / before.seconds:.1f}x the time, "
            f"{after.megabytes / before.megabytes:.1f}x the memory")


def write_list(fwdlab: Path, table: str, path: Path) -> Path:
    with path.open("w") as out:
        subprocess.run([fwdlab, "routes", table, "addresses=real", "--list"], stdout=out,
                       check=True)
    return path


def rows(fwdlab: Path, data: Path | None) -> Iterator[Row]:
    """Yields (what, ours, peer, ratio). `data` holds routes/, the real tables."""
    if data and shutil.which("bgpdump"):
        dump = data / "routes" / "bview.20020722.2337.gz"
        ours, peer = cost(fwdlab, "routes", dump), cost("bgpdump", "-m", dump)
        yield ("read an MRT dump", f"{ours.seconds:.3f} s", f"bgpdump -m: {peer.seconds:.3f} s",
               f"{peer.seconds / ours.seconds:.1f}x")
    with tempfile.TemporaryDirectory() as folder:
        small, large = (write_list(fwdlab, f"view4:{count}", Path(folder, count))
                        for count in ("300k", "3M"))
        yield growth("read a list of 3M prefixes", fwdlab, small, large)
    yield growth("make and describe view4:10M", fwdlab, "view4:1M", "view4:10M")
