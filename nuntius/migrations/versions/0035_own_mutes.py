"""What people have muted for themselves."""

import sqlalchemy as sa
from alembic import op

revision = "0035"
down_revision = "0034"


def upgrade() -> None:
    op.add_column(
        "notification_people",
        sa.Column("muted_by_person", sa.JSON(), nullable=False, server_default="[]"),
    )
