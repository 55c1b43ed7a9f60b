"""The commands in the manual of 0.1.0. Each paragraph of the list shares a folder."""
from pathlib import Path

import pytest
from manual import furnished_folder, own_home, rehearse  # noqa: F401 (fixtures)

pytestmark = pytest.mark.once

PARAGRAPHS = Path(__file__).with_name("commands-0.1.0.txt").read_text().split("\n\n")


@pytest.mark.parametrize("lines", [
    pytest.param(text.splitlines(), id=text[:40].partition("\n")[0],
                 marks=[pytest.mark.live] if text.startswith("doctor") else [])
    for text in PARAGRAPHS])
def test_a_released_command_still_runs(home, lines):
    for line in lines:
        rehearse(home, line)
