"""A managed DUT, reached over SSH."""
import fcntl
import os
import signal

import pytest

from cables import CONTROLLER, DUT, stored, wait_until
from conftest import BUILD
from ssh_bench import managed, serve, settled_state, ssh_bench_in, wait_for_state

pytestmark = pytest.mark.live


@pytest.fixture
def bench(tmp_path):
    with ssh_bench_in(tmp_path) as made:
        yield made


@pytest.mark.sanitized
def test_measures_and_leaves_the_dut_as_it_was(bench):
    before = settled_state(bench)
    records = bench.records(managed(bench), "rate=10k", "repeats=1", "src=random", "size=2000",
                            "ethtool.feature.gro=on", "routes=view6:1k", "routes=view4:10k",
                            "sysctl.net.ipv4.conf.all.rp_filter=0")
    assert [record["metrics"]["received"] for record in records] == [1000, 1000]
    dut = records[1]["dut"]
    assert dut["routes_installed"] == 10000 and dut["namespace"] and len(dut["cores"]) == 1
    assert dut["ports"]["in"] == {"driver": "veth", "queues": 1, "pause": None, "rss_key": None}
    metrics = records[1]["metrics"]
    latency, jitter = metrics["latency_ns"], metrics["jitter_ns"]
    assert jitter["pdv"] == pytest.approx(latency["p999"] - latency["min"], abs=1)
    spread = latency["max"] - latency["min"] + 1
    assert -spread <= jitter["ipdv"]["min"] < 0 < jitter["ipdv"]["max"] <= spread
    assert dut["irqbalance"] in (True, False) and "cpu_boost" in dut
    wait_for_state(bench, before)


def test_counters_explain_loss_and_lookups_need_no_tester(bench):
    lab = managed(bench)
    metrics = bench.metrics(lab, "rate=10k", "src=random", "sysctl.net.ipv4.conf.all.rp_filter=1")
    assert metrics["drops"] == {"rp_filter": 1000}
    metrics = bench.metrics(lab, "rate=10k", "forward=xdp", "xdp_mode=generic")
    assert (metrics["received"], metrics["fast_path_ratio"]) == (1000, 1)
    record = bench.record(lab, "measure=lookup")
    assert record["metrics"]["hit_ratio"] == 1 and record["tester"] is None


def test_commands_arrive_word_for_word_and_a_remote_tester_works(bench):
    serve(bench, bench.tester, CONTROLLER)
    program = bench.folder / "it's a $(generator); `really`"
    program.symlink_to(BUILD / "traffic-gen" / "fwdlab-gen")
    made, gone = bench.folder / "a 'b' $HOME; *", bench.folder / "c"
    lab = managed(bench, f'setup = {{ {{ "touch", [[{made}]], "{gone}" }} }}, '
                  f'teardown = {{ {{ "rm", "{gone}" }} }}',
                  tester=f'{bench.keys.site("tester")}, program = [[{program}]]')
    assert bench.metrics(lab, "rate=10k")["received"] == 1000
    assert made.exists() and not gone.exists()


def test_refusals_touch_nothing(bench):
    before = settled_state(bench)
    record = bench.record(managed(bench, ports='"d0", "mgmt"'), status=1)
    assert f"mgmt has the address {DUT}/64" in record["reason"]
    record = bench.record(managed(bench), "sysctl.net.ipv6.conf.mgmt.disable_ipv6=1", status=1)
    assert "belongs to a link that is not the router's" in record["reason"]
    record = bench.record(managed(bench), "dut_cores=3")
    assert (record["status"], record["reason"]) == (
        "skipped", "dut_cores=3 needs as many queues, and link in has at most 2")
    wait_for_state(bench, before)


def test_an_unknown_host_key_is_refused_whatever_the_configuration_says(bench):
    bench.keys.known.write_text("")
    with bench.keys.config.open("a") as config:
        config.write(" StrictHostKeyChecking no\n")
    assert "Host key verification failed" in bench.record(managed(bench), status=1)["reason"]


