"""Numbers that receive, and whose each reply is."""

import sqlalchemy as sa
from alembic import op

revision = "0032"
down_revision = "0031"

BIG = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
TIME = sa.DateTime(timezone=True)


def upgrade() -> None:
    add_numbers()
    add_replies()
    op.create_table(
        "reply_choices",
        *(sa.Column(name, sa.Text(), primary_key=True) for name in ("person", "place", "about")),
        sa.Column("chosen_at", TIME, nullable=False),
    )
    op.add_column("sms_reports", sa.Column("opted_out", sa.Text()))


def add_numbers() -> None:
    op.create_table(
        "reply_numbers",
        sa.Column("id", BIG, primary_key=True),
        sa.Column("account_id", BIG, sa.ForeignKey("provider_accounts.id"), nullable=False),
        sa.Column("number", sa.Text(), nullable=False),
        sa.Column("organisation_id", BIG, sa.ForeignKey("organisations.id")),
        sa.Column("removed_at", TIME),
    )
    index("reply_numbers", "account_id", "number", where="removed_at IS NULL", unique=True)
    op.add_column("messages", sa.Column("number_id", BIG))
    op.execute("UPDATE outbox SET line = line || '/0'")


def add_replies() -> None:
    op.create_table(
        "replies",
        sa.Column("id", BIG, primary_key=True),
        sa.Column("public_id", sa.Text(), nullable=False, unique=True),
        *(
            sa.Column(name, sa.Text(), nullable=False)
            for name in ("channel", "provider", "sender", "recipient", "content")
        ),
        sa.Column("provider_id", sa.Text()),
        sa.Column("reference", BIG),
        sa.Column("pieces", sa.JSON(), nullable=False),
        sa.Column("received_at", TIME, nullable=False),
        sa.Column("organisation_id", BIG, sa.ForeignKey("organisations.id")),
        sa.Column("product_id", BIG),
        sa.Column("message", sa.Text()),
        sa.Column("delivery_id", BIG),
        sa.Column("meaning", sa.Text()),
        sa.Column("is_confirmed", sa.Boolean(), nullable=False, server_default=sa.false()),
        sa.Column("needs_staff", sa.Boolean(), nullable=False, server_default=sa.false()),
        sa.UniqueConstraint("provider_id", "provider", "channel"),
    )
    index("replies", "sender", "id")
    index("replies", "organisation_id", "id")
    index("replies", "message", where="message IS NOT NULL")
    index("replies", "delivery_id", where="delivery_id IS NOT NULL")
    index("replies", "needs_staff", "id")
    kept = "public_id, provider, sender, recipient, reference, pieces, received_at"
    op.execute(f"""
        INSERT INTO replies (channel, content, {kept})
        SELECT 'sms', 'text', {kept} FROM sms_replies ORDER BY id
    """)
    op.drop_table("sms_replies")


def index(table: str, *columns: str, where: str | None = None, unique: bool = False) -> None:
    only = sa.text(where) if where else None
    name = f"ix_{table}_{'_'.join(columns)}"
    op.create_index(
        name, table, list(columns), unique=unique, sqlite_where=only, postgresql_where=only
    )
