"""What the generator sends, read by an independent decoder; and the labs without a router."""
import ipaddress
import subprocess

import pytest

LAB_RANGES = {4: ipaddress.ip_network("240.0.0.0/4"), 6: ipaddress.ip_network("2001:2::/48")}
LINKS = ipaddress.ip_network("252.97.32.0/19")


def decode(path, *fields):
    command = ["tshark", "-n", "-r", path, "-T", "fields", "-o", "ip.check_checksum:TRUE",
               "-o", "udp.check_checksum:TRUE", "-o", "tcp.check_checksum:TRUE"]
    lines = subprocess.run(command + [word for field in fields for word in ("-e", field)],
                           check=True, text=True, capture_output=True).stdout.splitlines()
    return [line.split("\t") for line in lines]


def capture(fwdlab, *keys, fields):
    fwdlab("run", "lab=pcap:out.pcap", *keys)
    return decode(fwdlab.folder / "out.pcap", *fields)


@pytest.mark.parametrize("family, size", [(4, 64), (4, 65), (4, 9018), (6, 78), (6, 1517)])
def test_frames_decode_with_valid_checksums_inside_the_lab_range(fwdlab, family, size):
    ip = "ip" if family == 4 else "ipv6"
    frames = capture(fwdlab, f"routes=view{family}:1k", f"size={size}", "src=random", "rate=2k",
                     fields=["frame.len", "ip.checksum.status", "udp.checksum.status",
                             "_ws.malformed", f"{ip}.src", f"{ip}.dst"])
    assert len(frames) == 2000
    assert {tuple(frame[:4]) for frame in frames} == {
        (str(size - 4), "1" if family == 4 else "", "1", "")}
    assert len({frame[4] for frame in frames}) == 2000
    addresses = [ipaddress.ip_address(text) for frame in frames for text in frame[4:]]
    assert all(address in LAB_RANGES[family] and address not in LINKS for address in addresses)


@pytest.mark.parametrize("rate, duration, pps, count", [
    ("1", "3s", 1, 3), ("14880952", "1ms", 14880952, 14881), ("1Gbps", "2ms", 1e9 / 672, 2976)])
def test_a_capture_has_exactly_its_frames_at_their_times(fwdlab, rate, duration, pps, count):
    frames = capture(fwdlab, f"rate={rate}", f"duration={duration}", fields=["frame.time_relative"])
    assert len(frames) == count
    assert all(abs(float(time) - i / pps) < 1e-9 for i, [time] in enumerate(frames))


def test_destinations_follow_the_table(fwdlab):
    table = fwdlab.write("table.txt", "10.0.0.0/8\n192.0.2.0/24\n0.0.0.0/1\n")

    def addresses(*keys):
        frames = capture(fwdlab, f"routes={table}", "rate=3k", *keys, fields=["ip.src", "ip.dst"])
        return [(source, ipaddress.ip_address(destination)) for source, destination in frames]

    folded = addresses()
    assert {source for source, _ in folded} == {"252.97.32.2"}
    assert 900 < sum(to in ipaddress.ip_network("252.0.0.32/28") for _, to in folded) < 1100
    real = [to for _, to in addresses("addresses=real")]
    assert 900 < sum(to in ipaddress.ip_network("192.0.2.0/24") for to in real) < 1100
    assert not any(to.is_loopback or to.packed[0] == 0 for to in real)
    assert len(set(addresses("dst=valid"))) == 1


def test_the_seed_decides_the_frames(fwdlab):
    def content(seed):
        fwdlab("run", "lab=pcap:out.pcap", "src=random", "rate=1k", f"seed={seed}")
        return (fwdlab.folder / "out.pcap").read_bytes()

    assert content(1) == content(1) != content(2)


def test_a_full_disk_is_not_a_result(fwdlab):
    record = fwdlab.record("lab=pcap:/dev/full", status=1)
    assert record["status"] == "invalid" and "No space left" in record["reason"]


@pytest.mark.parametrize("keys", [[], ["routes=view6:1k", "dst=zipf"], ["size=9018"]])
def test_the_loop_returns_every_frame(fwdlab, keys):
    metrics = fwdlab.metrics("lab=loop", "src=random", "duration=100ms", *keys)
    assert metrics["received"] == metrics["sent"] > 1000
    assert [metrics[name] for name in ("lost", "corrupted", "duplicated", "reordered", "stray")] \
        == [0] * 5
    assert metrics["limited_by"] == "tester"
    latency = list(metrics["latency_ns"].values())
    assert latency == sorted(latency) and latency[0] > 0


@pytest.mark.parametrize("pps", [1, 1000, 200000])
def test_pacing_is_exact(fwdlab, pps):
    metrics = fwdlab.metrics("lab=loop", f"rate={pps}")
    assert metrics["sent"] == metrics["received"] == pps
    assert metrics["offered_pps"] == pytest.approx(pps, rel=0.0011)


def test_what_a_null_port_cannot_measure_is_null(fwdlab):
    metrics = fwdlab.metrics("lab=null", "rate=max", "duration=50ms")
    assert metrics["sent"] > 0 and metrics["limited_by"] == "tester"
    for name in "received", "lost", "forwarded_pps", "loss_ratio", "drops", "latency_ns":
        assert metrics[name] is None


def test_a_rate_beyond_the_tester_is_invalid(fwdlab):
    record = fwdlab.record("lab=loop", "rate=5G", "duration=100ms", status=1)
    assert record["status"] == "invalid" and "the tester fell short" in record["reason"]


@pytest.mark.slow
@pytest.mark.once
def test_counts_stay_exact_past_two_to_the_32(fwdlab):
    pps = fwdlab.metrics("lab=loop", "measure=load", "rate=max")["offered_pps"]
    metrics = fwdlab.metrics("lab=loop", "measure=load", "rate=max",
                             f"duration={round(1.3 * 2 ** 32 / pps)}s", timeout=1200)
    assert metrics["received"] == metrics["sent"] > 2 ** 32
    assert metrics["duplicated"] == metrics["reordered"] == metrics["stray"] == 0
