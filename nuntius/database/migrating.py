"""The migrations that ship inside the package."""

from functools import cache
from pathlib import Path

import flask_migrate
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from flask import Flask

from nuntius.database.schema import db
from nuntius.errors import Conflict

DIRECTORY = str(Path(__file__).parent.parent / "migrations")


def register(app: Flask) -> None:
    flask_migrate.Migrate(app, db, directory=DIRECTORY)


def upgrade() -> None:
    flask_migrate.upgrade()


@cache
def head() -> str | None:
    return ScriptDirectory(DIRECTORY).get_current_head()


def require_current() -> None:
    """An empty database is set up unasked. One that holds data is upgraded only on request."""
    stored = MigrationContext.configure(db.session.connection()).get_current_revision()
    if stored is None:
        upgrade()
    elif stored != head():
        raise Conflict("The database belongs to another version. Run: nuntius db upgrade")
