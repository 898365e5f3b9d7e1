"""Purging and erasure: the totals of purged texts, and the way past the guards."""

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"

BIG = sa.BigInteger().with_variant(sa.Integer(), "sqlite")

CHARGE = (
    *("public_id", "organisation_id", "server_id", "product_id", "batch_id", "kind", "resend_of"),
    *("segments", "month", "paid_from"),
)
LINE = ("at", "actor", "action", "channel", "organisation_id", "cause", "reason", "email")


def upgrade() -> None:
    op.create_table("unguarded", sa.Column("id", BIG, primary_key=True))
    op.create_table(
        "purged_texts",
        sa.Column("id", BIG, primary_key=True),
        sa.Column("organisation_id", BIG, sa.ForeignKey("organisations.id"), nullable=False),
        sa.Column("product_id", BIG),
        *(sa.Column(name, sa.Text(), nullable=False) for name in ("kind", "month")),
        sa.Column("paid_from", sa.Text()),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("used_on", sa.Date()),
        *(sa.Column(name, BIG, nullable=False) for name in ("texts", "segments")),
    )
    op.add_column("notification_recipients", sa.Column("erased_at", sa.DateTime(timezone=True)))
    op.create_index("ix_mail_events_received_at", "mail_events", ["received_at"])
    replace_guards()


def replace_guards() -> None:
    postgresql = op.get_bind().dialect.name == "postgresql"
    unguarded, differs = "EXISTS (SELECT 1 FROM unguarded)", "IS NOT"
    if postgresql:  # where a trigger's condition can hold no subquery
        op.execute(f"CREATE FUNCTION unguarded() RETURNS boolean LANGUAGE sql RETURN {unguarded}")
        unguarded, differs = "unguarded()", "IS DISTINCT FROM"

    def replace(table: str, name: str, event: str, why: str, when: str) -> None:
        op.execute(f"DROP TRIGGER {table}_{name}" + (f" ON {table}" if postgresql else ""))
        action = (
            f"EXECUTE FUNCTION refuse('{why}')"
            if postgresql
            else f"BEGIN SELECT RAISE(ABORT, '{why}'); END"
        )
        op.execute(
            f"CREATE TRIGGER {table}_{name} BEFORE {event} ON {table}"
            f" FOR EACH ROW WHEN ({when}) {action}"
        )

    def changes(*columns: str) -> str:
        return " OR ".join(f"OLD.{column} {differs} NEW.{column}" for column in columns)

    for table in ("messages", "emails", "email_recipients"):
        replace(table, "kept", "DELETE", "a record cannot be deleted", f"NOT {unguarded}")
    erased = f"NEW.recipient = '' AND NEW.text = '' AND {unguarded}"
    replace(
        *("messages", "fixed", f"UPDATE OF {', '.join(CHARGE)}, recipient, text"),
        "the words, recipient and charge of a text cannot change",
        f"{changes(*CHARGE)} OR (({changes('recipient', 'text')}) AND NOT ({erased}))",
    )
    erased = f"NEW.detail IS NULL AND NEW.address IN ('', OLD.address) AND {unguarded}"
    replace(
        *("block_history", "unedited", "UPDATE", "a line cannot be edited"),
        f"{changes(*LINE)} OR NOT ({erased})",
    )
