"""The commands that work on every lane: the periodic check, a restore, and a move."""

from pathlib import Path

import click

from nuntius.cli import opening
from nuntius.cli.common import FILE, Answer, actor, in_app, json_option, show
from nuntius.config import config
from nuntius.operations import check, moving, restoring


@click.command("check")
@in_app
def run_check() -> Answer:
    """Look up missing outcomes, end what has waited too long, note balances, follow payments."""
    return check.check()


@click.command()
@click.confirmation_option(prompt="What is due will become unknown, and the rest be held. Go on?")
@in_app
def restored() -> Answer:
    """Declare a restore from a disk snapshot, which Nuntius cannot detect.

    Run it before starting Nuntius on the restored disk.
    """
    return restoring.declare(actor())


@click.command()
@click.argument("file", type=FILE, required=False)
@json_option
def move(file: Path | None, as_json: bool) -> None:
    """Move the data from SQLite into the empty PostgreSQL that NUNTIUS_DATABASE_URL names."""
    with opening.load_app().app_context():
        show(moving.move_from(file or config().sqlite_file), as_json=as_json)
