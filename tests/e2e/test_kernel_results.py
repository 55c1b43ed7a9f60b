"""Kernels by version, and the functions that a change costs, on made-up records."""
import json

from campaigns import repeats, report, words, write

RELEASES = {"debian:trixie": "6.12.9-cloud-amd64", "old/bzImage": "3.4.113",
            "debian:bookworm": "6.1.0-50-cloud-amd64", "debian:bullseye": "5.10.0-9-amd64"}
IN_ORDER = ["3.4 (bzImage)", "5.10 (debian:bullseye)", "6.1 (debian:bookworm)",
            "6.12 (debian:trixie)"]


def kernels(fwdlab):
    cells = [(rules, kernel) for rules in "01" for kernel in RELEASES]
    write(fwdlab, "out", *(
        repeats(i, {"rules": rules, "kernel": kernel}, [1e5 * (i + 1)] * 3,
                dut={"kernel": RELEASES[kernel]}) for i, (rules, kernel) in enumerate(cells)))


def kernels_named(text):
    return [name for line in text.splitlines() for name in IN_ORDER if name in line]


def test_tables_and_charts_have_kernels_by_version(fwdlab):
    kernels(fwdlab)
    table, _, rest = fwdlab("show", "out").stdout.partition("Against ")
    assert kernels_named(table) == IN_ORDER * 2
    assert [line.split()[4] for line in words(table)[1:5]] == ["200", "400", "300", "100"]
    assert rest.startswith("rules=0 kernel=6.12 (debian:trixie)")
    [section] = report(fwdlab, "out")["sections"]
    assert [value["text"] for value in section["axes"][1]["values"]] == IN_ORDER


def test_the_baseline_is_still_the_kernel_that_was_named_first(fwdlab):
    kernels(fwdlab)
    assert kernels_named(fwdlab("compare", "out", "--by", "kernel").stdout) == IN_ORDER[:3] * 2
    pairs = json.loads(fwdlab("compare", "out", "--by", "kernel", "--json").stdout)["pairs"]
    assert {pair["baseline"]["params"]["kernel"] for pair in pairs} == {"debian:trixie"}


def test_a_name_that_stood_for_two_versions_gets_neither(fwdlab):
    cells = [("a", "6.1.0"), ("a", "6.2.0"), ("b", "5.4.0")]
    write(fwdlab, "out", *(repeats(i, {"kernel": name, "rules": str(i)}, [1e5], dut={"kernel": ran})
                           for i, (name, ran) in enumerate(cells)))
    assert [line.split()[0] for line in words(fwdlab("show", "out").stdout)[1:4]] == [
        "a", "a", "5.4"]


def counted(cell, label, **functions):
    total = sum(functions.values())
    profile = {"instructions": total, "functions": [
        {"symbol": symbol, "instructions": count} for symbol, count in functions.items()]}
    return repeats(cell, {"measure": "lookup", "clock": "instructions", "label": label},
                   [{"p50": total}] * 2, "instructions", profile=profile)


def changed_functions(fwdlab):
    return write(fwdlab, "functions", counted(0, "a", same=400, grew=50, left=7),
                 counted(1, "b", same=400, grew=62.5, came=30))


def test_compare_lists_what_changed_came_and_went(fwdlab):
    changed_functions(fwdlab)
    lines = words(fwdlab("compare", "functions", "--by", "label", status=1).stdout)
    start = lines.index("Functions that changed, in instructions for a lookup")
    assert [line for line in lines[start + 1:] if line] == [
        "function baseline candidate change", "came - 30 +30 added", "grew 50 62.5 +12.5",
        "left 7 - -7 gone"]
    printed = fwdlab("compare", "functions", "--by", "label", "--json", status=1).stdout
    assert json.loads(printed)["pairs"][0]["functions"][0] == {
        "symbol": "came", "baseline": None, "candidate": 30, "change": 30}


def test_a_long_list_still_adds_up(fwdlab):
    write(fwdlab, "out", counted(0, "a", base=100),
          counted(1, "b", base=100, **{f"f{count}": count for count in range(20, 0, -1)}))
    assert "(5 more) - 15 +15" in words(fwdlab("compare", "out", "--by", "label", status=1).stdout)
    assert "(11 more) 66" in words(fwdlab("show", "out").stdout)
