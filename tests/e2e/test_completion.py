"""Bash completion, with the built program behind it."""
import subprocess

import pytest
from conftest import ROOT

pytestmark = pytest.mark.once

PRESS_TAB = """source "$1"
COMP_LINE=$3 COMP_POINT=${#3} COMP_WORDBREAKS=' =:'
_fwdlab "$2"
printf '%s\\n' "${COMPREPLY[@]}"
"""


def offers(fwdlab, typed):
    done = subprocess.run(["bash", "-c", PRESS_TAB, "bash", ROOT / "contrib/bash-completion.sh",
                           fwdlab.program, f"fwdlab {typed}"], cwd=fwdlab.folder, text=True,
                          capture_output=True, check=True)
    assert not done.stderr
    return set(done.stdout.splitlines()) - {""}


@pytest.mark.parametrize("typed, expected", [
    ("r", {"run", "routes", "report"}),
    ("run --", {"--out", "--json", "--shard", "--dry-run", "--help", "--usage"}),
    ("list --", {"--markdown", "--help", "--usage"}),
    ("run quick", {"quickstart"}),
    ("run mi", {"mitigations", "mitigations=", "min_rate=", "mine.lua"}),
    ("run sysc", {"sysctl.", "sysctl_file="}),
    ("run src=", {"valid", "random", "mine.lua", r"the\ table.txt", "old/"}),
    ("run quickstart src=valid measure=l", {"load", "lookup"}),
    ("run flood.s", {"flood.src=", "flood.size=", "flood.sport="}),
    ("run flood.src=r", {"random"}),
    ("run mitigations=auto", {"auto", "auto,nosmt"}),
    ("run size=", {"imix"}),
    ("run routes=view", {"view4:", "view4:1k", "view6:"}),
    ("run routes=view4:1", {"1k"}),
    ("run routes=t", {r"the\ table.txt"}),
    (r"run routes=the\ t", {r"the\ table.txt"}),
    ("run lab=p", {"pcap:"}),
    ("run lab=mi", {"mine.lua"}),
    ("run lab=pcap:ol", {"old/"}),
    ("run nonsense=", set()),
    ("run --out ", {"old/"}),
    ("run -o ", {"old/"}),
    ("run --out=o", {"old/"}),
    ("run --shard ", set()),
    ("show ", {"old/"}),
    ("compare old --by sr", {"src"}),
    ("compare old --by=sr", {"src"}),
    ("routes hosts", {"hosts4:", "hosts6:"}),
    ("nonsense --", set()),
])
def test_offers(fwdlab, typed, expected):
    fwdlab.write("mine.lua", "")
    fwdlab.write("the table.txt", "")
    (fwdlab.folder / "old").mkdir()
    assert offers(fwdlab, typed) == expected


def test_every_key_is_offered(fwdlab):
    rows = fwdlab("list", "--markdown").stdout.splitlines()[2:]
    names = {row.split("`")[1] for row in rows} - {"flood.NAME"}
    assert len(names) > 30
    assert {(name + "=").replace("NAME=", "") for name in names} <= offers(fwdlab, "run ")
