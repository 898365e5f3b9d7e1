"""The least that accepting a paid text could cost: bare Flask and five prebuilt statements.

It checks no number, counts no segments, and has no settings, limits, idempotency or guards.
"""

import hashlib
import os
import secrets

import sqlalchemy as sa
from flask import Flask, request

KEY = "floor"

metadata = sa.MetaData()


def _table(name, *columns):
    return sa.Table(name, metadata, sa.Column("id", sa.Integer, primary_key=True), *columns)


keys = _table("keys", sa.Column("hash", sa.Text, unique=True), sa.Column("owner", sa.Integer))
balances = _table("balances", sa.Column("credit", sa.Integer))
messages = _table(
    "messages",
    sa.Column("public_id", sa.Text, unique=True),
    sa.Column("recipient", sa.Text),
    sa.Column("text", sa.Text),
)
ledger = _table("ledger", sa.Column("message", sa.Text), sa.Column("balance_after", sa.Integer))
outbox = _table("outbox", sa.Column("message", sa.Text, index=True))

FIND_KEY = sa.select(keys.c.owner).where(keys.c.hash == sa.bindparam("hash"))
CHARGE = (
    sa.update(balances)
    .where(balances.c.id == sa.bindparam("owner"), balances.c.credit > 0)
    .values(credit=balances.c.credit - 1)
    .returning(balances.c.credit)
)
KEEP, WRITE_LINE, QUEUE = (sa.insert(table).inline() for table in (messages, ledger, outbox))


def _engine(url):
    if not url.startswith("sqlite"):
        return sa.create_engine(url.replace("postgresql:", "postgresql+psycopg:"))
    engine = sa.create_engine(url, connect_args={"timeout": 30})

    @sa.event.listens_for(engine, "connect")
    def prepare(connection, _):
        connection.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL")

    return engine


def _hash(key):
    return hashlib.sha256(key.encode()).hexdigest()


def set_up(url):
    engine = _engine(url)
    metadata.create_all(engine)
    with engine.begin() as connection:
        connection.execute(sa.insert(keys), {"hash": _hash(f"Bearer {KEY}"), "owner": 1})
        connection.execute(sa.insert(balances), {"id": 1, "credit": 10_000_000})
    engine.dispose()


def create_app():
    app, engine = Flask(__name__), _engine(os.environ["FLOOR_DATABASE_URL"])

    @app.post("/v1/notify/sms")
    def accept():
        body, public_id = request.get_json(), secrets.token_hex(16)
        with engine.begin() as connection:
            found = connection.execute(FIND_KEY, {"hash": _hash(request.headers["Authorization"])})
            credit = connection.execute(CHARGE, {"owner": found.scalar_one()}).scalar_one()
            text = {"public_id": public_id, "recipient": body["to"], "text": body["text"]}
            connection.execute(KEEP, text)
            connection.execute(WRITE_LINE, {"message": public_id, "balance_after": credit})
            connection.execute(QUEUE, {"message": public_id})
        return text, 201

    return app
