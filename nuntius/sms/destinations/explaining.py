"""What would happen to a text to one number, worked out by the code that sends and charges."""

from dataclasses import dataclass

from nuntius.content import numbers
from nuntius.content.money import Money
from nuntius.content.numbers import Number
from nuntius.dispatch import routing
from nuntius.dispatch.accounts import ProviderAccount
from nuntius.errors import Invalid
from nuntius.identity.organisations import Organisation
from nuntius.outbox.lines import Line
from nuntius.sms import providers
from nuntius.sms.destinations import choosing, costs, prices, routes
from nuntius.sms.destinations.routes import Kind, Route
from nuntius.sms.pumping import countries
from nuntius.sms.senders.sender_names import Names

_ANY_PRODUCT = 1  # only a product's texts may go under the company's name, and most are a product's


@dataclass(frozen=True)
class Candidate:
    """One account on the route."""

    account: ProviderAccount
    sender: str | None
    cost: Money | None  # of a segment
    is_chosen: bool


@dataclass(frozen=True)
class Explanation:
    to: Number
    route: Route | None
    candidates: list[Candidate]
    credits: int  # for each segment

    @property
    def outcome(self) -> str:
        chosen = next((it for it in self.candidates if it.is_chosen), None)
        if chosen is None:
            reason = "no_route" if providers.connected() else "no_provider"
            return f"It would fail as {reason}, since no route covers the number."
        if chosen.account.paused:
            return f"It would wait, since {chosen.account.name} is paused."
        if chosen.sender is None:
            return "It would fail as no_sender, since no account has a sender name for it."
        if chosen.account.resting_since:
            return f"It would wait for {chosen.account.name}, which is resting."
        return f"It would go by {chosen.account.name}, as “{chosen.sender}”."


def explain(typed: str, client: Organisation | None, kind: Kind) -> Explanation:
    """With no client, explain for one that has no routes, prices, settings or name of its own."""
    client_id = client.id if client else 0
    try:
        to = numbers.normalise(typed, countries.own(client_id, client.country if client else None))
    except numbers.BadNumber as error:
        raise Invalid(("number", str(error))) from None
    current, where = routes.current(), (to.e164, to.country)
    line = current.line_for(Line(client_id, _ANY_PRODUCT, routes.PRIORITIES[kind]), *where)
    chosen = routing.first_fit(line, choosing.accounts_for([line])[line])
    names, cost_list = Names([client_id]), costs.current()
    candidates = []
    for account in choosing.on_routes([line])[line]:
        cost, sender = (
            cost_list.estimate(account.name, *where, 1),
            names.for_line(account.name, line),
        )
        is_chosen = chosen is not None and chosen.id == account.id
        candidates.append(Candidate(account, sender, cost.money if cost else None, is_chosen))
    credits = prices.current(client).credits(to, 1)
    return Explanation(to, current.winner(line, *where), candidates, credits)
