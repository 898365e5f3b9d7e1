"""The demo's two accounts, with routes, costs and prices. Their driver is `log`, so nothing leaves.

Nigeria has no price or route of its own, so that a newcomer can give it one.
"""

from collections.abc import Iterable
from decimal import Decimal

from nuntius import editions
from nuntius.database import db
from nuntius.fields import checked
from nuntius.identity.organisations import Organisation
from nuntius.reporting.margin import rates
from nuntius.reporting.margin.rates import NewRate
from nuntius.sms import connecting
from nuntius.sms.connecting import Connection
from nuntius.sms.destinations import costs, prices, route_changes
from nuntius.sms.destinations.costs import NewCost, SegmentCost
from nuntius.sms.destinations.prices import NewPrice
from nuntius.sms.destinations.routes import Scope
from nuntius.sms.senders import sender_requests

COMPANY = "Nuntius"
AT_HOME, ABROAD = "log", "second"
# History takes the same routes at the same costs, but under made-up names, because whatever a
# `log` account has carried is counted as logged and not as delivered.
IN_HISTORY = {AT_HOME: "accra-sms", ABROAD: "worldwide"}

_ROUTES = {"any": [AT_HOME, ABROAD], "GB": [ABROAD], "TG": [ABROAD], "US": [ABROAD]}
_PRICES = {"GB": 12, "US": 3}
# Togo has none, to show how a cost that is not known is reported.
_COSTS = {
    (AT_HOME, "GHS"): {"GH": "0.032", "+23355": "0.029", "NG": "0.18"},
    (ABROAD, "USD"): {"GH": "0.0035", "NG": "0.011", "GB": "0.034", "US": "0.0083"},
}


@editions.changing()
def set_up(actor: str) -> None:
    for name in (AT_HOME, ABROAD):
        connecting.connect(connecting.target("log", name), Connection(), actor)
    register(COMPANY, None, actor)
    for destination, names in _ROUTES.items():
        route_changes.set_route(Scope(destination), names, actor)
    for destination, credits in _PRICES.items():
        prices.set_price(NewPrice(destination=destination, credits=credits), None, actor)
    for (name, currency), listed in _COSTS.items():
        for destination, price in listed.items():
            cost = checked(NewCost, destination=destination, price=price, currency=currency)
            costs.set_cost(name, cost, actor)
            same = {"destination": destination, "millionths": cost.price, "currency": currency}
            db.session.add(SegmentCost(account=IN_HISTORY[name], **same))


def give_rates(months: Iterable[str], actor: str) -> None:
    """The dollar gains ten pesewas a month."""
    for place, month in enumerate(sorted(months)):
        rate = Decimal("15.10") + place * Decimal("0.10")
        rates.set_rate(checked(NewRate, month=month, base="USD", quote="GHS", rate=rate), actor)


def register(sender: str, client: Organisation | None, actor: str) -> None:
    for name in (AT_HOME, ABROAD):
        sender_requests.enter(name, sender, client, "registered", actor)
