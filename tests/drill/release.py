"""The last release's own code, taken from git's history, for an upgrade to start from."""

import json
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

from tests.support.servers import NotInstalled
from tests.support.service import Service

RELEASE = "1f8fa26"
ROOT = Path(__file__).parents[2]

_COMMAND = "from nuntius.cli import main; main()"
# One process runs all the commands that set it up, since the release takes seconds to start each.
_COMMANDS = """
import json, sys
from click.testing import CliRunner
from nuntius.cli import main

for line in sys.stdin:
    ran = CliRunner().invoke(main, json.loads(line), catch_exceptions=False)
    print(json.dumps({"exit_code": ran.exit_code, "stdout": ran.stdout, "output": ran.output}))
"""


def unpack(folder):
    try:
        command = ["git", "-C", ROOT, "archive", RELEASE, "nuntius"]
        archive = subprocess.run(command, check=True, capture_output=True).stdout
    except (FileNotFoundError, subprocess.CalledProcessError):
        raise NotInstalled(
            f"The upgrade starts from commit {RELEASE}, which git cannot find here."
            " Use a whole clone, or run: git fetch --unshallow"
        ) from None
    subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
    # The release imports this workbook reader, which Nuntius no longer needs. No drill calls it.
    names = "CalamineError = CalamineWorkbook = SheetVisibleEnum = None"
    (folder / "python_calamine.py").write_text(names)
    return folder


class ReleasedService(Service):
    """Its commands and processes are the release's, until `install_todays_code`."""

    def __init__(self, release, data_dir, **config):
        super().__init__(data_dir, **config)
        self._release = release
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
        self._commands = self._python(_COMMANDS, **pipes)

    def install_todays_code(self):
        if self._release:
            self._commands.communicate()
            self._release = None

    def attempt(self, *arguments):
        if not self._release:
            return super().attempt(*arguments)
        print(json.dumps([*map(str, arguments)]), file=self._commands.stdin)
        return SimpleNamespace(**json.loads(self._commands.stdout.readline()))

    def start_process(self, arguments, environment, log_path):
        if not self._release:
            return super().start_process(arguments, environment, log_path)
        with log_path.open("ab") as log:
            return self._python(_COMMAND, *arguments, stdout=log, stderr=log)

    def close(self):
        self.install_todays_code()
        super().close()

    def _python(self, script, *arguments, **options):
        environment = self.environment | {"PYTHONPATH": str(self._release)}
        command = [sys.executable, "-P", "-u", "-c", script, *arguments]
        options |= {"cwd": self._release}  # gunicorn imports from its folder before anywhere else
        return subprocess.Popen(command, env=environment, start_new_session=True, **options)
