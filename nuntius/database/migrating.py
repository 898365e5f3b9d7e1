"""The migrations that ship inside the package. Alembic is loaded only to run them."""

import re
from functools import cache
from pathlib import Path

from flask import current_app
from sqlalchemy import inspect

from nuntius.database.schema import db
from nuntius.database.transactions import transaction
from nuntius.errors import Conflict, NotFound

DIRECTORY = Path(__file__).parent.parent / "migrations"


def set_up_alembic() -> None:
    from flask_migrate import Migrate

    Migrate(current_app, db, directory=DIRECTORY)


def upgrade(revision: str = "head") -> None:
    import flask_migrate

    set_up_alembic()
    flask_migrate.upgrade(revision=revision)
    if stored_revision() == head():
        with transaction():  # a first write records the database's home, or finds it to be a copy
            pass


@cache
def head() -> str:
    """The revision that no other follows. Alembic would run every script to find it."""
    scripts = "\n".join(each.read_text("utf-8") for each in DIRECTORY.glob("versions/*.py"))
    every, followed = (
        set(re.findall(rf"^{name} = .(\w+).$", scripts, re.MULTILINE))
        for name in ("revision", "down_revision")
    )
    [newest] = every - followed
    return str(newest)


def stored_revision() -> str | None:
    """None if there is no install. A missing SQLite file is not opened, as that would make it."""
    if db.engine.dialect.name == "sqlite" and not Path(str(db.engine.url.database)).exists():
        return None
    connection = db.session.connection()
    if not inspect(connection).has_table("alembic_version"):
        return None
    return connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()


def require_install() -> str:
    """Returns its revision."""
    if stored := stored_revision():
        return stored
    raise NotFound(
        f"{place()} holds no Nuntius data. Check NUNTIUS_DATA_DIR and NUNTIUS_DATABASE_URL."
        " To make a new install there, run: nuntius db upgrade"
    )


def require_current() -> None:
    if require_install() != head():
        raise Conflict("The database belongs to another version. Run: nuntius db upgrade")


def place() -> str:
    """Where the database is, for a person to read. It holds no password."""
    url = db.engine.url
    if db.engine.dialect.name == "sqlite":
        return str(url.database)
    return f"{url.database} on {url.host or 'this machine'}"
