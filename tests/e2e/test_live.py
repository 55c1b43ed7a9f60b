"""fwdlab live, in a pseudo-terminal that tmux reads as a user would, and with none."""
import json
import os
import pty
import re
import shlex
import signal
import subprocess
import termios
import time

import pytest
from conftest import slow

ROW = re.compile(
    r"^ *(\d+) +(\S+) kpps +(\S+) k?pps +(\S+)% +(\S+ .s|-) +(?:\S+ .s|-) +(\S+)% *(.*)")


class Terminal:
    """A tmux of its own, whose one pane runs fwdlab live and then tells its status."""

    def __init__(self, fwdlab, *keys):
        self.folder = fwdlab.folder
        command = shlex.join([str(fwdlab.program), "live", "--out", "out", "time_limit=40s", *keys])
        self.tmux("-f", "/dev/null", "new-session", "-d", "-x", "100", "-y", "30",
                  f"trap : INT; {command}; echo status $?; sleep 20")

    def tmux(self, *words):
        return subprocess.check_output(["tmux", "-u", "-S", "tmux", *words], cwd=self.folder,
                                       text=True, env=os.environ | {"SHELL": "/bin/sh"})

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.tmux("kill-server")

    def press(self, *keys):
        self.tmux("send-keys", "--", *keys)

    def wait(self, pattern):
        deadline = time.monotonic() + 20
        while not (found := re.search(pattern, text := self.tmux("capture-pane", "-p"), re.M)):
            assert time.monotonic() < deadline, text
            time.sleep(0.05)
        return found

    def first_row_of(self, settings):
        """Its offered and forwarded rates, its loss and the DUT's CPU; and the rest of it."""
        row = ROW.match(self.wait(rf"^(.*kpps.*)\n +\^ {settings}$")[1])
        return [float(row[group]) for group in (2, 3, 4, 6)], row[7]


def stored(fwdlab):
    return [json.loads(line) for line in (fwdlab.folder / "out/records.jsonl").open()]


def assert_none_failed(records, status):
    """A stall of the machine makes a record invalid, and nobody sends a live trial again."""
    flaws = [record["reason"] for record in records if record["status"] != "ok"]
    assert all(re.match("the tester (was stalled|fell short)", flaw) for flaw in flaws), flaws
    assert status == (1 if flaws else 0)


@pytest.mark.live
def test_keys_change_the_traffic_and_each_setting_leaves_a_record(fwdlab):
    with Terminal(fwdlab, "rate=2k", "flood.rate=6k", "warmup=0",
                  "sysctl.net.ipv4.conf.all.rp_filter=1") as terminal:
        (offered, forwarded, loss, busy), causes = terminal.first_row_of(
            "rate=2k size=64 src=valid, flood.rate=6k flood.src=random")
        assert [offered, forwarded, loss] == pytest.approx([8, 2, 75], rel=0.15) and 0 < busy < 90
        assert causes.split() == ["100%", "rp_filter"]
        terminal.press(":", "size=9000", "Enter")
        terminal.wait("size=9000: the ports of lab=netns take at most")
        terminal.press("f", "+", "+", "s")
        figures, causes = terminal.first_row_of("rate=3k size=128 src=valid, no flood")
        assert figures[:3] == pytest.approx([3, 3, 0], rel=0.15) and causes == "-"
        terminal.press("q")
        status = int(terminal.wait(r"^status (\d+)")[1])
        assert terminal.tmux("display", "-p", "#{alternate_on} #{cursor_flag}") == "0 1\n"
    flood, load = records = stored(fwdlab)
    assert_none_failed(records, status)
    assert (flood["params"]["measure"], flood["metrics"]["valid_survival"]) == ("flood", 1)
    assert flood["metrics"]["drops"] == {"rp_filter": flood["metrics"]["lost"]}
    assert [load["params"][key] for key in ("measure", "rate", "size")] == ["load", "3k", "128"]
    assert load["metrics"]["received"] == load["metrics"]["sent"] > 2500
    assert len(list(fwdlab.folder.glob("out/timelines/*"))) == 2
    assert (fwdlab.folder / "out/report.html").is_file()


