"""What the console's sending pages need: searches, totals, uploads and alerts."""

from datetime import UTC, datetime

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"

BIG = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
TIME = sa.DateTime(timezone=True)

ON_MESSAGES = {
    "recipient": ("recipient", "state <> 'queued'"),
    "correlation_id": ("correlation_id", "state <> 'queued'"),
    "settled_at": ("settled_at", "settled_at IS NOT NULL"),
    "sent": ("id", "state = 'sent'"),
    "undelivered": ("id", "state = 'undelivered'"),
}


def upgrade() -> None:
    for name, (column, condition) in ON_MESSAGES.items():
        where = sa.text(condition)
        op.create_index(
            f"ix_messages_{name}", "messages", [column], sqlite_where=where, postgresql_where=where
        )
    for column in ("created_at", "correlation_id"):
        op.create_index(f"ix_emails_{column}", "emails", [column])
    op.create_table(
        "text_totals",
        sa.Column("day", sa.Date(), primary_key=True),
        sa.Column("provider", sa.Text(), primary_key=True),
        sa.Column("outcome", sa.Text(), primary_key=True),
        sa.Column("organisation_id", BIG, primary_key=True),
        sa.Column("texts", BIG, nullable=False),
        sa.Column("segments", BIG, nullable=False),
        sa.Column("first_id", BIG, nullable=False),
        sa.Column("last_id", BIG, nullable=False),
    )
    mark = op.create_table(
        "text_totals_mark",
        sa.Column("id", BIG, primary_key=True),
        sa.Column("at", TIME, nullable=False),
    )
    op.bulk_insert(mark, [{"id": 1, "at": datetime(2000, 1, 1, tzinfo=UTC)}])
    op.create_table(
        "balance_readings",
        sa.Column("provider", sa.Text(), primary_key=True),
        sa.Column("at", TIME, primary_key=True),
        sa.Column("amount", sa.Text(), nullable=False),
    )
    op.create_table(
        "alerts",
        sa.Column("trouble", sa.Text(), primary_key=True),
        sa.Column("seen_at", TIME, nullable=False),
    )
    op.create_table(
        "uploads",
        sa.Column("id", BIG, primary_key=True),
        sa.Column("public_id", sa.Text(), nullable=False, unique=True),
        sa.Column("organisation_id", BIG, sa.ForeignKey("organisations.id"), nullable=False),
        sa.Column("product_id", BIG, sa.ForeignKey("products.id")),
        sa.Column("template", sa.Text()),
        sa.Column("title", sa.Text()),
        sa.Column("text", sa.Text()),
        sa.Column("source", sa.Text(), nullable=False),
        sa.Column("rows", sa.JSON(), nullable=False),
        sa.Column("created_at", TIME, nullable=False),
        sa.Column("batch", sa.Text()),
        sa.Column("fingerprint", sa.Text()),
    )
