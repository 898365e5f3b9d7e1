"""A balance that a test key has set, and the encrypted words that a test key reads back."""

import sqlalchemy as sa
from alembic import op

revision = "0040"
down_revision = "0039"


def upgrade() -> None:
    op.add_column(
        "balances",
        sa.Column("pays_for_all", sa.Boolean(), nullable=False, server_default=sa.false()),
    )
    op.add_column("messages", sa.Column("sealed_test_text", sa.Text()))
    op.add_column("emails", sa.Column("sealed_test_secrets", sa.Text()))
    op.add_column("deliveries", sa.Column("sealed_test_words", sa.Text()))
