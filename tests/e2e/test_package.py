"""meson install, and the man pages."""
import re
import subprocess

import pytest
from conftest import BUILD, ROOT

pytestmark = pytest.mark.once


def files_in(folder):
    return {path.relative_to(folder) for path in folder.rglob("*") if path.is_file()}


def test_the_installed_program_finds_its_files(fwdlab, tmp_path):
    stage = tmp_path / "stage"
    subprocess.run(["meson", "install", "-C", BUILD, "--no-rebuild", "--quiet", "--destdir", stage],
                   check=True)
    [folder] = stage.rglob("bin")
    fwdlab.program = stage / (folder / "fwdlab").readlink().relative_to("/")
    home = fwdlab.program.parent.parent
    assert files_in(home / "lua") == {path for path in files_in(ROOT / "lua")
                                      if path.name != "meson.build"}
    assert (home / "src/kernel/dut.config").is_file()
    assert (home / "dut-config/fwdlab-dut").is_file()
    assert (home / "traffic-gen/fwdlab-gen").is_file()
    assert "6 cells" in fwdlab("run", "quickstart", "nft=notrack", "--dry-run").stdout


def test_the_package_builds_with_what_run_installs():
    wanted = set((ROOT / "scripts/packages/build.txt").read_text().split())
    control = (ROOT / "debian/control").read_text()
    declared = set(re.findall(r"^ ([\w.+-]+)", control.partition("\nPackage:")[0], re.MULTILINE))
    assert wanted - declared == {"gcc", "libc6-dev", "ninja-build", "nftables"}


def man_page(name):
    return re.sub(r"\\f.|\\&|\\(?=-)", "", (BUILD / "man" / name).read_text())


def test_the_man_page_has_every_command_and_option(fwdlab):
    sections = {text.split()[0]: text for text in man_page("fwdlab.1").split(".SS ")[1:]}
    commands = re.findall(r"^  (\w+) ", fwdlab("--help").stdout, re.MULTILINE)
    assert set(sections) == set(commands)
    for command in commands:
        usage = fwdlab(command, "--help", status=None).stdout
        for option in set(re.findall(r"--[a-z-]+", usage)) - {"--help", "--usage"}:
            assert option in sections[command], command


def test_the_man_page_has_every_key(fwdlab):
    page = man_page("fwdlab-keys.7")
    for row in fwdlab("list", "--markdown").stdout.splitlines()[2:]:
        name, values, _, meaning = (text.strip(" `") for text in row.split("|")[1:5])
        assert f"\n{name} = {values}" in page and meaning in page.replace("\\*(Aq", "'")
