"""Trials of text providers' accounts."""

import sqlalchemy as sa
from alembic import op

revision = "0027"
down_revision = "0026"

BIG = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
TIME = sa.DateTime(timezone=True)

ALWAYS = ("account", "driver", "setup", "callback_url", "country", "last_digits", "month", "taken")
ONCE_KNOWN = ("cost_currency", "provider_id", "heard", "reported", "outcome")
TIMES = ("handed_at", "answered_at", "heard_at", "look_up_at", "finished_at")


def upgrade() -> None:
    op.create_table(
        "text_trials",
        sa.Column("id", BIG, primary_key=True),
        sa.Column("public_id", sa.Text(), nullable=False, unique=True),
        *(sa.Column(name, sa.Text(), nullable=False) for name in ALWAYS),
        *(sa.Column(name, sa.Text()) for name in ONCE_KNOWN),
        *(sa.Column(name, BIG, nullable=False) for name in ("wait_seconds", "segments")),
        sa.Column("cost", BIG),
        sa.Column("started_at", TIME, nullable=False),
        *(sa.Column(name, TIME) for name in TIMES),
        sa.Column("refused_a_stray", sa.Boolean(), nullable=False),
        sa.Column("steps", sa.JSON(), nullable=False),
        sa.Column("passed", sa.Boolean()),
    )
    op.create_index("ix_text_trials_provider_id", "text_trials", ["provider_id"])
    op.create_index(
        *("uq_text_trials_open", "text_trials", ["account"]),
        unique=True,
        sqlite_where=sa.text("finished_at IS NULL"),
        postgresql_where=sa.text("finished_at IS NULL"),
    )
