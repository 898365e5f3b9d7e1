"""Appointments, their attendees and history, and the reminders queued for them."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"

BIG = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
TIME = sa.DateTime(timezone=True)
DETAILS = ("name", "email", "phone", "sealed_slack", "locale", "timezone")
OWNER = ("organisation_id", "product_id")


def upgrade() -> None:
    create_appointments()
    op.create_table(
        "appointment_attendees",
        of_appointment(primary_key=True),
        sa.Column("position", BIG, primary_key=True),
        *(sa.Column(name, sa.Text()) for name in ("own_id", *DETAILS)),
        sa.Column("own_values", sa.JSON(), nullable=False),
        sa.Column("via", sa.JSON()),
    )
    op.create_table(
        "appointment_changes",
        sa.Column("id", BIG, primary_key=True),
        of_appointment(index=True),
        sa.Column("at", TIME, nullable=False),
        *booking(),
        sa.Column("notification", sa.Text()),
    )
    op.create_table(
        "appointment_reminders",
        of_appointment(primary_key=True),
        sa.Column("fingerprint", sa.Text(), primary_key=True),
        sa.Column("channel", sa.Text(), primary_key=True),
        sa.Column("minutes", BIG, primary_key=True),
        sa.Column("queued_at", TIME, nullable=False),
        sa.Column("notification", sa.Text(), nullable=False),
    )
    op.create_table(
        "appointment_rules_planned",
        *owner(),
        sa.Column("channel", sa.Text(), nullable=False),
        sa.Column("changed_at", TIME, nullable=False),
        sa.PrimaryKeyConstraint(*OWNER, "channel"),
    )


def create_appointments() -> None:
    op.create_table(
        "appointments",
        sa.Column("id", BIG, primary_key=True),
        *owner(),
        sa.Column("own_id", sa.Text(), nullable=False),
        sa.Column("server_id", BIG, sa.ForeignKey("servers.id"), nullable=False),
        sa.Column("version", BIG),
        *booking(),
        sa.Column("timezone", sa.Text()),
        sa.Column("shared_values", sa.JSON(), nullable=False),
        sa.Column("booked_at", TIME, nullable=False),
        sa.Column("moved_at", TIME),
        sa.Column("moves", BIG, nullable=False),
        sa.Column("confirmed_for", sa.Text()),
        sa.Column("marked_reminded", sa.Boolean()),
        sa.Column("look_at", TIME),
        sa.UniqueConstraint(*OWNER, "own_id"),
        sa.CheckConstraint("ends_at >= starts_at", name="ends_at"),
    )
    op.create_index(None, "appointments", [*OWNER, "starts_at"])
    waiting = sa.text("look_at IS NOT NULL")
    op.create_index(
        None, "appointments", ["look_at"], sqlite_where=waiting, postgresql_where=waiting
    )


def owner() -> list[sa.Column[Any]]:
    return [
        sa.Column("organisation_id", BIG, sa.ForeignKey("organisations.id"), nullable=False),
        sa.Column("product_id", BIG, nullable=False),
    ]


def booking() -> list[sa.Column[Any]]:
    return [
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("starts_at", TIME, nullable=False),
        sa.Column("ends_at", TIME),
    ]


def of_appointment(**options: Any) -> sa.Column[Any]:
    key = sa.ForeignKey("appointments.id")
    return sa.Column("appointment_id", BIG, key, nullable=False, **options)
