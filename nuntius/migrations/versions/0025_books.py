"""The monthly books, and lots of credit. Stored texts use the credit that was bought first."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0025"
down_revision = "0024"

BIG = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
STEP = 10_000

KEY = ("month", "organisation_id", "product_id", "account", "country", "category", "currency")
AMOUNTS = ("texts", "segments", "cost", "credits")
IS_BOOKED = "state NOT IN ('queued', 'failed')"
CATEGORY = """CASE
    WHEN state = 'unknown' THEN 'unknown'
    WHEN kind IN ('code', 'resend') THEN kind
    WHEN paid_from IS NULL OR waived THEN 'uncharged'
    WHEN paid_from = 'credit' THEN 'sold'
    ELSE 'allowance'
END"""
# A payment's price leaves out any fee that its payer bore.
ADDED_AND_TAKEN = """
    SELECT ledger.id, ledger.organisation_id, amount, ledger.reason, ledger.note, reference,
        coalesce(paid_currency, payments.currency) AS currency,
        CASE WHEN gateway <> 'manual' AND paid_amount > payments.price
                AND credits_added = credits AND paid_currency = payments.currency
            THEN payments.price ELSE coalesce(paid_amount, payments.price, 0) END AS price
    FROM ledger LEFT JOIN payments ON payments.public_id = ledger.payment
    WHERE message IS NULL AND amount <> 0 ORDER BY ledger.id
"""

LOG_REFUND = "Texts that the log driver wrote to a file, and sent to nobody."

Lot = dict[str, Any]


class Purse:
    """One organisation's lots. Logged texts use their own refund first, so they earn nothing."""

    def __init__(self, lots: Sequence[Lot] = ()) -> None:
        self._refunds = [lot for lot in lots if lot["note"] == LOG_REFUND]
        self._open = deque(lots)

    def draw(self, credits: int, *, is_logged: bool) -> dict[int, int]:
        while self._open and not self._open[0]["unused"]:
            self._open.popleft()
        lots = chain(self._refunds if is_logged else (), self._open)
        return {lot["id"]: taken for lot, taken in take(lots, credits)}


def upgrade() -> None:
    lots_table, books_table = create_tables()
    lots, books = lots_by_organisation(), defaultdict[tuple[Any, ...], Counter[str]](Counter)
    purses = defaultdict(Purse, {id_: Purse(its) for id_, its in lots.items()})
    # The purged are the oldest. Their accounts and countries were not kept.
    for table, texts, country in (("purged_texts", "texts", "''"), ("messages", "1", "country")):
        op.execute(f"""
            UPDATE {table} SET booked_in = coalesce(substr(CAST(used_on AS TEXT), 1, 7), month)
            WHERE {IS_BOOKED}
        """)
        for rows in in_steps(table, texts, country):
            drawn = [enter(row, purses[row.organisation_id], books) for row in rows]
            if table == "messages" and (with_lots := [it for it in drawn if it["lots"]]):
                update = sa.text("UPDATE messages SET lots = :lots WHERE id = :id")
                op.get_bind().execute(update, with_lots)
    op.bulk_insert(
        lots_table,
        [{it.name: lot[it.name] for it in lots_table.columns} for lot in chain(*lots.values())],
    )
    op.bulk_insert(
        books_table,
        [
            dict(zip((*KEY, "lot_id"), key, strict=True)) | {name: sums[name] for name in AMOUNTS}
            for key, sums in books.items()
        ],
    )


