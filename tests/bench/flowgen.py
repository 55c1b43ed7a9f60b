"""testpmd's flowgen on DPDK's null port, kept ready to take short turns with fwdlab."""
import contextlib
import os
import re
import subprocess
import time
from collections.abc import Callable, Iterator
from pathlib import Path

LIFETIME_S = 900
OPTIONS = """--no-huge --no-shconf -m 512 --no-pci --no-telemetry --vdev net_null0,no-rx=1 --
    --forward-mode=flowgen --burst=256 --mbcache=512 --total-num-mbufs=8192 --interactive"""


def favor_session() -> None:
    """The same advantage over other tasks that fwdlab gives its generator."""
    os.nice(-20)
    autogroup = Path("/proc/self/autogroup")
    if autogroup.exists():
        autogroup.write_text("-20")


@contextlib.contextmanager
def flowgen(cpu: int, *environment: str) -> Iterator[Callable[[float], float]]:
    """Gives a function that sends from that CPU for so many seconds, and returns the rate."""
    other = min(os.sched_getaffinity(0) - {cpu})
    command = ["timeout", str(LIFETIME_S), "env", *environment, "stdbuf", "-oL", "dpdk-testpmd",
               f"--lcores=0@{other},1@{cpu}", *OPTIONS.split()]
    with subprocess.Popen(command, text=True, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT, start_new_session=True,
                          preexec_fn=favor_session) as testpmd:
        def ask(line: str, answer: str) -> str:
            print(line, file=testpmd.stdin, flush=True)
            for said in testpmd.stdout or []:
                if found := re.search(answer, said):
                    return found[1]
            raise RuntimeError(f"testpmd ended at '{line}'")

        def pps_since_last_asked() -> float:
            return float(ask("show port stats 0", r"Tx-pps:\s+(\d+)"))

        def pps(seconds: float) -> float:
            ask("start", "(flowgen) packet forwarding")
            time.sleep(seconds / 5)
            pps_since_last_asked()
            time.sleep(seconds)
            rate = pps_since_last_asked()
            ask("stop", "(Accumulated) forward statistics")
            return rate

        pps_since_last_asked()
        yield pps
        testpmd.communicate("quit\n")
