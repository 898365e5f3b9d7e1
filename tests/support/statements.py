"""Counting what a request asks of the database."""

import threading
from unittest.mock import patch

from sqlalchemy import Engine, event

from nuntius.database import Prepared


def reads_during(action):
    """How many SELECTs this thread runs, by SQLAlchemy or past it."""
    thread, reads, run = threading.current_thread(), [], Prepared.run

    def note(_connection, _cursor, statement, *_):
        reads.append(threading.current_thread() is thread and statement.startswith("SELECT"))

    def noted(prepared, values):
        note(None, None, "SELECT" if prepared._statement.is_select else "")
        return run(prepared, values)

    event.listen(Engine, "before_cursor_execute", note)
    try:
        with patch.object(Prepared, "run", noted):
            action()
    finally:
        event.remove(Engine, "before_cursor_execute", note)
    return sum(reads)
