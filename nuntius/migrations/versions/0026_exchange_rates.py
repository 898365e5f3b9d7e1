"""Each month's exchange rates."""

import sqlalchemy as sa
from alembic import op

revision = "0026"
down_revision = "0025"


def upgrade() -> None:
    op.create_table(
        "exchange_rates",
        *(sa.Column(name, sa.Text(), primary_key=True) for name in ("month", "pair")),
        *(sa.Column(name, sa.Text(), nullable=False) for name in ("base", "quote", "rate")),
    )
