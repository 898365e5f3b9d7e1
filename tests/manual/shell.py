"""A reader's terminal. Variables, functions and the folder last from one block to the next."""

import json
import os
import shlex
import socketserver
import subprocess
import sys
import time
from pathlib import Path

from tests.support.ports import free_port
from tests.support.service import kill

LONGEST_BLOCK = 90  # seconds

_PREAMBLE = """\
set -a -e -u -o pipefail
. "$MANUAL_STATE/functions"
trap 'wait; env -0 >"$MANUAL_STATE/variables"; declare -f >"$MANUAL_STATE/functions"' EXIT
"""
_CURL_OPTIONS = 'silent\nshow-error\nfail-with-body\nwrite-out = "\\n"\n'


class _Relay(socketserver.UnixStreamServer):
    timeout = 0.005

    def handle_error(self, *_):
        raise  # a command that crashes fails the test, with its traceback


class Shell:
    """`nuntius` is called with a command's arguments, environment and input."""

    def __init__(self, state, home, nuntius):
        self._state = state
        (state / "functions").touch()
        (state / ".curlrc").write_text(_CURL_OPTIONS)
        relay = shlex.join([sys.executable, "-IS", str(Path(__file__).with_name("relay.py"))])
        (state / "nuntius").write_text(f'#!/bin/sh\nexec {relay} "$@"\n')
        (state / "nuntius").chmod(0o700)

        class Relayed(socketserver.StreamRequestHandler):
            def handle(self):
                self.wfile.write(json.dumps(nuntius(**json.loads(self.rfile.readline()))).encode())

        self._relay = _Relay(str(state / "relay"), Relayed)
        nowhere = f"http://127.0.0.1:{free_port()}"  # so that no example can leave this machine
        self.environment = {
            "PATH": f"{state}:{Path(sys.executable).parent}:{os.environ['PATH']}",
            "LANG": "C.UTF-8",
            **dict.fromkeys(["HOME", "PWD"], str(home)),
            **dict.fromkeys(["MANUAL_STATE", "CURL_HOME"], str(state)),
            "MANUAL_RELAY": self._relay.server_address,
            **dict.fromkeys(["http_proxy", "https_proxy"], nowhere),
            "no_proxy": "127.0.0.1,localhost",
        }

    def run(self, source, typed=""):
        """Whether every command succeeded, and all that they printed."""
        given, printed = self._state / "input", self._state / "output"
        given.write_text(typed)
        with given.open() as stdin, printed.open("w") as stdout:
            process = subprocess.Popen(
                ["bash", "-c", _PREAMBLE + source],
                stdin=stdin,
                stdout=stdout,
                stderr=stdout,
                cwd=self.environment["PWD"],
                env=self.environment,
                start_new_session=True,
            )
        deadline = time.monotonic() + LONGEST_BLOCK
        try:
            while process.poll() is None:
                assert time.monotonic() < deadline, f"It has not ended:\n{printed.read_text()}"
                self._relay.handle_request()
        finally:
            kill(process)
        variables = (self._state / "variables").read_text().split("\0")[:-1]
        self.environment = dict(each.split("=", 1) for each in variables)
        return process.returncode == 0, printed.read_text()

    def close(self):
        self._relay.server_close()
