"""`nuntius` processes that start at once, forked from one that has done the importing."""

import multiprocessing
import os
import runpy
import signal
import subprocess
import sys

from nuntius.cli import main
from tests.support.waiting import eventually

os.environ.setdefault("MALLOC_ARENA_MAX", "2")  # as `serve` sets it, which a fork would not read
_forks = multiprocessing.get_context("forkserver")
_forks.set_forkserver_preload(["tests.support.preloaded"])


class Forked:
    """As much of `subprocess.Popen` as the tests use. It leads a process group of its own."""

    def __init__(self, arguments, environment, log_path):
        self.args = arguments
        log_path.touch()
        self._process = _forks.Process(target=_run, args=(arguments, environment, log_path))
        self._process.start()
        self.pid = self._process.pid
        eventually(lambda: self.poll() is not None or os.getpgid(self.pid) == self.pid)

    @property
    def returncode(self):
        return self._process.exitcode

    def poll(self):
        return self.returncode

    def wait(self, timeout=None):
        self._process.join(timeout)
        if self.returncode is None:
            raise subprocess.TimeoutExpired(self.args, timeout)
        return self.returncode

    def send_signal(self, number):
        if self.returncode is None:
            os.kill(self.pid, number)

    def terminate(self):
        self.send_signal(signal.SIGTERM)

    def kill(self):
        self.send_signal(signal.SIGKILL)


def _run(arguments, environment, log_path):
    os.setsid()
    # A suite that was started in the background ignores Ctrl-C, and a child would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    os.environ.clear()
    os.environ.update(environment)
    with log_path.open("ab") as log:
        for stream in (sys.stdout, sys.stderr):
            os.dup2(log.fileno(), stream.fileno())
    os.execv = _run_module_here
    main(arguments, prog_name="nuntius")


def _run_module_here(_python, command):
    """`serve` becomes `python -m gunicorn`, whose workers would each import everything again."""
    sys.argv = command[command.index("-m") + 1 :]
    runpy.run_module(sys.argv[0], run_name="__main__")
    sys.exit()
