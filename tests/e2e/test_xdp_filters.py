"""XDP programs as people write them, and the files that fill their maps."""
import os

import pytest
from agents import MACS, sealed_agent
from conftest import BUILD
from test_paths import compile_bpf
from test_router import GENTLE, counts

HEAD = """
#include <linux/bpf.h>
#include <bpf/bpf_helpers.h>
char terms[] SEC("license") = "Dual MIT/GPL";
"""
FILTER = HEAD + """
struct prefix { __u32 length, address; };
struct { __uint(type, BPF_MAP_TYPE_LPM_TRIE); __uint(max_entries, 2); __type(key, struct prefix);
         __type(value, __u32); __uint(map_flags, BPF_F_NO_PREALLOC);
         __uint(pinning, LIBBPF_PIN_BY_NAME); } blocked_sources_of_ipv4 SEC(".maps");
struct { __uint(type, BPF_MAP_TYPE_PERCPU_HASH); __uint(max_entries, 9); __type(key, __u8);
         __type(value, __u32); } numbers SEC(".maps");
SEC("tc") int other(struct __sk_buff *context) { return *(int *)(long)context->data; }
SEC("xdp_filter") int filter(struct xdp_md *context)
{
    unsigned char *frame = (void *)(long)context->data;
    if (frame + 60 > (unsigned char *)(long)context->data_end || frame[13])
        return XDP_PASS;
    struct prefix source = {32};
    __builtin_memcpy(&source.address, frame + 26, 4);
    __u8 turn = frame[42] % 4; /* the low byte of the frame's number */
    __u32 *listed = bpf_map_lookup_elem(&numbers, &turn);
    return bpf_map_lookup_elem(&blocked_sources_of_ipv4, &source) && listed && *listed == 7
               ? XDP_DROP : XDP_PASS;
}
"""
BLOCKED = "xdp_map.blocked_sources_of_ipv4="


@pytest.fixture
def load(fwdlab):
    """Gives a source to an agent, and returns the reply."""
    with sealed_agent(BUILD / "dut-config" / "fwdlab-dut") as agent:
        agent.namespace.ip("link add name in type veth peer name out")

        def compile_and_load(source):
            compile_bpf(fwdlab, "own", source)
            reply = agent("xdp", (fwdlab.folder / "own.o").read_bytes(), program="own.o",
                          native=False, stubs=False, ports=["out"], macs=MACS)
            assert "blocked" not in agent.namespace.run("ls", "-R", "/sys/fs/bpf")
            return reply
        yield compile_and_load


def test_legacy_sections_and_pinned_maps_load(load):
    def program(section, name):
        return f'SEC("{section}") int {name}(void *context) {{ return XDP_PASS; }}\n'
    assert load(FILTER)["program"] == "filter"
    assert load(HEAD + program("prog", "oldest"))["program"] == "oldest"
    assert load(HEAD + program("prog", "a") + program("xdp/b", "b") +
                program("xdp", "c"))["program"] == "c"
    assert "own.o has no XDP program" in load(HEAD + program("tc", "a"))


def test_a_refusal_quotes_libbpf_and_the_verifier(load):
    unchecked = 'SEC("xdp") int bad(struct xdp_md *c) { return *(char *)(long)c->data; }'
    refusal = load(HEAD + unchecked)
    assert "cannot load own.o" in refusal and "invalid access to packet" in refusal
    refusal = load(HEAD + 'int old[5] SEC("maps") = {1, 4, 4, 1};' + unchecked)
    assert "libbpf cannot read own.o" in refusal and "legacy map definitions" in refusal


@pytest.mark.live
@pytest.mark.sanitized
def test_maps_are_filled_with_folded_addresses(fwdlab):
    """The tester's own address is in 198.18.0.0/15, folded. Folding merges the two hosts."""
    compile_bpf(fwdlab, "own", FILTER)
    blocked = fwdlab.write("blocked.txt", "\ufeff198.18.0.0/15 ; ours\r\n10.0.0.1\r\n10.0.0.2\r\n")
    numbers = fwdlab.write("numbers.csv", "0,7\n1,6\n")
    record = fwdlab.record("forward=xdp:own.o", BLOCKED + blocked, f"xdp_map.numbers={numbers}",
                           *GENTLE)
    assert counts(record["metrics"]) == {"received": 750, "fast_path": 250}
    assert record["dut"]["xdp"]["maps"] == {"blocked_sources_of_ipv4": {"lines": 3, "entries": 2},
                                            "numbers": {"lines": 2, "entries": 2}}
    assert "its 3 lines made 2 entries" in record["input_notes"][0]
    assert not os.path.exists("/sys/fs/bpf/blocked_sources_of_ipv4")


@pytest.mark.live
def test_a_list_of_sources_hits_a_blocklist_with_its_share(fwdlab):
    """One prefix of four is listed. The seed fixes the draw, whose deviation is 14 frames."""
    compile_bpf(fwdlab, "own", FILTER)
    sources = fwdlab.write("sources.txt", "11.0.0.0/8\n23.1.0.0/16\n37.1.1.0/24\n59.0.0.0/9\n")
    found = counts(fwdlab.metrics(
        "forward=xdp:own.o", f"src={sources}", BLOCKED + fwdlab.write("one.txt", "23.1.0.0/16\n"),
        "xdp_map.numbers=" + fwdlab.write("all.txt", "0 7\n1 7\n2 7\n3 7\n"), *GENTLE))
    assert 200 < found["fast_path"] < 300 and found["fast_path"] + found["received"] == 1000


@pytest.mark.live
def test_entries_that_the_program_cannot_take_are_named(fwdlab):
    compile_bpf(fwdlab, "own", FILTER)
    many = fwdlab.write("many.txt", "# three\n1.0.0.0/8\n2.0.0.0/8\n3.0.0.0/8\n")
    for key, cause in ((BLOCKED, "many.txt: line 4: no room, since the map's max_entries is 2"),
                       ("xdp_map.number=", "no such map; did you mean 'numbers'?")):
        assert cause in fwdlab.record("forward=xdp:own.o", key + many, *GENTLE, status=1)["reason"]


def test_a_bad_file_is_bad_usage(fwdlab):
    compile_bpf(fwdlab, "own", FILTER)
    key = BLOCKED + fwdlab.write("bad.txt", "10.0.0.0/8\n10.0.0.256\n")
    refusal = fwdlab("run", "--dry-run", "forward=xdp:own.o", key, status=2).stderr
    assert "bad.txt: line 2: '10.0.0.256' is no address" in refusal
    assert "goes with forward=xdp:FILE.o" in fwdlab("run", "--dry-run", key, status=2).stderr
