"""Notifications and their deliveries; people, inboxes, switches, rules and wording."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"

BIG = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
TIME = sa.DateTime(timezone=True)

EVERY_PRODUCT = -1
STATES = ("queued", "sent", "delivered", "undelivered", "failed", "unknown", "skipped", "cancelled")
# Only what certainly never left may wait again.
ILLEGAL_MOVE = """
    OLD.state <> NEW.state AND NOT (
        OLD.state = 'queued'
        OR (OLD.state = 'sent' AND NEW.state IN ('delivered', 'undelivered', 'failed'))
        OR (OLD.state = 'unknown' AND NEW.state IN ('sent', 'delivered', 'undelivered', 'failed'))
        OR (OLD.state = 'failed' AND NEW.state = 'queued')
    )
"""


def upgrade() -> None:
    op.add_column("messages", sa.Column("leg_of", BIG))
    op.add_column("emails", sa.Column("leg_of", BIG))
    op.add_column("emails", sa.Column("uid", sa.Text()))
    key_mail_accounts_by_product()
    create_settings()
    create_inboxes()
    create_notifications()
    create_deliveries()


def needed(kind: Any, *names: str) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind, nullable=False) for name in names]


def optional(kind: Any, *names: str) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind) for name in names]


def key() -> sa.Column[Any]:
    return sa.Column("id", BIG, primary_key=True)


def public_id() -> sa.Column[Any]:
    return sa.Column("public_id", sa.Text(), nullable=False, unique=True)


def reference(name: str, table: str) -> sa.Column[Any]:
    return sa.Column(name, BIG, sa.ForeignKey(f"{table}.id"), nullable=False)


def owner() -> list[sa.Column[Any]]:
    return [reference("organisation_id", "organisations"), *needed(BIG, "product_id")]


def details() -> list[sa.Column[Any]]:
    return optional(sa.Text(), "name", "email", "phone", "sealed_slack", "locale", "timezone")


def index(table: str, *columns: str, where: str | None = None, name: str | None = None) -> None:
    only: dict[str, Any] = (
        {"sqlite_where": sa.text(where), "postgresql_where": sa.text(where)} if where else {}
    )
    op.create_index(op.f(f"ix_{table}_{name or '_'.join(columns)}"), table, columns, **only)


def key_mail_accounts_by_product() -> None:
    kept = "organisation_id, active, from_address, sealed_settings, changed_at"
    op.execute(f"CREATE TABLE earlier_mail_accounts AS SELECT {kept} FROM own_mail_accounts")
    op.drop_table("own_mail_accounts")
    op.create_table(
        "own_mail_accounts",
        *owner(),
        *needed(sa.Boolean(), "active"),
        *needed(sa.Text(), "from_address", "sealed_settings"),
        *needed(TIME, "changed_at"),
        sa.PrimaryKeyConstraint("organisation_id", "product_id"),
    )
    op.execute(
        f"INSERT INTO own_mail_accounts (product_id, {kept})"
        f" SELECT {EVERY_PRODUCT}, {kept} FROM earlier_mail_accounts"
    )
    op.drop_table("earlier_mail_accounts")


def create_settings() -> None:
    op.create_table(
        "notification_people",
        *owner(),
        *needed(sa.Text(), "own_id"),
        *details(),
        *needed(sa.JSON(), "muted"),
        *needed(TIME, "changed_at"),
        sa.PrimaryKeyConstraint("organisation_id", "product_id", "own_id"),
    )
    op.create_table(
        "notification_channels",
        key(),
        public_id(),
        *owner(),
        *needed(sa.Text(), "channel"),
        *needed(sa.Boolean(), "active"),
        *optional(sa.Text(), "sealed_account"),
        *needed(TIME, "changed_at"),
        sa.UniqueConstraint("organisation_id", "product_id", "channel"),
    )
    op.create_table(
        "notification_rules",
        *owner(),
        *needed(sa.Text(), "event", "channel"),
        *needed(sa.Boolean(), "enabled"),
        *needed(sa.JSON(), "offsets"),
        *needed(TIME, "changed_at"),
        sa.PrimaryKeyConstraint("organisation_id", "product_id", "event", "channel"),
    )
    op.create_table(
        "notification_wordings",
        key(),
        *needed(BIG, "organisation_id", "product_id"),
        *needed(sa.Text(), "event", "channel", "audience", "locale"),
        *needed(sa.JSON(), "parts"),
        *needed(TIME, "changed_at"),
        sa.UniqueConstraint(
            *("organisation_id", "product_id", "event", "channel", "audience", "locale"),
            name="uq_notification_wordings_slot",
        ),
    )


def create_inboxes() -> None:
    op.create_table(
        "inboxes",
        key(),
        *owner(),
        *needed(sa.Text(), "own_id"),
        *needed(BIG, "unread"),
        sa.UniqueConstraint("organisation_id", "product_id", "own_id"),
        sa.CheckConstraint("unread >= 0", name="unread"),
    )
    op.create_table(
        "inbox_items",
        key(),
        sa.Column("uid", sa.Text(), nullable=False, unique=True),
        reference("inbox_id", "inboxes"),
        *needed(sa.Text(), "kind", "data_json"),
        *needed(TIME, "created_at"),
        *optional(TIME, "read_at"),
    )
    index("inbox_items", "inbox_id", "id")
    index("inbox_items", "inbox_id", "id", where="read_at IS NULL", name="unread")


def create_notifications() -> None:
    op.create_table(
        "notifications",
        key(),
        public_id(),
        *owner(),
        reference("server_id", "servers"),
        *needed(sa.Text(), "event", "kind", "correlation_id"),
        *optional(sa.Text(), "reference", "topic", "about_id", "fingerprint", "reason", "detail"),
        *needed(sa.JSON(), "shared_values", "content"),
        *needed(BIG, "people"),
        *needed(TIME, "created_at"),
        *optional(TIME, "finished_at"),
        sqlite_autoincrement=True,
    )
    index("notifications", "organisation_id", "product_id", "id")
    index("notifications", "correlation_id")
    index(
        "notifications", "reference", "organisation_id", "product_id", where="reference IS NOT NULL"
    )
    index("notifications", "about_id", "organisation_id", where="about_id IS NOT NULL")
    op.create_table(
        "notification_recipients",
        reference("notification_id", "notifications"),
        *needed(BIG, "position"),
        *needed(sa.Text(), "audience"),
        *optional(sa.Text(), "own_id", "values_json"),
        *details(),
        sa.PrimaryKeyConstraint("notification_id", "position"),
    )


def create_deliveries() -> None:
    op.create_table(
        "deliveries",
        key(),
        *needed(BIG, "notification_id", "position"),
        *needed(sa.Text(), "channel", "state"),
        *needed(sa.Boolean(), "begun"),
        *optional(sa.Text(), "reason", "detail", "leg", "provider_id"),
        *optional(TIME, "changed_at"),
        sa.ForeignKeyConstraint(
            ["notification_id", "position"],
            ["notification_recipients.notification_id", "notification_recipients.position"],
        ),
        sa.UniqueConstraint("notification_id", "position", "channel"),
        sa.CheckConstraint(" OR ".join(f"state = '{state}'" for state in STATES), name="state"),
        sqlite_autoincrement=True,
    )
    index("deliveries", "notification_id", "id")
    index("deliveries", "notification_id", "begun", "id", where="state = 'queued'", name="queued")
    index("deliveries", "provider_id", where="provider_id IS NOT NULL")
    op.create_table(
        "delivery_attempts",
        key(),
        reference("delivery_id", "deliveries"),
        *needed(TIME, "at"),
        *needed(sa.Text(), "outcome"),
        *optional(sa.Text(), "detail"),
    )
    index("delivery_attempts", "delivery_id")
    why = "a delivery that may have left cannot wait again, and an outcome is final"
    action = (
        f"EXECUTE FUNCTION refuse('{why}')"
        if op.get_bind().dialect.name == "postgresql"
        else f"BEGIN SELECT RAISE(ABORT, '{why}'); END"
    )
    op.execute(
        "CREATE TRIGGER deliveries_states BEFORE UPDATE OF state ON deliveries"
        f" FOR EACH ROW WHEN ({ILLEGAL_MOVE}) {action}"
    )
