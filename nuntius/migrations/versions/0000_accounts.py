"""Accounts, the outbox, webhooks and credit."""

import sqlalchemy as sa
from alembic import op

revision = "0000"
down_revision = None

INT = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
TIME = sa.DateTime(timezone=True)


def upgrade() -> None:
    op.create_table(
        "audit_log",
        sa.Column("id", INT, nullable=False),
        sa.Column("at", TIME, nullable=False),
        sa.Column("actor", sa.Text(), nullable=False),
        sa.Column("action", sa.Text(), nullable=False),
        sa.Column("subject", sa.Text(), nullable=False),
        sa.Column("before", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("after", sa.JSON(none_as_null=True), nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_audit_log")),
    )
    op.create_index(op.f("ix_audit_log_subject"), "audit_log", ["subject"], unique=False)
    op.create_table(
        "leases",
        sa.Column("lane", sa.Text(), nullable=False),
        sa.Column("token", sa.Text(), nullable=False),
        sa.Column("expires_at", TIME, nullable=False),
        sa.PrimaryKeyConstraint("lane", name=op.f("pk_leases")),
    )
    op.create_table(
        "organisations",
        sa.Column("id", INT, nullable=False),
        sa.Column("public_id", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("country", sa.Text(), nullable=True),
        sa.Column("timezone", sa.Text(), nullable=False),
        sa.Column("created_at", TIME, nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_organisations")),
        sa.UniqueConstraint("public_id", name=op.f("uq_organisations_public_id")),
    )
    op.create_table(
        "outbox",
        sa.Column("id", INT, nullable=False),
        sa.Column("lane", sa.Text(), nullable=False),
        sa.Column("subject", sa.Text(), nullable=False),
        sa.Column("priority", INT, nullable=False),
        sa.Column("group_id", INT, nullable=False),
        sa.Column("organisation_id", INT, nullable=False),
        sa.Column("run_at", TIME, nullable=False),
        sa.Column("expires_at", TIME, nullable=True),
        sa.Column("attempts", INT, nullable=False),
        sa.Column("max_attempts", INT, nullable=False),
        sa.Column("claim_token", sa.Text(), nullable=True),
        sa.Column("claimed_at", TIME, nullable=True),
        sa.Column("claimed_for", sa.Text(), nullable=True),
        sa.Column("last_error", sa.Text(), nullable=True),
        sa.Column("correlation_id", sa.Text(), nullable=True),
        sa.Column("secret", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_outbox")),
        sa.UniqueConstraint("subject", "lane", name=op.f("uq_outbox_subject_lane")),
    )
    op.create_index(
        "ix_outbox_claimed",
        "outbox",
        ["lane"],
        unique=False,
        sqlite_where=sa.text("claim_token IS NOT NULL"),
        postgresql_where=sa.text("claim_token IS NOT NULL"),
    )
    op.create_index(op.f("ix_outbox_lane_run_at"), "outbox", ["lane", "run_at"], unique=False)
    op.create_index(
        "ix_outbox_waiting",
        "outbox",
        ["lane", "priority", "group_id", "run_at", "id"],
        unique=False,
        sqlite_where=sa.text("claim_token IS NULL"),
        postgresql_where=sa.text("claim_token IS NULL"),
    )
    op.create_table(
        "products",
        sa.Column("id", INT, nullable=False),
        sa.Column("code", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("domain", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_products")),
        sa.UniqueConstraint("code", name=op.f("uq_products_code")),
    )
    op.create_table(
        "rate_windows",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("ends_at", TIME, nullable=False),
        sa.Column("drawn", INT, nullable=False),
        sa.PrimaryKeyConstraint("name", name=op.f("pk_rate_windows")),
    )
    op.create_table(
        "timed_runs",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("next_at", TIME, nullable=False),
        sa.PrimaryKeyConstraint("name", name=op.f("pk_timed_runs")),
    )
    op.create_table(
        "servers",
        sa.Column("id", INT, nullable=False),
        sa.Column("public_id", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("product_id", INT, nullable=True),
        sa.Column("organisation_id", INT, nullable=True),
        sa.Column("finished_text", sa.Boolean(), nullable=False),
        sa.Column("created_at", TIME, nullable=False),
        sa.CheckConstraint(
            "(product_id IS NULL) <> (organisation_id IS NULL)", name=op.f("ck_servers_one_owner")
        ),
        sa.ForeignKeyConstraint(
            ["organisation_id"], ["organisations.id"], name=op.f("fk_servers_organisation_id")
        ),
        sa.ForeignKeyConstraint(
            ["product_id"], ["products.id"], name=op.f("fk_servers_product_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_servers")),
        sa.UniqueConstraint("public_id", name=op.f("uq_servers_public_id")),
    )
    op.create_table(
        "settings",
        sa.Column("id", INT, nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("organisation_id", INT, nullable=True),
        sa.Column("value", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(
            ["organisation_id"], ["organisations.id"], name=op.f("fk_settings_organisation_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_settings")),
        sa.UniqueConstraint("organisation_id", "key", name=op.f("uq_settings_organisation_id_key")),
    )
    op.create_index(
        op.f("ix_settings_key"),
        "settings",
        ["key"],
        unique=True,
        sqlite_where=sa.text("organisation_id IS NULL"),
        postgresql_where=sa.text("organisation_id IS NULL"),
    )
    op.create_table(
        "subscriptions",
        sa.Column("organisation_id", INT, nullable=False),
        sa.Column("product_id", INT, nullable=False),
        sa.Column("texts_a_month", INT, nullable=False),
        sa.Column("hosts", sa.JSON(), nullable=False),
        sa.CheckConstraint("texts_a_month >= 0", name=op.f("ck_subscriptions_texts_a_month")),
        sa.ForeignKeyConstraint(
            ["organisation_id"], ["organisations.id"], name=op.f("fk_subscriptions_organisation_id")
        ),
        sa.ForeignKeyConstraint(
            ["product_id"], ["products.id"], name=op.f("fk_subscriptions_product_id")
        ),
        sa.PrimaryKeyConstraint("organisation_id", "product_id", name=op.f("pk_subscriptions")),
    )
    op.create_index(
        op.f("ix_subscriptions_product_id"), "subscriptions", ["product_id"], unique=False
    )
    op.create_table(
        "idempotency_keys",
        sa.Column("server_id", INT, nullable=False),
        sa.Column("organisation_id", INT, nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("fingerprint", sa.Text(), nullable=False),
        sa.Column("record", sa.Text(), nullable=False),
        sa.Column("turned_down", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(
            ["organisation_id"],
            ["organisations.id"],
            name=op.f("fk_idempotency_keys_organisation_id"),
        ),
        sa.ForeignKeyConstraint(
            ["server_id"], ["servers.id"], name=op.f("fk_idempotency_keys_server_id")
        ),
        sa.PrimaryKeyConstraint(
            "server_id", "organisation_id", "key", name=op.f("pk_idempotency_keys")
        ),
    )
    op.create_index(
        op.f("ix_idempotency_keys_record"), "idempotency_keys", ["record"], unique=False
    )
    op.create_table(
        "keys",
        sa.Column("id", INT, nullable=False),
        sa.Column("public_id", sa.Text(), nullable=False),
        sa.Column("server_id", INT, nullable=False),
        sa.Column("secret_hash", sa.Text(), nullable=False),
        sa.Column("scopes", sa.JSON(), nullable=False),
        sa.Column("created_at", TIME, nullable=False),
        sa.Column("revoked_at", TIME, nullable=True),
        sa.ForeignKeyConstraint(["server_id"], ["servers.id"], name=op.f("fk_keys_server_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_keys")),
        sa.UniqueConstraint("public_id", name=op.f("uq_keys_public_id")),
        sa.UniqueConstraint("secret_hash", name=op.f("uq_keys_secret_hash")),
    )
    op.create_table(
        "webhook_endpoints",
        sa.Column("id", INT, nullable=False),
        sa.Column("public_id", sa.Text(), nullable=False),
        sa.Column("server_id", INT, nullable=False),
        sa.Column("url", sa.Text(), nullable=False),
        sa.Column("events", sa.JSON(), nullable=False),
        sa.Column("sealed_secret", sa.Text(), nullable=False),
        sa.Column("created_at", TIME, nullable=False),
        sa.Column("failing_since", TIME, nullable=True),
        sa.Column("disabled_at", TIME, nullable=True),
        sa.Column("removed_at", TIME, nullable=True),
        sa.ForeignKeyConstraint(
            ["server_id"], ["servers.id"], name=op.f("fk_webhook_endpoints_server_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_webhook_endpoints")),
        sa.UniqueConstraint("public_id", name=op.f("uq_webhook_endpoints_public_id")),
    )
    op.create_index(
        op.f("ix_webhook_endpoints_server_id"), "webhook_endpoints", ["server_id"], unique=False
    )
    op.create_table(
        "webhook_deliveries",
        sa.Column("id", INT, nullable=False),
        sa.Column("public_id", sa.Text(), nullable=False),
        sa.Column("endpoint_id", INT, nullable=False),
        sa.Column("type", sa.Text(), nullable=False),
        sa.Column("body", sa.Text(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("created_at", TIME, nullable=False),
        sa.ForeignKeyConstraint(
            ["endpoint_id"],
            ["webhook_endpoints.id"],
            name=op.f("fk_webhook_deliveries_endpoint_id"),
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_webhook_deliveries")),
        sa.UniqueConstraint("public_id", name=op.f("uq_webhook_deliveries_public_id")),
    )
    op.create_index(
        op.f("ix_webhook_deliveries_endpoint_id"),
        "webhook_deliveries",
        ["endpoint_id"],
        unique=False,
    )
    op.create_table(
        "webhook_attempts",
        sa.Column("id", INT, nullable=False),
        sa.Column("delivery_id", INT, nullable=False),
        sa.Column("at", TIME, nullable=False),
        sa.Column("status", INT, nullable=True),
        sa.Column("error", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(
            ["delivery_id"], ["webhook_deliveries.id"], name=op.f("fk_webhook_attempts_delivery_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_webhook_attempts")),
    )
    op.create_index(
        op.f("ix_webhook_attempts_delivery_id"), "webhook_attempts", ["delivery_id"], unique=False
    )
    op.create_table(
        "allowance_use",
        sa.Column("organisation_id", INT, nullable=False),
        sa.Column("product_id", INT, nullable=False),
        sa.Column("month", sa.Text(), nullable=False),
        sa.Column("credits", INT, nullable=False),
        sa.CheckConstraint("credits >= 0", name=op.f("ck_allowance_use_never_negative")),
        sa.ForeignKeyConstraint(
            ["organisation_id"], ["organisations.id"], name=op.f("fk_allowance_use_organisation_id")
        ),
        sa.ForeignKeyConstraint(
            ["product_id"], ["products.id"], name=op.f("fk_allowance_use_product_id")
        ),
        sa.PrimaryKeyConstraint(
            "organisation_id", "product_id", "month", name=op.f("pk_allowance_use")
        ),
    )
    op.create_table(
        "balances",
        sa.Column("organisation_id", INT, nullable=False),
        sa.Column("credit", INT, nullable=False),
        sa.Column("warned_low", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.Column("warned_out", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.CheckConstraint("credit >= 0", name=op.f("ck_balances_never_negative")),
        sa.ForeignKeyConstraint(
            ["organisation_id"], ["organisations.id"], name=op.f("fk_balances_organisation_id")
        ),
        sa.PrimaryKeyConstraint("organisation_id", name=op.f("pk_balances")),
    )
    op.create_table(
        "ledger",
        sa.Column("id", INT, nullable=False),
        sa.Column("organisation_id", INT, nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("amount", INT, nullable=False),
        sa.Column("balance_after", INT, nullable=False),
        sa.Column("message", sa.Text(), nullable=True),
        sa.Column("reason", sa.Text(), nullable=True),
        sa.Column("note", sa.Text(), nullable=True),
        sa.Column("actor", sa.Text(), nullable=True),
        sa.Column("at", TIME, nullable=False),
        sa.CheckConstraint(
            "(kind = 'bought' AND amount > 0)"
            " OR (kind = 'spent' AND amount < 0 AND message IS NOT NULL)"
            " OR (kind = 'given_back' AND amount > 0 AND message IS NOT NULL)"
            " OR (kind = 'adjusted' AND reason IS NOT NULL AND note IS NOT NULL"
            " AND actor IS NOT NULL)",
            name=op.f("ck_ledger_explained"),
        ),
        sa.CheckConstraint("balance_after >= 0", name=op.f("ck_ledger_never_negative")),
        sa.ForeignKeyConstraint(
            ["organisation_id"], ["organisations.id"], name=op.f("fk_ledger_organisation_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_ledger")),
    )
    op.create_index(
        op.f("ix_ledger_organisation_id_id"), "ledger", ["organisation_id", "id"], unique=False
    )
    op.create_index("uq_ledger_once_for_a_text", "ledger", ["message", "kind"], unique=True)
    op.create_table(
        "monthly_counts",
        sa.Column("organisation_id", INT, nullable=False),
        sa.Column("month", sa.Text(), nullable=False),
        sa.Column("texts", INT, nullable=False),
        sa.CheckConstraint("texts >= 0", name=op.f("ck_monthly_counts_never_negative")),
        sa.ForeignKeyConstraint(
            ["organisation_id"],
            ["organisations.id"],
            name=op.f("fk_monthly_counts_organisation_id"),
        ),
        sa.PrimaryKeyConstraint("organisation_id", "month", name=op.f("pk_monthly_counts")),
    )
