"""Speaks to an agent as fwdlab does, in a sealed namespace."""
import contextlib
import json
import subprocess
from pathlib import Path

from cables import Namespace

MACS = {side: ["02:00:00:00:00:02", "02:00:00:00:00:01"] for side in ("in", "out")}


class Agent:
    """Calling it makes a request, and returns the result or the error's text."""

    def __init__(self, namespace, *command):
        self.namespace = namespace
        # It may change the priority of its whole session, which must not be the tests' own.
        self.process = namespace.start(*command, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                                       start_new_session=True)

    def __call__(self, operation, attached=b"", **members):
        line = json.dumps({"op": operation, "attachment": len(attached), **members})
        self.process.stdin.write(line.encode() + b"\n" + attached)
        self.process.stdin.flush()
        reply = json.loads(self.process.stdout.readline())
        return reply.get("ok", reply.get("error"))

    def pid(self):
        """Once it has answered. The process that was started only limits its lifetime."""
        return int(subprocess.check_output(["pgrep", "--parent", str(self.process.pid)]))

    def proc(self, name):
        return Path("/proc", str(self.pid()), name)


@contextlib.contextmanager
def sealed_agent(*command):
    """At the end it must exit in good order, and leave no file."""
    with contextlib.ExitStack() as stack:
        agent = Agent(Namespace(stack), *command)
        yield agent
        agent.process.stdin.close()
        assert agent.process.wait(60) == 0
        assert "fwdlab" not in agent.namespace.run("ls", "/run")
