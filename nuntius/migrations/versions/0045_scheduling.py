"""When an e-mail or a notification is to go, and when it was cancelled."""

import sqlalchemy as sa
from alembic import op

revision = "0045"
down_revision = "0044"


def upgrade() -> None:
    for table in ("emails", "notifications"):
        for column in ("scheduled_for", "cancelled_at"):
            op.add_column(table, sa.Column(column, sa.DateTime(timezone=True)))
