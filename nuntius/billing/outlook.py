"""How an organisation's credit stands, from running totals alone."""

from collections import Counter
from dataclasses import dataclass
from datetime import date, timedelta

from nuntius import clock, settings
from nuntius.credit import counters, ledger, statements
from nuntius.credit.charging import Allowance
from nuntius.identity import organisations
from nuntius.identity.organisations import Organisation
from nuntius.settings import Settings
from nuntius.sms import usage

DAYS = 30
FEWEST_DAYS = 7  # or a new client's first send would be taken for its daily rate


@dataclass(frozen=True)
class Outlook:
    in_force: Settings
    credit: int
    texts_this_month: int
    allowances: list[tuple[str, Allowance]]  # with the product's name
    used_by_day: dict[date, int]
    credit_a_day: float  # what the allowances do not cover

    @property
    def is_low(self) -> bool:
        return self.in_force.charge_texts and self.credit < max(self.in_force.credit_low, 1)

    @property
    def days_left(self) -> int | None:
        """None if credit is not being used."""
        return int(self.credit / self.credit_a_day) if self.credit_a_day else None


def of(organisation: Organisation) -> Outlook:
    today, month = clock.day_of(clock.now()), clock.month_of(clock.now())
    by_day = {today - timedelta(days=back): 0 for back in range(DAYS)}
    by_product: Counter[int] = Counter()
    for row in usage.client_paid(organisation, since=min(by_day)):
        by_day[row.day] = by_day.get(row.day, 0) + row.credits
        by_product[row.product_id] += row.credits
    subscriptions = organisations.subscriptions_of(organisation)
    included = Counter({each.product_id: each.texts_a_month for each in subscriptions})
    used = statements.allowances_used(organisation, month)
    first_use = min((day for day, credits in by_day.items() if credits), default=today)
    age = (today - min(first_use, clock.day_of(organisation.created_at))).days + 1
    days = min(max(age, FEWEST_DAYS), DAYS)
    return Outlook(
        settings.current(organisation.id),
        ledger.credit_of(organisation.id),
        counters.texts_counted(organisation.id, month),
        [
            (each.product.name, Allowance(each.texts_a_month, used.get(each.product_id, 0)))
            for each in subscriptions
        ],
        by_day,
        sum(max(0, n / days - included[product] / DAYS) for product, n in by_product.items()),
    )
