"""fwdlab as an ordinary user, with the real sudo and its password prompt.

The user and the rules for sudo exist only in a mount namespace of the test's own."""
import json
import os
import pty
import select
import shutil
import signal
import struct
import time
from pathlib import Path

import pytest

from conftest import BUILD
from guests import debian_kernel
from test_campaign import has_ended, wait_until

UID = 61234
PASSWORD = "lab-secret"
HASH = "$5$fwdlab$OU.yzygvHjWddviS0qevnbZTu4YVHL2CtyNe7hFABN5"  # by openssl passwd -5
PROMPT = b"password, please:"
FWDLAB = "/mnt/build/src/fwdlab"
LIGHT = "rate=1k duration=50ms warmup=0 repeats=1"
SUDOERS = f"""Defaults env_reset, use_pty, !syslog, !lecture, !fqdn, logfile=/mnt/sudo.log
Defaults timestamp_timeout=0, passwd_tries=1, loglinelen=0, passprompt="{PROMPT.decode()}"
Defaults secure_path="/usr/sbin:/usr/bin:/sbin:/bin"
alice ALL=(ALL) ALL
"""
ENTER = f"""mount --bind "$1" "$0/build"; mount --rbind "$0" /mnt; mount -t tmpfs tmpfs /run
for name in passwd shadow sudoers; do mount --bind /mnt/$name /etc/$name; done
cd /mnt/home
exec setpriv --reuid={UID} --regid={UID} --clear-groups --reset-env bash -c "$2"
"""


class User:
    """Runs a line of bash on a terminal, and answers each prompt."""

    def __init__(self, folder):
        self.folder, self.home = folder, folder / "home"
        (folder / "build").mkdir()
        self.home.mkdir()
        folder.chmod(0o755)
        os.chown(self.home, UID, UID)
        accounts = Path("/etc/passwd").read_text() + f"alice:x:{UID}:{UID}::/mnt/home:/bin/bash\n"
        for name, text, mode in (("passwd", accounts, 0o644), ("sudoers", SUDOERS, 0o440),
                                 ("shadow", f"alice:{HASH}:19000::::::\n", 0o600),
                                 ("secret", "table ip classified {}\n", 0o600)):
            (folder / name).write_text(text)
            (folder / name).chmod(mode)

    def start(self, line, password=PASSWORD):
        self.shown, self.prompts, self.password = b"", 0, password
        self.pid, self.terminal = pty.fork()
        if not self.pid:
            os.execvp("timeout", ["timeout", "--foreground", "300", "unshare", "--mount",
                                  "sh", "-ec", ENTER, self.folder, BUILD, line])

    def watch(self, until=lambda: False):
        """Returns once the condition holds, or the terminal has closed."""
        deadline = time.monotonic() + 240
        while not until():
            assert time.monotonic() < deadline, self.shown
            if select.select([self.terminal], [], [], 0.02)[0]:
                try:
                    self.shown += os.read(self.terminal, 4096)
                except OSError:
                    return
            if self.shown.count(PROMPT) > self.prompts:
                self.prompts += 1
                os.write(self.terminal, self.password.encode() + b"\n")

    def finish(self):
        self.watch()
        os.close(self.terminal)
        return os.waitstatus_to_exitcode(os.waitpid(self.pid, 0)[1])

    def __call__(self, line, status=0, **options):
        self.start(line, **options)
        assert self.finish() == status, self.shown.decode()
        return self.shown.decode()

    def sudo_calls(self):
        log = self.folder / "sudo.log"
        lines = log.read_text().splitlines() if log.exists() else []
        return [line.partition("COMMAND=")[2].split()[0] for line in lines]

    def records(self):
        path = self.home / "out/records.jsonl"
        lines = path.read_text().split("\n")[:-1] if path.exists() else []
        return [json.loads(line) for line in lines]

    def processes(self):
        """Those that see this test's sudoers, as {pid: (name, the set of its user ids)}."""
        found = {}
        for entry in Path("/proc").glob("[0-9]*"):
            try:
                if (entry / "root/etc/sudoers").samefile(self.folder / "sudoers"):
                    status = dict(line.split(":\t", 1) for line in (entry / "status").open())
                    users = set(map(int, status["Uid"].split()))
                    found[int(entry.name)] = status["Name"].strip(), users
            except (OSError, ValueError):
                pass
        return {pid: facts for pid, facts in found.items() if facts[0] != "timeout"}


@pytest.fixture
def user(tmp_path):
    return User(tmp_path)


