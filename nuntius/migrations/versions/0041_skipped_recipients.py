"""A bulk send's reference, and the recipients that it left out as invalid."""

import sqlalchemy as sa
from alembic import op

revision = "0041"
down_revision = "0040"

BIG = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.add_column("batches", sa.Column("reference", sa.Text()))
    op.add_column("batches", sa.Column("skipped_count", BIG, nullable=False, server_default="0"))
    given = sa.text("reference IS NOT NULL")
    op.create_index(
        "ix_batches_reference", "batches", ["reference"], sqlite_where=given, postgresql_where=given
    )
    op.create_table(
        "skipped_recipients",
        sa.Column("id", BIG, primary_key=True),
        sa.Column("batch_id", BIG, sa.ForeignKey("batches.id", ondelete="CASCADE"), nullable=False),
        *(sa.Column(name, sa.Text(), nullable=False) for name in ("field", "cause")),
        sa.Column("positions", sa.JSON(), nullable=False),
    )
    op.create_index("ix_skipped_recipients_batch_id", "skipped_recipients", ["batch_id"])
