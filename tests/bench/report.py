"""Times fwdlab report beside show --json, and the page until Chromium has drawn all of it."""
import shutil
import tempfile
import timeit
from collections.abc import Iterator
from pathlib import Path

from results import flood_record, record, write_campaign
from running import Row, cost, from_tests

SHAPES = {"12 records": (4, 3, record),
          "10,000 records in 1,000 cells": (1000, 10, record),
          "10,000 records in 10,000 cells": (10_000, 1, record),
          "10,000 flood records in 1,000 cells": (1000, 10, flood_record),
          "10,000 flood records in 10,000 cells": (10_000, 1, flood_record)}


def drawing_rows(pages: dict[str, Path], scratch: str) -> Iterator[Row]:
    with from_tests("report_browser").Browser(scratch) as browser:
        for what, page in pages.items():
            seconds = min(timeit.repeat(lambda: browser.open(page), number=1, repeat=3))
            yield (f"report, {what}: {page.stat().st_size / 1e6:.1f} MB drawn in Chromium",
                   f"{seconds:.2f} s", "", "")


def rows(fwdlab: Path, data: Path | None) -> Iterator[Row]:
    """Yields what was timed, our time, the peer's, and how many times as fast we are."""
    with tempfile.TemporaryDirectory() as scratch:
        pages = {}
        for place, (what, shape) in enumerate(SHAPES.items()):
            folder = write_campaign(Path(scratch, str(place)), *shape)
            ours = cost(fwdlab, "report", folder).seconds
            peer = cost(fwdlab, "show", "--json", folder).seconds
            pages[what] = folder / "report.html"
            yield (f"report, {what}", f"{ours:.3f} s", f"show --json: {peer:.3f} s",
                   f"{peer / ours:.1f}x")
        if shutil.which("chromedriver"):
            yield from drawing_rows(pages, scratch)
