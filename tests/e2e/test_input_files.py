"""Captures as hosts take them, and inputs that change or vanish in mid-campaign."""
import gzip
import json
import lzma
import struct
import subprocess
from ipaddress import ip_address

import pytest
from test_frames import decode
from test_router import GENTLE, counts

SYN, PSH, ACK, FIN, CWR = 2, 8, 16, 1, 128


def tcp_frame(family, payload_bytes, flags=ACK, options=b"", length=None, port=1000, back=False):
    ends = [(ip_address("10.0.0.0" if family == 4 else "2001:db8::") + host).packed
            for host in (1, 2)]
    ports = [port, 80]
    if back:
        ends.reverse(), ports.reverse()
    tcp = struct.pack(">HHIIBBHHH", *ports, 2 ** 32 - 2000, 1, 20 + len(options) << 2, flags, 999,
                      0, 0) + options + bytes(payload_bytes)
    if family == 4:
        length = 20 + len(tcp) if length is None else length
        header = struct.pack(">HHHHHBBH", 0x800, 0x4500, length, 7, 0x4000, 64, 6, 0)
    else:
        length = len(tcp) if length is None else length
        header = struct.pack(">HIHBB", 0x86dd, 6 << 28, length, 6, 64)
    return bytes(12) + header + b"".join(ends) + tcp


def pcap(*frames, snap_bytes=262144):
    return struct.pack("<IHHiIII", 0xa1b2c3d4, 2, 4, 0, 0, snap_bytes, 1) + b"".join(
        struct.pack("<IIII", 0, 0, len(frame[:snap_bytes]), len(frame)) + frame[:snap_bytes]
        for frame in frames)


def replayed(fwdlab, content, frames, *fields):
    (fwdlab.folder / "in").write_bytes(content)
    record = fwdlab.record("lab=pcap:out.pcap", "replay=in", f"rate={frames}")
    return record, decode(fwdlab.folder / "out.pcap", *fields)


@pytest.mark.parametrize("family, mss", [(4, 1460), (6, 1440)])
def test_tso_packets_are_segmented_as_a_nic_would(fwdlab, family, mss):
    content = pcap(tcp_frame(family, 2 * mss + 100, CWR | ACK | PSH | FIN),
                   tcp_frame(family, mss + 50, length=0), tcp_frame(family, 70, length=0),
                   tcp_frame(family, mss), bytes(60))
    record, frames = replayed(fwdlab, content, 7, "tcp.len", "tcp.seq_raw", "tcp.flags",
                              "tcp.checksum.status", "ip.id", "ip.checksum.status")
    assert [(int(size), (int(sequence) + 2000) % 2 ** 32, int(flags, 16))
            for size, sequence, flags, *_ in frames] == [
        (mss, 0, CWR | ACK), (mss, mss, ACK), (100, 2 * mss, ACK | PSH | FIN),
        (mss, 0, ACK), (50, mss, ACK), (70, 0, ACK), (mss, 0, ACK)]
    assert {frame[3] for frame in frames} == {"1"}
    assert family == 6 or [(int(frame[4], 16), frame[5]) for frame in frames[:3]] == [
        (7, "1"), (8, "1"), (9, "1")]
    assert record["input_notes"] == [
        "in, of 5 frames: left out as not IP: 1; segmented as by TSO: 3; segments made of them: 6"]


def test_each_connection_has_the_smaller_mss_of_its_handshake(fwdlab):
    def syn(mss, **where):
        return tcp_frame(4, 0, SYN, struct.pack(">BBH", 2, 4, mss), **where)
    content = pcap(syn(1400), syn(1000, back=True), syn(8960, port=2000),
                   tcp_frame(4, 1200, options=b"\1" * 12), tcp_frame(4, 9000, port=2000),
                   snap_bytes=96)
    record, frames = replayed(fwdlab, content, 7, "tcp.len")
    assert [int(size) for [size] in frames[3:]] == [988, 212, 8960, 40]
    assert "filled with zeros past the snap length: 2" in record["input_notes"][0]


@pytest.mark.parametrize("pack", [gzip.compress, lzma.compress])
def test_a_capture_may_be_compressed(fwdlab, pack):
    packed = pack(pcap(tcp_frame(4, 100), tcp_frame(4, 200)))
    assert replayed(fwdlab, packed, 2, "tcp.len")[1] == [["100"], ["200"]]
    (fwdlab.folder / "cut").write_bytes(packed[:-3])
    assert "truncated" in fwdlab("run", "lab=null", "replay=cut", status=2).stderr


def test_what_is_no_capture_is_refused_before_it_is_unpacked(fwdlab):
    (fwdlab.folder / "in").write_bytes(gzip.compress(b"x" * (1 << 24)) * 10000)
    assert "expected a pcap" in fwdlab("run", "replay=in", status=2).stderr
    assert "it is empty" in fwdlab("run", "replay=/dev/zero", status=2).stderr


