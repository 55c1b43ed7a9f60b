"""What the generator sends, read by an independent decoder; and the labs without a router."""
import collections
import ipaddress
import math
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


@pytest.mark.once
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


@pytest.mark.parametrize("family", [4, 6])
@pytest.mark.parametrize("proto", ["udp", "tcp-syn", "icmp"])
def test_each_protocol_in_a_mix_of_sizes_and_flows(fwdlab, family, proto):
    layer = {"udp": "udp", "tcp-syn": "tcp", "icmp": "icmp" if family == 4 else "icmpv6"}[proto]
    ip = "ip" if family == 4 else "ipv6"
    port = {"icmp": "icmp.ident", "icmpv6": "icmpv6.echo.identifier"}.get(layer, f"{layer}.srcport")
    frames = capture(fwdlab, f"routes=view{family}:1k", f"proto={proto}", "size=imix", "flows=50",
                     "src=random", "rate=1200",
                     fields=["frame.len", f"{layer}.checksum.status", "ip.checksum.status",
                             "tcp.flags", f"{ip}.src", f"{ip}.dst", port])
    least = 60 if family == 4 else 78 if proto == "tcp-syn" else 74
    assert collections.Counter(int(frame[0]) for frame in frames) == {
        least: 700, 590: 400, 1514: 100}
    assert {tuple(frame[1:4]) for frame in frames} == {
        ("1", "1" if family == 4 else "", "0x0002" if proto == "tcp-syn" else "")}
    assert list(collections.Counter(tuple(frame[4:]) for frame in frames).values()) == [24] * 50


def gaps(fwdlab, *keys):
    times = [float(time) for [time] in capture(fwdlab, *keys, fields=["frame.time_relative"])]
    return [later - earlier for earlier, later in zip(times, times[1:])]


@pytest.mark.once
def test_poisson_gaps_pass_a_kolmogorov_smirnov_test(fwdlab):
    found = sorted(gaps(fwdlab, "pattern=poisson", "rate=10k"))
    assert len(found) == 9999
    distance = max(abs(1 - math.exp(-gap * 10000) - (i + side) / len(found))
                   for i, gap in enumerate(found) for side in (0, 1))
    assert distance < 1.36 / math.sqrt(len(found))  # the 5% level


def test_bursts_keep_the_mean_rate(fwdlab):
    assert gaps(fwdlab, "pattern=burst:4", "rate=12") == pytest.approx(
        [0, 0, 0, 1 / 3] * 2 + [0, 0, 0], abs=1e-8)


@pytest.mark.once
@pytest.mark.parametrize("rate, duration, pps, count", [
    ("1", "3s", 1, 3), ("14880952", "1ms", 14880952, 14881), ("1Gbps", "2ms", 1e9 / 672, 2976)])
def test_a_capture_has_exactly_its_frames_at_their_times(fwdlab, rate, duration, pps, count):
    frames = capture(fwdlab, f"rate={rate}", f"duration={duration}", fields=["frame.time_relative"])
    assert len(frames) == count
    assert all(abs(float(time) - i / pps) < 1e-9 for i, [time] in enumerate(frames))


@pytest.mark.once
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


@pytest.mark.sanitized
@pytest.mark.live
@pytest.mark.parametrize("keys", [
    [], ["routes=view6:1k", "dst=zipf"], ["size=9018"], ["size=imix", "proto=tcp-syn", "flows=7"],
    ["tester_cores=2", "flows=1001"], ["tester_cores=cpus:0-1", "direction=both"]])
def test_the_loop_returns_every_frame(fwdlab, keys):
    metrics = fwdlab.metrics("lab=loop", "src=random", "duration=100ms", *keys)
    assert metrics["received"] == metrics["sent"] > 1000
    assert [metrics[name] for name in ("lost", "corrupted", "duplicated", "reordered", "stray")] \
        == [0] * 5
    assert metrics["limited_by"] == "tester"
    latency = list(metrics["latency_ns"].values())
    assert latency == sorted(latency) and latency[0] > 0


@pytest.mark.live
@pytest.mark.parametrize("pps, key", [(1, "seed=1"), (1000, "pattern=burst:10"), (200000, "seed=1"),
                                      (100000, "pattern=poisson")])
def test_pacing_is_exact(fwdlab, pps, key):
    metrics = fwdlab.metrics("lab=loop", f"rate={pps}", key)
    assert metrics["sent"] == metrics["received"] == pps
    assert metrics["offered_pps"] == pytest.approx(pps, rel=0.0011)


@pytest.mark.live
def test_two_cores_share_a_paced_load(fwdlab):
    metrics = fwdlab.metrics("lab=loop", "rate=100002", "tester_cores=2", "duration=500ms")
    assert metrics["sent"] == metrics["received"] == 50001
    assert metrics["offered_pps"] == pytest.approx(100002, rel=0.0012)


@pytest.mark.live
def test_what_a_null_port_cannot_measure_is_null(fwdlab):
    metrics = fwdlab.metrics("lab=null", "rate=max", "duration=50ms")
    assert metrics["sent"] > 0 and metrics["limited_by"] == "tester"
    for name in "received", "lost", "forwarded_pps", "loss_ratio", "drops", "latency_ns":
        assert metrics[name] is None


@pytest.mark.live
def test_a_rate_beyond_the_tester_is_invalid(fwdlab):
    record = fwdlab.record("lab=loop", "rate=5G", "duration=100ms", status=1)
    assert record["status"] == "invalid" and "the tester fell short" in record["reason"]


@pytest.mark.live
@pytest.mark.slow
@pytest.mark.once
def test_counts_stay_exact_past_two_to_the_32(fwdlab):
    pps = fwdlab.metrics("lab=loop", "measure=load", "rate=max")["offered_pps"]
    metrics = fwdlab.metrics("lab=loop", "measure=load", "rate=max",
                             f"duration={round(1.3 * 2 ** 32 / pps)}s", timeout=1200)
    assert metrics["received"] == metrics["sent"] > 2 ** 32
    assert metrics["duplicated"] == metrics["reordered"] == metrics["stray"] == 0
