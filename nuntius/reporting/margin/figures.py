"""What some texts add up to."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from functools import cached_property
from operator import attrgetter
from typing import get_args

from nuntius.reporting.margin.amounts import Amounts, at_price
from nuntius.reporting.margin.entries import Category, Entry
from nuntius.reporting.margin.rates import Exchange, Rate

CATEGORIES: tuple[Category, ...] = get_args(Category)
USUAL: tuple[Category, ...] = ("sold", "allowance", "code", "resend", "unknown")


class Figures:
    """Each is worked out when it is first asked for, since a page shows few of a report's rows."""

    def __init__(self, entries: Sequence[Entry], exchange: Exchange) -> None:
        self._entries, self._exchange = entries, exchange

    @cached_property
    def texts(self) -> int:
        return sum(it.texts for it in self._entries)

    @cached_property
    def segments(self) -> int:
        return sum(it.segments for it in self._entries)

    @cached_property
    def credits(self) -> int:
        return sum(it.credits for it in self._entries)

    @cached_property
    def gift_credits(self) -> int:
        return sum(it.credits for it in self._entries if it.lot_currency is None)

    @cached_property
    def texts_without_cost(self) -> int:
        return sum(it.texts for it in self._entries if not it.cost_currency)

    @cached_property
    def cost(self) -> Amounts:
        """The cost, in the currencies that the providers bill in."""
        millionths: Counter[str] = Counter()
        for it in self._entries:
            millionths[it.cost_currency] += it.cost
        return Amounts((currency, Fraction(sum_, 10**6)) for currency, sum_ in millionths.items())

    @cached_property
    def earnings(self) -> Amounts:
        """The earnings, in the currencies that the clients paid in."""
        return self._share_of_lots(attrgetter("lot_price"))

    @cached_property
    def tax(self) -> Amounts:
        """The tax within the earnings. The Service only collects it, so it is not margin."""
        return self._share_of_lots(attrgetter("lot_tax"))

    def _share_of_lots(self, amount_of: Callable[[Entry], int]) -> Amounts:
        used: Counter[tuple[str, int, int]] = Counter()
        for it in self._entries:
            if it.lot_currency and (amount := amount_of(it)):
                used[it.lot_currency, amount, it.lot_credits] += it.credits
        return Amounts((code, at_price(credits, *lot)) for (code, *lot), credits in used.items())

    @cached_property
    def converted_cost(self) -> Amounts:
        return self._exchange.convert(self.cost)

    @cached_property
    def converted_earnings(self) -> Amounts:
        return self._exchange.convert(self.earnings)

    @cached_property
    def converted_tax(self) -> Amounts:
        return self._exchange.convert(self.tax)

    @cached_property
    def margin(self) -> Amounts | None:
        """None if it would take a rate that the month lacks. See `margin_is_whole` too."""
        earnings, cost = self.converted_earnings, self.converted_cost
        if len(earnings.currencies | cost.currencies) > 1:
            return None
        return earnings - self.converted_tax - cost

    @property
    def margin_is_whole(self) -> bool:
        """A margin that leaves out some texts' cost is only the most that it can be."""
        return self.margin is not None and not self.texts_without_cost

    @property
    def is_a_loss(self) -> bool:
        return any(amount < 0 for _, amount in self.margin or ())

    @property
    def currencies(self) -> set[str]:
        return self.earnings.currencies | self.cost.currencies

    @cached_property
    def categories(self) -> dict[Category, "Figures"]:
        """The usual ones, and then any other that has texts."""
        parts = defaultdict(list)
        for it in self._entries:
            parts[it.category].append(it)
        shown = [*USUAL, *(name for name in CATEGORIES if name in parts)]
        return {name: Figures(parts[name], self._exchange) for name in shown}


def exchange_for(entries: Iterable[Entry], rates: Sequence[Rate]) -> Exchange:
    """Into the currency that most of the credit was bought in, unless only another has every rate.

    With no earnings, it is the one that most texts cost. With no money at all, it is empty.
    """
    credits: Counter[str] = Counter()
    texts: Counter[str] = Counter()
    for it in entries:
        if it.lot_currency and it.lot_price and it.credits:
            credits[it.lot_currency] += it.credits
        if it.cost:
            texts[it.cost_currency] += it.texts
    in_use = sorted({*credits, *texts}, key=lambda code: (-credits[code], -texts[code], code))
    exchanges = [Exchange(currency, rates) for currency in in_use or [""]]
    return next((each for each in exchanges if not each.lacks(in_use)), exchanges[0])
