"""The formatter and the linters, on all code."""
import json
import os
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from conftest import BUILD, ROOT

pytestmark = pytest.mark.once

FILES = [path for top in ROOT.iterdir() if top.name not in ("build", "results", ".git")
         for path in ([top] if top.is_file() else top.rglob("*")) if path.is_file()]


def ending(*suffixes):
    found = [path for path in FILES if path.suffix in suffixes]
    assert found
    return found


def complaints(*command):
    done = subprocess.run(command, cwd=ROOT, text=True, capture_output=True)
    return done.stdout + done.stderr if done.returncode else ""


def test_clang_format():
    assert not complaints("clang-format", "--dry-run", "--Werror", *ending(".c", ".h"))


def tidy_command(path, built):
    if path in built:
        return "clang-tidy", "--quiet", "-p", BUILD, path
    multiarch = subprocess.check_output(["cc", "-print-multiarch"], text=True).strip()
    flags = (["-target", "bpf", "-idirafter", f"/usr/include/{multiarch}"]
             if path.name.endswith(".bpf.c") else
             ["-D_GNU_SOURCE", "-Isrc", "-Itraffic-gen", "-I/usr/include/lua5.4"])
    return "clang-tidy", "--quiet", path, "--", *flags


def test_clang_tidy():
    entries = json.loads((BUILD / "compile_commands.json").read_text())
    built = {(BUILD / entry["file"]).resolve() for entry in entries}
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        found = "".join(pool.map(lambda path: complaints(*tidy_command(path, built)), ending(".c")))
    assert not found, found


def test_luacheck():
    assert not complaints("luacheck", "--quiet", *ending(".lua"))


def test_shellcheck():
    scripts = [path for path in FILES if path.suffix == ".sh"
               or path.read_bytes().partition(b"\n")[0].endswith((b"/sh", b"bash"))]
    assert ROOT / "run" in scripts
    assert not complaints("shellcheck", "--external-sources", *scripts)


def test_flake8():
    assert not complaints("/usr/bin/python3", "-m", "flake8", *ending(".py"))
