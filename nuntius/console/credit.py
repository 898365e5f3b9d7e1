"""A client's ledger, and adding or taking credit by hand."""

from decimal import Decimal
from typing import get_args

from flask import Response, request
from wtforms import SelectField, StringField

from nuntius import settings
from nuntius.console.clients import render_client
from nuntius.console.routing import actor, route
from nuntius.content import money
from nuntius.credit import ledger, statements
from nuntius.credit.ledger import Adjustment, LedgerLine
from nuntius.identity import organisations, passwords
from nuntius.identity.organisations import Organisation
from nuntius.paging import Page
from nuntius.payments import packs
from nuntius.reporting import text_log
from nuntius.web import exports, redirect_to, render, words
from nuntius.web.formats import counted
from nuntius.web.forms import REQUIRED, Form, NumberField, options, password_again
from nuntius.web.readers import reader

_COLUMNS = {
    "When": "at",
    "Kind": "kind",
    "Credits": "amount",
    "Balance": "balance_after",
    "Text": "message",
    "Reason": "reason",
    "Note": "note",
    "By": "actor",
    "Payment": "payment",
}
_NO_PRICE = {"price": None, "currency": None}


class CreditForm(Form):
    by = NumberField("Credits", REQUIRED, description="To take credit, start with a minus: -500.")
    price = StringField(
        "Price of them all",
        description="Such as 50.00: what the client paid you, or what you paid back for credit that"
        " you take. With no price, added credit is a gift and earns nothing.",
        render_kw={"inputmode": "decimal"},
    )
    currency = SelectField(
        "Currency", choices=list(get_args(money.Currency)), validate_choice=False
    )
    reason = SelectField("Reason", REQUIRED, validate_choice=False)
    note = StringField("Note", REQUIRED, description="It stays in the ledger for good.")
    password = password_again()


@route("/client/<id:public_id>/credit", get="admin", post="admin")
def adjust_credit(public_id: str) -> Response:
    client, form = organisations.find(public_id), CreditForm(currency=packs.usual_currency())
    reasons = settings.current(client.id).credit_reasons
    form.reason.choices = options(
        {"": "Choose one"} | {each: words.plain(each) for each in reasons}
    )
    if form.validate_on_submit():
        with form.refusals():
            is_priced = (form.price.data or "").strip()  # a currency is always chosen
            adjustment = form.read(Adjustment, **({} if is_priced else _NO_PRICE))
            passwords.confirm(reader(), form.password.data or "")
            done = _adjust(client, adjustment)
            return redirect_to(".client_ledger", done, public_id=public_id)
    credit = ledger.credit_of(client.id)
    return render("console/clients/credit.html", client=client, credit=credit, form=form)


def _adjust(client: Organisation, adjustment: Adjustment) -> str:
    line = ledger.adjust(client, adjustment, actor())
    done = f"{'Added' if adjustment.by > 0 else 'Took'} {counted(abs(line.amount), 'credit')}"
    if line.amount != adjustment.by:
        done += ", which was all there was"
    if paid := adjustment.paid:
        price, each = (
            money.written(paid.subunits, paid.currency),
            money.for_each(paid.subunits, paid.currency, abs(line.amount)),
        )
        done += f" for {price}{' paid back' if line.amount < 0 else ''}, which is {each} a credit"
    elif line.amount > 0:
        done += " as a gift"
    return f"{done}. The balance is {line.balance_after:,}."


@route("/client/<id:public_id>/ledger", get="staff")
def client_ledger(public_id: str) -> Response:
    client = organisations.find(public_id)
    page = _lines(client, request.args.get("cursor"))
    recipients = text_log.recipients_of([line.message for line in page.data if line.message])
    return render_client("ledger.html", client, page=page, recipients=recipients)


@route("/client/<id:public_id>/ledger.csv", get="staff")
def export_ledger(public_id: str) -> Response:
    client = organisations.find(public_id)
    lines = exports.every(lambda cursor: _lines(client, cursor))
    rows = ([*(getattr(line, name) for name in _COLUMNS.values()), *_price(line)] for line in lines)
    return exports.download(f"ledger-{client.name}.csv", [*_COLUMNS, "Price", "Currency"], rows)


def _price(line: LedgerLine) -> tuple[Decimal | None, str | None]:
    """Money that was paid back is negative, so that the column adds up."""
    if line.price is None:
        return None, None
    return money.in_units(line.price).copy_sign(line.amount), line.currency


def _lines(client: Organisation, cursor: str | None) -> Page[LedgerLine]:
    return statements.lines(client, cursor, without_texts=request.args.get("only") == "changes")