def timed_pcap(times_us):
    frame = tcp_frame(4, 20)
    return pcap() + b"".join(
        struct.pack("<IIII", 1700000000 + time // 10**6, time % 10**6, len(frame), len(frame))
        + frame for time in times_us)


@pytest.mark.parametrize("keys, sent_us", [
    (["replay_speed=1"], [0, 100, 100, 100, 900000, 1500000]),
    (["replay_speed=10", "duration=200ms"],
     [0, 10, 10, 10, 90000, 150000, 180000, 180010, 180010, 180010]),
    (["replay_speed=0.5", "duration=1s"], [0, 200, 200, 200])])
def test_replay_speed_keeps_the_gaps(fwdlab, keys, sent_us):
    """A packet that is out of order follows at once, and the next round after the mean gap."""
    (fwdlab.folder / "in").write_bytes(timed_pcap([500, 600, 600, 550, 900500, 1500500]))
    record = fwdlab.record("lab=pcap:out.pcap", "replay=in", *keys)
    assert record["metrics"]["sent"] == len(sent_us)
    assert [round(float(time) * 1e6) for [time] in
            decode(fwdlab.folder / "out.pcap", "frame.time_epoch")] == sent_us


def test_replay_speed_is_refused_where_it_cannot_be_kept(fwdlab):
    (fwdlab.folder / "in").write_bytes(timed_pcap([0, 1000]))
    (fwdlab.folder / "still").write_bytes(timed_pcap([7, 7]))
    for words, message in [("replay=", "needs replay=FILE"), ("replay=still", "all have one time"),
                           ("replay=in rate=1k", "rate does not go with replay_speed"),
                           ("replay=in measure=max", "goes with measure=load"),
                           ("replay=in lab=null tester_cores=2", "one tester core")]:
        assert message in fwdlab("run", "replay_speed=1", *words.split(), status=2).stderr
    assert "'0' is not a factor" in fwdlab("run", "replay=in", "replay_speed=0", status=2).stderr


@pytest.mark.slow
@pytest.mark.live
def test_a_compressed_capture_of_gigabytes_is_sent_whole(fwdlab):
    """It has more than 4 GB and 20 million packets, of which some have no signature."""
    body = pcap(*(tcp_frame(4, size) for size in [0, 20, 20, 20, 20, 20, 1200] * 1000))[24:]
    (fwdlab.folder / "in").write_bytes(gzip.compress(pcap()) + gzip.compress(body) * 3000)
    done = fwdlab("run", "--json", "lab=loop", "replay=in", "measure=load", "rate=max",
                  "duration=5s", "repeats=1")
    metrics = json.loads(done.stdout)["metrics"]
    assert (metrics["replay"]["kept"], metrics["replay"]["unsigned"]) == (21000000, 3000000)
    assert metrics["received"] == metrics["sent"] > 21000000 and metrics["stray"] == 0
    assert "reading in: " in done.stderr


def test_a_pipe_serves_every_cell(fwdlab):
    records = fwdlab.records("lab=pcap:4.pcap", "lab=pcap:6.pcap", "replay=/dev/stdin", "rate=10",
                             stdin=subprocess.Popen(["cat", written(fwdlab)],
                                                    stdout=subprocess.PIPE).stdout)
    assert [record["metrics"]["replay"]["kept"] for record in records] == [1, 1]


def written(fwdlab):
    (fwdlab.folder / "in").write_bytes(pcap(tcp_frame(4, 100)))
    return fwdlab.folder / "in"


@pytest.mark.live
def test_inputs_that_change_in_mid_campaign_change_nothing(fwdlab):
    (fwdlab.folder / "rules").mkdir()
    chain = "table ip t { chain c { type filter hook forward priority 0; %s; }; }"
    fwdlab.write("rules/main.nft", 'include "part.nft"')
    fwdlab.write("rules/part.nft", chain % "numgen inc mod 10 0 drop")
    fwdlab.write("table", "10.0.0.0/8")
    words = ["nft=rules/main.nft", "routes=table", f"replay={written(fwdlab)}", *GENTLE,
             "repeats=2", "--json", "--out", "results"]
    with subprocess.Popen([fwdlab.program, "run", *words], cwd=fwdlab.folder,
                          stdout=subprocess.PIPE) as run:
        first = run.stdout.readline()
        fwdlab.write("rules/part.nft", chain % "drop")
        (fwdlab.folder / "table").unlink()
        (fwdlab.folder / "in").unlink()
        records = [json.loads(line) for line in [first, *run.stdout]]
    assert [counts(record["metrics"]) for record in records] == [
        {"received": 900, "netfilter": 100}] * 2
    fwdlab.write("table", "10.0.0.0/8"), written(fwdlab)
    assert "rules/main.nft is not the one" in fwdlab("run", *words, status=2).stderr


@pytest.mark.live
def test_digests_are_those_of_the_first_release(fwdlab):
    """So that its folders resume."""
    fwdlab.write("main.nft", '\ufeffinclude "./part.nft"\r\n')
    fwdlab.write("part.nft", "table ip t {}\n\n")
    fwdlab.write("table", "10.0.0.0/8\n2001:db8::/32\n")
    fwdlab.record("nft=main.nft", "routes=table", f"replay={written(fwdlab).name}", "rate=1k",
                  "duration=10ms", "warmup=0", "--out", "results", status=None)
    assert json.loads((fwdlab.folder / "results/campaign.json").read_text())["inputs"] == {
        "table": "8704505113198af0", "main.nft": "e5a7591fdf819f55", "in": "9c0f3e43b71e8e44"}
