"""The calendar entry that a notification's e-mails carry, and an appointment's latest version."""

import sqlalchemy as sa
from alembic import op

revision = "0047"
down_revision = "0046"

BIG = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.add_column("notifications", sa.Column("calendar_entry", sa.JSON()))
    op.add_column("appointments", sa.Column("calendar_sequence", BIG))
