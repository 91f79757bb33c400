"""Applies rules in a child process, since nothing can interrupt libxml2 or libxslt inside this one."""

import atexit
import os
import pickle
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path

from pagefold.schemas.config.limits import Limits
from pagefold.schemas.errors import RefusedError
from pagefold.schemas.rules import Job, Rules, Selection


class _Sandbox:
    """One child, started on first use and again after it has been stopped by a limit."""

    def __init__(self) -> None:
        self.forget()

    def forget(self) -> None:
        """A forked process must not share its parent's child."""
        self._child: subprocess.Popen[bytes] | None = None
        self._lock = threading.Lock()

    def run(self, job: Job) -> Selection | str:
        """The selection, or what went wrong."""
        with self._lock:
            answer, status = self._attempt(job)
            if (
                answer is None and status != -signal.SIGPROF
            ):  # perhaps killed from outside: not the page's fault
                answer, status = self._attempt(job)
        if answer is not None:
            return answer
        if status == -signal.SIGPROF:
            return f"take over {job.seconds:g} s on this page (limits.rule_seconds)"
        return f"stopped their process on this page (exit status {status})"

    def stop(self) -> int | None:
        child, self._child = self._child, None
        if child is None:
            return None
        child.kill()
        with suppress(OSError), child:  # closes the pipes
            pass
        return child.wait()

    def _attempt(self, job: Job) -> tuple[Selection | str | None, int | None]:
        child = self._child = self._child or _start()
        assert child.stdin and child.stdout
        try:
            pickle.dump(job, child.stdin)
            child.stdin.flush()
            return pickle.load(child.stdout), None
        except (EOFError, OSError, pickle.UnpicklingError):
            return None, self.stop()
        except BaseException:
            self.stop()  # or its late answer would be taken for the next page's
            raise


def _start() -> subprocess.Popen[bytes]:
    # Run by path, so that it loads none of this package. Its own session keeps Ctrl-C for the parent.
    return subprocess.Popen(
        [sys.executable, "-P", str(Path(__file__).with_name("evaluator.py"))],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
        start_new_session=True,
    )


_sandbox = _Sandbox()
atexit.register(_sandbox.stop)
os.register_at_fork(after_in_child=_sandbox.forget)


def apply_rules(rules: Rules, html: str, limits: Limits) -> Selection:
    answer = _sandbox.run(Job(rules, html, limits.rule_seconds, limits.records_per_page))
    if isinstance(answer, str):
        raise RefusedError(f"the rules for {rules.host} {answer}")
    return answer
