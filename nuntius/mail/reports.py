"""Verified reports: skip if seen, keep, block, and apply to the recipient, in one transaction."""

import re
from dataclasses import replace
from datetime import datetime
from typing import Any

from sqlalchemy import UniqueConstraint, bindparam, select, text
from sqlalchemy.orm import Mapped, mapped_column

from nuntius import clock
from nuntius.blocklist import blocking
from nuntius.blocklist.blocking import Entry
from nuntius.database import Base, db, run, transaction
from nuntius.database.schema import UtcDateTime
from nuntius.dispatch.early_reports import NOT_YET, NotYet
from nuntius.ids import new_id
from nuntius.mail import states
from nuntius.mail.emails import Email, Recipient, State
from nuntius.mail.states import Change
from nuntius.outbox import tasks
from nuntius.providers.mail.contract import Event, Outcome, Report
from nuntius.reasons import Reason

LANE = "mail-reports"

_SMTP_CODES = re.compile(
    r"(?:smtp; ?)?[245]\d\d\b(?:[ -][245]\.\d{1,3}\.\d{1,3}\b)?", re.IGNORECASE
)
_MEANS: dict[Outcome, tuple[State, Reason | None]] = {
    "reached": ("sent", None),
    "soft_bounce": ("sent", "soft_bounce"),
    "unexplained_bounce": ("sent", "soft_bounce"),
    "not_delivered": ("sent", "not_delivered"),
    "hard_bounce": ("bounced", "bounced"),
    "complaint": ("complained", "complained"),
}


class KeptEvent(Base):
    __tablename__ = "mail_events"

    source: Mapped[str] = mapped_column(primary_key=True)
    event_id: Mapped[str] = mapped_column(primary_key=True)
    word: Mapped[str]
    received_at: Mapped[datetime] = mapped_column(index=True)


class KeptReport(Base):
    __tablename__ = "mail_reports"
    # SES can tell of one bounce twice, in two shapes and under two IDs.
    __table_args__ = (UniqueConstraint("provider_id", "address", "outcome"),)

    public_id: Mapped[str] = mapped_column(primary_key=True)
    source: Mapped[str]
    event_id: Mapped[str]
    outcome: Mapped[Outcome]
    provider_id: Mapped[str]
    address: Mapped[str]
    email: Mapped[str | None]
    diagnostic: Mapped[str | None]
    received_at: Mapped[datetime]


_KEEP_EVENT = text(
    "INSERT INTO mail_events (source, event_id, word, received_at)"
    " VALUES (:source, :event_id, :word, :now) ON CONFLICT DO NOTHING"
).bindparams(bindparam("now", type_=UtcDateTime))
_KEEP_REPORT = text(
    "INSERT INTO mail_reports (public_id, source, event_id, outcome, provider_id, address, email,"
    " diagnostic, received_at) VALUES (:public_id, :source, :event_id, :outcome, :provider_id,"
    " :address, :email, :diagnostic, :now) ON CONFLICT DO NOTHING"
).bindparams(bindparam("now", type_=UtcDateTime))
_RECIPIENTS = select(
    *(Recipient.public_id, Recipient.address, Recipient.state),
    *(Email.public_id.label("email"), Email.held_secret),
).join_from(Recipient, Email)
_BY_PROVIDER_ID = _RECIPIENTS.where(Recipient.provider_id == bindparam("provider_id"))
# One e-mail may have gone to an address several times. Prefer a recipient with no provider ID,
# since those with one did not match this report, and then a queued one, whose ID may be on its way.
_BY_HEADER = _RECIPIENTS.where(
    Email.public_id == bindparam("email"), Recipient.address == bindparam("address")
).order_by(Recipient.provider_id.is_not(None), Recipient.state != "queued")


@transaction()
def apply(source: str, event: Event) -> None:
    about = {"source": source, "event_id": event.id, "now": clock.now()}
    if not run(_KEEP_EVENT, {**about, "word": event.word}).rowcount:
        return
    changes = []
    for given in event.reports:
        public_id, recipient = new_id("rpt"), _recipient_of(given)
        report = _codes_only(given) if recipient and recipient.held_secret else given
        if not run(_KEEP_REPORT, {**about, **vars(report), "public_id": public_id}).rowcount:
            continue
        _block(source, report, report.address, recipient.email if recipient else report.email)
        if recipient and recipient.state != "queued":
            changes.append(_follow(source, report, recipient))
        else:
            tasks.add(tasks.NewTask(LANE, public_id))
    states.apply(changes)


def match_kept(public_id: str) -> Change | NotYet | None:
    """Try again to match a report that may have arrived before the mailer's answer was recorded."""
    report = db.session.get(KeptReport, public_id)
    if report is None:  # its address has been erased
        return None
    recipient = _recipient_of(report)
    if recipient and recipient.state != "queued":
        return _follow(report.source, report, recipient)
    return NOT_YET


def _codes_only(report: Report) -> Report:
    """Keep only the diagnostic's SMTP codes.

    A bounce can quote the e-mail's secrets, which can no longer be blanked as they are not kept.
    """
    codes = _SMTP_CODES.match(report.diagnostic or "")
    return replace(report, diagnostic=codes[0] if codes else None)


def _recipient_of(report: Report | KeptReport) -> Any:
    by_header = {"email": report.email, "address": report.address}
    return (
        run(_BY_PROVIDER_ID, {"provider_id": report.provider_id}).first()
        or run(_BY_HEADER, by_header).first()
    )


def _follow(source: str, report: Report | KeptReport, recipient: Any) -> Change:
    if recipient.address != report.address:  # the recipient's address forwards to the one reported
        _block(source, report, recipient.address, recipient.email)
    return change_for(recipient.public_id, report)


def change_for(recipient: str, report: Report | KeptReport) -> Change:
    state, reason = _MEANS[report.outcome]
    detail = report.diagnostic if reason else None
    return Change(recipient, state, reason, detail, provider_id=report.provider_id or None)


def _block(source: str, report: Report | KeptReport, address: str, email: str | None) -> None:
    said = report.diagnostic
    if report.outcome == "soft_bounce":
        blocking.add_soft_bounce(address, said, email, source)
    elif report.outcome == "hard_bounce":
        blocking.add(Entry("email", address, "bounced", detail=said, email=email), source)
    elif report.outcome == "complaint":
        blocking.add(Entry("email", address, "complained", detail=said, email=email), source)
