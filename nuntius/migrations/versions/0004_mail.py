"""E-mail, the block list and members, with what the database refuses of them."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"

INT = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
TIME = sa.DateTime(timezone=True)

SENDER = (
    *("public_id", "organisation_id", "server_id", "product_id", "kind"),
    *("from_name", "from_address"),
)
WORDS = ("subject", "html", "text", "reply_to")
WORDS_ERASED = """
    NEW.erased_at IS NOT NULL AND NEW.subject = '' AND NEW.html = '' AND NEW.text = ''
    AND NEW.reply_to IS NULL
"""
PERSON_ERASED = "NEW.address = '' AND NEW.name IS NULL"
ILLEGAL_MOVE = """
    OLD.state <> NEW.state AND NOT (
        (OLD.state = 'queued' AND NEW.state IN ('sent', 'failed', 'unknown', 'blocked'))
        OR (OLD.state = 'unknown' AND NEW.state IN ('sent', 'bounced', 'complained'))
        OR (OLD.state = 'sent' AND NEW.state IN ('bounced', 'complained'))
    )
"""


def upgrade() -> None:
    create_tables()
    create_guards()


def create_tables() -> None:
    op.create_table(
        "mail_events",
        sa.Column("source", sa.Text(), nullable=False),
        sa.Column("event_id", sa.Text(), nullable=False),
        sa.Column("word", sa.Text(), nullable=False),
        sa.Column("received_at", TIME, nullable=False),
        sa.PrimaryKeyConstraint("source", "event_id", name=op.f("pk_mail_events")),
    )
    op.create_table(
        "mail_reports",
        sa.Column("public_id", sa.Text(), nullable=False),
        sa.Column("source", sa.Text(), nullable=False),
        sa.Column("event_id", sa.Text(), nullable=False),
        sa.Column("outcome", sa.Text(), nullable=False),
        sa.Column("provider_id", sa.Text(), nullable=False),
        sa.Column("address", sa.Text(), nullable=False),
        sa.Column("email", sa.Text(), nullable=True),
        sa.Column("diagnostic", sa.Text(), nullable=True),
        sa.Column("received_at", TIME, nullable=False),
        sa.PrimaryKeyConstraint("public_id", name=op.f("pk_mail_reports")),
        sa.UniqueConstraint(
            "provider_id",
            "address",
            "outcome",
            name=op.f("uq_mail_reports_provider_id_address_outcome"),
        ),
    )
    op.create_table(
        "mailer_use",
        sa.Column("mailer_id", INT, nullable=False),
        sa.Column("day", sa.Date(), nullable=False),
        sa.Column("letters", INT, nullable=False),
        sa.PrimaryKeyConstraint("mailer_id", "day", name=op.f("pk_mailer_use")),
    )
    op.create_table(
        "mailers",
        sa.Column("id", INT, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("driver", sa.Text(), nullable=False),
        sa.Column("position", INT, nullable=False),
        sa.Column("sealed_settings", sa.Text(), nullable=False),
        sa.Column("settings_changed_at", TIME, nullable=False),
        sa.Column("per_second", INT, nullable=True),
        sa.Column("in_flight", INT, nullable=False),
        sa.Column("monthly_quota", INT, nullable=True),
        sa.Column("month_starts_on", INT, nullable=False),
        sa.Column("last_error", sa.Text(), nullable=True),
        sa.Column("last_error_at", TIME, nullable=True),
        sa.CheckConstraint(
            "month_starts_on BETWEEN 1 AND 31", name=op.f("ck_mailers_month_starts_on")
        ),
        sa.CheckConstraint("per_second > 0 AND in_flight > 0", name=op.f("ck_mailers_can_send")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_mailers")),
        sa.UniqueConstraint("name", name=op.f("uq_mailers_name")),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "block_history",
        sa.Column("id", INT, nullable=False),
        sa.Column("at", TIME, nullable=False),
        sa.Column("actor", sa.Text(), nullable=False),
        sa.Column("action", sa.Text(), nullable=False),
        sa.Column("channel", sa.Text(), nullable=False),
        sa.Column("address", sa.Text(), nullable=False),
        sa.Column("organisation_id", INT, nullable=True),
        sa.Column("cause", sa.Text(), nullable=True),
        sa.Column("reason", sa.Text(), nullable=True),
        sa.Column("detail", sa.Text(), nullable=True),
        sa.Column("email", sa.Text(), nullable=True),
        sa.CheckConstraint(
            "action <> 'lifted' OR reason IS NOT NULL",
            name=op.f("ck_block_history_a_lift_has_a_reason"),
        ),
        sa.ForeignKeyConstraint(
            ["organisation_id"], ["organisations.id"], name=op.f("fk_block_history_organisation_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_block_history")),
    )
    op.create_index(op.f("ix_block_history_address_id"), "block_history", ["address", "id"])
    op.create_table(
        "blocks",
        sa.Column("id", INT, nullable=False),
        sa.Column("public_id", sa.Text(), nullable=False),
        sa.Column("channel", sa.Text(), nullable=False),
        sa.Column("address", sa.Text(), nullable=False),
        sa.Column("organisation_id", INT, nullable=True),
        sa.Column("cause", sa.Text(), nullable=False),
        sa.Column("detail", sa.Text(), nullable=True),
        sa.Column("email", sa.Text(), nullable=True),
        sa.Column("created_at", TIME, nullable=False),
        sa.CheckConstraint(
            "(cause = 'unsubscribed' AND organisation_id IS NOT NULL) OR (organisation_id IS NULL"
            " AND cause IN ('bounced', 'complained', 'soft_bounces', 'by_hand'))",
            name=op.f("ck_blocks_only_an_unsubscribe_names_an_organisation"),
        ),
        sa.CheckConstraint("channel IN ('email', 'sms')", name=op.f("ck_blocks_channel")),
        sa.ForeignKeyConstraint(
            ["organisation_id"], ["organisations.id"], name=op.f("fk_blocks_organisation_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_blocks")),
        sa.UniqueConstraint(
            "address",
            "channel",
            "organisation_id",
            name=op.f("uq_blocks_address_channel_organisation_id"),
        ),
        sa.UniqueConstraint("public_id", name=op.f("uq_blocks_public_id")),
    )
    op.create_index(
        "uq_blocks_for_everyone",
        "blocks",
        ["address", "channel"],
        unique=True,
        sqlite_where=sa.text("organisation_id IS NULL"),
        postgresql_where=sa.text("organisation_id IS NULL"),
    )
    op.create_table(
        "credit_notices",
        sa.Column("public_id", sa.Text(), nullable=False),
        sa.Column("organisation_id", INT, nullable=False),
        sa.Column("notice", sa.Text(), nullable=False),
        sa.Column("credit", INT, nullable=False),
        sa.Column("low_mark", INT, nullable=False),
        sa.Column("raised_at", TIME, nullable=False),
        sa.ForeignKeyConstraint(
            ["organisation_id"],
            ["organisations.id"],
            name=op.f("fk_credit_notices_organisation_id"),
        ),
        sa.PrimaryKeyConstraint("public_id", name=op.f("pk_credit_notices")),
    )
    op.create_table(
        "email_usage",
        sa.Column("organisation_id", INT, nullable=False),
        sa.Column("day", sa.Date(), nullable=False),
        sa.Column("product_id", INT, nullable=False),
        sa.Column("recipients", INT, nullable=False),
        sa.ForeignKeyConstraint(
            ["organisation_id"], ["organisations.id"], name=op.f("fk_email_usage_organisation_id")
        ),
        sa.PrimaryKeyConstraint(
            "organisation_id", "day", "product_id", name=op.f("pk_email_usage")
        ),
    )
    op.create_table(
        "members",
        sa.Column("id", INT, nullable=False),
        sa.Column("organisation_id", INT, nullable=False),
        sa.Column("email", sa.Text(), nullable=False),
        sa.Column("role", sa.Text(), nullable=False),
        sa.Column("created_at", TIME, nullable=False),
        sa.CheckConstraint("role IN ('owner', 'billing', 'viewer')", name=op.f("ck_members_role")),
        sa.ForeignKeyConstraint(
            ["organisation_id"], ["organisations.id"], name=op.f("fk_members_organisation_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_members")),
        sa.UniqueConstraint(
            "organisation_id", "email", name=op.f("uq_members_organisation_id_email")
        ),
    )
    op.create_index(op.f("ix_members_email"), "members", ["email"])
    op.create_table(
        "own_mail_accounts",
        sa.Column("organisation_id", INT, nullable=False),
        sa.Column("active", sa.Boolean(), nullable=False),
        sa.Column("from_address", sa.Text(), nullable=False),
        sa.Column("sealed_settings", sa.Text(), nullable=False),
        sa.Column("changed_at", TIME, nullable=False),
        sa.ForeignKeyConstraint(
            ["organisation_id"],
            ["organisations.id"],
            name=op.f("fk_own_mail_accounts_organisation_id"),
        ),
        sa.PrimaryKeyConstraint("organisation_id", name=op.f("pk_own_mail_accounts")),
    )
    op.create_table(
        "emails",
        sa.Column("id", INT, nullable=False),
        sa.Column("public_id", sa.Text(), nullable=False),
        sa.Column("organisation_id", INT, nullable=True),
        sa.Column("server_id", INT, nullable=True),
        sa.Column("product_id", INT, nullable=True),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("reference", sa.Text(), nullable=True),
        sa.Column("correlation_id", sa.Text(), nullable=True),
        sa.Column("from_name", sa.Text(), nullable=False),
        sa.Column("from_address", sa.Text(), nullable=True),
        sa.Column("reply_to", sa.Text(), nullable=True),
        sa.Column("subject", sa.Text(), nullable=False),
        sa.Column("html", sa.Text(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("reason", sa.Text(), nullable=True),
        sa.Column("detail", sa.Text(), nullable=True),
        sa.Column("created_at", TIME, nullable=False),
        sa.Column("finished_at", TIME, nullable=True),
        sa.Column("erased_at", TIME, nullable=True),
        sa.CheckConstraint(
            "kind = 'transactional' OR (kind = 'announcement' AND organisation_id IS NOT NULL)",
            name=op.f("ck_emails_kind"),
        ),
        sa.ForeignKeyConstraint(
            ["organisation_id"], ["organisations.id"], name=op.f("fk_emails_organisation_id")
        ),
        sa.ForeignKeyConstraint(["product_id"], ["products.id"], name=op.f("fk_emails_product_id")),
        sa.ForeignKeyConstraint(["server_id"], ["servers.id"], name=op.f("fk_emails_server_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_emails")),
        sa.UniqueConstraint("public_id", name=op.f("uq_emails_public_id")),
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_emails_organisation_id_id"), "emails", ["organisation_id", "id"])
    op.create_index(
        op.f("ix_emails_reference"),
        "emails",
        ["reference"],
        sqlite_where=sa.text("reference IS NOT NULL"),
        postgresql_where=sa.text("reference IS NOT NULL"),
    )
    op.create_table(
        "email_recipients",
        sa.Column("id", INT, nullable=False),
        sa.Column("public_id", sa.Text(), nullable=False),
        sa.Column("email_id", INT, nullable=False),
        sa.Column("address", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=True),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("reason", sa.Text(), nullable=True),
        sa.Column("detail", sa.Text(), nullable=True),
        sa.Column("mailer", sa.Text(), nullable=True),
        sa.Column("provider_id", sa.Text(), nullable=True),
        sa.Column("at", TIME, nullable=False),
        sa.Column("rounds", INT, nullable=False),
        sa.Column("passed_over", sa.Text(), nullable=False),
        sa.Column("in_doubt_since", TIME, nullable=True),
        sa.CheckConstraint(
            "state IN ('queued', 'sent', 'failed', 'unknown', 'blocked', 'bounced', 'complained')",
            name=op.f("ck_email_recipients_state"),
        ),
        sa.ForeignKeyConstraint(
            ["email_id"], ["emails.id"], name=op.f("fk_email_recipients_email_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_email_recipients")),
        sa.UniqueConstraint("public_id", name=op.f("uq_email_recipients_public_id")),
    )
    op.create_index(op.f("ix_email_recipients_address"), "email_recipients", ["address"])
    op.create_index(op.f("ix_email_recipients_email_id"), "email_recipients", ["email_id"])
    op.create_index(
        op.f("ix_email_recipients_provider_id"),
        "email_recipients",
        ["provider_id"],
        sqlite_where=sa.text("provider_id IS NOT NULL"),
        postgresql_where=sa.text("provider_id IS NOT NULL"),
    )


def create_guards() -> None:
    postgresql = op.get_bind().dialect.name == "postgresql"
    differs = "IS DISTINCT FROM" if postgresql else "IS NOT"

    def refuse(name: str, event: str, table: str, why: str, when: str = "1 = 1") -> None:
        action = (
            f"EXECUTE FUNCTION refuse('{why}')"
            if postgresql
            else f"BEGIN SELECT RAISE(ABORT, '{why}'); END"
        )
        op.execute(
            f"CREATE TRIGGER {name} BEFORE {event} ON {table} FOR EACH ROW WHEN ({when}) {action}"
        )

    def fix(table: str, what: str, columns: tuple[str, ...], unless: str = "1 = 0") -> None:
        changed = " OR ".join(f"OLD.{column} {differs} NEW.{column}" for column in columns)
        event, when = f"UPDATE OF {', '.join(columns)}", f"({changed}) AND NOT ({unless})"
        refuse(f"{table}_{what}_fixed", event, table, f"the {what} cannot change", when)

    fix("emails", "sender", SENDER)
    fix("emails", "words", WORDS, unless=WORDS_ERASED)
    fix("email_recipients", "record", ("public_id", "email_id"))
    fix("email_recipients", "person", ("address", "name"), unless=PERSON_ERASED)
    why = "a state cannot step back, and an outcome is final"
    refuse("email_recipients_states", "UPDATE OF state", "email_recipients", why, ILLEGAL_MOVE)
    refuse("block_history_unedited", "UPDATE", "block_history", "a line cannot be edited")
    for table in ("emails", "email_recipients", "block_history"):
        refuse(f"{table}_kept", "DELETE", table, "a record cannot be deleted")
        if postgresql:
            op.execute(
                f"CREATE TRIGGER {table}_not_emptied BEFORE TRUNCATE ON {table}"
                " EXECUTE FUNCTION refuse('a record cannot be deleted')"
            )
