"""One table for every provider account, and outbox rows that wait by channel, in lines."""

from collections.abc import Iterator, Mapping
from datetime import UTC, datetime, timedelta
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0013"
down_revision = "0012"

INT = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
TIME = sa.DateTime(timezone=True)
BYTEWISE = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")

EVERY_PRODUCT, GONE = -1, -2
SINGLE, BULK = 1, 2
WAITING = "claim_token IS NULL AND dormant_since IS NULL"

Row = Mapping[Any, Any]
# By what the old outbox called it, an account's ID and then its part of a lease's name.
Known = dict[str, tuple[int, str]]


def upgrade() -> None:
    now = datetime.now(UTC)
    known = _move_accounts(_create_accounts(), now)
    _move_use()
    _move_outbox(known, now)
    op.drop_table("leases")
    op.create_table(
        "leases",
        sa.Column("name", sa.Text(), primary_key=True),
        *_required(sa.Text(), "lane", "token"),
        *_required(TIME, "expires_at"),
    )
    for table in ("providers", "mailers", "mailer_use", "own_mail_accounts"):
        op.drop_table(table)
    op.drop_column("notification_channels", "sealed_account")
    op.drop_column("batches", "moved_at")
    for column in ("rounds", "passed_over", "in_doubt_since"):
        op.drop_column("email_recipients", column)


def _create_accounts() -> sa.Table:
    table = op.create_table(
        "provider_accounts",
        sa.Column("id", INT, primary_key=True),
        sa.Column("organisation_id", INT, sa.ForeignKey("organisations.id")),
        *_required(sa.Text(), "channel", "name", "driver"),
        *_required(INT, "product_id", "in_flight", "group_size", "unknown_streak", "rests"),
        *_required(sa.Boolean(), "paused"),
        *_required(TIME, "settings_changed_at"),
        *_optional(INT, "position", "per_second", "monthly_quota", "month_starts_on"),
        *_optional(sa.Text(), "sealed_settings", "base_url", "from_address"),
        *_optional(sa.Text(), "last_error", "balance", "balance_unit"),
        *_optional(TIME, "resting_since", "resting_until", "slowed_at", "throttled_since"),
        *_optional(TIME, "last_error_at", "last_report_at", "balance_at"),
        sa.CheckConstraint("per_second > 0 AND in_flight > 0", name="can_send"),
        sa.CheckConstraint("month_starts_on BETWEEN 1 AND 31", name="month_starts_on"),
        sqlite_autoincrement=True,
    )
    _index(table, "uq_provider_accounts_name", ["channel", "name"], "organisation_id IS NULL")
    _index(table, "uq_provider_accounts_owner", ["channel", "organisation_id", "product_id"])
    _index(table, "uq_provider_accounts_role", ["position"], "channel = 'sms'")
    return table


def _move_accounts(table: sa.Table, now: datetime) -> Known:
    usual = {
        **dict.fromkeys(table.columns.keys()),
        "product_id": EVERY_PRODUCT,
        "position": 0,
        "paused": False,
        "group_size": 1,
        "unknown_streak": 0,
        "rests": 0,
        "settings_changed_at": now,
    }
    accounts, known = [], {}
    for number, (old_name, old) in enumerate(dict(_old_accounts()).items(), 1):
        account = {name: old.get(name, value) for name, value in usual.items()} | {"id": number}
        owner = f"/{account['organisation_id']}" if account["organisation_id"] else ""
        known[old_name] = number, f"{number}{owner}"
        accounts.append(account)
    _insert(table, accounts)
    op.create_table(
        "account_use",
        sa.Column("account_id", INT, primary_key=True),
        sa.Column("day", sa.Date(), primary_key=True),
        *_required(INT, "messages"),
    )
    return known


def _old_accounts() -> Iterator[tuple[str, Row]]:
    """Of two under one name, the later is kept."""
    for old in _rows("providers", "driver"):
        position = {"sending": 0, "standby": 1}.get(old["role"])
        own = {"name": old["driver"], "sealed_settings": old["sealed_credentials"]}
        yield old["driver"], {**old, **own, "channel": "sms", "position": position}
    for old in _rows("mailers", "id"):
        yield f"mail:{old['id']}", {**old, "channel": "mail"}
    for old in _rows("own_mail_accounts", "organisation_id"):
        own = {"channel": "mail", "name": "own account", "driver": "smtp", "in_flight": 2}
        state = {"position": 0 if old["active"] else None, "settings_changed_at": old["changed_at"]}
        yield f"mail:own-{old['organisation_id']}:{old['product_id']}", {**old, **own, **state}
    # A Slack recipient with their own address needed no account until now.
    lanes = sa.text("SELECT DISTINCT lane FROM outbox WHERE lane LIKE 'channel%' ORDER BY lane")
    for lane in op.get_bind().scalars(lanes).all():
        channel, organisation_id, product_id = lane.removeprefix("channel:").rsplit(":", 2)
        yield _driven(channel, int(organisation_id), int(product_id), None)
    for old in _rows("notification_channels", "id"):
        if old["sealed_account"]:
            owner = (old["organisation_id"], old["product_id"])
            yield _driven(old["channel"], *owner, old["sealed_account"])


def _driven(channel: str, organisation: int, product: int, sealed: str | None) -> tuple[str, Row]:
    return f"channel:{channel}:{organisation}:{product}", {
        **dict.fromkeys(("channel", "name", "driver"), channel),
        "organisation_id": organisation,
        "product_id": product,
        "sealed_settings": sealed,
        "in_flight": 8,
    }