def create_tables() -> tuple[sa.Table, sa.Table]:
    op.add_column("ledger", sa.Column("price", BIG))
    op.add_column("ledger", sa.Column("currency", sa.Text()))
    for name in ("booked_in", "lots"):
        op.add_column("messages", sa.Column(name, sa.Text()))
    for name in ("booked_in", "provider", "cost_currency"):
        op.add_column("purged_texts", sa.Column(name, sa.Text()))
    op.add_column("purged_texts", sa.Column("cost", BIG, nullable=False, server_default="0"))
    lots = op.create_table(
        "credit_lots",
        sa.Column("id", BIG, primary_key=True, autoincrement=False),
        sa.Column("organisation_id", BIG, sa.ForeignKey("organisations.id"), nullable=False),
        *(sa.Column(name, BIG, nullable=False) for name in ("credits", "price")),
        sa.Column("tax", BIG, nullable=False, server_default="0"),
        sa.Column("currency", sa.Text()),
        *(sa.Column(name, BIG, nullable=False) for name in ("unused", "taken_back")),
        sa.CheckConstraint("unused >= 0 AND unused + taken_back <= credits", name="within_the_lot"),
    )
    op.create_index(
        *("ix_credit_lots_organisation_id_id", "credit_lots", ["organisation_id", "id"]),
        sqlite_where=sa.text("unused > 0"),
        postgresql_where=sa.text("unused > 0"),
    )
    books = op.create_table(
        "text_books",
        sa.Column("month", sa.Text(), primary_key=True),
        sa.Column("organisation_id", BIG, sa.ForeignKey("organisations.id"), primary_key=True),
        sa.Column("product_id", BIG, primary_key=True),
        *(sa.Column(name, sa.Text(), primary_key=True) for name in KEY[3:]),
        sa.Column("lot_id", BIG, primary_key=True),
        *(sa.Column(name, BIG, nullable=False) for name in AMOUNTS),
    )
    return lots, books


def lots_by_organisation() -> defaultdict[int, list[Lot]]:
    """Credit that was taken back comes from its own payment's lot, and then from the newest."""
    lots: defaultdict[int, list[Lot]] = defaultdict(list)
    by_note: dict[str, Lot] = {}
    for line in op.get_bind().execute(sa.text(ADDED_AND_TAKEN)).all():
        its = lots[line.organisation_id]
        if line.amount > 0:
            whole = {"credits": line.amount, "unused": line.amount, "taken_back": 0}
            paid = {"price": line.price, "currency": line.currency, "tax": 0, "note": line.note}
            its.append({"id": line.id, "organisation_id": line.organisation_id, **whole, **paid})
            by_note[f"For {line.reference}"] = its[-1]
            continue
        refunded = by_note.get(line.note) if line.reason == "payment_refunded" else None
        newest_first = sorted(its, key=lambda lot: (lot is not refunded, -lot["id"]))
        for lot, credits in take(newest_first, -line.amount):
            lot["taken_back"] += credits
    return lots


def take(lots: Iterable[Lot], credits: int) -> Iterator[tuple[Lot, int]]:
    for lot in lots:
        if taken := min(credits, lot["unused"]):
            lot["unused"], credits = lot["unused"] - taken, credits - taken
            yield lot, taken
        if not credits:
            return


def in_steps(table: str, texts: str, country: str) -> Iterator[Sequence[sa.Row[Any]]]:
    query = sa.text(f"""
        SELECT booked_in, organisation_id, coalesce(product_id, 0),
            coalesce(provider, '') AS account, {country}, {CATEGORY}, '',
            id, {texts} AS texts, segments,
            CASE WHEN paid_from = 'credit' AND NOT waived THEN credits ELSE 0 END AS credits
        FROM {table} WHERE {IS_BOOKED} AND id > :after ORDER BY id LIMIT {STEP}
    """)
    after = 0
    while rows := op.get_bind().execute(query, {"after": after}).all():
        yield rows
        after = rows[-1].id


def enter(
    row: sa.Row[Any], purse: Purse, books: dict[tuple[Any, ...], Counter[str]]
) -> dict[str, Any]:
    key = row[: len(KEY)]
    shares = purse.draw(row.credits, is_logged=row.account == "log")
    books[*key, next(iter(shares), 0)].update(texts=row.texts, segments=row.segments)
    for lot_id, credits in shares.items():
        books[*key, lot_id]["credits"] += credits
    return {"id": row.id, "lots": " ".join(f"{id_}:{credits}" for id_, credits in shares.items())}
