"""The database, the same way on SQLite and PostgreSQL.

Reads run outside any transaction. Every write happens inside `transaction()`, and takes its row
locks in this order, by key within each table:

    replies and their last choices, lease, edition, outbox, provider accounts, trials, texts' parts,
    texts, bulk sends, monthly counts, payments, receipt count, balances, preference links, usage,
    opt-outs, lots, books, gateways, appointments, notifications
"""

from nuntius.database.bulk_insert import insert_many
from nuntius.database.engine import OUTAGES
from nuntius.database.prepared import Prepared, among, bindparams, upsert
from nuntius.database.schema import Base, Id, db
from nuntius.database.transactions import (
    after_commit,
    after_rollback,
    lock_name,
    release_connection,
    run,
    transaction,
)

__all__ = [
    "OUTAGES",
    "Base",
    "Id",
    "Prepared",
    "after_commit",
    "after_rollback",
    "among",
    "bindparams",
    "db",
    "insert_many",
    "lock_name",
    "release_connection",
    "run",
    "transaction",
    "upsert",
]
