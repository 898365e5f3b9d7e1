"""Finding e-mails, whoever sent them. A list has a row for each recipient."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from contextlib import suppress
from datetime import date

from sqlalchemy import ColumnElement, func, or_, select, union_all
from sqlalchemy.orm import defer, raiseload

from nuntius.config import config
from nuntius.content import addresses
from nuntius.database import db, run
from nuntius.errors import NotFound
from nuntius.mail.emails import SHOWN_AS, Email, Recipient
from nuntius.paging import Page, page_of
from nuntius.reporting.scope import Scope, day_of_slot, slot_of


def counts(scope: Scope) -> Counter[str]:
    query = select(SHOWN_AS, func.count()).join_from(Recipient, Email).where(*_conditions(scope))
    return Counter({row[0]: row[1] for row in run(query.group_by(SHOWN_AS))})


def by_day(scope: Scope) -> dict[date, Counter[str]]:
    keys = (Email.created_at, SHOWN_AS)  # first, so that each time is read only once
    joined = select(*keys, func.count().label("recipients")).join_from(Email, Recipient)
    emails = joined.where(*_conditions(scope)).group_by(*keys).subquery().c
    slot = slot_of(emails.created_at)
    query = select(slot, emails.shown_as, func.sum(emails.recipients)).group_by(
        slot, emails.shown_as
    )
    days: defaultdict[date, Counter[str]] = defaultdict(Counter)
    zone = config().timezone
    for at, state, count in run(query).all():
        days[day_of_slot(at, zone)][state] += int(count)
    return days


def page(scope: Scope, state: str | None, cursor: str | None) -> Page[Recipient]:
    query = select(Recipient).join(Email).where(*_conditions(scope))
    if state:
        query = query.where(SHOWN_AS.in_([state]))
    return page_of(query, Recipient.id, cursor, newest_first=True)


def whole_emails(scope: Scope, cursor: str | None) -> Page[Email]:
    query = select(Email).where(scope.whose(Email.organisation_id))
    return page_of(query, Email.id, cursor, newest_first=True)


def emails_of(recipients: Iterable[Recipient]) -> dict[int, Email]:
    """The recipients' e-mails by ID, without their words or their other recipients."""
    query = select(Email).where(Email.id.in_({each.email_id for each in recipients}))
    words = (defer(column) for column in (Email.html, Email.text, Email.filling))
    light = query.options(*words, raiseload(Email.recipients))
    return {email.id: email for email in db.session.scalars(light)}


def find(public_id: str) -> Email:
    if email := db.session.scalar(select(Email).filter_by(public_id=public_id)):
        return email
    raise NotFound("There is no such e-mail.")


def _conditions(scope: Scope) -> list[ColumnElement[bool]]:
    conditions = [scope.whose(Email.organisation_id), *scope.on_its_days(Email.created_at)]
    if scope.term:
        conditions.append(_matches(scope.term))
    return conditions


def _matches(term: str) -> ColumnElement[bool]:
    address = term
    with suppress(addresses.BadAddress):
        address = addresses.normalise(term)
    named = or_(Email.public_id == term, Email.reference == term, Email.correlation_id == term)
    recipients = select(Recipient.id).correlate(None)
    found = union_all(recipients.filter_by(address=address), recipients.join(Email).where(named))
    return Recipient.id.in_(found)
