"""Falling back from one channel to the next."""

import sqlalchemy as sa
from alembic import op

revision = "0034"
down_revision = "0033"

BIG = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
TIME = sa.DateTime(timezone=True)

# Only what certainly never left may wait again. One in reserve has never begun.
ILLEGAL_MOVE = """
    OLD.state <> NEW.state AND NOT (
        OLD.state = 'queued'
        OR (OLD.state = 'sent' AND NEW.state IN ('delivered', 'undelivered', 'failed'))
        OR (OLD.state = 'unknown' AND NEW.state IN ('sent', 'delivered', 'undelivered', 'failed'))
        OR (OLD.state = 'failed' AND NEW.state = 'queued')
        OR (OLD.state = 'skipped' AND OLD.in_reserve
            AND NEW.state IN ('queued', 'unknown', 'cancelled'))
    )
"""


def upgrade() -> None:
    op.add_column(
        "notifications", sa.Column("mode", sa.Text(), nullable=False, server_default="all")
    )
    op.add_column("notifications", sa.Column("fallback_after", BIG))
    op.add_column("notifications", sa.Column("finishes", BIG, nullable=False, server_default="0"))
    widen_deliveries()
    let_a_reserve_be_called_on()
    op.create_table(
        "fallback_rules",
        sa.Column("organisation_id", BIG, nullable=False),
        sa.Column("product_id", BIG, nullable=False),
        sa.Column("event", sa.Text(), nullable=False),
        sa.Column("mode", sa.Text(), nullable=False),
        sa.Column("channels", sa.JSON(), nullable=False),
        sa.Column("fallback_after", BIG),
        sa.PrimaryKeyConstraint("organisation_id", "product_id", "event"),
    )


def widen_deliveries() -> None:
    for name in ("in_reserve", "timed_out", "may_have_gone"):
        op.add_column(
            "deliveries", sa.Column(name, sa.Boolean(), nullable=False, server_default=sa.false())
        )
    op.add_column("deliveries", sa.Column("awaited_until", TIME))
    op.drop_index("ix_deliveries_queued", "deliveries")
    for name, columns, condition in (
        ("queued", ["notification_id", "in_reserve", "begun", "id"], "state = 'queued'"),
        ("awaited", ["notification_id"], "awaited_until IS NOT NULL"),
    ):
        where = sa.text(condition)
        op.create_index(
            f"ix_deliveries_{name}",
            "deliveries",
            columns,
            sqlite_where=where,
            postgresql_where=where,
        )


def let_a_reserve_be_called_on() -> None:
    why = "a delivery that may have left cannot wait again, and an outcome is final"
    if op.get_bind().dialect.name == "postgresql":
        on_table, action = " ON deliveries", f"EXECUTE FUNCTION refuse('{why}')"
    else:
        on_table, action = "", f"BEGIN SELECT RAISE(ABORT, '{why}'); END"
    op.execute(f"DROP TRIGGER deliveries_states{on_table}")
    op.execute(
        "CREATE TRIGGER deliveries_states BEFORE UPDATE OF state ON deliveries"
        f" FOR EACH ROW WHEN ({ILLEGAL_MOVE}) {action}"
    )