@pytest.mark.live
@pytest.mark.slow
def test_sources_and_a_typed_rate_change_and_a_small_window_does_no_harm(fwdlab):
    with Terminal(fwdlab, "rate=2k", "sysctl.net.ipv4.conf.all.rp_filter=1") as terminal:
        terminal.first_row_of("rate=2k size=64 src=valid, no flood")
        terminal.tmux("resize-window", "-x", "10", "-y", "2")
        terminal.press("r", "5x", "BSpace", "k", "Enter", "v")
        terminal.tmux("resize-window", "-x", "80", "-y", "24")
        figures, causes = terminal.first_row_of("rate=5k size=64 src=random, no flood")
        assert figures[:3] == pytest.approx([5, 0, 100], rel=0.15)
        assert causes == "rp_filter"
        for typed, answer in [("routes=view4:1M", "routes cannot change in mid-run"),
                              ("size=2000", "the links have an MTU of 1500"),
                              ("rat=1", "did you mean 'rate'")]:
            terminal.press(":", typed, "Enter")
            terminal.wait(answer)
        terminal.press("C-c")
        status = int(terminal.wait(r"^status (\d+)")[1])
    assert_none_failed(stored(fwdlab), status)
    assert [record["params"]["src"] for record in stored(fwdlab)] == ["valid", "random"]


@pytest.mark.live
@pytest.mark.parametrize("number", [signal.SIGKILL, slow(signal.SIGTERM), slow(signal.SIGHUP),
                                    slow(signal.SIGABRT)], ids=lambda number: number.name)
def test_the_terminal_is_restored_after_a_signal(fwdlab, number):
    ours, theirs = pty.openpty()
    before, shown = termios.tcgetattr(ours), b""
    with subprocess.Popen([fwdlab.program, "live", "lab=loop", "rate=1k", "duration=20s"],
                          cwd=fwdlab.folder, stdin=theirs, stdout=theirs, stderr=theirs,
                          env=os.environ | {"TERM": "xterm"}) as process:
        os.close(theirs)
        while b"q quit" not in shown:
            shown += os.read(ours, 65536)
        assert termios.tcgetattr(ours) != before
        process.send_signal(number)
        shown = b""
        while b"\x1b[?1049l" not in shown:  # the end of the alternate screen
            shown += os.read(ours, 65536)
    assert process.returncode in (-number, 128 + number)
    assert termios.tcgetattr(ours) == before
    os.close(ours)


@pytest.mark.live
@pytest.mark.slow
def test_with_no_terminal_each_second_is_a_line_of_json_until_the_time_limit(fwdlab):
    done = fwdlab("live", "rate=2k", "src=random", "sysctl.net.ipv4.conf.all.rp_filter=1",
                  "time_limit=2s", "--out", "out", status=None)
    rows = [json.loads(line) for line in done.stdout.splitlines()]
    [record] = stored(fwdlab)
    assert_none_failed([record], done.returncode)
    assert len(rows) == 2 and rows == record["metrics"]["timeline"]
    assert sum(row["drops"]["rp_filter"] + row["unexplained"] for row in rows) == 4000
    assert record["metrics"]["drops"] == {"rp_filter": 4000}
    assert "holds a live run already" in fwdlab("live", "--out", "out", status=2).stderr


@pytest.mark.live
@pytest.mark.slow
def test_a_closed_pipe_ends_it_with_its_record(fwdlab):
    line = subprocess.check_output(
        ["sh", "-c", '"$0" live lab=loop tester_cores=2 rate=4k duration=30s -o out | head -1',
         fwdlab.program], cwd=fwdlab.folder, timeout=20)
    assert json.loads(line)["forwarded_pps"] == pytest.approx(4000, rel=0.15)
    assert stored(fwdlab)[0]["metrics"]["seconds"] < 5


def test_what_it_cannot_do_is_refused_before_anything_starts(fwdlab):
    for keys, message in [("src=valid src=random", "these make 2 cells"),
                          ("measure=lookup", "goes with fwdlab run only"),
                          ("repeats=3", "repeats goes with fwdlab run only"),
                          ("lab=pcap:x.pcap", "nothing to watch"), ("duration=10ms", "1s or more")]:
        assert message in fwdlab("live", *keys.split(), status=2).stderr
    assert not list(fwdlab.folder.iterdir())
