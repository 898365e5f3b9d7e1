"""A product's own ID for each of its organisations."""

import sqlalchemy as sa
from alembic import op

revision = "0038"
down_revision = "0037"


def upgrade() -> None:
    op.add_column("subscriptions", sa.Column("reference", sa.Text()))
    op.create_index(
        op.f("ix_subscriptions_product_id_reference"),
        "subscriptions",
        ["product_id", "reference"],
        unique=True,
    )
