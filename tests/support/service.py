"""One install of Nuntius, driven through its commands and its API."""

import json
import logging
import os
import subprocess
import sys
from contextlib import nullcontext, suppress
from dataclasses import replace
from pathlib import Path
from typing import get_args

import httpx
from click.testing import CliRunner
from flask.cli import ScriptInfo
from sqlalchemy import text

from nuntius.app import create_app
from nuntius.cli import main
from nuntius.config import Config
from nuntius.database import db, transaction
from nuntius.operations.background import Background
from nuntius.reasons import Reason, TurnedDownReason
from tests.support.ports import free_port, is_free
from tests.support.product import Product
from tests.support.waiting import PATIENCE, eventually

NUNTIUS = Path(sys.executable).with_name("nuntius")
HOST = "odumase.school.example"


def keep_requests_out_of_the_output():
    """For a program that prints results. Requests made in its process still build their lines."""
    logging.getLogger("nuntius.routine").propagate = False


class Service:
    def __init__(self, data_dir, **config):
        self.data_dir = data_dir
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        usual = {"data_dir": data_dir, "base_url": self.url, "allow_private_urls": True}
        self._config = usual | config
        self._background = None
        self._processes = []
        checked = Config(**self._config)
        if not checked.has_key:
            checked.make_key()
        self.app = create_app(checked)
        self.http = self._in_process_client()

    def reconfigure(self, **config):
        """As if every process were restarted with a changed environment. None unsets a value."""
        self.close()
        changed = self._config | config
        self._config = {name: value for name, value in changed.items() if value is not None}
        self.app = create_app(Config(**self._config))

    def _in_process_client(self):
        transport = httpx.WSGITransport(app=lambda *request: self.app(*request))
        return httpx.Client(transport=transport, base_url=self.url)

    # Commands

    def attempt(self, *arguments, **options):
        script = ScriptInfo(create_app=lambda: self.app)
        arguments = [str(each) for each in arguments]
        return CliRunner().invoke(main, arguments, obj=script, catch_exceptions=False, **options)

    def run(self, *arguments):
        """A command that must succeed, and what it prints as JSON."""
        result = self.attempt(*arguments, "--json")
        assert result.exit_code == 0, result.output
        return json.loads(result.stdout)

    def refusal(self, *arguments):
        """A command that must fail, and what it says."""
        result = self.attempt(*arguments)
        assert result.exit_code != 0, result.output
        return result.stderr

    def set(self, key, value, client=None):
        self.run(
            "setting", "set", key, value, *(["--client", client.organisation] if client else [])
        )

    def connect(self, standin, *options, per_second=1000, sender="Acme", name=None):
        name = name or standin.driver
        credentials = [f"--set={key}={value}" for key, value in standin.credentials.items()]
        address = ["--base-url", standin.url] if standin.url else []
        self.run(
            *("provider", "connect", standin.driver, *credentials, *address),
            *("--name", name, "--per-second", per_second, *options),
        )
        if sender:
            self.run("sender", name, sender)

    def add_client(self, name="Odumase Hill School", product="school", texts_a_month=0):
        """An organisation, and a new server of its product that may send its own wording."""
        if product not in [each["code"] for each in self.run("product", "list")]:
            self.run("product", "add", product, "--name", product.title())
        organisation = self.run("organisation", "add", name, "--country", "GH")["public_id"]
        self.subscribe(organisation, product, texts_a_month)
        return self.add_server(organisation, "--product", product)

    def subscribe(self, organisation, product, texts_a_month=0):
        terms = ("--texts-a-month", texts_a_month, "--host", HOST)
        self.run("subscription", "set", organisation, product, *terms)

    def add_server(self, organisation, *owner):
        server = self.run("server", "add", "A server", *owner)
        self.run("finished-text", server["public_id"])
        return Product(self, server["public_id"], server["key"], organisation)

    def with_scopes(self, client, *scopes):
        """The same server, on a new key."""
        named = [f"--scope={each}" for each in scopes]
        return replace(client, key=self.run("key", "add", client.server, *named)["key"])

    def with_test_key(self, client, *scopes):
        """The same server, on a new test key."""
        named = [f"--scope={each}" for each in scopes]
        return replace(client, key=self.run("key", "add", client.server, "--test", *named)["key"])

    def give_credit(self, client, credits):
        """And turn charging on."""
        self.set("notify.charge_texts", "true")
        note = ("--reason", "correction", "--note", "For a test")
        return self.run("credit", "adjust", client.organisation, "--by", credits, *note)

    def report(self, standin, sent, outcome, **options):
        return self.http.send(standin.report(sent, outcome, base_url=self.url, **options))

    # Sending in this process: threads, woken through a real RQ worker if there is a Redis

    def start_sending(self):
        if self._background is None:
            self._background = Background(self.app)
            self._background.start()

    def stop_sending(self):
        if self._background is not None:
            self._background.stop()
            self._background = None

    # Real processes

    @property
    def environment(self):
        named = {f"NUNTIUS_{name.upper()}": str(value) for name, value in self._config.items()}
        return os.environ | named

    @staticmethod
    def start_process(arguments, environment, log_path):
        with log_path.open("ab") as log:
            command = [NUNTIUS, *arguments]
            return subprocess.Popen(
                command, env=environment, stdout=log, stderr=log, start_new_session=True
            )

    def spawn(self, *arguments):
        log_path = self.data_dir / "processes.log"
        process = self.start_process([*map(str, arguments)], self.environment, log_path)
        self._processes.append(process)
        return process

    def serve(self):
        """Start `nuntius serve`. From here on, `http` goes to it over a socket."""
        # The workers of a killed server hold its port for a moment after it has gone.
        eventually(lambda: is_free(self.port))
        process = self.spawn("serve", "--port", self.port)
        self.http = httpx.Client(base_url=self.url, trust_env=False, timeout=PATIENCE)
        eventually(lambda: process.poll() is not None or self._is_serving())
        assert process.poll() is None, f"`serve` ended, and the log with: {self.process_log[-500:]}"
        return process

    def spawn_sender(self):
        """The process that sends in this kind of install."""
        if "redis_url" in self._config:
            return self.spawn("worker")
        return self.spawn("serve", "--port", free_port())

    def _is_serving(self):
        with suppress(httpx.TransportError):
            return self.http.get("/healthz").status_code == 200

    @property
    def process_log(self):
        return (self.data_dir / "processes.log").read_text()

    # Behind the doors, to check what is stored or to damage it

    def sql(self, statement, **values):
        """A plain SELECT takes no turn to write, so it and a sender never wait for each other."""
        only_reads = statement.lstrip().startswith("SELECT") and " FOR " not in statement
        with self.app.app_context(), nullcontext() if only_reads else transaction():
            result = db.session.execute(text(statement), values)
            return result.all() if result.returns_rows else None

    def rows_by_table(self, apart_from=()):
        tables = sorted(db.metadata.tables.keys() - set(apart_from))
        with self.app.app_context():
            read = db.session.connection().exec_driver_sql
            return {table: read(f'SELECT * FROM "{table}"').all() for table in tables}

    def everything_stored(self):
        """Search it for five characters or more. Encrypted bytes can hold fewer by chance."""
        rows = self.rows_by_table().values()
        return "\n".join(str(value) for table in rows for row in table for value in row)

    def unlisted_reasons(self):
        """Rows that are written as plain dictionaries or in SQL get past mypy."""

        def stored_in(*tables):
            found = self.sql(" UNION ".join(f"SELECT reason FROM {table}" for table in tables))
            return {reason for (reason,) in found if reason}

        of_sends = stored_in("batches", "emails", "notifications")
        of_messages = stored_in("messages", "email_recipients", "deliveries")
        return (of_sends - set(get_args(TurnedDownReason))) | (of_messages - set(get_args(Reason)))

    def stop(self):
        self.stop_sending()
        while self._processes:
            kill(self._processes.pop())

    def close(self):
        self.stop()
        with self.app.app_context():
            db.engine.dispose()


def kill(process):
    """As a power cut would: the process and its children, with no warning."""
    if process.poll() is None:
        os.killpg(process.pid, 9)
    process.wait()
