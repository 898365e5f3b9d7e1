"""Accounts with a session: its state, their texts' parts, and replies."""

import sqlalchemy as sa
from alembic import op

revision = "0029"
down_revision = "0028"

BIG = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
TIME = sa.DateTime(timezone=True)


def upgrade() -> None:
    op.add_column("provider_accounts", sa.Column("session_up_at", TIME))
    op.add_column(
        "provider_accounts",
        sa.Column("session_is_held", sa.Boolean(), nullable=False, server_default=sa.false()),
    )
    op.create_table(
        "sms_parts",
        sa.Column("provider", sa.Text(), primary_key=True),
        sa.Column("provider_id", sa.Text(), primary_key=True),
        sa.Column("message", sa.Text(), nullable=False),
        *(sa.Column(name, sa.Text()) for name in ("word", "outcome", "error_code")),
        sa.Column("expired", sa.Boolean()),
        sa.Column("received_at", TIME),
    )
    op.create_index("ix_sms_parts_message", "sms_parts", ["message"])
    op.create_table(
        "sms_replies",
        sa.Column("id", BIG, primary_key=True),
        sa.Column("public_id", sa.Text(), nullable=False, unique=True),
        *(
            sa.Column(name, sa.Text(), nullable=False)
            for name in ("provider", "sender", "recipient")
        ),
        sa.Column("reference", BIG),
        sa.Column("pieces", sa.JSON(), nullable=False),
        sa.Column("received_at", TIME, nullable=False),
    )
    op.create_index("ix_sms_replies_sender_id", "sms_replies", ["sender", "id"])
