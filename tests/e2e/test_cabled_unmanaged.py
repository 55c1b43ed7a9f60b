"""Lab files whose far end has no agent: a router that the test sets up, and a looped cable."""
import pytest

from cables import Namespace, bench_in

pytestmark = pytest.mark.live

UNMANAGED = "managed = false"


@pytest.fixture
def bench(tmp_path):
    with bench_in(tmp_path) as made:
        yield made


def make_router(bench, ingress="252.97.32.1/20", egress="252.97.48.1/20"):
    router = Namespace(bench.stack)
    router.sysctl("net.ipv4.ip_forward=1", "net.ipv6.conf.all.forwarding=1",
                  "net.ipv6.conf.default.accept_dad=0", "net.ipv4.conf.all.rp_filter=0")
    for near, far, address in ("t0", "d0", ingress), ("t1", "d1", egress):
        bench.cable(near, far, router)
        router.ip(f"link set {far} up", f"address add {address} dev {far}")
    return router


def load_routes(bench, router, table, gateway):
    prefixes = bench("routes", table, "--list").stdout.split()
    router.ip(*(f"route add {prefix} via {gateway}" for prefix in prefixes))


def test_a_router_loaded_from_the_list_forwards_every_frame(bench):
    router = make_router(bench)
    load_routes(bench, router, "view4:1k", "252.97.48.2")
    one, both = bench.records(bench.lab(UNMANAGED), "rate=10k", "repeats=1", "direction=one-way",
                              "direction=both")
    assert one["metrics"]["received"] == both["metrics"]["received"] == 1000
    assert one["dut"]["macs"] == router.run(
        "cat", "/sys/class/net/d0/address", "/sys/class/net/d1/address").split()
    assert one["metrics"]["ns_per_packet"] is None


@pytest.mark.sanitized
def test_its_own_addresses_and_commands(bench):
    router = make_router(bench, "2001:2:0:8:a::1/112", "2001:2:0:8:b::1/112")
    enter = " ".join(router.enter)
    for verb in "add", "del":
        bench.write(verb, f"sed 's/.*/route {verb} & via 2001:2:0:8:b::2/' | {enter} ip -batch -")
    lab = bench.lab(UNMANAGED + ', ipv6 = { "2001:2:0:8:a::1", "2001:2:0:8:b::1" }, '
                    'setup = { { "sh", "add" } }, teardown = { { "sh", "del" } }',
                    'ipv6 = { "2001:2:0:8:a::2", "2001:2:0:8:b::2" }')
    records = bench.records(lab, "routes=sites6:100", "routes=view6:200", "rate=10k", "repeats=1")
    assert [record["metrics"]["received"] for record in records] == [1000, 1000]
    assert "via" not in router.run("ip", "-6", "route")


def test_a_failed_command_is_quoted(bench):
    make_router(bench)
    lab = bench.lab(UNMANAGED + ', setup = { { "sh", "-c", "echo no room; exit 1" } }')
    assert bench.record(lab, status=1)["reason"] == "dut.setup: sh failed: no room"


def test_shares_of_the_link_and_the_link_as_the_limit(bench):
    load_routes(bench, make_router(bench), "view4:1k", "252.97.48.2")
    lab = bench.lab(UNMANAGED, more='link = "6.72Mbps"')  # 10,000 small frames a second
    half, full = (record["metrics"]
                  for record in bench.records(lab, "rate=50%", "rate=100%", "repeats=1"))
    assert (half["sent"], half["limited_by"]) == (500, None)
    assert (full["sent"], full["limited_by"]) == (1000, "link")
    assert bench.metrics(lab, "rate=50%", "direction=both")["sent"] == 1000
    assert "more than the 10000 pps" in bench.record(lab, "rate=11k", status=1)["reason"]
    records = bench.records(lab, "measure=max", "measure=curve", "rate=100%", "repeats=1")
    records += bench.records(lab, "measure=throughput", "measure=burst", "duration_sum=60ms",
                             "duration=20ms", "repeats=1")
    assert [record["metrics"]["limited_by"] for record in records] == ["link"] * 4
    assert records[2]["metrics"]["ndr_pps"] == 10000


def test_a_flood_needs_no_agent(bench):
    load_routes(bench, make_router(bench), "view4:1k", "252.97.48.2")
    assert bench.metrics(bench.lab(UNMANAGED), "flood.rate=20k")["valid_survival"] == 1


def test_loss_that_grows_with_the_load_is_the_duts(bench):
    router = make_router(bench)
    load_routes(bench, router, "view4:1k", "252.97.48.2")
    router.run("nft", "table ip t { chain c { type filter hook forward priority 0; "
               "limit rate over 5000/second burst 100 packets drop; }; }")
    metrics = bench.metrics(bench.lab(UNMANAGED), "measure=max", "rate=50k")
    assert metrics["limited_by"] == "dut"
    assert metrics["forwarded_pps"] < 25000 and metrics["drops"] == {}


def test_a_looped_cable_gives_the_testers_own_latency(bench):
    load_routes(bench, make_router(bench), "view4:1k", "252.97.48.2")
    bench.cable("l0", "l1", bench.tester)
    bench.tester.ip("link set l1 up")
    metrics = bench.metrics(bench.lab(UNMANAGED, 'loop = { "l0", "l1" }'), "rate=10k")
    own = metrics["tester_latency_ns"]
    assert 0 < own["min"] <= own["p50"] <= own["max"]
    bench.record(bench.lab(UNMANAGED, 'latency = "4.2us"'), "rate=10k", "--out", "stated")
    table = bench("show", "stated").stdout
    assert "tester's share" in table and "4.2" in table


def test_a_lab_with_no_dut_is_a_looped_cable(bench):
    bench.cable("t0", "t1", bench.tester)
    bench.tester.ip("link set t1 up")
    record = bench.record(bench.lab(), "rate=10k")
    assert record["metrics"]["received"] == 1000 and record["dut"] is None


def test_a_changed_lab_file_does_not_resume(bench):
    bench.cable("t0", "t1", bench.tester)
    bench.tester.ip("link set t1 up")
    bench.record(bench.lab(), "rate=10k", "--out", "kept")
    lab = bench.lab(more='link = "1Gbps"')
    done = bench("run", "repeats=1", lab, "rate=10k", "--out", "kept", status=2)
    assert "lab.lua is not the one" in done.stderr
