"""`nuntius db`: upgrading, and Flask-Migrate's own commands for maintainers."""

import click
import flask_migrate.cli
from flask import g

from nuntius.cli import opening
from nuntius.database import migrating
from nuntius.operations.tables import import_every_model

_COMPARE_WITH_THE_MODELS = {"check", "migrate", "revision"}


@click.group(commands=dict(flask_migrate.cli.db.commands))
@click.pass_context
def db(context: click.Context) -> None:
    """Migrate the database."""
    if context.invoked_subcommand != "upgrade":
        context.with_resource(opening.load_app().app_context())
        migrating.require_install()
        migrating.set_up_alembic()
        if context.invoked_subcommand in _COMPARE_WITH_THE_MODELS:
            import_every_model()  # or Alembic would drop the tables that it has not seen
        g.directory, g.x_arg = None, ()  # Flask-Migrate's commands read these


@db.command()
@click.argument("revision", default="head")
def upgrade(revision: str) -> None:
    """Bring the database up to this version, or make a new install if there is none."""
    with opening.load_app(may_install=True).app_context():
        opening.install_or_upgrade(revision)
