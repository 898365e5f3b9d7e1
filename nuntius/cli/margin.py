"""The month's margin, and the exchange rates that it needs."""

from typing import get_args

import click

from nuntius.cli import margin_output
from nuntius.cli.common import Answer, Record, actor, fields, in_app
from nuntius.fields import checked
from nuntius.reporting.margin import rates, report
from nuntius.reporting.margin.entries import By
from nuntius.reporting.margin.rates import NewRate, Pair, Rate
from nuntius.reporting.margin.report import Asked

rate = click.Group("rate", help="Exchange rates for the report, each for one month.")
month_option = click.option("--month", metavar="YYYY-MM", help="This month, if left out.")


def _asked(**given: str | None) -> Asked:
    return checked(Asked, **{name: value for name, value in given.items() if value is not None})


@click.command("report")
@month_option
@click.option(
    "--by", type=click.Choice(get_args(By), case_sensitive=False), help="By client, if left out."
)
@in_app
def show_report(**given: str | None) -> Answer:
    """Show what a month's texts cost and earned, and the margin."""
    made = report.of(_asked(**given))
    as_json = click.get_current_context().params["as_json"]
    return margin_output.as_record(made) if as_json else margin_output.as_text(made)


def _shown(stored: Rate) -> Record:
    return fields(stored, "month", "base", "quote", "rate")


# Or a negative rate would be called an unknown option.
@rate.command("set", context_settings={"ignore_unknown_options": True})
@click.argument("month")
@click.argument("base")
@click.argument("quote")
@click.argument("rate")
@in_app
def set_rate(**given: str) -> Answer:
    """Say that one BASE was worth RATE of QUOTE, as in `2027-01 USD GHS 15.20`.

    It replaces that month's rate between the two, whichever way round that was given.
    """
    return _shown(rates.set_rate(checked(NewRate, **given), actor()))


@rate.command("remove")
@click.argument("month")
@click.argument("base")
@click.argument("quote")
@in_app
def remove_rate(**given: str) -> Answer:
    """Remove a month's rate. Its report then shows those currencies apart."""
    pair = checked(Pair, **given)
    rates.remove(pair, actor())
    return f"The rate between {pair.base} and {pair.quote} for {pair.month} is removed."


@rate.command("list")
@click.option("--month", metavar="YYYY-MM", help="Only that month's.")
@in_app
def list_rates(month: str | None) -> Answer:
    """List the rates, the latest month first."""
    only = None if month is None else _asked(month=month).month
    return [_shown(each) for each in rates.every(only)]


COMMANDS = [rate, show_report]
