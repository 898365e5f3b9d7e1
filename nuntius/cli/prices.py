"""What clients pay for a segment, and what it costs the Service."""

import click

from nuntius.cli.common import (
    NUMBER,
    Answer,
    Record,
    account_argument,
    actor,
    client_named,
    client_option,
    in_app,
)
from nuntius.cli.routes import destination_argument
from nuntius.fields import checked
from nuntius.sms import providers
from nuntius.sms.destinations import costs, prices
from nuntius.sms.destinations.costs import NewCost, SegmentCost
from nuntius.sms.destinations.prices import NewPrice, Price, Priced

price = click.Group("price", help="What clients pay for each segment, in credits.")


def _shown(stored: Price) -> Record:
    client = stored.organisation and stored.organisation.public_id
    return {"destination": stored.destination, "client": client, "credits": stored.credits}


# Without `ignore_unknown_options`, a negative price would be reported as an unknown option.
@price.command("set", context_settings={"ignore_unknown_options": True})
@destination_argument
@click.argument("credits", type=NUMBER)
@client_option
@in_app
def set_price(client: str | None, **given: object) -> Answer:
    """Price a prefix (+23324), a country (GH) or any. Texts already accepted keep their price."""
    return _shown(prices.set_price(checked(NewPrice, **given), client_named(client), actor()))


@price.command("remove")
@destination_argument
@client_option
@in_app
def remove_price(destination: str, client: str | None) -> Answer:
    """Remove a price. With none that covers it, a segment is one credit."""
    destination = checked(Priced, destination=destination).destination
    prices.remove(destination, client_named(client), actor())
    return f"The price for {destination} is removed."


@price.command("list")
@click.option("--client", metavar="ORG", help="As it applies to one organisation.")
@in_app
def list_prices(client: str | None) -> Answer:
    """List the Service's prices, and then each client's own."""
    if client is None:
        return [_shown(each) for each in prices.every()]
    entries = prices.current(client_named(client)).entries()
    return [{"destination": it, "client": client, "credits": entries[it]} for it in entries]


def _cost_shown(cost: SegmentCost) -> Record:
    currency, amount = str(cost.money).replace(",", "").split()
    where = {"account": cost.account, "destination": cost.destination}
    return where | {"price": amount, "currency": currency}


@click.command("cost")
@account_argument
@click.argument("destination", required=False)
@click.option("--price", metavar="AMOUNT", help="Of one segment, such as 0.032.")
@click.option("--currency", help="Such as GHS.")
@click.option("--remove", is_flag=True, help="The cost is no longer known.")
@in_app
def cost(name: str, destination: str | None, remove: bool, **given: str | None) -> Answer:
    """Say what a segment costs the Service at an account. With no destination, list its costs."""
    typed = {option: value for option, value in given.items() if value is not None}
    if destination is None and not (typed or remove):
        return [_cost_shown(each) for each in costs.of_account(providers.find(name).name)]
    if destination is None or (remove and typed):
        raise click.UsageError("Give a destination, and either --price and --currency or --remove.")
    if remove:
        destination = checked(Priced, destination=destination).destination
        costs.remove(name, destination, actor())
        return f"The cost of {destination} at {name} is removed."
    new = checked(NewCost, destination=destination, **typed)
    return _cost_shown(costs.set_cost(name, new, actor()))
