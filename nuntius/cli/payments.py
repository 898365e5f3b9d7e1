"""Packs, gateways and payments."""

from itertools import islice
from pathlib import Path

import click

from nuntius.cli.common import (
    Answer,
    Record,
    actor,
    ask_for,
    client_named,
    client_option,
    count_option,
    csv_file,
    fields,
    in_app,
    key_values,
)
from nuntius.content import money
from nuntius.errors import Conflict
from nuntius.fields import checked
from nuntius.payments import decisions, following, gateways, packs, records
from nuntius.payments.decisions import Confirmation, Resolution
from nuntius.payments.gateways import Connection
from nuntius.payments.packs import NewPack, Pack
from nuntius.payments.records import Payment
from nuntius.reporting import payment_export
from nuntius.reporting.payment_export import Period
from nuntius.web import exports

pack = click.Group("pack", help="The packs of credit that are on sale.")
gateway = click.Group("gateway", help="The ways to pay.")
payment = click.Group("payment", help="Payments, each named by its ID or its reference.")
note_option = click.option("--note", required=True, help="Kept with the payment, for staff.")


def _pack_shown(record: Pack) -> Record:
    shown_as = money.written(record.price, record.currency)
    return fields(record, "public_id", "credits", "price", "currency") | {"shown_as": shown_as}


@pack.command("add")
@click.option("--credits", type=int, required=True, help="How many credits the pack gives.")
@click.option("--price", type=int, required=True, help="In subunits: GHS 50.00 is 5000.")
@click.option("--currency", default="GHS", show_default=True, help="The currency of the price.")
@in_app
def add_pack(**given: object) -> Answer:
    """Put a pack on sale, in place of any of the same size and currency."""
    return _pack_shown(packs.add(checked(NewPack, **given), actor()))


@pack.command("withdraw")
@click.argument("public_id")
@in_app
def withdraw_pack(public_id: str) -> Answer:
    """Take a pack off sale. Payments that have started keep their price."""
    packs.withdraw(packs.find(public_id), actor())
    return f"{public_id} is no longer on sale."


@pack.command("list")
@in_app
def list_packs() -> Answer:
    """List the packs on sale."""
    return [_pack_shown(each) for each in packs.on_sale()]


def _gateway_shown(driver: str) -> Record:
    stored = gateways.connected().get(driver)
    return {
        "driver": driver,
        "offered": driver in gateways.offered(),
        "webhook_url": gateways.webhook_url() if driver == gateways.PAYSTACK else None,
        "last_error": stored and stored.last_error,
    }


@gateway.command("connect")
@click.argument("driver")
@click.option("--set", "pairs", multiple=True, metavar="KEY=VALUE", help="Paystack: secret_key.")
@click.option("--base-url", help="In place of the gateway's own address.")
@in_app
def connect(driver: str, pairs: tuple[str, ...], base_url: str | None) -> Answer:
    """Connect a gateway, or update it. Asks for a secret that is left out."""
    given = key_values(pairs)
    given |= {each.name: ask_for(each) for each in gateways.missing_fields(driver, given)}
    gateways.connect(driver, checked(Connection, credentials=given, base_url=base_url), actor())
    return _gateway_shown(driver)


@gateway.command("pause")
@click.argument("driver")
@in_app
def pause(driver: str) -> Answer:
    """Stop offering it. Payments that have started are still followed."""
    gateways.pause(driver, True, actor())
    return _gateway_shown(driver)


@gateway.command("resume")
@click.argument("driver")
@in_app
def resume(driver: str) -> Answer:
    """Offer it again."""
    gateways.pause(driver, False, actor())
    return _gateway_shown(driver)


@gateway.command("list")
@in_app
def list_gateways() -> Answer:
    """Show each gateway, and whether members are offered it."""
    return [_gateway_shown(each) for each in sorted({*gateways.connected(), gateways.MANUAL})]


def _payment_shown(record: Payment) -> Record:
    terms = ("gateway", "credits", "price", "currency", "state", "receipt", "created_at")
    outcome = fields(record, "paid_amount", "paid_currency", "returned")
    outcome |= fields(record, "credits_added", "credits_taken")
    outcome |= {"disputed": record.is_disputed, "detail": record.explanation}
    client = {"client": record.organisation.public_id}
    return fields(record, "public_id", "reference") | client | fields(record, *terms) | outcome


@payment.command("list")
@client_option
@click.option("--waiting", is_flag=True, help="Only those that need staff, oldest first.")
@count_option
@in_app
def list_payments(client: str | None, waiting: bool, count: int) -> Answer:
    """List payments."""
    owner = client_named(client)
    newest_first = exports.every(lambda cursor: records.page(owner, cursor))
    found = records.needing_staff() if waiting else newest_first
    owned = (each for each in found if owner in (None, each.organisation))
    return [_payment_shown(each) for each in islice(owned, count)]


@payment.command("export")
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--month", metavar="YYYY-MM", help="Only those paid in it.")
@in_app
def export_payments(file: Path, month: str | None) -> Answer:
    """Write payments, with their receipts' taxes, to a CSV file."""
    header, rows = payment_export.table(checked(Period, month=month))
    with csv_file(file) as out:
        exports.write(out, header, rows)
    return f"Wrote {file}."


@payment.command("confirm")
@click.argument("name")
@note_option
@click.option("--amount", type=int, help="What arrived, in subunits, if it is not the price.")
@click.option("--credits", type=int, help="To add, in place of what the amount pays for.")
@in_app
def confirm(name: str, **given: object) -> Answer:
    """Accept a manual or a held payment: add its credit, and issue a receipt."""
    found = records.find_for_staff(name)
    decisions.confirm(found.reference, checked(Confirmation, **given), actor())
    return _payment_shown(found)


@payment.command("cancel")
@click.argument("name")
@in_app
def cancel(name: str) -> Answer:
    """Stop waiting for a manual payment. It can still be confirmed if the money comes."""
    found = records.find_for_staff(name)
    decisions.cancel(found.reference, actor())
    return _payment_shown(found)


@payment.command("check")
@click.argument("name")
@in_app
def check(name: str) -> Answer:
    """Ask the gateway about a payment now, however old it is."""
    found = records.find_for_staff(name)
    if silence := following.ask(found):
        raise Conflict(silence)
    return _payment_shown(found)


@payment.command("resolve")
@click.argument("name")
@note_option
@click.option("--take-back", type=int, metavar="CREDITS", help="For money that went back.")
@in_app
def resolve(name: str, **given: object) -> Answer:
    """Record that a held, refunded or disputed payment is dealt with."""
    found = records.find_for_staff(name)
    decisions.resolve(found.reference, checked(Resolution, **given), actor())
    return _payment_shown(found)
