"""The formatter and the linters, on all code."""
import functools
import hashlib
import json
import os
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from conftest import BUILD, CACHE, ROOT, slow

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


def printed(*command):
    return subprocess.check_output(command, cwd=ROOT, text=True)


def built_sources():
    """For each C file that Meson builds: clang-tidy's arguments, the flags, and what it reads."""
    includes = {lines[0].partition(":")[0]: [BUILD / line.strip() for line in lines[1:]]
                for lines in map(str.splitlines, printed(
                    "ninja", "-C", BUILD, "-t", "deps").split("\n\n")) if lines}
    return {(BUILD / entry["file"]).resolve():
            (["-p", BUILD], entry["command"], includes[entry["output"]])
            for entry in json.loads((BUILD / "compile_commands.json").read_text())}


def unbuilt_source(path):
    """The same for a BPF program or a fuzz target."""
    multiarch = printed("cc", "-print-multiarch").strip()
    flags = (["-target", "bpf", "-idirafter", f"/usr/include/{multiarch}"]
             if path.name.endswith(".bpf.c") else
             ["-D_GNU_SOURCE", "-Isrc", "-Itraffic-gen", "-I/usr/include/lua5.4"])
    _, *includes = printed("clang", "-M", *flags, path).replace("\\\n", "").split()
    return ["--", *flags], " ".join(flags), [ROOT / name for name in includes]


@functools.cache
def digest(path):
    return hashlib.sha256(path.read_bytes()).hexdigest()


@pytest.mark.parametrize("nodes", [25000, slow(225000)])
def test_clang_tidy(nodes):
    """A file that passed is skipped until it, a header, its flags or clang-tidy's checks change.

    The analyzer visits that many nodes of a function's paths; the larger number is its default.
    """
    budget = [f"--extra-arg={word}" for word in (
        "-Xclang", "-analyzer-config", "-Xclang", f"max-nodes={nodes}")]
    passed = CACHE / "tests" / "tidy"
    passed.mkdir(parents=True, exist_ok=True)
    built = built_sources()
    checks = printed("clang-tidy", "--version") + "".join(
        digest(path) for path in sorted(FILES) if path.name == ".clang-tidy")

    def tidy(path):
        arguments, flags, includes = built.get(path) or unbuilt_source(path)
        inputs = " ".join([checks, *budget, flags, *map(digest, [path, *includes])])
        mark = passed / hashlib.sha256(inputs.encode()).hexdigest()
        found = "" if mark.exists() else complaints(
            "clang-tidy", "--quiet", *budget, path, *arguments)
        if not found:
            mark.touch()
        return found

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        found = "".join(pool.map(tidy, ending(".c")))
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


def test_eslint(monkeypatch):
    monkeypatch.setenv("NODE_PATH", "/usr/share/nodejs")  # for a Node.js that is not Debian's
    assert not complaints("eslint", "--format", "unix", "--max-warnings", "0", *ending(".js"))
