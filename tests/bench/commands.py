"""Every command from start to end, on a small and on a large input."""
import shlex
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from results import write_campaign
from running import ANY_VERDICT, Row, cost, cost_once, from_tests, records

HEADER = "Command", "Small input", "Time, memory", "Large input", "Time, memory"
TRIAL = "rate=10k", "duration=100ms", "repeats=1"
COUNTED = "measure=lookup", "clock=instructions", "repeats=2"
SUITES = "bullseye", "bookworm"  # a lookup takes a tenth more instructions in the second
LARGE_PLAN = """local sizes, rates = {}, {}
for i = 1, 1000 do sizes[i] = 63 + i end
for i = 1, 100 do rates[i] = 1000 * i end
return { size = sizes, rate = rates }"""
Case = tuple[str, list[str | Path]]


def row(fwdlab: Path, command: str, *cases: Case, statuses: tuple[int, ...] = (0,)) -> Row:
    cells = [f"`{command}`"]
    for what, words in cases:
        cells += what, str(cost(fwdlab, *command.split(), *words, statuses=statuses))
    return tuple(cells + [""] * (len(HEADER) - len(cells)))


def running_rows(fwdlab: Path, scratch: Path) -> Iterator[Row]:
    plan = scratch / "large.lua"
    plan.write_text(LARGE_PLAN)
    yield row(fwdlab, "run --dry-run", ("1 cell", []), ("100,000 cells", [plan]))
    for command in "run", "run kernel=debian:bookworm":
        large = "view4:100k" if "kernel" in command else "view4:1M"
        yield row(fwdlab, command, ("A 0.1 s trial over `view4:1k`", [*TRIAL]),
                  (f"The same over `{large}`", [*TRIAL, f"routes={large}"]))


def reading_rows(fwdlab: Path, scratch: Path) -> Iterator[Row]:
    small = write_campaign(scratch / "small", 4, 3)
    large = write_campaign(scratch / "large", 1000, 10)
    for command in "show", "show --json", "show --csv", "compare --by src", "report":
        yield row(fwdlab, command, ("12 records", [small]), ("10,000 records", [large]),
                  statuses=ANY_VERDICT if "compare" in command else (0,))


def bisect_cost(fwdlab: Path, scratch: Path, commits: int) -> str:
    """Each commit names a packed kernel, and its build is a copy of that."""
    repository = scratch / f"linux-{commits}"
    git = ["git", "-C", repository, "-c", "user.name=A", "-c", "user.email=a@example.org"]
    subprocess.run(["git", "init", "-q", repository], check=True)
    for number in range(commits):
        (repository / "suite").write_text(SUITES[number >= commits * 2 // 3])
        subprocess.run([*git, "add", "suite"], check=True)
        subprocess.run([*git, "commit", "-q", "--allow-empty", "-m", str(number)], check=True)
    build = shlex.join(["sh", "-c", 'cp "$0/$(cat suite).deb" k.deb', str(scratch)])
    return str(cost_once("env", f"FWDLAB_CACHE={scratch}/cache", fwdlab, "bisect",
                         "--repo", repository, "--good", f"HEAD~{commits - 1}", "--bad", "HEAD",
                         "--build", build, "--kernel", "k.deb", *COUNTED))


def bisect_row(fwdlab: Path, scratch: Path) -> Row:
    guests = from_tests("guests")
    for suite in SUITES:
        records(fwdlab, f"kernel=debian:{suite}", *COUNTED)  # fetches it
        guests.pack(guests.CACHE / "kernels" / f"debian-{suite}", scratch / f"{suite}.deb")
    return ("`bisect`, less its builds", "3 commits", bisect_cost(fwdlab, scratch, 3),
            "300 commits", bisect_cost(fwdlab, scratch, 300))


def rows(fwdlab: Path, data: Path | None) -> Iterator[Row]:
    table = ("The full view", [data / "routes/full-view.txt.gz"]) if data else (
        "`view4:1M`", ["view4:1M"])
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        yield row(fwdlab, "list", ("", []))
        yield row(fwdlab, "doctor", ("This machine", []), statuses=ANY_VERDICT)
        yield row(fwdlab, "routes", ("`view4:1k`", ["view4:1k"]), table)
        yield from running_rows(fwdlab, scratch)
        yield from reading_rows(fwdlab, scratch)
        yield bisect_row(fwdlab, scratch)
