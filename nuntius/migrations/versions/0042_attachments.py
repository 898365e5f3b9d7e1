"""Attachments: encrypted files in pieces, and the e-mails and notifications that carry them."""

import sqlalchemy as sa
from alembic import op

revision = "0042"
down_revision = "0041"

BIG = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "attachment_files",
        sa.Column("id", BIG, primary_key=True),
        sa.Column("digest", sa.Text(), nullable=False, unique=True),
        sa.Column("size", BIG, nullable=False),
        sa.Column("sealed_key", sa.Text(), nullable=False),
        sa.Column("given_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("holds", BIG, nullable=False),
        sa.Column("organisation_id", BIG, nullable=False),
        sa.Column("product_id", BIG, nullable=False),
        sa.Column("server_id", BIG),
        sa.Index(
            "ix_attachment_files_organisation_id_product_id_size",
            *("organisation_id", "product_id", "size"),
        ),
        sa.Index("ix_attachment_files_server_id_size", "server_id", "size"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "attachment_pieces",
        sa.Column("file_id", BIG, part_of("attachment_files.id"), primary_key=True),
        sa.Column("number", BIG, primary_key=True),
        sa.Column("encrypted", sa.LargeBinary(), nullable=False),
    )
    create_naming_table(
        "email_attachments",
        sa.Column("email_id", BIG, part_of("emails.id"), nullable=False, index=True),
        sa.Column("recipient", sa.Text(), part_of("email_recipients.public_id")),
        sa.Column("is_generated", sa.Boolean(), nullable=False, server_default=sa.false()),
    )
    index_where_set("email_attachments", "recipient")
    create_naming_table(
        "notification_attachments",
        sa.Column("notification_id", BIG, part_of("notifications.id"), nullable=False),
        sa.Column("position", BIG, nullable=False),
        sa.Index(
            "ix_notification_attachments_notification_id_position", "notification_id", "position"
        ),
    )


def part_of(column: str) -> sa.ForeignKey:
    return sa.ForeignKey(column, ondelete="CASCADE")


def create_naming_table(table: str, *more: sa.schema.SchemaItem) -> None:
    op.create_table(
        table,
        sa.Column("id", BIG, primary_key=True),
        *(sa.Column(name, sa.Text(), nullable=False) for name in ("filename", "content_type")),
        sa.Column("size", BIG, nullable=False),
        sa.Column("file_id", BIG, sa.ForeignKey("attachment_files.id")),
        *more,
    )
    index_where_set(table, "file_id")


def index_where_set(table: str, column: str) -> None:
    is_set = sa.text(f"{column} IS NOT NULL")
    op.create_index(
        f"ix_{table}_{column}", table, [column], sqlite_where=is_set, postgresql_where=is_set
    )
