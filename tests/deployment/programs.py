"""Finding other people's programs, and running real commands as an operator would."""

import os
import shutil
import subprocess
from pathlib import Path

from tests.support.servers import NotInstalled, or_skip
from tests.support.service import kill
from tests.support.waiting import PATIENCE, eventually

ROOT = Path(__file__).parents[2]
DEPLOY = ROOT / "deploy"
SYSTEM_PATH = "/usr/sbin:/usr/bin:/sbin:/bin"


def program(name, package):
    def find():
        if found := shutil.which(name) or shutil.which(name, path=SYSTEM_PATH):
            return found
        raise NotInstalled(f"{name} is not installed. On Debian: apt-get install {package}")

    return or_skip(find)


def output_of(*command, **options):
    """Both streams of a command that must succeed."""
    options |= {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    ran = subprocess.run(command, text=True, **options)
    assert ran.returncode == 0, ran.stdout
    return ran.stdout


class Daemons:
    """Long-running commands that share a log. Any that are left at the end are killed."""

    def __init__(self, log):
        self._log, self._processes = log, []
        log.touch()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self._processes:
            kill(process)
        print(self._log.read_text())  # pytest shows it if the test has failed

    def start(self, *command, **options):
        with self._log.open("ab") as log:
            options |= {"stdout": log, "stderr": log, "start_new_session": True}
            self._processes.append(subprocess.Popen([*map(os.fspath, command)], **options))

    def wait_until(self, condition):
        def holds():
            assert all(each.poll() is None for each in self._processes), self._log.read_text()
            return condition()

        eventually(holds, patience=3 * PATIENCE)  # a new install has all its modules to compile

    def stop(self):
        """Sends SIGTERM, as a supervisor does, and each must end well."""
        for process in self._processes:
            process.terminate()
        statuses = [process.wait(PATIENCE) for process in self._processes]
        assert not any(statuses), self._log.read_text()
