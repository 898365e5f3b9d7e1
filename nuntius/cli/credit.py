"""Credit."""

import click

from nuntius.cli.common import NUMBER, Answer, Record, actor, count_option, fields, in_app
from nuntius.content import money
from nuntius.credit import ledger
from nuntius.credit.ledger import Adjustment, LedgerLine
from nuntius.fields import checked
from nuntius.identity import organisations

credit = click.Group("credit", help="An organisation's prepaid credit.")
_LINE = ("at", "kind", "amount", "balance_after", "message", "payment", "reason", "note", "actor")


def _shown(line: LedgerLine) -> Record:
    paid = for_each = None
    if line.price and line.currency:
        paid = money.written(line.price, line.currency)
        for_each = money.for_each(line.price, line.currency, abs(line.amount))
    return fields(line, *_LINE) | {"paid": paid, "paid_per_credit": for_each}


@credit.command("adjust")
@click.argument("org")
@click.option("--by", type=NUMBER, required=True, help="Credits to add, or to take if negative.")
@click.option("--reason", required=True, metavar="CODE", help="One from `reasons.credit`.")
@click.option("--note", required=True, help="Why the credit changes. It is kept in the ledger.")
@click.option(
    "--price",
    metavar="AMOUNT",
    help="Paid, or paid back, for them all. In units, not subunits: 50.00. With none, a gift.",
)
@click.option("--currency", help="Of the price.")
@in_app
def adjust(org: str, **given: object) -> Answer:
    """Add or take credit by hand. With no price, taking more than there is takes what there is."""
    line = ledger.adjust(organisations.find(org), checked(Adjustment, **given), actor())
    return _shown(line)


@credit.command("ledger")
@click.argument("org")
@count_option
@in_app
def show_ledger(org: str, count: int) -> Answer:
    """Show the latest changes to an organisation's credit."""
    return [_shown(line) for line in ledger.latest_lines(organisations.find(org), count)]
