"""`nuntius db`: upgrading, and Flask-Migrate's own commands for maintainers."""

from importlib import import_module
from pkgutil import iter_modules, walk_packages

import click
import flask_migrate.cli
from flask import g

import nuntius
from nuntius.cli import opening
from nuntius.database import migrating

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
            _import_every_model()
        g.directory, g.x_arg = None, ()  # Flask-Migrate's commands read these


def _import_every_model() -> None:
    """Alembic would otherwise drop the tables whose models it has not seen."""
    for _, name, is_package in iter_modules(nuntius.__path__, "nuntius."):
        imported = import_module(name)
        if is_package and name != "nuntius.client":  # which has no models, and a part needs pytest
            for module in walk_packages(imported.__path__, f"{name}."):
                import_module(module.name)


@db.command()
@click.argument("revision", default="head")
def upgrade(revision: str) -> None:
    """Bring the database up to this version, or make a new install if there is none."""
    with opening.load_app(may_install=True).app_context():
        opening.install_or_upgrade(revision)
