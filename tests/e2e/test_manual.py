"""The commands in the README and in "Getting started", and the manual's links."""
import json
import re
import subprocess

import pytest
from conftest import ATTEMPTS, ROOT, disturbance, note_retry
from guests import PATIENCE_S
from manual import furnished_folder, own_home, rehearse  # noqa: F401 (fixtures)

pytestmark = pytest.mark.once

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
HURRY = {"duration": "50ms", "warmup": "10ms", "repeats": "2"}


def examples():
    """Each `./run run`, with the commands that follow it up to the next."""
    found = []
    for page in ROOT / "README.md", ROOT / "docs/start.md":
        for block in re.findall(r"^```sh\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL):
            for line in block.splitlines():
                program, _, words = line.partition("#")[0].strip().partition(" ")
                assert program == "./run"
                if words.startswith(("compare", "report")):
                    found[-1].append(words)
                elif words != "test":
                    found.append([words or "run quickstart"])
    return [each for each in found if not any(
        other != each and other[:len(each)] == each for other in found)]


def expand(fwdlab, words):
    printed = subprocess.check_output(["bash", "-c", f"printf '%s\\n' {words}"], text=True,
                                      env={"HOME": str(fwdlab.folder)})
    return printed.splitlines()


def hurried(words):
    """With shorter trials, and without the quickstart's large table."""
    tables = ["routes=view4:1k"] if "quickstart" in words else []
    return [*(word for word in words if word.partition("=")[0] not in HURRY), *tables,
            *(f"{key}={value}" for key, value in HURRY.items())]


def run_campaign(fwdlab, words):
    """A busy machine may spoil records, which the same command then takes again."""
    words = words if "--out" in words else [*words, "--out", "out"]
    for left in reversed(range(ATTEMPTS)):
        done = fwdlab(*words, status=None, timeout=PATIENCE_S)
        if not left or done.returncode != 1:
            break
        note_retry(disturbance(done.stderr) or "a record was invalid")
    assert done.returncode in (0, 1), done.stderr
    folder = fwdlab.folder / words[words.index("--out") + 1]
    records = [json.loads(line) for line in (folder / "records.jsonl").open()]
    assert {record["status"] for record in records} <= {"ok", "invalid"}, done.stderr
    assert {record["cell"] for record in records if record["status"] == "ok"} == {
        record["cell"] for record in records}, done.stderr
    assert (folder / "report.html").is_file() and done.stdout


def measure(home, commands, pace):
    first, *rest = (expand(home, words) for words in commands)
    run_campaign(home, pace(first))
    for words in rest:
        done = home(*words, status=None)
        assert done.returncode in ((0, 1) if words[0] == "compare" else (0,)) and done.stdout


def cases(found):
    return pytest.mark.parametrize("commands", found, ids=lambda commands: commands[0][:50])


CAMPAIGNS = [each for each in examples()  # no test builds Linux
             if each[0].startswith("run") and "kernel=git:" not in each[0]]


@cases(examples())
def test_every_command_is_understood(home, commands):
    for line in commands:
        rehearse(home, line)


@pytest.mark.live
@cases(CAMPAIGNS[:1])
def test_the_quickstart_works_in_a_hurry(home, commands):
    measure(home, commands, hurried)


@pytest.mark.live
@pytest.mark.slow
@cases(CAMPAIGNS)
def test_every_campaign_works_as_written(home, commands):
    measure(home, commands, list)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    assert page == PAGES[0] or f"(docs/{page.name})" in PAGES[0].read_text()
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists() and (not anchor or anchor in anchors(target)), (path, anchor)
