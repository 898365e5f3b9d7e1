"""A command imports only what it uses, and does no less for that. Each run is a new Python."""

import subprocess
import sys

from alembic.script import ScriptDirectory

from nuntius.cli import main
from nuntius.cli.contents import CONTENTS
from nuntius.database import migrating
from tests.support.marks import on_postgresql, on_sqlite
from tests.support.source import source_files

RUN = """
import sys
from nuntius.cli import main
from click.testing import CliRunner

for line in sys.argv[1:]:
    ran = CliRunner().invoke(main, line.split(), catch_exceptions=False)
    print(ran.exit_code, end=" ")
    print(ran.output, file=sys.stderr)
print("\\n", *sys.modules)
"""
FOR_SERVERS = {
    *("nuntius.api", "nuntius.billing", "nuntius.console", "nuntius.unsubscribe"),
    *("gunicorn", "waitress", "rq", "redis"),
}
SELDOM_USED = {"alembic", "icalendar", "smpp34", "nuntius.client.client"}


def run(*lines, environment=None):
    """Each line's exit code, and the modules that were imported by the end."""
    command = [sys.executable, "-c", RUN, *lines]
    ran = subprocess.run(command, env=environment, stdout=subprocess.PIPE, text=True, check=True)
    codes, modules = ran.stdout.splitlines()
    return [int(each) for each in codes.split()], set(modules.split())


def test_help_the_version_and_a_mistyped_command_need_only_click():
    codes, loaded = run("--help", "--version", "", "organisations", "--quiet")

    assert codes == [0, 0, 2, 2, 2]
    ours = {name for name in loaded if name.startswith("nuntius.")}
    assert ours == {"nuntius.cli", "nuntius.cli.contents", "nuntius.cli.lazy"}
    assert not loaded & {"flask", "sqlalchemy", "pydantic"}


def test_the_contents_give_each_commands_own_name_and_summary():
    commands = main.commands.values()

    assert {each.name: each.get_short_help_str(limit=200) for each in commands} == {
        name: entry.summary for name, entry in CONTENTS.items()
    }


@on_postgresql
def test_everyday_commands_load_no_channel_and_no_driver(service):
    lines = ["organisation add Odumase", "setting set notify.texts_limit 9", "verify"]

    codes, loaded = run(*lines, environment=service.environment)

    assert codes == [0, 0, 0]
    channels = {"nuntius.mail", "nuntius.notifications", "nuntius.providers.sms.twilio"}
    assert not loaded & (FOR_SERVERS | SELDOM_USED | channels)
    assert service.run("setting", "list")["notify.texts_limit"] == 9


@on_sqlite
def test_no_other_command_loads_what_only_a_server_needs(service):
    others = [f"{name} --help" for name in CONTENTS.keys() - {"db", "demo", "serve", "worker"}]

    codes, loaded = run(*others, "check", "purge", environment=service.environment)

    assert set(codes) == {0}
    assert not loaded & (FOR_SERVERS | SELDOM_USED)


def test_a_web_process_loads_all_that_it_can_use_as_it_starts_and_not_the_client(tmp_path):
    """After an upgrade on disk, a late import would bring in the next version's code."""
    script = """
import sys, nuntius.app, nuntius.operations.processes
nuntius.app.create_app(nuntius.config.Config(data_dir=sys.argv[1], secret_key="unused"))
print(*sys.modules)
"""
    loaded = subprocess.check_output([sys.executable, "-c", script, tmp_path], text=True).split()

    of_the_client = {name.split(".")[2] for name in loaded if name.startswith("nuntius.client.")}
    assert of_the_client == {"checks", "choices", "limits"}
    left = source_files().keys() - set(loaded)
    assert {name for name in left if name.split(".")[1] not in {"cli", "client", "operations"}} == {
        "nuntius.database.migrating",  # for commands
        "nuntius.replies.simulating",  # for commands
        "nuntius.outbox.wakeups.over_redis",  # loaded at the start if there is a Redis
    }


@on_sqlite
def test_comparing_the_schema_takes_in_every_model(service):
    codes, _ = run("db check", environment=service.environment)

    assert codes == [0]


def test_the_newest_revision_is_the_one_that_alembic_finds():
    assert migrating.head() == ScriptDirectory(migrating.DIRECTORY).get_current_head()
