"""Every format of route file, and every way to spoil one, through `fwdlab routes`."""
import bz2
import gzip
import io
import json
import lzma
import struct
import tarfile
import zipfile
from ipaddress import ip_network
from pathlib import Path

import pytest

SAMPLES = Path(__file__).resolve().parent.parent / "fuzz" / "seeds"
TWO = ["192.0.2.0/24", "2001:db8::/32"]
PLAIN = b"192.0.2.0/24\n2001:db8::/32\n"


def routes(fwdlab, content, *arguments, **options):
    (fwdlab.folder / "table").write_bytes(content.encode() if isinstance(content, str) else content)
    return fwdlab("routes", "table", "addresses=real", *arguments, **options)


def described(fwdlab, content):
    return json.loads(routes(fwdlab, content, "--json").stdout)


def listed(fwdlab, content):
    return routes(fwdlab, content, "--list").stdout.split()


def record(kind, subtype, body):
    return struct.pack(">IHHI", 1700000000, kind, subtype, len(body)) + body


def table_dump(prefix):
    network = ip_network(prefix)
    address = network.network_address.packed
    body = bytes(4) + address + bytes([network.prefixlen, 1]) + bytes(6 + len(address))
    return record(12, 1 if network.version == 4 else 2, body + b"\0\3abc")


