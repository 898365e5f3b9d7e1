"""Routes, prices and costs. A stored text's price is its segments, and its cost is not known."""

import secrets
from functools import lru_cache
from typing import Any

import phonenumbers
import sqlalchemy as sa
from alembic import op

revision = "0024"
down_revision = "0023"

BIG = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
OF_THE_SERVICE = sa.text("organisation_id IS NULL")


def upgrade() -> None:
    create_routes()
    create_prices_and_costs()
    op.add_column("provider_accounts", sa.Column("disconnected_at", sa.DateTime(timezone=True)))
    op.add_column("sms_reports", sa.Column("cost", BIG))
    op.add_column("sms_reports", sa.Column("cost_currency", sa.Text()))
    op.execute("UPDATE outbox SET line = line || '//0'")
    for table in ("messages", "purged_texts", "text_usage"):
        op.add_column(table, sa.Column("credits", BIG, nullable=False, server_default="0"))
    for table in ("purged_texts", "text_usage"):
        op.execute(f"UPDATE {table} SET credits = segments")
    fill_in_the_texts()


def create_routes() -> None:
    routes = op.create_table(
        "text_routes",
        *for_a_destination(),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("account_ids", sa.JSON(), nullable=False),
        sa.UniqueConstraint("organisation_id", "kind", "destination"),
    )
    once_for_the_service("text_routes", "kind", "destination")
    edition = op.create_table(
        "edition",
        sa.Column("id", BIG, primary_key=True),
        sa.Column("word", sa.Text(), nullable=False),
    )
    in_use = "SELECT id FROM provider_accounts WHERE channel = 'sms' AND position IS NOT NULL"
    if ids := op.get_bind().scalars(sa.text(f"{in_use} ORDER BY position")).all():
        op.bulk_insert(routes, [{"destination": "any", "kind": "all", "account_ids": list(ids)}])
        op.bulk_insert(edition, [{"id": 1, "word": secrets.token_hex(16)}])
    op.drop_index("uq_provider_accounts_role", "provider_accounts")
    op.execute("UPDATE provider_accounts SET position = NULL WHERE channel = 'sms'")


def create_prices_and_costs() -> None:
    op.create_table(
        "text_prices",
        *for_a_destination(),
        sa.Column("credits", BIG, nullable=False),
        sa.CheckConstraint("credits > 0", name="worth_something"),
        sa.UniqueConstraint("organisation_id", "destination"),
    )
    once_for_the_service("text_prices", "destination")
    op.create_table(
        "text_costs",
        *(sa.Column(name, sa.Text(), primary_key=True) for name in ("account", "destination")),
        sa.Column("millionths", BIG, nullable=False),
        sa.Column("currency", sa.Text(), nullable=False),
        sa.CheckConstraint("millionths >= 0", name="never_negative"),
    )


def for_a_destination() -> list[sa.Column[Any]]:
    return [
        sa.Column("id", BIG, primary_key=True),
        sa.Column("destination", sa.Text(), nullable=False),
        sa.Column("organisation_id", BIG, sa.ForeignKey("organisations.id")),
    ]


def once_for_the_service(table: str, *columns: str) -> None:
    op.create_index(
        *(f"ix_{table}_{'_'.join(columns)}", table, columns),
        unique=True,
        sqlite_where=OF_THE_SERVICE,
        postgresql_where=OF_THE_SERVICE,
    )


def fill_in_the_texts() -> None:
    op.add_column("messages", sa.Column("country", sa.Text(), nullable=False, server_default=""))
    op.add_column("messages", sa.Column("cost", BIG))
    op.add_column("messages", sa.Column("cost_currency", sa.Text()))
    for name in ("logged", "cost_is_reported"):
        op.add_column(
            "messages", sa.Column(name, sa.Boolean(), nullable=False, server_default=sa.false())
        )
    op.execute(f"""
        UPDATE messages SET credits = segments, logged = coalesce(provider = 'log', false),
            country = {country_by_its_code()}
    """)
    shared = "SELECT id, recipient FROM messages WHERE country = '' AND recipient LIKE '+%'"
    found = [
        {"id": id_, "country": country_of(number)}
        for id_, number in op.get_bind().execute(sa.text(shared))
    ]
    if found:
        op.get_bind().execute(
            sa.text("UPDATE messages SET country = :country WHERE id = :id"), found
        )
    refuse_a_change_of_price()


@lru_cache(maxsize=100_000)
def country_of(number: str) -> str:
    return phonenumbers.region_code_for_number(phonenumbers.parse(number)) or ""


def country_by_its_code() -> str:
    """As SQL. It gives nothing for a code that several countries share."""
    starts = "SELECT DISTINCT substr(recipient, 2, 3) FROM messages WHERE recipient LIKE '+%'"
    cases = [
        f"WHEN '{start}' THEN '{regions[0]}'"
        for start in op.get_bind().scalars(sa.text(starts))
        for digits in (1, 2, 3)
        if len(regions := phonenumbers.region_codes_for_country_code(int(start[:digits]))) == 1
    ]
    return f"CASE substr(recipient, 2, 3) {' '.join(cases)} ELSE '' END" if cases else "''"


def refuse_a_change_of_price() -> None:
    why = "the price and country of a text cannot change"
    action = (
        f"EXECUTE FUNCTION refuse('{why}')"
        if op.get_bind().dialect.name == "postgresql"
        else f"BEGIN SELECT RAISE(ABORT, '{why}'); END"
    )
    op.execute(f"""
        CREATE TRIGGER messages_priced BEFORE UPDATE OF credits, country ON messages FOR EACH ROW
        WHEN (OLD.credits <> NEW.credits OR OLD.country <> NEW.country) {action}
    """)
