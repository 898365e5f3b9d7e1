"""What the fork server does once, so that no process forked from it has to."""

import gc
import tempfile
from pathlib import Path

import gunicorn.app.wsgiapp  # noqa: F401
import psycopg  # noqa: F401
import pytest  # noqa: F401  (each process imports the script that started the tests)
from sqlalchemy.orm import configure_mappers

from nuntius.app import create_app
from nuntius.cli import main
from nuntius.config import Config
from nuntius.operations import web_worker  # noqa: F401
from nuntius.outbox.wakeups import over_redis  # noqa: F401
from tests.support import forking, shortcuts  # noqa: F401

shortcuts.take(setattr)
list(main.commands.values())  # each is imported as it is asked for
configure_mappers()
with tempfile.TemporaryDirectory() as folder:
    create_app(Config(data_dir=Path(folder), secret_key="unused")).url_map.update()
gc.freeze()
