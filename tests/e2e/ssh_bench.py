"""A DUT behind a real sshd, in a sealed namespace whose veth pairs stand for cables."""
import contextlib
import functools
import subprocess
import tempfile
from pathlib import Path

from cables import CONTROLLER, DUT, Namespace, bench_in, wait_until
from conftest import CACHE

STATE = """ip -o link | sed 's/^[0-9]*: //; s/ qdisc [a-z_]*//' | sort; ip -o -4 address
    ip route show table all type unicast | sort; ip route show type unreachable; ip rule
    ip -6 route show type unreachable; tc qdisc | grep clsact; ethtool -k d0; ethtool -l d0
    grep -rs . /proc/sys/net/ipv4/conf /proc/sys/net/ipv6/conf /proc/sys/net/ipv4/neigh \
        /proc/sys/net/ipv6/route/max_size | sort; ls /var/tmp"""


@functools.cache
def sshd():
    """Debian's, unpacked into the cache: installing the package would start a system service."""
    program = CACHE / "tests" / "sshd"
    if not program.exists():
        program.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=program.parent) as folder:
            subprocess.run(["apt-get", "download", "-qq", "openssh-server"], cwd=folder, check=True)
            subprocess.run(["dpkg-deb", "-x", *Path(folder).glob("*.deb"), folder], check=True)
            Path(folder, "usr/sbin/sshd").rename(program)
    return program


class Keys:
    """A host key and a user key made for one test, and a configuration of ssh that knows both."""

    def __init__(self, folder, **hosts):
        self.host, self.user, self.known = (folder / name for name in ("host", "user", "known"))
        for key in self.host, self.user:
            subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key], check=True)
        self.known.write_text("* " + self.host.with_suffix(".pub").read_text())
        self.config = folder / "ssh_config"
        self.config.write_text(
            "".join(f"Host {name}\n HostName {address}\n" for name, address in hosts.items()) +
            f"Host *\n User root\n IdentityFile {self.user}\n IdentitiesOnly yes\n"
            f" IdentityAgent none\n UserKnownHostsFile {self.known}\n GlobalKnownHostsFile none\n"
            " UpdateHostKeys no\n KexAlgorithms curve25519-sha256\n")

    def site(self, name):
        """The fields of a lab file that lead to a host."""
        return f'ssh = "{name}", ssh_config = "{self.config}"'


def sshd_config(host_key, user_key):
    return (f"HostKey {host_key}\nAuthorizedKeysFile {user_key}\nStrictModes no\nUsePAM no\n"
            "PasswordAuthentication no\nKbdInteractiveAuthentication no\nPidFile none\n"
            "PermitUserRC no\nLogLevel ERROR\n")


def serve(bench, namespace, address):
    """sshd needs an account of its own, and root's unlocked. Only the namespace sees those."""
    accounts = {"passwd": Path("/etc/passwd").read_text() + "sshd:*:65533:65534::/:/bin/false\n",
                "shadow": "root:*:::::::\n"}
    for name, text in accounts.items():
        namespace.run("mount", "--bind", bench.folder / bench.write(name, text), f"/etc/{name}")
    config = bench.folder / "sshd_config"
    config.write_text(sshd_config(bench.keys.host, f"{bench.keys.user}.pub") +
                      f"SetEnv HOME={bench.folder}\n")
    namespace.start(sshd(), "-D", "-e", "-f", config, "-o", f"ListenAddress={address}")
    wait_until(lambda: address in namespace.run("ss", "-Hltn"))


@contextlib.contextmanager
def ssh_bench_in(folder):
    """The tester's t0 and t1 are cabled to the DUT's d0 and d1, and its m0 to the DUT's mgmt."""
    with bench_in(folder) as bench:
        dut = bench.dut = Namespace(bench.stack)
        dut.run("mount", "-t", "tmpfs", "tmpfs", "/var/tmp")
        for near, far in ("t0", "d0"), ("t1", "d1"), ("m0", "mgmt"):
            bench.cable(near, far, dut, far_queues=2)
        bench.raise_management_link()
        dut.sysctl("net.ipv6.conf.mgmt.accept_dad=0", "net.ipv4.conf.all.rp_filter=0",
                   "net.ipv4.conf.d0.arp_ignore=2", "net.ipv6.conf.d0.disable_ipv6=1")
        dut.ip("link set lo up", "link set mgmt up", f"address add {DUT}/64 dev mgmt nodad",
               "link set d0 mtu 1400 up")
        bench.keys = Keys(folder, router=DUT, tester=CONTROLLER)
        serve(bench, dut, DUT)
        yield bench


def managed(bench, more="", ports='"d0", "d1"', host="router", **options):
    return bench.lab(f'{bench.keys.site(host)}, ports = {{ {ports} }}, {more}', **options)


def state(bench):
    return bench.dut.run("sh", "-c", STATE)


def settled_state(bench):
    """Once the kernel has noticed the carrier of d0 and mgmt, which it does in its own time."""
    wait_until(lambda: bench.dut.run("ip", "link").count("state UP") == 2)
    return state(bench)


def wait_for_state(bench, before):
    """An agent whose connection was cut, and the kernel after it, each take their own time."""
    try:
        wait_until(lambda: state(bench) == before)
    except AssertionError:
        assert state(bench).splitlines() == before.splitlines()