def rib(subtype, prefix, entries=1, attribute_bytes=3):
    network = ip_network(prefix)
    address = network.network_address.packed[:(network.prefixlen + 7) // 8]
    entry = bytes(10 if subtype >= 8 else 6) + struct.pack(">H", attribute_bytes)
    return record(13, subtype, bytes([0, 0, 0, 0, network.prefixlen]) + address
                  + struct.pack(">H", entries) + (entry + bytes(attribute_bytes)) * entries)


def zipped(*contents):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for number, content in enumerate(contents):
            archive.writestr(f"{number}.txt", content)
    return buffer.getvalue()


def tarred(content):
    buffer, member = io.BytesIO(), tarfile.TarInfo("table.txt")
    member.size = len(content)
    with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
        archive.addfile(member, io.BytesIO(content))
    return buffer.getvalue()


SPELLINGS = {
    "no final newline": PLAIN.strip(),
    "windows": "\ufeff192.0.2.0/24\r\n\r\n2001:DB8::/32\r\n",
    "carriage returns": "192.0.2.0/24\r2001:db8::/32\r",
    "comments": "# 10.0.0.0/8\n; 10.0.0.0/8\n 192.0.2.0/24 ; x\n// y\n2001:db8::/32#z\n",
    "title": "Routes of 01.02.2024 12:30:00, page 1/2\n\nprefix\tas\n"
             "192.0.2.0/24\t1\n2001:db8::/32 2\n",
    "quoted": 'name,prefix\n"A, B","192.0.2.0/24"\n,,\n"C ""D""", 2001:db8::/32\n',
    "semicolons": "n;hop;net\nA, B;10.0.0.1;192.0.2.0/24\nn;hop;net\n;::1;2001:db8::/32\n",
    "tabs": "A B\t192.0.2.0/24\n\t2001:db8::/32\n",
    "latin-1": b"Zo\xeb,192.0.2.0/24\nx,2001:db8::/32\n",
    "commands": "ip route add 192.0.2.0/24 via 10.0.0.1\nip route add 2001:db8::/32 dev x\n",
    "length column": "192.0.2.0,24\n2001:db8::,32\n",
    "data frame": ",network,length\n0,192.0.2.0,24.0\n1,2001:db8::,32.0\n",
    "titled length": "prefix_len,network\n24,192.0.2.0\n32,2001:db8::\n",
    "pfx2as": "192.0.2.0 24 1,2\n2001:db8:: 32 3_4\n",
    "bgpdump": "TABLE_DUMP|1|B|10.0.0.1|1|192.0.2.0/24|1|\nTABLE_DUMP2|1|B|::1|1|2001:db8::/32||\n",
    "two JSON arrays": '[{"dst": "192.0.2.0/24"}]\n[ {\n"dst": "2001:db8::/32"\n} ]\n',
    "TABLE_DUMP": table_dump(TWO[0]) + table_dump(TWO[1]),
    "TABLE_DUMP_V2": record(13, 1, bytes(8)) + rib(2, TWO[0]) + rib(3, "10.0.0.0/8")
                     + rib(2, "10.0.0.0/8", entries=0) + rib(4, TWO[1], 9, attribute_bytes=65535),
    "add-path": rib(8, TWO[0], entries=2) + rib(10, TWO[1]),
    "gzip members": gzip.compress(PLAIN[:5]) + gzip.compress(PLAIN[5:]),
    "bzip2": bz2.compress(PLAIN),
    "xz": lzma.compress(PLAIN),
    "zip": zipped(PLAIN),
    "tar.gz": tarred(PLAIN),
}


@pytest.mark.parametrize("name", SPELLINGS)
def test_each_spelling_gives_the_same_prefixes(fwdlab, name):
    assert listed(fwdlab, SPELLINGS[name]) == TWO


def test_bare_addresses_are_hosts_unless_a_netmask_goes_with_them(fwdlab):
    assert listed(fwdlab, "192.0.2.1,500\n2001:db8::1,7\n") == ["192.0.2.1/32", "2001:db8::1/128"]
    assert listed(fwdlab, "192.0.2.0/255.255.255.0") == ["192.0.2.0/24"]
    route_n = "Destination Gateway Genmask\n0.0.0.0  10.0.0.1 0.0.0.0\n10.0.0.0 0.0.0.0 255.0.0.0\n"
    assert listed(fwdlab, route_n) == ["0.0.0.0/0", "10.0.0.0/8"]


@pytest.mark.parametrize("sample, name", [("routes/ip-route", "ip route"),
                                          ("routes/table-all", "ip -j route")])
def test_ip_route_show_table_all(fwdlab, sample, name):
    content = (SAMPLES / sample).read_bytes()
    assert listed(fwdlab, content) == [
        "0.0.0.0/0", "240.0.0.0/24", "241.0.0.0/8", "242.0.0.0/8", "243.0.0.1/32", "::/0"]
    summary = described(fwdlab, content)
    assert (summary["format"], summary["skipped"], summary["set_aside"]) == (name, 9, 3)


@pytest.mark.parametrize("line, prefix", [
    ("default dev wg0 scope link", "0.0.0.0/0"), ("default via inet6 fe80::1 dev a", "0.0.0.0/0"),
    ("default via fe80::1 dev a", "::/0"), ("unreachable default dev lo pref medium", "::/0")])
def test_the_family_of_a_default_route(fwdlab, line, prefix):
    assert listed(fwdlab, line) == [prefix]


def test_every_change_to_the_input_is_counted(fwdlab):
    summary = described(fwdlab, "net\n10.0.0.0/8\n11.0.0.0/8\n10.1.2.3/8\n11.0.0.0/8\n"
                                "198.18.1.0/24\n2001:db8::1/32\n")
    expected = {"ipv4": 3, "ipv6": 1, "usable": {"ipv4": 2, "ipv6": 1}, "duplicates": 2,
                "masked": 2, "titles": 1, "set_aside": 1,
                "lengths": {"ipv4": {"8": 2, "24": 1}, "ipv6": {"32": 1}}}
    assert {key: summary[key] for key in expected} == expected


def test_lines_and_objects_that_straddle_the_read_buffer(fwdlab):
    prefixes = [f"10.{number >> 8}.{number & 255}.0/24" for number in range(40000)]
    assert listed(fwdlab, "\r\n".join(reversed(prefixes))) == prefixes
    assert listed(fwdlab, json.dumps([{"dst": prefix} for prefix in prefixes])) == prefixes


DAMAGED = bytearray(gzip.compress(PLAIN * 50000, compresslevel=0))
DAMAGED[20] ^= 0x40
FAULTS = [
    ("", "it is empty"),
    ("prefix\n# none\n", "it holds no unicast routes"),
    ("words\n" * 30, "line 21: no prefix so far"),
    ("10.0.0.0/8\r\n10.0.0.256/32\r\n", "line 2: '10.0.0.256/32' is not an IPv4 or IPv6 prefix"),
    ("10.0.0/24\n", "line 1: '10.0.0/24' is not"),
    ("10.0.0.0/33\n", "line 1: '10.0.0.0/33': '33' is not an IPv4 prefix length, from 0 to 32"),
    ("10.0.0.0/255.0.255.0\n", "line 1: '10.0.0.0/255.0.255.0': '255.0.255.0' is not"),
    ("10.0.0.0/8\n\x1b[2J\n", r"line 2: '\x1b[2J' is not"),
    ("a,10.0.0.0/8,10.0.0.1\nb,,10.0.0.1\n", "line 2: column 2 is empty"),
    ("10.0.0.0\t8\t1\n11.0.0.0\t", "line 2: '' is not an IPv4 prefix length"),
    ("10.0.0.0,8e0\n", "line 1: '8e0' is not an IPv4 prefix length"),
    ("10.0.0.1,15\n", "line 1: '15' may or may not belong to '10.0.0.1'"),
    ("10.0.0.0,n/a\n11.0.0.0,8\n", "line 2: '8' may or may not belong to '11.0.0.0'"),
    ("Destination Gateway Genmask\ndefault _gateway 0.0.0.0\n10.0.0.0 0.0.0.0 255.0.0.0\n",
     "line 2: 'default' is not a prefix"),
    ("default,10.0.0.1\n11.0.0.0/8,10.0.0.2\n", "line 1: 'default' is not a prefix"),
    ("10.0.0.0 /8\n", "line 1: '/8' may or may not"),
    ("10.0.0.0/8\n" + "x" * 70000, "line 2: longer than 65536 bytes"),
    (b"\x7fELF\2\1\0\0", "line 1: binary data"),
    (PLAIN.decode().encode("utf-16"), "it is UTF-16 text"),
    ("BGP4MP|1|W|10.0.0.1|1|10.0.0.0/8\n", "line 1: these are BGP updates, not a table"),
    ("TABLE_DUMP2|1|B|10.0.0.1|1|10.0.0.0/2", "line 1: truncated"),
    ('[{"dst":"10.0.0.0/8"},', "byte 22: truncated"),
    ('[{"dst":"10.0.0.0/8"},{"dst":"1', "byte 22: truncated"),
    ('[{"dst":"10.0.0.0/8"},{dst}]', "byte 22: bad JSON"),
    ('{"prefixes": []}', 'byte 0: no "dst" here'),
    (rib(2, TWO[0]) + rib(2, TWO[0])[:-1], "MRT record at byte 33: truncated"),
    (rib(2, TWO[0]) + b"\0", "MRT record at byte 33: truncated"),
    (record(13, 2, bytes(4) + b"\x21"), "MRT record at byte 0: damaged: an IPv4 prefix of length"),
    (record(13, 2, bytes(8)), "MRT record at byte 0: damaged: its parts are shorter"),
    (record(13, 2, bytes(6)), "MRT record at byte 0: damaged: its parts are longer"),
    (rib(2, TWO[0]) + record(99, 1, b""), "MRT record at byte 33: type 99, subtype 1"),
    (gzip.compress(PLAIN)[:-1], "truncated"),
    (bytes(DAMAGED), "the gzip data is damaged"),
    (zipped(PLAIN, PLAIN), "the archive holds several files"),
]


@pytest.mark.parametrize("content, message", FAULTS, ids=[message for _, message in FAULTS])
def test_a_faulty_file_is_refused_with_the_place_and_the_cause(fwdlab, content, message):
    done = routes(fwdlab, content, "--list", status=2)
    assert done.stderr.startswith("fwdlab: table: ") and message in done.stderr
    assert not done.stdout


@pytest.mark.parametrize("name, ipv4, ipv6", [
    ("full-view.txt.gz", 901899, 160147), ("RouteViewIPv6.pfx2as.gz", 0, 83125),
    ("bview.20020722.2337.gz", 112988, 0), ("bview.ipv6_unicast_add_path.gz", 0, 31),
    ("quagga_rib", 3, 3), ("bird-mrtdump_rib", 6, 0)])
def test_real_tables(fwdlab, data, name, ipv4, ipv6):
    summary = json.loads(fwdlab("routes", data / "routes" / name, "--json").stdout)
    assert (summary["ipv4"], summary["ipv6"]) == (ipv4, ipv6)
    assert name != "full-view.txt.gz" or summary["folded"]["ipv4"] == 901585


@pytest.mark.parametrize("name, cause", [("rib.20140523.0600_firstMB.bz2", "truncated"),
                                         ("updates.20020722.2238.gz", "updates, not a table")])
def test_real_files_that_are_no_whole_table(fwdlab, data, name, cause):
    assert cause in fwdlab("routes", data / "routes" / name, status=2).stderr
