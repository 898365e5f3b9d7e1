"""Texts, bulk sends and their providers."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = "0000"

INT = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
TIME = sa.DateTime(timezone=True)


def upgrade() -> None:
    op.create_table(
        "providers",
        sa.Column("driver", sa.Text(), nullable=False),
        sa.Column("sealed_credentials", sa.Text(), nullable=False),
        sa.Column("base_url", sa.Text(), nullable=True),
        sa.Column("per_second", INT, nullable=False),
        sa.Column("in_flight", INT, nullable=False),
        sa.Column("role", sa.Text(), nullable=True),
        sa.Column("paused", sa.Boolean(), nullable=False),
        sa.Column("unknown_streak", INT, nullable=False),
        sa.Column("rests", INT, nullable=False),
        sa.Column("resting_since", TIME, nullable=True),
        sa.Column("resting_until", TIME, nullable=True),
        sa.Column("last_error", sa.Text(), nullable=True),
        sa.Column("last_error_at", TIME, nullable=True),
        sa.Column("last_report_at", TIME, nullable=True),
        sa.Column("balance", sa.Text(), nullable=True),
        sa.Column("balance_unit", sa.Text(), nullable=True),
        sa.Column("balance_at", TIME, nullable=True),
        sa.CheckConstraint("per_second > 0 AND in_flight > 0", name=op.f("ck_providers_can_send")),
        sa.PrimaryKeyConstraint("driver", name=op.f("pk_providers")),
        sa.UniqueConstraint("role", name=op.f("uq_providers_role")),
    )
    op.create_table(
        "sms_reports",
        sa.Column("id", INT, nullable=False),
        sa.Column("public_id", sa.Text(), nullable=False),
        sa.Column("provider", sa.Text(), nullable=False),
        sa.Column("provider_id", sa.Text(), nullable=False),
        sa.Column("word", sa.Text(), nullable=False),
        sa.Column("believed", sa.Boolean(), nullable=False),
        sa.Column("outcome", sa.Text(), nullable=True),
        sa.Column("expired", sa.Boolean(), nullable=False),
        sa.Column("error_code", sa.Text(), nullable=True),
        sa.Column("recipient", sa.Text(), nullable=True),
        sa.Column("reference", sa.Text(), nullable=True),
        sa.Column("received_at", TIME, nullable=False),
        sa.Column("message", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_sms_reports")),
        sa.UniqueConstraint(
            "provider_id",
            "provider",
            "word",
            "believed",
            name=op.f("uq_sms_reports_provider_id_provider_word_believed"),
        ),
        sa.UniqueConstraint("public_id", name=op.f("uq_sms_reports_public_id")),
    )
    op.create_index(
        "ix_sms_reports_unmatched",
        "sms_reports",
        ["id"],
        unique=False,
        sqlite_where=sa.text("message IS NULL"),
        postgresql_where=sa.text("message IS NULL"),
    )
    op.create_table(
        "templates",
        sa.Column("id", INT, nullable=False),
        sa.Column("code", sa.Text(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("secret_tokens", sa.JSON(), nullable=False),
        sa.Column("company_paid", sa.Boolean(), nullable=False),
        sa.Column("updated_at", TIME, nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_templates")),
        sa.UniqueConstraint("code", name=op.f("uq_templates_code")),
    )
    op.create_table(
        "sender_names",
        sa.Column("id", INT, nullable=False),
        sa.Column("provider", sa.Text(), nullable=False),
        sa.Column("organisation_id", INT, nullable=True),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("reason", sa.Text(), nullable=True),
        sa.Column("requested_by", sa.Text(), nullable=True),
        sa.Column("submitted_at", TIME, nullable=True),
        sa.Column("decided_at", TIME, nullable=True),
        sa.CheckConstraint(
            "state <> 'refused' OR reason IS NOT NULL",
            name=op.f("ck_sender_names_refusal_explained"),
        ),
        sa.ForeignKeyConstraint(
            ["organisation_id"], ["organisations.id"], name=op.f("fk_sender_names_organisation_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_sender_names")),
        sa.UniqueConstraint(
            "organisation_id",
            "provider",
            "name",
            name=op.f("uq_sender_names_organisation_id_provider_name"),
        ),
    )
    op.create_index(
        "uq_sender_names_one_for_a_client",
        "sender_names",
        ["provider", "organisation_id"],
        unique=True,
        sqlite_where=sa.text("state = 'registered'"),
        postgresql_where=sa.text("state = 'registered'"),
    )
    op.create_index(
        "uq_sender_names_one_for_the_company",
        "sender_names",
        ["provider"],
        unique=True,
        sqlite_where=sa.text("state = 'registered' AND organisation_id IS NULL"),
        postgresql_where=sa.text("state = 'registered' AND organisation_id IS NULL"),
    )
    op.create_table(
        "sender_requests",
        sa.Column("organisation_id", INT, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("requested_by", sa.Text(), nullable=False),
        sa.Column("requested_at", TIME, nullable=False),
        sa.ForeignKeyConstraint(
            ["organisation_id"],
            ["organisations.id"],
            name=op.f("fk_sender_requests_organisation_id"),
        ),
        sa.PrimaryKeyConstraint("organisation_id", name=op.f("pk_sender_requests")),
    )
    op.create_table(
        "short_links",
        sa.Column("code", sa.Text(), nullable=False),
        sa.Column("organisation_id", INT, nullable=False),
        sa.Column("url", sa.Text(), nullable=False),
        sa.Column("created_at", TIME, nullable=False),
        sa.ForeignKeyConstraint(
            ["organisation_id"], ["organisations.id"], name=op.f("fk_short_links_organisation_id")
        ),
        sa.PrimaryKeyConstraint("code", name=op.f("pk_short_links")),
    )
    op.create_table(
        "text_usage",
        sa.Column("organisation_id", INT, nullable=False),
        sa.Column("day", sa.Date(), nullable=False),
        sa.Column("product_id", INT, nullable=False),
        sa.Column("company_paid", sa.Boolean(), nullable=False),
        sa.Column("texts", INT, nullable=False),
        sa.Column("segments", INT, nullable=False),
        sa.ForeignKeyConstraint(
            ["organisation_id"], ["organisations.id"], name=op.f("fk_text_usage_organisation_id")
        ),
        sa.PrimaryKeyConstraint(
            "organisation_id", "day", "product_id", "company_paid", name=op.f("pk_text_usage")
        ),
    )
    op.create_table(
        "batches",
        sa.Column("id", INT, nullable=False),
        sa.Column("public_id", sa.Text(), nullable=False),
        sa.Column("organisation_id", INT, nullable=False),
        sa.Column("server_id", INT, nullable=True),
        sa.Column("product_id", INT, nullable=True),
        sa.Column("template", sa.Text(), nullable=True),
        sa.Column("title", sa.Text(), nullable=True),
        sa.Column("retry_of", sa.Text(), nullable=True),
        sa.Column("reason", sa.Text(), nullable=True),
        sa.Column("detail", sa.Text(), nullable=True),
        sa.Column("duplicates", INT, nullable=False),
        sa.Column("total", INT, nullable=False),
        sa.Column("queued", INT, nullable=False),
        sa.Column("sent", INT, nullable=False),
        sa.Column("delivered", INT, nullable=False),
        sa.Column("undelivered", INT, nullable=False),
        sa.Column("failed", INT, nullable=False),
        sa.Column("unknown", INT, nullable=False),
        sa.Column("cancelled", INT, nullable=False),
        sa.Column("created_at", TIME, nullable=False),
        sa.Column("due_at", TIME, nullable=False),
        sa.Column("moved_at", TIME, nullable=False),
        sa.Column("cancelled_at", TIME, nullable=True),
        sa.Column("finished_at", TIME, nullable=True),
        sa.Column("settled_at", TIME, nullable=True),
        sa.CheckConstraint(
            "total = queued + sent + delivered + undelivered + failed + unknown + cancelled",
            name=op.f("ck_batches_counts_add_up"),
        ),
        sa.ForeignKeyConstraint(
            ["organisation_id"], ["organisations.id"], name=op.f("fk_batches_organisation_id")
        ),
        sa.ForeignKeyConstraint(
            ["product_id"], ["products.id"], name=op.f("fk_batches_product_id")
        ),
        sa.ForeignKeyConstraint(["server_id"], ["servers.id"], name=op.f("fk_batches_server_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_batches")),
        sa.UniqueConstraint("public_id", name=op.f("uq_batches_public_id")),
    )
    op.create_index(
        op.f("ix_batches_organisation_id_id"), "batches", ["organisation_id", "id"], unique=False
    )
    op.create_index(
        "ix_batches_unfinished",
        "batches",
        ["due_at"],
        unique=False,
        sqlite_where=sa.text("finished_at IS NULL"),
        postgresql_where=sa.text("finished_at IS NULL"),
    )
    op.create_index(
        "ix_batches_unsettled",
        "batches",
        ["finished_at"],
        unique=False,
        sqlite_where=sa.text("settled_at IS NULL"),
        postgresql_where=sa.text("settled_at IS NULL"),
    )
    op.create_table(
        "messages",
        sa.Column("id", INT, nullable=False),
        sa.Column("public_id", sa.Text(), nullable=False),
        sa.Column("organisation_id", INT, nullable=False),
        sa.Column("server_id", INT, nullable=True),
        sa.Column("product_id", INT, nullable=True),
        sa.Column("batch_id", INT, nullable=True),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("reference", sa.Text(), nullable=True),
        sa.Column("correlation_id", sa.Text(), nullable=True),
        sa.Column("resend_of", sa.Text(), nullable=True),
        sa.Column("resent_by", sa.Text(), nullable=True),
        sa.Column("recipient", sa.Text(), nullable=False),
        sa.Column("template", sa.Text(), nullable=True),
        sa.Column("title", sa.Text(), nullable=True),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("held_secret", sa.Boolean(), nullable=False),
        sa.Column("segments", INT, nullable=False),
        sa.Column("month", sa.Text(), nullable=False),
        sa.Column("paid_from", sa.Text(), nullable=True),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("reason", sa.Text(), nullable=True),
        sa.Column("detail", sa.Text(), nullable=True),
        sa.Column("provider", sa.Text(), nullable=True),
        sa.Column("provider_id", sa.Text(), nullable=True),
        sa.Column("sender", sa.Text(), nullable=True),
        sa.Column("created_at", TIME, nullable=False),
        sa.Column("due_at", TIME, nullable=False),
        sa.Column("handed_at", TIME, nullable=True),
        sa.Column("settled_at", TIME, nullable=True),
        sa.Column("look_up_at", TIME, nullable=True),
        sa.Column("used_on", sa.Date(), nullable=True),
        sa.CheckConstraint(
            "state = 'queued' OR state = 'sent' OR state = 'unknown' OR state = 'delivered'"
            " OR state = 'undelivered' OR state = 'failed'",
            name=op.f("ck_messages_state"),
        ),
        sa.CheckConstraint("segments BETWEEN 1 AND 10", name=op.f("ck_messages_segments")),
        sa.ForeignKeyConstraint(["batch_id"], ["batches.id"], name=op.f("fk_messages_batch_id")),
        sa.ForeignKeyConstraint(
            ["organisation_id"], ["organisations.id"], name=op.f("fk_messages_organisation_id")
        ),
        sa.ForeignKeyConstraint(
            ["product_id"], ["products.id"], name=op.f("fk_messages_product_id")
        ),
        sa.ForeignKeyConstraint(["server_id"], ["servers.id"], name=op.f("fk_messages_server_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_messages")),
        sa.UniqueConstraint("public_id", name=op.f("uq_messages_public_id")),
        sqlite_autoincrement=True,
    )
    op.create_index(
        op.f("ix_messages_batch_id_id"),
        "messages",
        ["batch_id", "id"],
        unique=False,
        sqlite_where=sa.text("batch_id IS NOT NULL"),
        postgresql_where=sa.text("batch_id IS NOT NULL"),
    )
    op.create_index(
        "ix_messages_codes",
        "messages",
        ["server_id", "created_at"],
        unique=False,
        sqlite_where=sa.text("kind = 'code'"),
        postgresql_where=sa.text("kind = 'code'"),
    )
    op.create_index(
        "ix_messages_failed",
        "messages",
        ["id"],
        unique=False,
        sqlite_where=sa.text("state = 'failed'"),
        postgresql_where=sa.text("state = 'failed'"),
    )
    op.create_index(
        op.f("ix_messages_look_up_at"),
        "messages",
        ["look_up_at"],
        unique=False,
        sqlite_where=sa.text("look_up_at IS NOT NULL"),
        postgresql_where=sa.text("look_up_at IS NOT NULL"),
    )
    op.create_index(
        op.f("ix_messages_organisation_id_id"), "messages", ["organisation_id", "id"], unique=False
    )
    op.create_index(
        op.f("ix_messages_provider_id"),
        "messages",
        ["provider_id"],
        unique=False,
        sqlite_where=sa.text("provider_id IS NOT NULL"),
        postgresql_where=sa.text("provider_id IS NOT NULL"),
    )
    op.create_index(
        op.f("ix_messages_reference"),
        "messages",
        ["reference"],
        unique=False,
        sqlite_where=sa.text("reference IS NOT NULL"),
        postgresql_where=sa.text("reference IS NOT NULL"),
    )
    op.create_index(
        "ix_messages_unknown",
        "messages",
        ["handed_at"],
        unique=False,
        sqlite_where=sa.text("state = 'unknown'"),
        postgresql_where=sa.text("state = 'unknown'"),
    )
    op.create_index(
        "uq_messages_one_successor",
        "messages",
        ["resend_of"],
        unique=True,
        sqlite_where=sa.text("resend_of IS NOT NULL"),
        postgresql_where=sa.text("resend_of IS NOT NULL"),
    )
