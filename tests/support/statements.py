"""Counting what a request asks of the database."""

import re
import threading
from unittest.mock import patch

from sqlalchemy import Engine, event

from nuntius.database import Prepared
from nuntius.database.transactions import current_connection

# Now and then, a request also saves the counts for `/metrics` or draws on its rate limit.
_NOT_COUNTED = re.compile("^BEGIN|^INSERT INTO tallies|rate_windows")


def queries_for(action, *arguments):
    """How many statements this thread runs for the action, by SQLAlchemy or past it."""
    thread, statements, run = threading.current_thread(), [], Prepared.run

    def note(_connection, _cursor, statement, *_):
        if threading.current_thread() is thread:
            statements.append(statement)

    def noted(prepared, values):
        note(None, None, prepared._compiled_for(current_connection()).sql)
        return run(prepared, values)

    event.listen(Engine, "before_cursor_execute", note)
    try:
        with patch.object(Prepared, "run", noted):
            action(*arguments)
    finally:
        event.remove(Engine, "before_cursor_execute", note)
    return sum(not _NOT_COUNTED.search(each) for each in statements)
