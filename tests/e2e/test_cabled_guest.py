"""A real sshd in a guest as the DUT: kexec, pinned interrupts, a cut cable and a hang."""
import json
import subprocess

import pytest

from cabled_guest import CMDLINE, Server
from cables import bench_in, stored, wait_until
from guests import PATIENCE_S, debian_kernel

pytestmark = [pytest.mark.slow, pytest.mark.once, pytest.mark.live]

STATE = """uname -r; cat /proc/cmdline; ls /boot /lib/modules /var/tmp; ip -4 address; ip route
    for link in eth0 eth1; do
        cat /sys/class/net/$link/flags /sys/class/net/$link/mtu; /usr/sbin/ethtool -l $link
        for irq in $(ls /sys/class/net/$link/device/../msi_irqs); do
            cat /proc/irq/$irq/smp_affinity_list 2>&1
        done
    done
    cd /proc/sys/net; cat core/netdev_max_backlog ipv4/ip_forward ipv4/conf/eth?/*"""


@pytest.fixture
def server(fwdlab, tmp_path):
    kernel = debian_kernel(fwdlab)
    with bench_in(tmp_path) as bench:
        yield Server(bench, kernel)


def test_a_campaign_across_two_kernels_ends_with_the_installed_one(fwdlab, server):
    debian_kernel(fwdlab, "trixie")  # from the bench's namespace no archive can be reached
    before = server.run(STATE)
    old, new = server.bench.records(server.lab("reboot = true"), "kernel=running",
                                    "kernel=debian:trixie", "mitigations=off", "repeats=1",
                                    timeout=PATIENCE_S)
    assert old["dut"]["kernel"] == server.release and new["dut"]["kernel"].startswith("6.12.")
    for record in old, new:
        dut = record["dut"]
        assert record["metrics"]["received"] == 50
        assert dut["cmdline"].startswith(CMDLINE) and dut["cmdline"].endswith(" mitigations=off")
        assert dut["cores"] == [0, 1] and dut["ports"]["in"]["queues"] == 2
        assert [cpu for name, cpu in dut["irqs"].items() if "input" in name] == [0, 1, 0, 1]
    assert server.said("ready") == 4
    assert server.run(STATE) == before


def test_after_a_cut_in_mid_trial_the_dut_is_as_it_was_and_the_campaign_resumes(server):
    bench, before = server.bench, server.run(STATE)
    words = [server.lab('teardown = { { "sh", "-c", "echo undone >/dev/console" } }'), "repeats=2",
             "duration=4s", "dut_cores=1", "sysctl.net.core.netdev_max_backlog=77", "--out", "kept"]
    run = bench.tester.start(bench.program, "run", *words, cwd=bench.folder,
                             stdout=subprocess.DEVNULL)

    def sent():
        [link] = json.loads(bench.tester.run("ip", "-j", "-s", "link", "show", "t0"))
        return link["stats64"]["tx"]["packets"]

    wait_until(lambda: stored(bench.folder / "kept"), PATIENCE_S)
    assert server.run("cat /proc/sys/net/core/netdev_max_backlog") == "77\n"
    so_far = sent()
    wait_until(lambda: sent() > so_far + 100)
    server.rack.ip("link set m0-far nomaster")  # neither end is told
    assert run.wait(PATIENCE_S) == 1
    _, cut = stored(bench.folder / "kept")
    assert cut["status"] == "failed" and "not responding" in cut["reason"]
    wait_until(lambda: server.said("undone"), PATIENCE_S)
    server.rack.ip("link set m0-far master m0-bridge")
    assert server.run(STATE) == before
    records = bench.records(*words, timeout=PATIENCE_S)
    assert [record["metrics"]["received"] for record in records] == [2000, 2000]


def test_a_boot_that_hangs_is_power_cycled(server):
    lab = server.lab('reboot = true, boot_timeout = "45s", power_cycle = '
                     f'{{ "sh", "-c", "echo system_reset >{server.monitor}.in" }}')
    hung, sound = server.bench.records(lab, "cmdline=test.hang=1", "cmdline=", "repeats=1",
                                       status=1, timeout=PATIENCE_S)
    assert (hung["status"], sound["status"]) == ("failed", "ok")
    assert hung["reason"].endswith(f"did not boot; the DUT came back with Linux {server.release}")
    assert sound["dut"]["cmdline"] == CMDLINE
