"""When an account last turned a message away for a cause that staff can put right."""

import sqlalchemy as sa
from alembic import op

revision = "0030"
down_revision = "0029"


def upgrade() -> None:
    op.add_column("provider_accounts", sa.Column("route_fault_at", sa.DateTime(timezone=True)))
