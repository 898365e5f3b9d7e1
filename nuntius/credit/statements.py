"""Reading credit for pages. Nothing here counts rows, so a long ledger costs no more."""

from collections.abc import Collection

from sqlalchemy import TextClause, select, text
from sqlalchemy.orm import aliased

from nuntius.credit.counters import AllowanceUse, MonthlyCount
from nuntius.credit.ledger import Balance, LedgerLine
from nuntius.database import db, run
from nuntius.identity.organisations import Organisation
from nuntius.paging import Page, cursor_at, page_of, position_of

ROWS_FOLDED = 25

_WALK = """
    WITH RECURSIVE walk (id, steps) AS (
        SELECT ({first}), 1
        UNION ALL
        SELECT ({next}), steps + 1 FROM walk JOIN ledger AS line ON line.id = walk.id
        WHERE line.organisation_id = :organisation AND steps < :most
    )
    SELECT id FROM walk WHERE id IS NOT NULL
"""
# Each step must be one seek in the index on both columns. Given the first form, PostgreSQL may
# go back through every organisation's lines by ID. Given the second, SQLite seeks on one column.
_UP_TO = {
    "sqlite": "organisation_id = :organisation AND id <= {}",
    "postgresql": "(organisation_id, id) <= (:organisation, {})",
}


def lines(
    organisation: Organisation, cursor: str | None, *, without_texts: bool = False
) -> Page[LedgerLine]:
    query = select(LedgerLine).filter_by(organisation_id=organisation.id)
    if without_texts:
        # A subquery uses the index on `message`, and so avoids reading all of the client's lines.
        few = aliased(LedgerLine)
        query = query.where(LedgerLine.id.in_(select(few.id).where(few.message.is_(None))))
    return page_of(query, LedgerLine.id, cursor, newest_first=True)


def folded(organisation: Organisation, cursor: str | None) -> Page[tuple[LedgerLine, int]]:
    """Lines and their amounts, newest first. A bulk send's run is one line with the run's total."""
    start = 2**63 - 1 if cursor is None else position_of(cursor)
    walk = {"organisation": organisation.id, "start": start, "most": ROWS_FOLDED + 1}
    ids = run(_ends_of_runs(db.engine.name), walk).scalars().all()
    walked = select(LedgerLine).where(LedgerLine.id.in_(ids))
    ends = [
        line
        for line in db.session.scalars(walked.order_by(LedgerLine.id.desc()))
        if line.organisation_id == organisation.id  # the last step may pass its first line
    ]
    balances = [*(line.balance_after for line in ends), 0]
    rows = [(line, balances[n] - balances[n + 1]) for n, line in enumerate(ends[:ROWS_FOLDED])]
    return Page(rows, cursor_at(ends[-1].id) if len(ends) > ROWS_FOLDED else None)


def _ends_of_runs(database: str) -> TextClause:
    newest = (
        f"SELECT id FROM ledger WHERE {_UP_TO[database]}"
        " ORDER BY organisation_id DESC, id DESC LIMIT 1"
    )
    before_line = "coalesce(line.before_run, line.id - 1)"
    return text(_WALK.format(first=newest.format(":start"), next=newest.format(before_line)))


def credit_of_each(organisation_ids: Collection[int]) -> dict[int, int]:
    query = select(Balance.organisation_id, Balance.credit)
    found = run(query.where(Balance.organisation_id.in_(organisation_ids)))
    return dict.fromkeys(organisation_ids, 0) | dict(found.all())


def texts_of_each(organisation_ids: Collection[int], month: str) -> dict[int, int]:
    query = select(MonthlyCount.organisation_id, MonthlyCount.texts).filter_by(month=month)
    found = run(query.where(MonthlyCount.organisation_id.in_(organisation_ids)))
    return dict.fromkeys(organisation_ids, 0) | dict(found.all())


def allowances_used(organisation: Organisation, month: str) -> dict[int, int]:
    """By the product's ID."""
    query = select(AllowanceUse.product_id, AllowanceUse.credits)
    found = run(query.filter_by(organisation_id=organisation.id, month=month))
    return dict(found.all())
