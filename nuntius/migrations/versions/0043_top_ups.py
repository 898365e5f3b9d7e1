"""Payments that a product starts."""

import sqlalchemy as sa
from alembic import op

revision = "0043"
down_revision = "0042"

INT = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
TIME = sa.DateTime(timezone=True)


def upgrade() -> None:
    op.create_table(
        "top_ups",
        sa.Column("id", INT, nullable=False),
        sa.Column("public_id", sa.Text(), nullable=False),
        sa.Column("server_id", INT, nullable=False),
        sa.Column("organisation_id", INT, nullable=False),
        sa.Column("pack_id", INT, nullable=False),
        sa.Column("payment_id", INT),
        sa.Column("test_outcome", sa.Text()),
        sa.Column("payer", sa.Text(), nullable=False),
        sa.Column("gateway", sa.Text(), nullable=False),
        sa.Column("return_url", sa.Text()),
        sa.Column("code", sa.Text(), nullable=False),
        sa.Column("created_at", TIME, nullable=False),
        sa.CheckConstraint(
            "(payment_id IS NULL) = (organisation_id < 0)", name=op.f("ck_top_ups_payment_if_live")
        ),
        *(
            sa.ForeignKeyConstraint([f"{it}_id"], [f"{it}s.id"], name=op.f(f"fk_top_ups_{it}_id"))
            for it in ("server", "organisation", "pack", "payment")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_top_ups")),
        *(
            sa.UniqueConstraint(column, name=op.f(f"uq_top_ups_{column}"))
            for column in ("public_id", "payment_id", "code")
        ),
    )
    op.create_index(
        op.f("ix_top_ups_organisation_id_created_at"), "top_ups", ["organisation_id", "created_at"]
    )
