"""A cabled lab inside sealed namespaces: veth pairs are its cables and its management link."""
import contextlib
import json
import os
import subprocess
import time
from pathlib import Path

from conftest import Fwdlab

CORE = min(os.sched_getaffinity(0))
LIFETIME_S = "1800"
# IPv6, so that the IPv4 lab range is free where a DUT's ports stay beside its management link.
MANAGEMENT, DUT, CONTROLLER = "2001:2:0:ffff::/64", "2001:2:0:ffff::1", "2001:2:0:ffff::2"

# Runs take turns by locking the CPUs' folders, so those must stay the host's.
MOUNTS = """mount -t tmpfs tmpfs /run; mkdir /run/sshd /run/cpu
    mount --bind /sys/devices/system/cpu /run/cpu
    mount -t sysfs sysfs /sys; mount -t bpf bpf /sys/fs/bpf
    mount --bind /run/cpu /sys/devices/system/cpu
    echo; exec cat"""


def wait_until(condition, timeout_s=60):
    deadline = time.monotonic() + timeout_s
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)


class Namespace:
    """A network namespace with no name and no link to the host, and with its own /sys and /run."""

    def __init__(self, stack):
        self.stack = stack
        holder = stack.enter_context(subprocess.Popen(
            ["unshare", "--net", "--mount", "sh", "-ec", MOUNTS],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE))
        assert holder.stdout.readline()
        self.pid = holder.pid
        self.enter = ["nsenter", f"--target={self.pid}", "--net", "--mount", "--wd=."]

    def run(self, *words, **options):
        return subprocess.run([*self.enter, *map(str, words)], check=True, text=True, timeout=120,
                              stdout=subprocess.PIPE, **options).stdout

    def start(self, *words, **options):
        """A process that ends with the test at the latest."""
        process = self.stack.enter_context(subprocess.Popen(
            [*self.enter, "timeout", LIFETIME_S, *map(str, words)], **options))
        self.stack.callback(process.terminate)
        return process

    def ip(self, *lines):
        self.run("ip", "-batch", "-", input="\n".join(lines) + "\n")

    def sysctl(self, *settings):
        self.run("sysctl", "-qw", *settings)


class Bench(Fwdlab):
    """Runs the program in the tester's namespace, which owns the lab ranges."""

    def __init__(self, folder, stack):
        super().__init__(folder)
        self.stack = stack
        self.tester = Namespace(stack)
        self.tester.sysctl("net.ipv4.ip_forward=0", "net.ipv6.conf.default.disable_ipv6=1")
        self.tester.ip("link set lo up", "route add local 240.0.0.0/4 dev lo",
                       "route add local 2001:2::/48 dev lo")
        self.program = folder / "fwdlab"
        self.program.write_text(
            f'#!/bin/sh\nexec {" ".join(self.tester.enter)} {Fwdlab.program} "$@"\n')
        self.program.chmod(0o755)

    def cable(self, near, far, namespace, far_queues=1):
        self.tester.ip(f"link add name {near} numrxqueues 1 numtxqueues 1 type veth "
                       f"peer name {far} numrxqueues {far_queues} numtxqueues 1 "
                       f"netns {namespace.pid}", f"link set {near} up")

    def raise_management_link(self):
        self.tester.sysctl("net.ipv6.conf.m0.accept_dad=0", "net.ipv6.conf.m0.disable_ipv6=0")
        self.tester.ip(f"address add {CONTROLLER}/64 dev m0 nodad",
                       f"route add throw {MANAGEMENT} table local")

    def lab(self, dut=None, tester="", more="", name="lab.lua"):
        """Writes a lab file, and returns the word that names it."""
        lines = [f'tester = {{ ports = {{ "t0", "t1" }}, cores = "{CORE}", {tester} }},',
                 "" if dut is None else f"dut = {{ {dut} }},",
                 f'duration = "100ms", warmup = "10ms", {more}']
        return "lab=" + self.write(name, "return {\n%s\n}\n" % "\n".join(lines))


@contextlib.contextmanager
def bench_in(folder):
    with contextlib.ExitStack() as stack:
        yield Bench(folder, stack)


def stored(folder):
    """The records that a campaign has so far."""
    path = Path(folder) / "records.jsonl"
    lines = path.read_text().splitlines(keepends=True) if path.exists() else []
    return [json.loads(line) for line in lines if line.endswith("\n")]