def test_under_sudo_ssh_and_commands_run_as_the_caller(bench):
    lab = bench.lab('managed = false, setup = { { "sh", "-c", "id -un; echo $HOME; exit 1" } }')
    caller = {"SUDO_UID": "65534", "PATH": os.environ["PATH"]}
    os.chown(bench.folder, 65534, 65534)
    assert bench.record(lab, status=1, env=caller)["reason"].endswith("nobody\n/nonexistent")
    reason = bench.record(managed(bench), status=1, env=caller)["reason"]
    assert "Permission denied" in reason  # root's key is not the caller's to read


def test_a_lost_connection_restores_the_dut_and_the_campaign_resumes(bench):
    before = settled_state(bench)
    words = [managed(bench), "rate=10k", "src=valid", "src=random", "repeats=1", "--out", "kept"]
    reader, writer = os.pipe()  # full, so that the run stays where it prints its first record
    os.write(writer, bytes(fcntl.fcntl(writer, fcntl.F_GETPIPE_SZ)))
    run = bench.tester.start(bench.program, "run", "--json", *words, cwd=bench.folder,
                             stdout=writer)
    os.close(writer)
    with open(reader, "rb") as printed:
        wait_until(lambda: stored(bench.folder / "kept"))
        [line] = bench.tester.run("ss", "-Htnp", "state", "established").splitlines()
        os.kill(int(line.split("pid=")[1].split(",")[0]), signal.SIGKILL)
        printed.read()
    assert run.wait(120) == 1
    assert stored(bench.folder / "kept")[1]["status"] == "failed"
    wait_for_state(bench, before)
    records = bench.records(*words)
    assert [record["metrics"]["received"] for record in records] == [1000, 1000]


def test_ports_that_cannot_move_leak_nothing_to_the_management_link(bench):
    bench.dut.ip("link add br0 type bridge mcast_snooping 0", "link set d0 mtu 1500 master br0",
                 f"route add default via inet6 {CONTROLLER} dev mgmt")
    before = settled_state(bench)
    ports = '"br0", "d1"'  # a bridge stays in its namespace, as a switch's ports do
    assert "say namespace = false" in bench.record(managed(bench, ports=ports), status=1)["reason"]
    lab = managed(bench, "namespace = false", ports)
    bench.tester.run("nft", "table ip leaks { chain c { type filter hook prerouting priority 0; "
                     "iifname m0 counter; }; }")  # SSH itself is IPv6
    assert "until its next reboot" in bench("run", "--dry-run", lab, "rules=5").stderr
    metrics = bench.metrics(lab, "rate=10k", "hits=1/2", "rules=5")
    assert metrics["received"] == metrics["sent"] and metrics["unrouted"] > 400
    assert "counter packets 0 " in bench.tester.run("nft", "list", "table", "leaks")
    assert bench.record(lab, "routes=view6:1k", status=1)["reason"].startswith(
        "the DUT has a route to 2001:2:0:ffff::")
    wait_for_state(bench, before)


def test_ipv6_beside_the_management_link_needs_forwarding_to_be_on_already(bench):
    bench.tester.ip("address add 240.0.0.2/30 dev m0")
    bench.dut.ip("address add 240.0.0.1/30 dev mgmt", f"address del {DUT}/64 dev mgmt")
    serve(bench, bench.dut, "240.0.0.1")
    words = managed(bench, "namespace = false", host="240.0.0.1"), "routes=view6:1k", "rate=10k"
    assert "set net.ipv6.conf.all.forwarding=1 on the DUT" in bench.record(*words)["reason"]
    bench.dut.sysctl("net.ipv6.conf.all.forwarding=1")
    before = settled_state(bench)
    assert bench.metrics(*words)["received"] == 1000
    wait_for_state(bench, before)
