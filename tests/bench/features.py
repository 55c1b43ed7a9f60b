"""A short trial with each kind of configuration, small and large: what it takes to set up."""
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from routes import write_list
from running import Row, cost_once

HEADER = "Keys", "Small input", "Time, memory", "Large input", "Time, memory"
TRIAL = "run", "rate=2k", "duration=50ms", "warmup=0", "repeats=1"
CHAIN = "chain c { type filter hook forward priority 0;\n%s}\n"


class Inputs:
    """Each method gives the keys for an input of that size."""

    def __init__(self, fwdlab: Path, folder: Path) -> None:
        self.fwdlab, self.folder = fwdlab, folder

    def write(self, text: str) -> Path:
        path = self.folder / "input"
        path.write_text(text)
        return path

    def prefixes(self, count: int) -> Path:
        return write_list(self.fwdlab, f"view4:{count}", self.folder / "prefixes")

    def nft_rules(self, count: int) -> list[str]:
        rules = "".join(f"ip saddr 10.{n // 256}.{n % 256}.0/24 drop\n" for n in range(count))
        return [f"nft={self.write('table ip t { %s}' % (CHAIN % rules))}"]

    def nft_set(self, count: int) -> list[str]:
        elements = ",\n".join(self.prefixes(count).read_text().split())
        listed = "set s { type ipv4_addr; flags interval; auto-merge; elements = { %s }; }\n"
        chain = CHAIN % "ip saddr @s drop\n"
        return [f"nft={self.write('table ip t { %s%s}' % (listed % elements, chain))}"]

    def iptables(self, count: int) -> list[str]:
        rules = "".join(f"-A FORWARD -s 10.{n // 256}.{n % 256}.0/24 -j DROP\n"
                        for n in range(count))
        path = self.write(f"*filter\n{rules}COMMIT\n")
        return [f"iptables={path}"]

    def xdp_map(self, count: int) -> list[str]:
        return ["forward=xdp-blocklist", f"xdp_map.blocked4={self.prefixes(count)}"]

    def sources(self, count: int) -> list[str]:
        return [f"src={self.prefixes(count)}"]


def next_hops(count: int) -> list[str]:
    return ["nexthops=8", f"routes=view4:{count}"]


def tunnelled(count: int) -> list[str]:
    return ["encap=vxlan", f"routes=view4:{count}"]


def translated(count: int) -> list[str]:
    return ["nft=masquerade", f"flows={count}"]


def routers(count: int) -> list[str]:
    return [f"label={number}" for number in range(count)]


def rows(fwdlab: Path, data: Path | None) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        inputs = Inputs(fwdlab, Path(folder))
        cases: list[tuple[str, str, Callable[[int], list[str]], int, int]] = [
            ("nft", "rules", inputs.nft_rules, 10, 10000),
            ("nft", "prefixes in a set", inputs.nft_set, 100, 100000),
            ("iptables", "rules", inputs.iptables, 10, 10000),
            ("xdp_map.blocked4", "prefixes", inputs.xdp_map, 1000, 1000000),
            ("src", "prefixes", inputs.sources, 1000, 1000000),
            ("nexthops=8", "routes", next_hops, 1000, 100000),
            ("encap=vxlan", "routes", tunnelled, 1000, 100000),
            ("nft=masquerade", "flows", translated, 100, 1000000),
            ("label", "routers", routers, 2, 32)]
        for title, noun, keys, *counts in cases:
            yield f"`{title}`", *(text for count in counts for text in (
                f"{count:,} {noun}", str(cost_once(fwdlab, *TRIAL, *keys(count)))))
