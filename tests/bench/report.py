"""Times fwdlab report beside show --json, and the page until Chromium has drawn all of it."""
import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from results import best_seconds, call, flood_record, record, write_campaign
from running import from_tests

SHAPES = {"12 records": (4, 3, record),
          "10,000 records in 1,000 cells": (1000, 10, record),
          "10,000 records in 10,000 cells": (10_000, 1, record),
          "10,000 flood records in 1,000 cells": (1000, 10, flood_record),
          "10,000 flood records in 10,000 cells": (10_000, 1, flood_record)}


def drawing_rows(pages: dict[str, Path], scratch: str) -> Iterator[tuple[str, str, str, str]]:
    with from_tests("report_browser").Browser(scratch) as browser:
        for what, page in pages.items():
            seconds = best_seconds(lambda: browser.open(page))
            yield (f"report, {what}: {page.stat().st_size / 1e6:.1f} MB drawn in Chromium",
                   f"{seconds:.2f} s", "", "")


def rows(fwdlab: Path, data: Path | None) -> Iterator[tuple[str, str, str, str]]:
    """Yields what was timed, our time, the peer's, and how many times as fast we are."""
    with tempfile.TemporaryDirectory() as scratch:
        pages = {}
        for place, (what, shape) in enumerate(SHAPES.items()):
            folder = write_campaign(Path(scratch, str(place)), *shape)
            ours = best_seconds(lambda: call(fwdlab, "report", folder))
            peer = best_seconds(lambda: call(fwdlab, "show", "--json", folder))
            pages[what] = folder / "report.html"
            yield (f"report, {what}", f"{ours:.3f} s", f"show --json: {peer:.3f} s",
                   f"{peer / ours:.1f}x")
        if shutil.which("chromedriver"):
            yield from drawing_rows(pages, scratch)


if __name__ == "__main__":
    for row in rows(Path(sys.argv[1]), None):
        print(*row, sep="\t")
