"""Throwaway PostgreSQL and Redis servers on loopback. They never touch one that is running."""

import os
import shutil
import signal
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

import psycopg
import pytest
import redis

from tests.support.ports import free_port
from tests.support.waiting import eventually


class NotInstalled(Exception):
    pass


def or_skip(start):
    """What `start` gives. If its program is missing, the test is skipped, or fails in CI."""
    try:
        return start()
    except NotInstalled as missing:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(str(missing))


class _Server:
    stop_signal = signal.SIGTERM

    def __init__(self):
        self.port = free_port()
        self.folder = Path(tempfile.mkdtemp(prefix="nuntius-test-"))
        self._process = None

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder)

    def start(self):
        if self._process is None:
            quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
            self._process = subprocess.Popen(self._command, **quiet, **self._options)
            eventually(self._answers)

    def stop(self, how=None):
        if self._process is not None:
            self._process.send_signal(how or self.stop_signal)
            self._process.wait()
            self._process = None


class PostgreSQL(_Server):
    stop_signal = signal.SIGINT  # does not wait for clients

    def __init__(self, durable=False):
        """Only a durable one syncs to disk and vacuums, as a real one does."""
        initdb = _find_initdb()
        super().__init__()
        self.programs = initdb.parent
        self._options = {"cwd": self.folder}
        if os.geteuid() == 0:  # PostgreSQL will not run as root
            shutil.chown(self.folder, "nobody")
            self._options["user"] = "nobody"
        data = self.folder / "data"
        create = [initdb, "-D", data, "-U", "nuntius", "-A", "trust", "-E", "UTF8", "--no-locale"]
        subprocess.run([*create, "--no-sync"], check=True, capture_output=True, **self._options)
        self._command = [
            *(initdb.with_name("postgres"), "-D", data, "-h", "127.0.0.1", "-p", str(self.port)),
            *("-k", "", *(() if durable else ("-c", "fsync=off", "-c", "autovacuum=off"))),
        ]

    def url(self, database):
        return f"postgresql://nuntius@127.0.0.1:{self.port}/{database}"

    def create(self, database, like="template0"):
        self._execute(f"CREATE DATABASE {database} TEMPLATE {like}")
        return self.url(database)

    def drop(self, database):
        self._execute(f"DROP DATABASE {database} WITH (FORCE)")

    def _execute(self, statement):
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(statement)

    def _answers(self):
        with suppress(psycopg.OperationalError):
            self._execute("SELECT 1")
            return True


def _find_initdb():
    # Debian keeps the server's programs off the PATH.
    found = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb")) or [shutil.which("initdb")]
    if found[-1] is None:
        raise NotInstalled("PostgreSQL is not installed. On Debian: apt-get install postgresql")
    return Path(found[-1]).resolve()


class Redis(_Server):
    def __init__(self):
        if (program := shutil.which("redis-server")) is None:
            raise NotInstalled("Redis is not installed. On Debian: apt-get install redis-server")
        super().__init__()
        self.url = f"redis://127.0.0.1:{self.port}/0"
        self.client = redis.Redis.from_url(self.url)
        self._options = {"cwd": self.folder}
        self._command = [program, "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]

    def reset(self):
        """A stopped RQ worker listens for a second longer, and would take the next test's job."""
        for client in self.client.client_list():
            if "b" in client["flags"]:  # blocked
                self.client.client_unblock(client["id"])
        self.client.flushall()

    def _answers(self):
        with suppress(redis.ConnectionError):
            return self.client.ping()