@pytest.mark.live
def test_one_prompt_serves_a_campaign_whose_inputs_are_the_users(user):
    user(f"FWDLAB_CACHE=~/cache {FWDLAB} run routes=<(printf '10.0.0.0/8 dev eth0\\n11.1.0.0/16 "
         f"dev eth0\\n') measure=lookup duration=10ms warmup=0 rules={{0,1}} repeats=2 --out out")
    assert [record["status"] for record in user.records()] == ["ok"] * 4
    assert user.prompts == 1
    assert user.sudo_calls() == ["/mnt/build/src/launcher/fwdlab-launcher"]
    assert {path.lstat().st_uid for path in user.home.rglob("*")} == {UID}
    wait_until(lambda: not user.processes())


@pytest.mark.live
@pytest.mark.parametrize("prefix", ["", "sudo"])
def test_only_the_agents_are_root_and_a_kill_ends_them(user, prefix):
    user.start(f"exec {prefix} {FWDLAB} run rate=100 duration=2m warmup=0 --out out")
    user.watch(lambda: ("fwdlab-gen", {0}) in user.processes().values())
    running = user.processes()
    assert sorted(facts for facts in running.values() if facts[0] != "sudo") == [
        ("fwdlab", {UID}), ("fwdlab-dut", {0}), ("fwdlab-dut", {0}), ("fwdlab-gen", {0}),
        ("fwdlab-launcher", {0})], user.shown
    [controller] = [pid for pid, (name, _) in running.items() if name == "fwdlab"]
    os.kill(controller, signal.SIGKILL)
    user.finish()
    wait_until(lambda: all(map(has_ended, running)))
    assert user.prompts == len(user.sudo_calls()) == 1


@pytest.mark.live
@pytest.mark.slow
@pytest.mark.once
def test_a_guest_boots_for_the_user_with_her_variables(user, fwdlab):
    shutil.copytree(debian_kernel(fwdlab, "bookworm"), user.folder / "kernel", symlinks=True)
    user(f"FWDLAB_KVM=off {FWDLAB} run kernel=/mnt/kernel/vmlinuz measure=load {LIGHT} --out out")
    [record] = user.records()
    assert record["metrics"]["received"] == 50 and record["dut"]["accelerator"] == "tcg"
    assert b"KVM" not in user.shown and user.prompts == 1


def test_a_lab_that_needs_no_root_asks_for_none(user):
    user(f"{FWDLAB} run lab=pcap:x.pcap {LIGHT}")
    assert (user.home / "x.pcap").stat().st_size == 24 + 50 * (16 + 60)
    assert not user.prompts and not user.sudo_calls()


def test_a_dry_run_asks_for_no_root_and_says_what_that_puts_off(user):
    (user.home / "rules").write_text("table ip t { chain c { nonsense; }; }\n")
    assert "Not checked until the run: whether the kernel" in user(f"{FWDLAB} run -n nft=./rules")
    assert not user.sudo_calls()
    assert "rules:1" in user(f"sudo {FWDLAB} run -n nft=./rules", 2)


def test_a_refusal_stops_the_run_before_it_starts(user):
    assert "this lab takes root: sudo did not run" in user(f"{FWDLAB} run", 2, password="wrong")
    assert "FWDLAB_SUDO is empty" in user(f"FWDLAB_SUDO= {FWDLAB} run", 2)
    assert not list(user.home.iterdir())


@pytest.mark.parametrize("key", ["nft", "routes", "kernel", "replay", "capture"])
def test_under_sudo_a_scenario_reaches_no_file_of_roots(user, key):
    (user.home / "s.lua").write_text(f"return {{ {key} = '/mnt/secret' }}")
    assert "/mnt/secret: Permission denied" in user(f"sudo {FWDLAB} run s.lua", 2)


@pytest.mark.parametrize("word", ["lab=pcap:notes", "capture=notes", "lab=pcap:link",
                                  "lab=pcap:/dev/zero"])
def test_only_a_capture_is_overwritten(fwdlab, word):
    fwdlab.write("notes", "my only copy\n")
    (fwdlab.folder / "link").symlink_to("notes")
    assert "is not a capture" in fwdlab("run", word, "repeats=1", status=2).stderr
    assert (fwdlab.folder / "notes").read_text() == "my only copy\n"


@pytest.mark.parametrize("start", [b"", struct.pack(">I", 0xa1b2c3d4), b"\n\r\r\n"])
def test_an_earlier_capture_is_replaced(fwdlab, start):
    (fwdlab.folder / "x").write_bytes(start * 5000)
    fwdlab("run", "lab=pcap:x", *LIGHT.split())
    assert (fwdlab.folder / "x").stat().st_size == 24 + 50 * (16 + 60)
