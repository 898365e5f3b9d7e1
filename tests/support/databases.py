"""PostgreSQL databases that tests use in turn, since emptying one costs far less than a copy.

Connections are used in turn too: a new one spends longer reading the catalogues than on a test.
"""

import secrets
from contextlib import contextmanager, suppress

import psycopg
from sqlalchemy import Engine, event

from tests.support.waiting import eventually

MOST_DELETED = 1000  # more dead rows than this would slow the next test and change its plans

_END_OTHER_SESSIONS = """
    SELECT count(pg_terminate_backend(pid)) FROM pg_stat_activity
    WHERE datname = current_database() AND pid <> pg_backend_pid() AND pid <> ALL(%s)"""
# Each change to a catalogue's row gives it a new `xmin`.
_SCHEMA_VERSION = "SELECT " + ", ".join(
    f"(SELECT sum(xmin::text::bigint) FROM pg_{catalogue})"
    for catalogue in ("class", "attribute", "constraint", "trigger", "statistic", "db_role_setting")
)


class Databases:
    def __init__(self, server, like):
        self._server, self._like = server, like
        self._free = []

    @contextmanager
    def lend(self):
        """The address of a database that is as the migrations left it."""
        database = self._take()
        event.listen(Engine, "do_connect", database.connect)
        try:
            yield self._server.url(database.name)
        finally:
            event.remove(Engine, "do_connect", database.connect)
            self._free.append(database)

    def _take(self):
        while self._free:
            database = self._free.pop()
            with suppress(psycopg.OperationalError):  # a test restarted the server, or dropped it
                if database.reset():
                    return database
            database.drop()
        return _Database(self._server, self._like)


class _Database:
    def __init__(self, server, like):
        self._server, self.name = server, f"test_{secrets.token_hex(6)}"
        self._connection = psycopg.connect(server.create(self.name, like), autocommit=True)
        self._idle = []
        run = self._connection.execute
        run("SET session_replication_role = replica")  # no trigger or foreign key stops a delete
        tables = [name for (name,) in run("SELECT relid::regclass FROM pg_stat_user_tables")]
        filled = [table for table in tables if run(f"TABLE {table} LIMIT 1").rowcount]
        run("CREATE TEMP TABLE first_sequences AS TABLE pg_sequences")
        for table in filled:
            run(f"CREATE TEMP TABLE first_{table} AS TABLE {table}")
        self._empty = "; ".join(f"DELETE FROM {table}" for table in tables)
        self._refill = "".join(f"INSERT INTO {table} TABLE first_{table}; " for table in filled) + (
            "SELECT setval(sequencename::text, coalesce(last_value, start_value),"
            " last_value IS NOT NULL) FROM first_sequences"
        )
        self._schema_version = run(_SCHEMA_VERSION).fetchone()

    def connect(self, _dialect, _record, _arguments, options):
        """A connection for an engine, or None if the engine is for another database."""
        if (options.get("dbname"), options.get("port")) != (self.name, self._server.port):
            return None
        with suppress(IndexError, psycopg.OperationalError):  # none is idle, or it has been cut
            connection = self._idle.pop()
            connection.execute("")
            return connection
        connection = _Reusable.connect(**options)
        connection.keep = self._idle.append
        return connection

    def reset(self):
        """Whether it could be made as new."""
        run = self._connection.execute
        spared = [each.info.backend_pid for each in self._idle]
        eventually(lambda: run(_END_OTHER_SESSIONS, [spared]).fetchone() == (0,))
        if run(_SCHEMA_VERSION).fetchone() != self._schema_version:
            return False
        deleted = sum(result.rowcount for result in run(self._empty).results())
        run(self._refill)
        return deleted <= MOST_DELETED

    def drop(self):
        for connection in (self._connection, *self._idle):
            psycopg.Connection.close(connection)
        self._server.drop(self.name)


class _Reusable(psycopg.Connection):
    def close(self):
        """Keep it as a pooler would, with its session cleared. One that is busy really ends."""
        if self.info.transaction_status == psycopg.pq.TransactionStatus.IDLE:
            with suppress(psycopg.OperationalError):
                self.autocommit = True
                self.execute("DISCARD ALL")
                return self.keep(self)
        return super().close()
