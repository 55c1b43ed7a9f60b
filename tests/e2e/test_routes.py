"""`fwdlab routes`: its keys, its output and its refusals."""
import json
import shutil
import subprocess

import pytest

MIXED = "192.0.2.0/24\n192.0.2.1\n192.0.2.2\n198.18.0.0/16\n2001:db8::/32\n"


def listed(fwdlab, *arguments, **options):
    return fwdlab("routes", "--list", *arguments, **options).stdout.split()


def test_a_list_is_folded_as_the_traffic_is(fwdlab):
    ipv4, ipv6 = ["252.0.0.32/28", "252.0.0.32/32"], ["2001:2:0:8:6dc0::/77"]
    assert listed(fwdlab, "/dev/stdin", input=MIXED) == ipv4 + ipv6
    assert listed(fwdlab, "/dev/stdin", "family=6", input=MIXED) == ipv6
    assert listed(fwdlab, "/dev/stdin", "subset=2", input=MIXED) == ipv4


def test_the_description(fwdlab):
    lines = fwdlab("routes", "/dev/stdin", "family=4", input=MIXED + MIXED).stdout.splitlines()
    assert lines[:3] == ["/dev/stdin: prefix list", "  duplicates merged: 5", ""]
    assert lines[3].startswith("IPv4: 4 prefixes, 2 once folded (1 set aside as reserved)")
    assert [line.split() for line in lines[4:]] == [
        ["/16", "1", "25.0%", "█" * 20], ["/24", "1", "25.0%", "█" * 20],
        ["/32", "2", "50.0%", "█" * 40]]


def test_contiguous_hosts_stay_contiguous(fwdlab):
    assert listed(fwdlab, "hosts4:300") == [f"241.0.{n >> 8}.{n & 255}/32" for n in range(300)]


@pytest.mark.parametrize("name, family, length, count", [
    ("view4:10k", "ipv4", "24", 5963), ("view6:10k", "ipv6", "48", 4714),
    ("sites6:10k", "ipv6", "48", 10000), ("hosts6:10k", "ipv6", "128", 10000)])
def test_synthetic_lengths(fwdlab, name, family, length, count):
    summary = json.loads(fwdlab("routes", name, "--json").stdout)
    assert summary[family] == summary["folded"][family] == 10000
    assert summary["lengths"][family][length] == pytest.approx(count, abs=2)


def test_the_seed_chooses_the_subset(fwdlab):
    first, again, other = (listed(fwdlab, "hosts4:1k", "subset=10", f"seed={seed}")
                           for seed in (5, 5, 6))
    assert len(first) == 10 and first == again != other


def test_a_file_may_have_a_colon_in_its_name(fwdlab):
    (fwdlab.folder / "rib-12:00").write_text("0.0.0.0/0\n")
    assert listed(fwdlab, "rib-12:00") == ["240.0.0.0/4"]


@pytest.mark.parametrize("arguments, message", [
    ("", "name a table"),
    ("veiw4:1k", "did you mean 'view4:1k'?"),
    ("view4", "needs a count, as in 'view4:1k'"),
    ("view4:0", "view4:0: '0' is not a whole number from 1 to 10000000"),
    ("hosts6:11M", "'11M' is not a whole number"),
    ("view4:1k family=6", "view4:1k has no IPv6 routes"),
    ("view4:1k family=5", "family: '5' is neither 4 nor 6"),
    ("view4:1k subset=2k", "subset=2000 is more than the 1000 IPv4 routes"),
    ("view4:1k sede=2", "did you mean 'seed'?"),
    ("view4:1k view6:1k", "is not KEY=VALUE"),
    ("view4:1k --json --list", "choose one"),
    ("absent.txt", "absent.txt: No such file"),
    (".", "it is a folder")])
def test_bad_usage(fwdlab, arguments, message):
    assert message in fwdlab("routes", *arguments.split(), status=2).stderr


def test_a_table_with_nothing_usable_is_not_listed(fwdlab):
    done = fwdlab("routes", "/dev/stdin", "--list", input="198.18.0.0/24\n", status=2)
    assert "no usable IPv4 routes" in done.stderr


@pytest.mark.skipif(not shutil.which("bgpdump"), reason="bgpdump is not installed")
@pytest.mark.parametrize("name", ["bview.20020722.2337.gz", "bview.ipv6_unicast_add_path.gz",
                                  "quagga_rib", "bird-mrtdump_rib"])
def test_mrt_agrees_with_bgpdump(fwdlab, data, name):
    dump = data / "routes" / name
    text = subprocess.run(["bgpdump", "-m", dump], capture_output=True, text=True).stdout
    expected = {line.split("|")[5] for line in text.splitlines()}
    assert set(listed(fwdlab, dump, "addresses=real")) == expected
    assert set(listed(fwdlab, "/dev/stdin", "addresses=real", input=text)) == expected
