"""Every save of a template is a version, a product may have its own, and a text records which."""

import sqlalchemy as sa
from alembic import op

revision = "0039"
down_revision = "0038"

BIG = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    make_each_template_version_one()
    op.add_column(
        "keys",
        sa.Column("may_keep_templates", sa.Boolean(), nullable=False, server_default=sa.false()),
    )
    # Texts that are here already get no version: their template may have changed since.
    for table in ("messages", "batches"):
        op.add_column(table, sa.Column("template_version", BIG))
    for table in ("messages", "batches", "uploads"):
        op.add_column(
            table,
            sa.Column("own_template", sa.Boolean(), nullable=False, server_default=sa.false()),
        )


def make_each_template_version_one() -> None:
    for name in ("product_id", "version", "restored_from"):
        op.add_column("templates", sa.Column(name, BIG))
    for name in ("in_use", "is_removal", "by_server"):
        op.add_column("templates", sa.Column(name, sa.Boolean()))
    op.add_column("templates", sa.Column("saved_by", sa.Text()))
    op.execute("""
        UPDATE templates SET product_id = 0, version = 1,
            in_use = true, is_removal = false, by_server = false, saved_by = (
                SELECT actor FROM audit_log WHERE subject = code AND action = 'template.set'
                ORDER BY audit_log.id DESC LIMIT 1
            )
    """)
    with op.batch_alter_table("templates") as templates:
        templates.alter_column("updated_at", new_column_name="saved_at")
        for name in ("product_id", "version", "in_use", "is_removal", "by_server"):
            templates.alter_column(name, nullable=False)
        templates.drop_constraint(op.f("uq_templates_code"), type_="unique")
        templates.create_unique_constraint(
            op.f("uq_templates_code_product_id_version"), ["code", "product_id", "version"]
        )
    op.create_index(
        "uq_templates_in_use",
        "templates",
        ["code", "product_id"],
        unique=True,
        sqlite_where=sa.text("in_use = 1"),
        postgresql_where=sa.text("in_use"),
    )
