"""Opt-outs on every channel, links to a person's choices, texts' kinds, and quiet hours."""

import sqlalchemy as sa
from alembic import op

revision = "0031"
down_revision = "0030"

BIG = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
TIME = sa.DateTime(timezone=True)


def upgrade() -> None:
    widen_the_block_list()
    add_preference_links()
    for table in ("messages", "batches", "uploads"):
        op.add_column(
            table, sa.Column("purpose", sa.Text(), nullable=False, server_default="transactional")
        )
    for table in ("messages", "batches", "uploads", "notifications"):
        op.add_column(
            table, sa.Column("is_urgent", sa.Boolean(), nullable=False, server_default=sa.false())
        )
    op.add_column("notifications", sa.Column("quiet_hours", sa.Text()))
    op.add_column("outbox", sa.Column("held_under", sa.Text()))
    op.add_column("outbox", sa.Column("held_from", TIME))
    add_partial_index("ix_outbox_held", "outbox", ["group_id", "run_at"], "held_under")


def widen_the_block_list() -> None:
    with op.batch_alter_table("blocks") as blocks:
        blocks.add_column(sa.Column("stops", sa.Text(), nullable=False, server_default="all"))
        blocks.add_column(sa.Column("source", sa.Text()))
        blocks.add_column(sa.Column("heard_at", sa.Text()))
        for name in ("ck_blocks_channel", "ck_blocks_only_an_unsubscribe_names_an_organisation"):
            blocks.drop_constraint(op.f(name), type_="check")
        blocks.drop_constraint(op.f("uq_blocks_address_channel_organisation_id"), type_="unique")
        blocks.create_check_constraint(
            op.f("ck_blocks_channel"), "channel IN ('email', 'sms', 'whatsapp')"
        )
        blocks.create_check_constraint(
            op.f("ck_blocks_only_an_opt_out_names_an_organisation"),
            "(organisation_id IS NOT NULL AND cause IN ('unsubscribed', 'by_product'))"
            " OR (organisation_id IS NULL"
            " AND cause IN ('bounced', 'complained', 'soft_bounces', 'by_hand'))",
        )
        blocks.create_unique_constraint(
            op.f("uq_blocks_address_channel_organisation_id_stops_cause"),
            ["address", "channel", "organisation_id", "stops", "cause"],
        )
    op.create_index("ix_blocks_organisation_id_id", "blocks", ["organisation_id", "id"])
    op.execute(
        "UPDATE blocks SET stops = 'announcement', source = 'link' WHERE cause = 'unsubscribed'"
    )
    for name in ("stops", "source", "heard_at"):
        op.add_column("block_history", sa.Column(name, sa.Text()))


def add_preference_links() -> None:
    op.create_table(
        "preference_links",
        sa.Column("code", sa.Text(), primary_key=True),
        sa.Column("organisation_id", BIG, sa.ForeignKey("organisations.id"), nullable=False),
        sa.Column("product_id", BIG, sa.ForeignKey("products.id")),
        *(sa.Column(name, sa.Text()) for name in ("own_id", "phone", "email", "locale")),
        sa.Column("sent_at", TIME, nullable=False),
    )
    for name in ("own_id", "phone", "email"):
        add_partial_index(f"ix_preference_links_{name}", "preference_links", [name], name)


def add_partial_index(name: str, table: str, columns: list[str], not_null: str) -> None:
    where = sa.text(f"{not_null} IS NOT NULL")
    op.create_index(name, table, columns, sqlite_where=where, postgresql_where=where)
