"""The month's margin, and the exchange rates that it needs."""

from pathlib import Path
from typing import get_args

import click

from nuntius.cli import margin_output
from nuntius.cli.common import (
    FILE,
    Answer,
    Record,
    account_argument,
    actor,
    csv_file,
    fields,
    in_app,
)
from nuntius.errors import NotFound
from nuntius.fields import checked
from nuntius.reporting import text_export
from nuntius.reporting.margin import export, rates, report
from nuntius.reporting.margin.entries import By
from nuntius.reporting.margin.rates import NewRate, Pair, Rate
from nuntius.reporting.margin.report import Asked
from nuntius.sms import providers
from nuntius.web import exports

rate = click.Group("rate", help="Exchange rates for the report, each for one month.")
month_option = click.option("--month", metavar="YYYY-MM", help="This month, if left out.")


def _asked(**given: str | None) -> Asked:
    return checked(Asked, **{name: value for name, value in given.items() if value is not None})


@click.command("report")
@month_option
@click.option(
    "--by", type=click.Choice(get_args(By), case_sensitive=False), help="By client, if left out."
)
@click.option("--export", "file", type=FILE, help="Write it to a CSV file instead.")
@in_app
def show_report(file: Path | None, **given: str | None) -> Answer:
    """Show what a month's texts cost and earned, and the margin."""
    made = report.of(_asked(**given))
    if file:
        with csv_file(file) as out:
            exports.write(out, *export.table(made))
        return f"Wrote {file}."
    as_json = click.get_current_context().params["as_json"]
    return margin_output.as_record(made) if as_json else margin_output.as_text(made)


@click.command("export")
@account_argument
@click.argument("file", type=FILE)
@month_option
@in_app
def export_texts(name: str, file: Path, month: str | None) -> Answer:
    """Write the texts that an account was handed in a month to a CSV file, to check its invoice."""
    if (account := providers.as_stored(name)) not in providers.as_they_stand():
        raise NotFound(f"There has never been an account called {name}.")
    lines = text_export.in_the_books(_asked(month=month).month, account)
    with csv_file(file) as out:
        exports.write(out, text_export.HEADER, lines)
    return f"Wrote {file}."


def _shown(stored: Rate) -> Record:
    return fields(stored, "month", "base", "quote", "rate")


# Without `ignore_unknown_options`, a negative rate would be reported as an unknown option.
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
