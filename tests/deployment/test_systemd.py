"""The units are checked by systemd's own tool, and their commands are run. No systemd starts."""

import re
import shutil

from nuntius.operations import gunicorn_settings
from tests.deployment.main_job import is_serving, public_client, run_the_main_job
from tests.deployment.programs import DEPLOY, output_of, program
from tests.support.service import NUNTIUS
from tests.support.waiting import PATIENCE, eventually

INSTALLED = "/opt/nuntius/bin/nuntius"
UNITS = {"sqlite": ["embedded"], "postgresql": ["upgrade", "web", "worker@"]}
MOST_EXPOSURE = 20  # of 100, by systemd's own measure. A unit with no hardening has over 90.


def setting(name, file):
    [value] = re.findall(f"^{name}=(.*)", (DEPLOY / file).read_text(), re.MULTILINE)
    return value


def shared_setting(name):
    return setting(name, "systemd/nuntius-.service.d/common.conf")


def test_systemd_finds_no_fault_and_little_exposure_in_any_unit(tmp_path):
    analyze = program("systemd-analyze", "systemd")
    units = list(shutil.copytree(DEPLOY / "systemd", tmp_path / "units").glob("*.service"))
    for unit in units:  # it looks for each command
        unit.write_text(unit.read_text().replace(INSTALLED, str(NUNTIUS)))

    warnings = output_of(analyze, "verify", *units)  # a misspelt setting is only a warning

    assert [line for line in warnings.splitlines() if "nuntius" in line] == []
    output_of(analyze, "security", "--offline=true", f"--threshold={MOST_EXPOSURE}", *units)
    assert {unit.stem for unit in units} == {
        f"nuntius-{it}" for its in UNITS.values() for it in its
    }


def test_the_units_may_write_their_data_and_have_time_to_finish_their_calls():
    assert (
        setting("NUNTIUS_DATA_DIR", "nuntius.env") == f"/var/lib/{shared_setting('StateDirectory')}"
    )
    assert int(shared_setting("TimeoutStopSec")) > gunicorn_settings.graceful_timeout


def test_the_units_commands_run_the_main_job_and_stop_cleanly(deployed, database):
    daemons = []
    for name in UNITS[database]:
        unit = f"systemd/nuntius-{name}.service"
        command, *arguments = setting("ExecStart", unit).split()
        assert command == INSTALLED
        if setting("Type", unit) == "oneshot":
            assert deployed.spawn(*arguments).wait(PATIENCE) == 0
        else:
            port = ("--port", deployed.port) if "serve" in arguments else ()
            daemons.append(deployed.spawn(*arguments, *port))

    with public_client(deployed.url) as http:
        eventually(lambda: is_serving(http))
        run_the_main_job(deployed, http)

    for process in daemons:
        process.terminate()
    assert {process.wait(PATIENCE) for process in daemons} == {0}
