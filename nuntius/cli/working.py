"""`nuntius worker`."""

import click

from nuntius.cli import opening
from nuntius.cli.running import when_the_database_answers
from nuntius.database import migrating
from nuntius.errors import Invalid
from nuntius.operations import processes


@click.command()
def worker() -> None:
    """An RQ worker for every lane, with the timed jobs. Any number may run."""
    if opening.read_config().redis_url is None:
        raise Invalid(("NUNTIUS_REDIS_URL", "A worker needs it. Without it, `serve` sends."))
    processes.work(when_the_database_answers(_ready_to_work, may_install=False))


def _ready_to_work() -> None:
    migrating.require_current()
    opening.make_data_folder()
