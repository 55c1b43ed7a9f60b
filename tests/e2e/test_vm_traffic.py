"""Frames through a real guest. One boot serves all the cells that the first tests look at."""
import os
import signal

import pytest
from conftest import ATTEMPTS, DISTURBED, Fwdlab, note_retry
from guests import KERNEL, PATIENCE_S, boots, debian_kernel, run_cells
from test_campaign import children, has_ended, host_state, named, start, stored, wait_until

pytestmark = pytest.mark.live

GENTLE = "rate = 400, duration = '500ms'"  # all fit the ring, however long the guest stalls
TRACK = """table inet t {
  chain c { type filter hook forward priority 0; ct state new numgen inc mod 10 < 3 drop; }
}"""
NEIGHBOR_LIMIT = "net.ipv4.neigh.default.gc_thresh3"
CELLS = {
    "ipv4": f"{{ {GENTLE} }}",
    "overload": "{ rate = 'max', measure = 'load', duration = '300ms' }",
    "ipv6": f"{{ {GENTLE}, routes = 'view6:1k', src = 'random' }}",
    "jumbo": "{ rate = 60, duration = '500ms', size = 9018 }",
    "no room": f"""{{ {GENTLE}, nft = 'track.nft', sysctl = {{ ['{NEIGHBOR_LIMIT}'] = 77777,
        ['net.netfilter.nf_conntrack_max'] = 1, ['net.core.netdev_budget'] = 50 }} }}""",
    "tracked": f"{{ {GENTLE}, nft = 'track.nft' }}",
    "shaped": f"{{ {GENTLE}, qdisc = 'tbf rate 48kbit burst 600 limit 600' }}",
    "unknown": f"{{ {GENTLE}, sysctl = {{ ['net.core.netdev_budgt'] = 1 }} }}",
    "lookup": "{ measure = 'lookup', duration = '100ms', hits = '1/2' }",
}


@pytest.fixture(scope="module")
def cells(tmp_path_factory):
    fwdlab = Fwdlab(tmp_path_factory.mktemp("guest"))
    fwdlab.write("track.nft", TRACK)
    records = run_cells(fwdlab, CELLS, KERNEL, "warmup=0", "--out", "out", status=None)
    return records | {"table": fwdlab("show", "out").stdout}


def counts(record):
    """A busy machine spoils a record's rates, but never its counts."""
    assert record["status"] == "ok" or any(
        words in record["reason"] for words in ("the tester", *DISTURBED)), record["reason"]
    metrics = record["metrics"]
    assert metrics["corrupted"] == metrics["duplicated"] == metrics["unexplained"] == 0
    return metrics["sent"], metrics["received"], metrics["drops"]


def test_a_guests_qdisc_has_its_own_drops(cells):
    sent, received, drops = counts(cells["shaped"])
    assert drops == {"qdisc": sent - received} and 0 < received < sent / 2


@pytest.mark.parametrize("name", ["ipv4", "ipv6", "jumbo"])
def test_every_frame_comes_back(cells, name):
    sent, received, drops = counts(cells[name])
    assert received == sent > 20 and not drops
    assert cells[name]["tester"]["port"] == "vhost"


def test_a_full_ring_is_the_routers_limit(cells, fwdlab):
    record = cells["overload"]
    for _ in range(ATTEMPTS - 1):
        metrics = record["metrics"]
        if metrics["limited_by"] == "tester" and metrics["tester_stalled_ns"] > 0.05 * 300e6:
            note_retry("the tester was kept off its core for 5% of the trial")
            [record] = run_cells(fwdlab, {"": CELLS["overload"]}, KERNEL, "warmup=0").values()
    sent, received, drops = counts(record)
    assert received > 100 and drops == {"dut_ring_full": sent - received}
    assert record["metrics"]["limited_by"] == "dut"


