"""Servers on loopback, each stopped by its process id when the run ends."""

import atexit
import socket
import subprocess
import time

from verify.tools import command_of, scratch, sealed_environment

PATIENCE_SECONDS = 180


def free_port():
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return listener.getsockname()[1]


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Server:
    def __init__(self, tool, *arguments, env=None):
        self.tool = tool
        self.log = scratch("server") / "log"
        with self.log.open("wb") as log:
            self.process = subprocess.Popen(
                command_of(tool, *arguments),
                cwd=self.log.parent,
                env=sealed_environment() | (env or {}),
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )
        atexit.register(self.stop)

    def wait_for(self, condition):
        """Gives the condition's first true result."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not (result := condition()):
            if self.process.poll() is not None or time.monotonic() > deadline:
                raise TimeoutError(f"gave up on {self.tool}:\n{self.log.read_text()[-4000:]}")
            time.sleep(0.1)
        return result

    def stop(self):
        self.process.kill()
        self.process.wait()
