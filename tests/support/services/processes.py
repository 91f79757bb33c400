"""Child processes that never outlive their test, and waiting for conditions."""

import os
import shutil
import signal
import socket
import subprocess
import time
from contextlib import ExitStack
from pathlib import Path

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "pagefold"
# Where it exists, this ends a child even if the tests are killed.
_DIE_WITH_PARENT = ["setpriv", "--pdeathsig", "KILL"] if shutil.which("setpriv") else []


class UnavailableError(Exception):
    """A server can't be had on this machine. The message says how to get it."""


def free_ports(count):
    with ExitStack() as held:
        listeners = [held.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [listener.getsockname()[1] for listener in listeners]


def wait_for(condition, what, seconds=120):
    """Returns the first true result of `condition()`."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {seconds} s for {what}")
        time.sleep(0.1)
    return result


class Process:
    """A command that can be killed and started again. Its output collects in `log_path`."""

    def __init__(self, command, log_path, env=None):
        self.command = [*map(str, command)]
        self.log_path = log_path
        self._env = {**os.environ, **(env or {})}
        self._child = None

    @property
    def log(self):
        return self.log_path.read_text(errors="replace")

    @property
    def pid(self):
        return self._child.pid

    @property
    def exit_code(self):
        """None while it runs."""
        return self._child.poll()

    def is_ready(self):
        return True

    def launch(self):
        with self.log_path.open("ab") as log:
            self._child = subprocess.Popen(
                [*_DIE_WITH_PARENT, *self.command],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                cwd=self.log_path.parent,
                env=self._env,
            )
        return self

    def start(self):
        return self.launch().wait_until_ready()

    def wait_until_ready(self):
        try:
            wait_for(lambda: self.exit_code is not None or self.is_ready(), f"{self.log_path.stem} to start")
            assert self.exit_code is None, f"{self.log_path.stem} ended:\n{self.log[-4000:]}"
        except BaseException:
            self.stop()
            raise
        return self

    def send_signal(self, number):
        self._child.send_signal(number)

    def wait(self, seconds=120):
        return self._child.wait(seconds)

    def stop(self, number=signal.SIGKILL):
        if self._child is None:
            return None
        self.send_signal(number)
        return self.wait()

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.stop()