def _move_use() -> None:
    op.execute(
        "INSERT INTO account_use (account_id, day, messages) SELECT a.id, u.day, u.letters"
        " FROM mailer_use u JOIN mailers m ON m.id = u.mailer_id JOIN provider_accounts a"
        " ON a.channel = 'mail' AND a.organisation_id IS NULL AND a.name = m.name"
    )


def _move_outbox(known: Known, now: datetime) -> None:
    about = sa.text("""
        SELECT o.id, coalesce(m.product_id, e.product_id, 0) AS product_id,
            r.passed_over, r.in_doubt_since
        FROM outbox o
        LEFT JOIN messages m ON o.lane = 'sms' AND m.public_id = o.subject
        LEFT JOIN email_recipients r ON r.public_id = o.subject
        LEFT JOIN emails e ON e.id = r.email_id
    """).columns(in_doubt_since=TIME)
    more = {row["id"]: row for row in op.get_bind().execute(about).mappings()}
    rows = [_task({**old, **more[old["id"]]}, known, now) for old in _rows("outbox", "id")]
    op.drop_table("outbox")
    table = op.create_table(
        "outbox",
        sa.Column("id", INT, primary_key=True),
        *_required(sa.Text(), "lane", "subject"),
        *_required(BYTEWISE, "line"),
        *_required(INT, "group_id", "attempts", "deferrals"),
        *_required(TIME, "run_at"),
        *_optional(TIME, "timed_at", "dormant_since", "expires_at", "doubted_at"),
        *_optional(TIME, "set_aside_at", "claimed_at"),
        *_optional(sa.Text(), "correlation_id", "secret", "last_error"),
        *_optional(sa.Text(), "claim_token", "claimed_for"),
        sa.UniqueConstraint("subject", "lane"),
        sqlite_autoincrement=True,
    )
    _index(table, "ix_outbox_due", ["lane", "run_at"], f"{WAITING} AND attempts >= 0")
    _index(table, "ix_outbox_lines", ["lane", "line", "run_at", "id"], WAITING)
    _index(table, "ix_outbox_dormant", ["run_at"], "dormant_since IS NOT NULL")
    _index(table, "ix_outbox_claimed", ["claimed_for"], "claim_token IS NOT NULL")
    _index(table, "ix_outbox_set_aside", ["set_aside_at"], "set_aside_at IS NOT NULL")
    names = table.columns.keys()
    _insert(table, [{name: row.get(name) for name in names} for row in rows])


def _task(old: Row, known: Known, now: datetime) -> Row:
    lane = lease = old["lane"]
    run_at = old["run_at"].replace(tzinfo=old["run_at"].tzinfo or UTC)
    priority, product_id, group_id, passed_over, pinned_to = SINGLE, old["product_id"], 0, "", 0
    patience = None
    if lane == "sms":
        priority, patience = min(old["priority"], BULK), timedelta(hours=1)
        group_id = old["group_id"] if old["priority"] == BULK else 0
        lease = f"sms@{known.get(old['claimed_for'], (0, '0'))[1]}"
    elif lane.startswith("mail:"):
        account_id, account = known.get(lane, (GONE, "0"))
        lane, lease, priority, patience = "mail", f"mail@{account}", old["priority"], timedelta(1)
        if old["in_doubt_since"]:
            pinned_to = account_id
        else:
            tried = (old["passed_over"] or "").split()
            passed_over = " ".join(str(known[each][0]) for each in tried if each in known)
    elif lane.startswith("channel:"):
        account = known[lane][1]
        lane, _, product_id = lane.rsplit(":", 2)
        lease, priority, patience = f"{lane}@{account}", old["priority"] + 1, timedelta(1)
    elif lane == "notifications":
        priority = old["priority"] + 1
    line = (old["organisation_id"], product_id, priority, group_id, "", passed_over, pinned_to)
    return {
        **old,
        "lane": lane,
        "line": "/".join(map(str, line)),
        "group_id": group_id,
        "deferrals": 0,
        "doubted_at": old["in_doubt_since"],
        "dormant_since": now if run_at > now + timedelta(minutes=1) else None,
        "expires_at": old["expires_at"]
        or (patience and max(run_at, now).astimezone(UTC) + patience),
        "claimed_for": lease if old["claim_token"] else None,
    }


def _rows(name: str, order: str) -> list[Row]:
    table = sa.Table(name, sa.MetaData(), autoload_with=op.get_bind(), resolve_fks=False)
    return list(op.get_bind().execute(table.select().order_by(table.c[order])).mappings())


def _insert(table: sa.Table, rows: list[dict[str, Any]]) -> None:
    """The rows bring their IDs, so PostgreSQL is told where to go on numbering from."""
    if rows:
        op.bulk_insert(table, rows)
        if op.get_bind().dialect.name == "postgresql":
            sequence = f"pg_get_serial_sequence('{table.name}', 'id')"
            op.execute(f"SELECT setval({sequence}, max(id)) FROM {table.name}")


def _index(table: sa.Table, name: str, columns: list[str], where: str | None = None) -> None:
    only = sa.text(where) if where else None
    unique = name.startswith("uq_")
    op.create_index(
        name, table.name, columns, unique=unique, sqlite_where=only, postgresql_where=only
    )


def _required(kind: Any, *names: str) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind, nullable=False) for name in names]


def _optional(kind: Any, *names: str) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind) for name in names]
