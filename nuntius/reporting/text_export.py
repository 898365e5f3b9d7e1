"""Texts as a spreadsheet, with what it takes to check a provider's invoice."""

from collections.abc import Iterator, Sequence

from sqlalchemy import func, select

from nuntius.content import money
from nuntius.database import db, run
from nuntius.identity import twins
from nuntius.identity.organisations import Organisation
from nuntius.identity.products import Product
from nuntius.reporting.margin.entries import MAY_BE_BILLED
from nuntius.sms.messages import Message
from nuntius.sms.trials.records import Trial

IDS_AT_A_TIME = 5000

HEADER = (
    *("ID", "Accepted", "Client", "Number", "State", "Reason", "Detail", "Text", "Segments"),
    *("Paid from", "Provider", "Sender", "Handed over", "Settled", "Reference", "Correlation ID"),
    *("Account", "Provider's ID", "Country", "Product", "Credits", "Credits used"),
    *("Cost", "Currency", "Cost is an estimate", "Month of the report"),
)

Line = tuple[object, ...]


def lines_of(texts: Sequence[Message]) -> list[Line]:
    owners = Organisation.id.in_({text.organisation_id for text in texts})
    named = select(Organisation.id, Organisation.name).where(owners)
    clients: dict[int, str] = dict(run(named).all())
    products: dict[int, str] = dict(run(select(Product.id, Product.code)).all())
    return [
        _line(text, clients[text.organisation_id], products.get(text.product_id or 0))
        for text in texts
    ]


def in_the_books(month: str, account: str | None) -> Iterator[Line]:
    """A month's texts, oldest first, then its trials. `account` is None for all, "" for unknown.

    An index for this would slow sending. So it walks the table once, in short steps whose cost does
    not depend on how rare these texts are or on what the planner expects.
    """
    live = select(Message).where(twins.is_live(Message.organisation_id))
    wanted = live.filter_by(booked_in=month).order_by(Message.id)
    if account is not None:
        wanted = wanted.where(func.coalesce(Message.provider, "") == account)
    start, last = _first_id_from(0), run(select(func.max(Message.id))).scalar() or 0
    while start is not None and start <= last:
        end = start + IDS_AT_A_TIME
        if texts := db.session.scalars(wanted.where(Message.id >= start, Message.id < end)).all():
            yield from lines_of(texts)
        start = _first_id_from(end)
    tried = select(Trial).where(Trial.month == month, MAY_BE_BILLED).order_by(Trial.id)
    trials = db.session.scalars(tried if account is None else tried.filter_by(account=account))
    yield from [_line_of_trial(trial) for trial in trials]


def _first_id_from(least: int) -> int | None:
    return run(select(func.min(Message.id)).where(Message.id >= least)).scalar()


def _line(text: Message, client: str, product: str | None) -> Line:
    cost = None if text.cost is None else money.from_millionths(text.cost)
    is_estimate = None if text.cost is None else not text.cost_is_reported
    return (
        *(text.public_id, text.created_at, client, text.recipient),
        *(text.shown_as, text.reason, text.detail, text.text, text.segments),
        *(text.paid_from, text.provider, text.sender, text.handed_at, text.settled_at),
        *(text.reference, text.correlation_id),
        *(text.provider, text.provider_id, text.country, product),
        *(text.credits, text.credits if text.lots else 0),
        *(cost, text.cost_currency, is_estimate, text.booked_in),
    )


def _line_of_trial(trial: Trial) -> Line:
    known = {
        "ID": trial.public_id,
        "Accepted": trial.started_at,
        "Handed over": trial.handed_at,
        "Number": f"…{trial.last_digits}",
        "Detail": "A trial of the account.",
        "Provider": trial.account,
        "Account": trial.account,
        "Provider's ID": trial.provider_id,
        "Country": trial.country,
        "Segments": trial.segments,
        "Credits": 0,
        "Credits used": 0,
        "Cost": trial.charge and trial.charge.money.amount,
        "Currency": trial.cost_currency,
        "Month of the report": trial.month,
    }
    return tuple(known.get(heading) for heading in HEADER)
