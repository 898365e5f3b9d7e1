"""People who sign in, their credentials and sessions, and the forms they have submitted."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"

BIG = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
TIME = sa.DateTime(timezone=True)


def upgrade() -> None:
    op.create_table(
        "people",
        sa.Column("id", BIG, primary_key=True),
        sa.Column("public_id", sa.Text(), nullable=False, unique=True),
        sa.Column("email", sa.Text(), nullable=False, unique=True),
        sa.Column("staff_role", sa.Text()),
        sa.Column("timezone", sa.Text()),
        sa.Column("password_hash", sa.Text()),
        sa.Column("created_at", TIME, nullable=False),
        sa.Column("signed_in_at", TIME),
        sa.CheckConstraint("staff_role IN ('admin', 'support')", name="staff_role"),
    )
    for table in ("sessions", "password_links"):
        op.create_table(
            table,
            sa.Column("token_hash", sa.Text(), primary_key=True),
            sa.Column("person_id", BIG, sa.ForeignKey("people.id"), nullable=False, index=True),
            sa.Column("expires_at", TIME, nullable=False),
        )
    op.create_table(
        "second_factors",
        sa.Column("person_id", BIG, sa.ForeignKey("people.id"), primary_key=True),
        sa.Column("sealed_secret", sa.Text(), nullable=False),
        sa.Column("last_step", BIG, nullable=False),
        sa.Column("wrong_in_a_row", BIG, nullable=False),
        sa.Column("recovery_hashes", sa.JSON(), nullable=False),
    )
    op.create_table(
        "submissions",
        sa.Column("fingerprint", sa.Text(), primary_key=True),
        sa.Column("at", TIME, nullable=False),
    )
