"""Someone who follows a page from top to bottom, and types each example as it is printed.

They change only what the page leaves to them. A placeholder such as `msg_…` or `nk_test_…` becomes
the last such value that they were shown, and the addresses in `_addresses` become local ones.
"""

import io
import json
import os
import re
import sys
import time
import traceback
from contextlib import ExitStack, chdir, contextmanager, redirect_stdout, suppress
from multiprocessing import forkserver
from pathlib import Path
from tempfile import TemporaryDirectory
from types import ModuleType
from unittest.mock import patch

import httpx
from click.testing import CliRunner

import nuntius.client
from nuntius.cli import main
from tests.manual import answers, outside
from tests.manual.shell import Shell
from tests.standins import Receiver
from tests.support.forking import Forked
from tests.support.ports import free_port
from tests.support.service import kill
from tests.support.waiting import PATIENCE, eventually

_ID_OR_KEY = re.compile(r"\b(nk_test_|nk_|whsec_|[a-z]{3}_(?=[0-9a-f]{35}))[\w+/=-]{20,}")
_PLACEHOLDER = re.compile(r"\b(nk_test_|[a-z]+_)…")


class Reader:
    """With no `service`, they have the `nuntius` command and an empty folder."""

    def __init__(self, service=None):
        self._service, self._stack, self._last_shown = service, ExitStack(), {}
        self._port = service.port if service else free_port()
        self._url = f"http://127.0.0.1:{self._port}"
        self._folder = Path(self._stack.enter_context(TemporaryDirectory(prefix="manual-")))
        for name in ("home", "shell", "packages"):
            (self._folder / name).mkdir()
        (self._folder / "packages/nuntius_client").symlink_to(Path(nuntius.client.__file__).parent)
        self._receiver = self._stack.enter_context(Receiver())
        self._module = ModuleType("example")
        self._shell = Shell(self._folder / "shell", self._folder / "home", self._nuntius)
        self._stack.callback(self._shell.close)
        self._shell.environment["PYTHONPATH"] = str(self._folder / "packages")
        forkserver.ensure_running()  # now, since later tests need its folder and its environment
        if service:
            self.export(**_configuration_in(service.environment))

    def close(self):
        self._stack.close()

    def export(self, **variables):
        self._shell.environment |= variables
        self._remember(" ".join(variables.values()))

    def follow(self, example):
        if example.mark == "file":
            path = Path(self._shell.environment["PWD"], example.argument)
            path.write_text(self._filled_in(example.source))
            return
        deadline = time.monotonic() + (PATIENCE if example.mark in {"retry", "event"} else 0)
        while (fault := self._fault_in(example)) and time.monotonic() < deadline:
            time.sleep(0.05)
        assert not fault, f"{example.place}\n{example.source}\n{fault}"

    def _fault_in(self, example):
        if example.mark == "event":
            events = [request.json for request in self._receiver.received]
            arrived = any(answers.fits(json.loads(example.source), each) for each in events)
            return None if arrived else f"The webhook received only: {events}"
        source = self._filled_in(example.source)
        if example.language == "python":
            succeeded, printed = self._python(source)
        else:
            typed = f"{example.argument}\n" if example.mark == "input" else ""
            succeeded, printed = self._shell.run(source, typed)
        self._remember(printed)
        if succeeded == (example.mark == "fails"):
            return f"It {'succeeded' if succeeded else 'failed'}, and printed:\n{printed}"
        if example.answer and not answers.is_shown_by(
            example.answer, self._as_on_the_page(printed)
        ):
            return f"The page shows:\n{example.answer.source}\nIt printed:\n{printed}"
        return None

    # What the page leaves to the reader

    @property
    def _addresses(self):
        return {
            "http://127.0.0.1:8000": self._url,
            "https://notify.example.com": self._url,
            "https://school.example/hooks": f"{self._receiver.url}/hooks",
            "/var/lib/nuntius": str(self._folder / "var/lib/nuntius"),
        }

    def _filled_in(self, source):
        for printed, real in self._addresses.items():
            source = source.replace(printed, real)
        return _PLACEHOLDER.sub(lambda found: self._last_shown.get(found[1], found[0]), source)

    def _as_on_the_page(self, output):
        for printed, real in self._addresses.items():
            output = output.replace(real, printed)
        return output

    def _remember(self, printed):
        self._last_shown |= {found[1]: found[0] for found in _ID_OR_KEY.finditer(printed)}

    # Python

    def _python(self, source):
        """A block that defines a test is given to pytest. The others share one module."""
        if re.search(r"^def test_", source, re.MULTILINE):
            Path(self._shell.environment["PWD"], "test_example.py").write_text(source)
            return self._shell.run("pytest -q --disable-plugin-autoload test_example.py")
        with _inside(self._shell.environment), redirect_stdout(io.StringIO()) as printed:
            sys.modules["example"] = self._module  # dataclasses look their module up
            with patch.object(sys, "path", [os.environ["PYTHONPATH"], *sys.path]):
                try:
                    exec(source, vars(self._module))
                except Exception:
                    return False, printed.getvalue() + traceback.format_exc()
        return True, printed.getvalue()

    # The `nuntius` command

    def _nuntius(self, arguments, environment, typed):
        """Its exit status, its output and its errors."""
        arguments += outside.options_for(arguments, self._stack)
        ours = self._service and _configuration_in(self._service.environment)
        is_our_install = _configuration_in(environment) == ours
        with _inside(environment):
            if arguments[:1] == ["serve"] and is_our_install:
                return 0, "", ""  # it is serving already
            if arguments[:1] in (["serve"], ["demo"], ["worker"]):
                return self._in_another_terminal(arguments, environment)
            if is_our_install:
                ran = self._service.attempt(*arguments, input=typed, prog_name="nuntius")
            else:
                ran = CliRunner().invoke(main, arguments, typed, catch_exceptions=False)
        return ran.exit_code, ran.stdout, ran.stderr

    def _in_another_terminal(self, arguments, environment):
        log, is_a_server = self._folder / f"{arguments[0]}.log", arguments[0] != "worker"
        port = ["--port", str(self._port)] if is_a_server else []
        # A fork's gunicorn would otherwise go back to the folder in which it was imported.
        in_this_folder = {"GUNICORN_CMD_ARGS": f"--chdir={environment['PWD']}"}
        process = Forked([*arguments, *port], environment | in_this_folder, log)
        self._stack.callback(kill, process)
        if is_a_server:
            eventually(lambda: process.poll() is not None or self._is_serving())
        return process.poll() or 0, log.read_text(), ""

    def _is_serving(self):
        with suppress(httpx.TransportError):
            return httpx.get(f"{self._url}/healthz", trust_env=False, verify=False).is_success


def _configuration_in(environment):
    of_the_client = {"NUNTIUS_URL", "NUNTIUS_KEY", "NUNTIUS_ORGANISATION"}
    names = {name for name in environment if name.startswith("NUNTIUS_")} - of_the_client
    return {name: environment[name] for name in names}


@contextmanager
def _inside(environment):
    with patch.dict(os.environ, environment, clear=True), chdir(environment["PWD"]):
        yield
