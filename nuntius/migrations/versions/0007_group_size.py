"""How many recipients a provider is given in one request."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"

BIG = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.add_column("providers", sa.Column("group_size", BIG, nullable=False, server_default="1"))
