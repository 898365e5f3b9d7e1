"""Reading credit for pages. Nothing here counts rows, so a long ledger costs no more."""

from collections.abc import Collection

from sqlalchemy import select
from sqlalchemy.orm import aliased

from nuntius.accounts.organisations import Organisation
from nuntius.credit.counters import AllowanceUse, MonthlyCount
from nuntius.credit.ledger import Balance, LedgerLine
from nuntius.database import run
from nuntius.paging import Page, page_of


def lines(
    organisation: Organisation, cursor: str | None, *, without_texts: bool = False
) -> Page[LedgerLine]:
    query = select(LedgerLine).filter_by(organisation_id=organisation.id)
    if without_texts:
        # As a subquery it goes by the index on `message`, not through the client's every line.
        few = aliased(LedgerLine)
        query = query.where(LedgerLine.id.in_(select(few.id).where(few.message.is_(None))))
    return page_of(query, LedgerLine.id, cursor, newest_first=True)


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
