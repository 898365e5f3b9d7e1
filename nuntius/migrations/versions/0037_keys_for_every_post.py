"""Idempotency keys for all that a POST makes, some of which belongs to no organisation."""

import sqlalchemy as sa
from alembic import op

revision = "0037"
down_revision = "0036"

INT = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
TIME = sa.DateTime(timezone=True)


def upgrade() -> None:
    op.add_column(
        "idempotency_keys", sa.Column("status", INT, nullable=False, server_default="201")
    )
    op.execute("UPDATE idempotency_keys SET status = 422 WHERE turned_down")
    with op.batch_alter_table("idempotency_keys") as keys:
        keys.drop_column("turned_down")
        keys.add_column(sa.Column("expires_at", TIME))
        keys.drop_constraint(op.f("fk_idempotency_keys_organisation_id"), type_="foreignkey")
    expiring = sa.text("expires_at IS NOT NULL")
    op.create_index(
        op.f("ix_idempotency_keys_expires_at"),
        "idempotency_keys",
        ["expires_at"],
        sqlite_where=expiring,
        postgresql_where=expiring,
    )
