"""Indexes for finding a server's texts and e-mails by time, and its scheduled texts by number."""

import sqlalchemy as sa
from alembic import op

revision = "0044"
down_revision = "0043"


def upgrade() -> None:
    columns = ["server_id", "organisation_id", "created_at", "id"]
    for table in ("messages", "emails"):
        _index(f"ix_{table}_period", table, columns, "id <> 0")
    _index("ix_outbox_dormant_lines", "outbox", ["lane", "line"], "dormant_since IS NOT NULL")


def _index(name: str, table: str, columns: list[str], condition: str) -> None:
    where = sa.text(condition)
    op.create_index(name, table, columns, sqlite_where=where, postgresql_where=where)
