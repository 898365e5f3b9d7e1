"""Test keys."""

import sqlalchemy as sa
from alembic import op

revision = "0036"
down_revision = "0035"


def upgrade() -> None:
    op.add_column(
        "keys", sa.Column("is_test", sa.Boolean(), nullable=False, server_default=sa.false())
    )
