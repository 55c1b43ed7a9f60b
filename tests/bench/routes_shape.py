"""Installs tables in Linux, in a throw-away namespace, and prints the shape of the trie.

Usage, as root: routes_shape.py FWDLAB FAMILY TABLE...
"""
import json
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

# The DUT's two links and the tester's address on the second, as src/packet/space.c folds them.
LINKS = {4: ("252.97.32.1/20", "252.97.48.1/20", "252.97.48.2"),
         6: ("2001:2:0:8:10::1/94", "2001:2:0:8:10:4:0:1/94", "2001:2:0:8:10:4:0:2")}
STATISTICS = {4: "/proc/net/fib_triestat", 6: "/proc/net/rt6_stats"}


@dataclass
class Shape:
    """`size` is kB for IPv4 and tree nodes for IPv6, whose depth Linux does not report."""

    routes: int
    size: int
    depth: float | None
    modelled_depth: float


def output_of(*command: object, text: str | None = None) -> str:
    return subprocess.run([str(word) for word in command], input=text, text=True, check=True,
                          stdout=subprocess.PIPE).stdout


def batch(family: int, prefixes: list[str]) -> str:
    ingress, egress, gateway = LINKS[family]
    nodad = "nodad" if family == 6 else ""
    lines = ["link add name in type veth peer name out",
             "link set dev in addrgenmode none", "link set dev out addrgenmode none",
             "link set dev in up", "link set dev out up",
             f"address add {ingress} dev in {nodad}", f"address add {egress} dev out {nodad}"]
    lines += [f"route add {prefix} via {gateway} dev out" for prefix in prefixes]
    return "\n".join(lines) + "\n"


def measure(fwdlab: Path, family: int, table: str | Path) -> Shape:
    routes = (fwdlab, "routes", table, f"family={family}")
    prefixes = output_of(*routes, "--list").split()
    modelled = json.loads(output_of(*routes, "--json"))["depth"][f"ipv{family}"]["average"]
    report = output_of("unshare", "--net", "sh", "-c", 'ip -batch - && cat "$0"',
                       STATISTICS[family], text=batch(family, prefixes))
    if family == 6:
        return Shape(len(prefixes), int(report.split()[0], 16), None, modelled)
    depth, size_kb = (re.findall(rf"{label}:\s*([\d.]+)", report)[0]
                      for label in ("Aver depth", "Total size"))
    return Shape(len(prefixes), int(size_kb), float(depth), modelled)


if __name__ == "__main__":
    for name in sys.argv[3:]:
        print(name, measure(Path(sys.argv[1]), int(sys.argv[2]), name), flush=True)
