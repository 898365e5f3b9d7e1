"""Answers to appointments, the links that lead to them, and reminders' quiet hours."""

import sqlalchemy as sa
from alembic import op

revision = "0033"
down_revision = "0032"

BIG = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
TIME = sa.DateTime(timezone=True)


def upgrade() -> None:
    op.create_table(
        "appointment_answers",
        sa.Column("id", BIG, primary_key=True),
        sa.Column("appointment_id", BIG, sa.ForeignKey("appointments.id"), nullable=False),
        *(sa.Column(name, sa.Text(), nullable=False) for name in ("choice", "source")),
        *(sa.Column(name, TIME, nullable=False) for name in ("at", "starts_at")),
        sa.Column("stands", sa.Boolean(), nullable=False),
    )
    op.create_table(
        "appointment_answer_links",
        sa.Column("code", sa.Text(), primary_key=True),
        sa.Column("appointment_id", BIG, sa.ForeignKey("appointments.id"), nullable=False),
        *(sa.Column(name, sa.Text(), nullable=False) for name in ("notification", "fingerprint")),
    )
    for table in ("appointment_answers", "appointment_answer_links"):
        op.create_index(f"ix_{table}_appointment_id", table, ["appointment_id"])
    op.create_index(
        "ix_appointment_answer_links_notification", "appointment_answer_links", ["notification"]
    )
    op.add_column("appointment_rules_planned", sa.Column("quiet_hours", sa.Text()))
