"""A balance that a test key has set, and the words of a test's Slack or WhatsApp message."""

import sqlalchemy as sa
from alembic import op

revision = "0040"
down_revision = "0039"


def upgrade() -> None:
    op.add_column(
        "balances",
        sa.Column("pays_for_all", sa.Boolean(), nullable=False, server_default=sa.false()),
    )
    op.add_column("deliveries", sa.Column("test_words", sa.JSON()))