def test_settings_of_the_whole_host_work_and_are_put_back(cells):
    assert cells["no room"]["dut"]["sysctl"] == {
        NEIGHBOR_LIMIT: "77777", "net.netfilter.nf_conntrack_max": "1",
        "net.core.netdev_budget": "50"}
    sent, received, drops = counts(cells["no room"])
    assert drops["conntrack_full"] > sent / 2 and sum(drops.values()) == sent - received
    sent, received, drops = counts(cells["tracked"])
    assert drops == {"netfilter": pytest.approx(0.3 * sent, abs=3)}
    assert cells["tracked"]["dut"]["conntrack"] and not cells["lookup"]["dut"]["conntrack"]


def test_a_sysctl_that_the_kernel_lacks_is_skipped(cells):
    assert cells["unknown"]["status"] == "skipped"
    assert "did you mean 'net.core.netdev_budget'?" in cells["unknown"]["reason"]


def test_lookups_are_timed(cells):
    metrics = cells["lookup"]["metrics"]
    assert metrics["hit_ratio"] == pytest.approx(0.5, abs=0.03)
    assert metrics["lookup_ns"]["p50"] > 0 and "instructions" not in metrics


def test_one_boot_serves_every_cell(cells):
    assert boots(cells[name] for name in CELLS) == 1


def test_the_guest_is_read_back_and_emulation_is_labelled(cells):
    dut = cells["ipv4"]["dut"]
    assert cells["ipv4"]["params"]["lab"] == "vm"
    assert dut["kernel"].startswith("6.1.") and "spectre_v2" in dut["vulnerabilities"]
    emulated = {"tcg": True, "kvm": False}[dut["accelerator"]]
    assert dut["emulated"] == emulated == ("emulated" in cells["table"]) == ("host" not in dut)


def guest_of(process):
    """Once the first record is there, so that QEMU is the one that stays."""
    assert process.stdout.readline()
    [guest] = named(children(process), "qemu-system-x86")
    return guest


@pytest.mark.once
def test_a_guest_is_sealed_in_and_a_kill_leaves_nothing(fwdlab):
    before = host_state()
    with start(fwdlab, KERNEL, "rate=100", "duration=100ms", "duration=10m", "warmup=0",
               "--json", "--out", "out") as process:
        guest, agents = guest_of(process), children(process)
        namespaces = {os.readlink(f"/proc/{pid}/ns/net") for pid in agents}
        links = open(f"/proc/{guest}/net/dev").read().splitlines()[2:]
        process.kill()
    wait_until(lambda: all(map(has_ended, agents)))
    assert len(namespaces) == 1 and os.readlink("/proc/self/ns/net") not in namespaces
    assert {line.split(":")[0].strip() for line in links} <= {"lo", "sit0", "tunl0", "ip6tnl0"}
    assert host_state() <= before


@pytest.mark.slow
@pytest.mark.once
def test_a_hang_fails_one_record_and_the_campaign_goes_on(fwdlab):
    with start(fwdlab, KERNEL, "measure=lookup", "--json", "--out", "out") as process:
        os.kill(int(guest_of(process)), signal.SIGSTOP)
        assert process.wait(PATIENCE_S) == 1
    first, hung, last = stored(fwdlab)
    assert [first["status"], hung["status"], last["status"]] == ["ok", "failed", "ok"]
    assert "no answer" in hung["reason"] and "Run /init" in hung["dut"]["console"]
    assert boots([first, last]) == 2


@pytest.mark.slow
@pytest.mark.once
@pytest.mark.parametrize("suite", ["bullseye", "trixie", "forky"])
def test_every_measure_works(fwdlab, suite):
    image = debian_kernel(fwdlab, suite) / "vmlinuz"
    found = run_cells(fwdlab, {
        "max": "{}", "curve": "{ measure = 'curve' }", "burst": "{ measure = 'burst' }",
        "throughput": "{ measure = 'throughput', duration_sum = '200ms', width = '10%' }",
    }, f"kernel={image}", "duration=200ms", status=None)
    assert all(record["status"] != "failed" for record in found.values())
    assert found["max"]["metrics"]["limited_by"] == "dut"
    assert found["burst"]["metrics"]["burst_frames"] >= 128
    assert found["burst"]["metrics"]["limited_by"] == "dut"
    assert found["throughput"]["metrics"]["pdr_pps"] > 1000
