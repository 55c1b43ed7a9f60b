"""forward=testpmd and forward=run:FILE: programs that forward in the kernel's place."""
import pytest
from test_campaign import descendants, has_ended, named, start, wait_until
from test_recovery import state

LIGHT = "measure=load", "rate=2k", "duration=100ms", "warmup=0"
# It takes the lab's frames from a packet socket, and drops every fourth of those that are counted.
RELAY = """ip address show dev "$IN" | grep -q "inet $IN_ADDRESS "
test "$(ip route | grep -c "via $OUT_PEER ")" -gt 900
test "$MTU $IN $OUT" = "1500 eth0 wan0"
exec /usr/bin/python3 - <<'END'
import os, socket
assert os.sched_getaffinity(0) == {int(os.environ["CPU"])} and not os.listdir("/run")
ingress, egress = (socket.socket(socket.AF_PACKET, socket.SOCK_RAW, protocol)
                   for protocol in (socket.htons(0x800), 0))
ingress.setsockopt(socket.SOL_SOCKET, 33, 1 << 22)  # SO_RCVBUFFORCE
ingress.bind((os.environ["IN"], 0x800))
egress.bind((os.environ["OUT"], 0))
macs = bytes.fromhex((os.environ["OUT_PEER_MAC"] + os.environ["OUT_MAC"]).replace(":", ""))
count = 0
while frame := ingress.recv(2000):
    count += len(frame) == 96
    if len(frame) != 96 or count % 4:
        egress.send(macs + frame[12:])
END
"""


@pytest.mark.live
def test_testpmd_forwards_both_ways_and_its_polling_is_no_cost(fwdlab):
    stack, testpmd = (record["metrics"] for record in fwdlab.records(
        "forward=stack", "forward=testpmd", "direction=both", "size=1518", "repeats=1", *LIGHT))
    assert stack["received"] == testpmd["received"] == testpmd["sent"] == 200
    assert (stack["fast_path_ratio"], testpmd["fast_path_ratio"]) == (0, 1)
    assert stack["ns_per_packet"] > 0 and testpmd["ns_per_packet"] is None


@pytest.mark.live
@pytest.mark.sanitized
def test_a_script_gets_the_router_and_its_losses_are_not_the_stacks(fwdlab):
    fwdlab.write("relay.sh", "\ufeff" + RELAY.replace("\n", "\r\n"))
    metrics = fwdlab.metrics("forward=run:relay.sh", "port_names=eth0,wan0", "size=100", *LIGHT)
    assert (metrics["received"], metrics["duplicated"]) == (150, 0)
    assert (metrics["drops"], metrics["unexplained"]) == ({}, 50)
    assert metrics["ns_per_packet"] > 0


@pytest.mark.live
@pytest.mark.parametrize("script, status, reason", [
    ("echo no licence; exit 3", "failed", "the forwarder ended with status 3: no licence"),
    ("exec no-such-forwarder", "skipped", "no-such-forwarder: not found")])
def test_a_forwarder_that_ends_says_why(fwdlab, script, status, reason):
    record = fwdlab.record("forward=run:" + fwdlab.write("f.sh", script), *LIGHT, status=None)
    assert record["status"] == status and reason in record["reason"]


@pytest.mark.live
def test_it_stands_still_in_anothers_turn_and_a_kill_ends_it(fwdlab):
    with start(fwdlab, "forward=stack", "forward=testpmd", "measure=load", "rate=100",
               "duration=2m") as process:
        try:
            [testpmd] = wait_until(lambda: named(descendants(process.pid), "dpdk-testpmd"))
            wait_until(lambda: state(testpmd) == "T")
        finally:
            process.kill()
    wait_until(lambda: has_ended(testpmd))


@pytest.mark.parametrize("words, message", [
    (["forward=run:none.sh"], "none.sh"),
    (["forward=testpmd", "kernel=debian:bookworm"], "needs lab=netns"),
    (["forward=testpmd", "measure=flood"], "say nothing of forward=testpmd"),
    (["forward=testpmd", "measure=churn"], "say nothing of forward=testpmd"),
    (["forward=testpmd", "profile=on"], "samples the kernel's own"),
    (["s.lua"], "only the command line")])
def test_bad_usage(fwdlab, words, message):
    fwdlab.write("f.sh", "true")
    fwdlab.write("s.lua", "return { forward = { 'stack', 'run:f.sh' } }")
    assert message in fwdlab("run", "--dry-run", *words, status=2).stderr
