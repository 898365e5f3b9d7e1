"""Paying for texts, all or none: within the limit, from the allowance, and else from credit."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from nuntius.callers import Client
from nuntius.credit import counters, ledger, pretend
from nuntius.credit.ledger import Cost
from nuntius.reasons import TurnedDownReason

PaidFrom = Literal["allowance", "credit"]


@dataclass(frozen=True)
class TurnedDown:
    reason: TurnedDownReason
    detail: str


SUSPENDED = TurnedDown("suspended", "This organisation's sending is suspended.")


@dataclass(frozen=True)
class Allowance:
    included: int
    used: int

    @property
    def left(self) -> int:
        return max(0, self.included - self.used)


@dataclass(frozen=True)
class Estimate:
    from_allowance: int
    from_credit: int
    allowance_left: int
    credit_left: int
    turned_down: TurnedDown | None


@dataclass(frozen=True)
class Paid:
    """How a text was paid for, which is where its cost goes back to."""

    cost: Cost
    organisation_id: int
    product_id: int | None
    month: str
    paid_from: PaidFrom | None


def is_charged(client: Client) -> bool:
    return client.settings.charge_texts or pretend.pays_for_all(client)


def allowance_of(client: Client, month: str) -> Allowance:
    if client.product_id is None or pretend.pays_for_all(client):
        return Allowance(0, 0)
    return Allowance(
        client.texts_a_month, counters.allowance_used(client.id, client.product_id, month)
    )


def charge_each(
    client: Client, month: str, costs: Sequence[Cost]
) -> Sequence[PaidFrom | TurnedDown | None]:
    """`charge` for texts that are paid for or turned down one by one, in order."""
    if len(costs) > 1:
        together = charge(client, month, costs, warns_if_refused=False)
        if not isinstance(together, TurnedDown):
            return together
    alone = (charge(client, month, [cost]) for cost in costs)
    return [paid if isinstance(paid, TurnedDown) else paid[0] for paid in alone]


def charge(
    client: Client, month: str, costs: Sequence[Cost], *, warns_if_refused: bool = True
) -> Sequence[PaidFrom | None] | TurnedDown:
    """Returns what paid for each text. Call it in the transaction that keeps them."""
    if client.settings.suspended:
        return SUSPENDED
    counted = counters.count_texts(client.id, month, len(costs)) - len(costs)
    paid = _past_limit(client, counted, len(costs)) or _pay(client, month, costs, warns_if_refused)
    if isinstance(paid, TurnedDown):
        counters.uncount_texts(client.id, month, len(costs))
    return paid


def _pay(
    client: Client, month: str, costs: Sequence[Cost], warns_if_refused: bool
) -> Sequence[PaidFrom | None] | TurnedDown:
    if not is_charged(client):
        return [None] * len(costs)
    left = allowance_of(client, month).left if client.texts_a_month else 0
    sources = _sources(costs, left)
    on_credit = [cost for cost, source in zip(costs, sources, strict=True) if source == "credit"]
    if on_credit and not ledger.spend(client.id, on_credit, client.settings.credit_low):
        if warns_if_refused:
            ledger.warn_of_refusal(client.id, on_credit, client.settings.credit_low)
        return _no_credit(_total(on_credit), ledger.credit_of(client.id))
    if client.product_id and (from_allowance := _total(costs) - _total(on_credit)):
        counters.use_allowance(client.id, client.product_id, month, from_allowance)
    return sources


def estimate(client: Client, month: str, costs: Sequence[Cost]) -> Estimate:
    """What `charge` would do now. It keeps and locks nothing."""
    allowance, credit = allowance_of(client, month).left, ledger.credit_of(client.id)
    taken: Counter[PaidFrom] = Counter()
    if is_charged(client):
        for cost, source in zip(costs, _sources(costs, allowance), strict=True):
            taken[source] += cost.credits
    turned_down = (
        (SUSPENDED if client.settings.suspended else None)
        or _past_limit(client, counters.texts_counted(client.id, month), len(costs))
        or (_no_credit(taken["credit"], credit) if taken["credit"] > credit else None)
    )
    if turned_down is None:
        allowance, credit = allowance - taken["allowance"], credit - taken["credit"]
    return Estimate(taken["allowance"], taken["credit"], allowance, credit, turned_down)


def give_back(failed: Sequence[Paid]) -> None:
    """Undo `charge` for failed or waived texts, taking locks in the order that it does."""
    by_organisation: defaultdict[int, list[Paid]] = defaultdict(list)
    for paid in failed:
        by_organisation[paid.organisation_id].append(paid)
    for organisation_id in sorted(by_organisation):
        _give_back_to(organisation_id, by_organisation[organisation_id])


def _give_back_to(organisation_id: int, failed: Sequence[Paid]) -> None:
    for month, count in sorted(Counter(paid.month for paid in failed).items()):
        counters.uncount_texts(organisation_id, month, count)
    allowances: Counter[tuple[int, str]] = Counter()
    for paid in failed:
        if paid.paid_from == "allowance" and paid.product_id:
            allowances[paid.product_id, paid.month] += paid.cost.credits
    for allowance, credits in sorted(allowances.items()):
        counters.restore_allowance(organisation_id, *allowance, credits)
    if on_credit := [paid.cost for paid in failed if paid.paid_from == "credit"]:
        ledger.give_back(organisation_id, on_credit)


def _sources(costs: Sequence[Cost], allowance_left: int) -> list[PaidFrom]:
    """Whether the allowance or credit pays for each text. A text is never split between them."""
    sources: list[PaidFrom] = []
    for cost in costs:
        if cost.credits <= allowance_left:
            allowance_left -= cost.credits
            sources.append("allowance")
        else:
            sources.append("credit")
    return sources


def _total(costs: Sequence[Cost]) -> int:
    return sum(cost.credits for cost in costs)


def _past_limit(client: Client, counted: int, asked: int) -> TurnedDown | None:
    limit = client.settings.texts_limit
    if limit is None or counted + asked <= limit:
        return None
    return TurnedDown(
        "over_limit",
        f"The monthly limit on texts is {limit:,}, with {max(0, limit - counted):,} left,"
        f" and this needs {asked:,}.",
    )


def _no_credit(needed: int, credit: int) -> TurnedDown:
    return TurnedDown("no_credit", f"The credit left is {credit:,}, and this needs {needed:,}.")
