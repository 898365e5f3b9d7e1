"""Packs, gateways and payments, and what a ledger line says of its payment or bulk send."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"

BIG = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
TIME = sa.DateTime(timezone=True)

STATES = ("open", "abandoned", "failed", "cancelled", "paid", "held", "reversed")
NEEDS_STAFF = (
    "(state = 'open' AND gateway = 'manual')"
    " OR (state IN ('held', 'reversed') AND resolved_at IS NULL)"
)
TERMS = ("public_id", "reference", "organisation_id", "gateway", "credits", "price", "currency")
RECEIPT = ("receipt_number", "paid_at", "paid_amount", "seller", "sold_to")


def upgrade() -> None:
    _create_tables()
    # In place: rebuilding the ledger would drop its triggers on SQLite.
    op.add_column("ledger", sa.Column("batch", sa.Text()))
    op.add_column("ledger", sa.Column("before_run", BIG))
    op.execute(
        "ALTER TABLE ledger ADD COLUMN payment TEXT CONSTRAINT ck_ledger_bought_by_a_payment"
        " CHECK ((kind = 'bought') = (payment IS NOT NULL))"
    )
    _index("uq_ledger_once_for_a_payment", "ledger", "payment", "payment IS NOT NULL", unique=True)
    op.create_index("ix_payments_organisation_id_id", "payments", ["organisation_id", "id"])
    _index("ix_payments_ask_at", "payments", "ask_at", "ask_at IS NOT NULL")
    _index("ix_payments_for_staff", "payments", "id", NEEDS_STAFF)
    _guard()


def _create_tables() -> None:
    op.create_table(
        "packs",
        sa.Column("id", BIG, primary_key=True),
        sa.Column("public_id", sa.Text(), nullable=False, unique=True),
        sa.Column("credits", BIG, nullable=False),
        sa.Column("price", BIG, nullable=False),
        sa.Column("currency", sa.Text(), nullable=False),
        sa.Column("withdrawn_at", TIME),
        sa.CheckConstraint("credits > 0 AND price > 0", name="worth_something"),
    )
    op.create_table(
        "gateways",
        sa.Column("driver", sa.Text(), primary_key=True),
        sa.Column("sealed_credentials", sa.Text(), nullable=False),
        sa.Column("base_url", sa.Text()),
        sa.Column("paused", sa.Boolean(), nullable=False),
        sa.Column("last_error", sa.Text()),
        sa.Column("last_error_at", TIME),
    )
    op.create_table(
        "receipt_count",
        sa.Column("id", BIG, primary_key=True),
        sa.Column("issued", BIG, nullable=False),
    )
    op.create_table(
        "payments",
        sa.Column("id", BIG, primary_key=True),
        sa.Column("public_id", sa.Text(), nullable=False, unique=True),
        sa.Column("reference", sa.Text(), nullable=False, unique=True),
        sa.Column("press", sa.Text(), nullable=False, unique=True),
        sa.Column("organisation_id", BIG, sa.ForeignKey("organisations.id"), nullable=False),
        sa.Column("buyer", sa.Text(), nullable=False),
        sa.Column("gateway", sa.Text(), nullable=False),
        sa.Column("credits", BIG, nullable=False),
        sa.Column("price", BIG, nullable=False),
        sa.Column("currency", sa.Text(), nullable=False),
        sa.Column("created_at", TIME, nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("detail", sa.Text()),
        sa.Column("checkout_url", sa.Text()),
        sa.Column("ask_at", TIME),
        sa.Column("receipt_number", BIG, unique=True),
        sa.Column("paid_at", TIME),
        sa.Column("paid_amount", BIG),
        sa.Column("channel", sa.Text()),
        sa.Column("seller", sa.Text()),
        sa.Column("sold_to", sa.Text()),
        sa.Column("resolved_at", TIME),
        sa.Column("resolved_by", sa.Text()),
        sa.Column("note", sa.Text()),
        sa.CheckConstraint("credits > 0 AND price > 0", name="worth_something"),
        sa.CheckConstraint(f"state IN {STATES}", name="state"),
        sa.CheckConstraint(
            "state = 'reversed' OR (state = 'paid') = (receipt_number IS NOT NULL)",
            name="receipt_when_paid",
        ),
    )


def _index(name: str, table: str, column: str, condition: str, unique: bool = False) -> None:
    where = sa.text(condition)
    op.create_index(
        name, table, [column], unique=unique, sqlite_where=where, postgresql_where=where
    )


def _guard() -> None:
    postgresql = op.get_bind().dialect.name == "postgresql"

    def changed(columns: tuple[str, ...]) -> str:
        differs = "IS DISTINCT FROM" if postgresql else "IS NOT"
        return " OR ".join(f"OLD.{column} {differs} NEW.{column}" for column in columns)

    guards = {
        "fixed": ("UPDATE", "the terms of a payment cannot change", changed(TERMS)),
        "receipt": (
            "UPDATE",
            "a receipt cannot change",
            f"OLD.receipt_number IS NOT NULL AND ({changed(RECEIPT)})",
        ),
        "reversed": (
            "UPDATE",
            "a reversal is final",
            "OLD.state = 'reversed' AND NEW.state <> 'reversed'",
        ),
        "kept": ("DELETE", "a record cannot be deleted", "1 = 1"),
    }
    for name, (event, why, when) in guards.items():
        action = (
            f"EXECUTE FUNCTION refuse('{why}')"
            if postgresql
            else f"BEGIN SELECT RAISE(ABORT, '{why}'); END"
        )
        op.execute(
            f"CREATE TRIGGER payments_{name} BEFORE {event} ON payments FOR EACH ROW"
            f" WHEN ({when}) {action}"
        )
    if postgresql:
        op.execute(
            "CREATE TRIGGER payments_not_emptied BEFORE TRUNCATE ON payments"
            " EXECUTE FUNCTION refuse('a record cannot be deleted')"
        )
