"""Reading and making route tables: speed beside a peer, and growth with size."""
import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

Row = tuple[str, str, str, str]
RUNS = 3


class Cost(NamedTuple):
    """CPU time, which a busy machine disturbs less than wall time, and peak memory."""

    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.3f} s, {self.megabytes:.0f} MB"


def cost_once(command: list[str]) -> Cost:
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as child:
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise RuntimeError(f"{' '.join(command)} failed")
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def cost(*command: str | Path) -> Cost:
    return min(cost_once([str(word) for word in command]) for _ in range(RUNS))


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
    if data:
        full_view = cost(fwdlab, "routes", data / "routes" / "full-view.txt.gz")
        yield "read the full view", str(full_view), "", ""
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
