"""Which text a report is about, when its ID was not known as it arrived."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from enum import Enum, auto

from sqlalchemy import func, select

from nuntius import clock
from nuntius.content import numbers
from nuntius.database import run
from nuntius.dispatch.routing import LeaseName
from nuntius.outbox import tasks
from nuntius.sms import providers, queue
from nuntius.sms.messages import Message
from nuntius.sms.reports import parts, receiving
from nuntius.sms.reports.parts import Part
from nuntius.sms.reports.receiving import KeptReport
from nuntius.sms.trials import hearing
from nuntius.sms.trials.records import Trial

RECENT = timedelta(minutes=30)

_PARTS_KNOWN = select(func.count()).where(Part.message == Message.public_id).scalar_subquery()


class Unfound(Enum):
    NOT_YET = auto()  # a request that it may be about is still open
    NEEDS_NUMBER = auto()  # it may be about an unknown text, and a look-up would say to whom
    NONE = auto()


@dataclass(frozen=True)
class OfTrial:
    public_id: str


@dataclass(frozen=True)
class _OpenRequest:
    message: str
    recipient: str

    def may_be_that_of(self, report: KeptReport) -> bool:
        if report.reference or not report.recipient:
            return self.message == report.reference
        return numbers.ending(self.recipient) == numbers.ending(report.recipient)


class Matcher:
    """Lives for one transaction, and never gives a text more provider IDs than it can have."""

    def __init__(self) -> None:
        # Read open requests before looking for any ID. A request that closes later is then either
        # in this list or has stored its ID.
        accounts = providers.as_they_stand()
        self._open = {
            name: tasks.claimed_for(str(LeaseName.of(queue.LANE, account)))
            for name, account in accounts.items()
        }
        self._in_parts = {it.name for it in accounts.values() if providers.has_a_session(it.driver)}
        self._trials = hearing.lacking_an_id(RECENT)
        self._given: dict[str, str] = {}  # provider IDs, by text

    def is_of_a_part(self, report: KeptReport) -> bool:
        return report.provider in self._in_parts

    def text_for(self, report: KeptReport) -> str | OfTrial | Unfound:
        if message := self._text_with_its_id(report):
            return message
        if known := hearing.trial_for(report.provider, report.provider_id, report.reference):
            return OfTrial(known)
        still_open = self._open_requests(report)
        if any(request.may_be_that_of(report) for request in still_open):
            return Unfound.NOT_YET
        # Try trials before unknown texts. A text wrongly left unknown is better than one wrongly
        # marked delivered.
        if trial := self._trial_lacking_an_id(report):
            if trial.awaits_its_answer:
                return Unfound.NOT_YET
            if not (report.believed and report.recipient):
                return Unfound.NEEDS_NUMBER
            self._trials.remove(trial)
            return OfTrial(trial.public_id)
        candidates = self._unknown_texts(report)
        # A late answer may have settled an unknown text, and stored its ID, since the first look.
        if message := self._text_with_its_id(report):
            return message
        if candidates and report.believed and (report.reference or report.recipient):
            self._given[candidates[0]] = report.provider_id
            return candidates[0]
        if candidates:
            return Unfound.NEEDS_NUMBER
        names_nobody = not (report.reference or report.recipient)
        return Unfound.NOT_YET if still_open and names_nobody else Unfound.NONE

    def _text_with_its_id(self, report: KeptReport) -> str | None:
        if self.is_of_a_part(report):
            return parts.texts_for(report.provider, [receiving.as_reported(report)])[0]
        return receiving.text_with_id(report.provider, report.provider_id)

    def _trial_lacking_an_id(self, report: KeptReport) -> Trial | None:
        may_be_about = (
            trial
            for trial in self._trials
            if trial.account == report.provider and not report.reference
            if trial.started_at <= report.received_at + clock.MAY_DIFFER_BY
            if report.recipient is None or report.recipient.endswith(trial.last_digits)
        )
        return max(may_be_about, key=lambda trial: trial.awaits_its_answer, default=None)

    def _open_requests(self, report: KeptReport) -> list[_OpenRequest]:
        messages = [
            claim.subject
            for claim in self._open.get(report.provider, [])
            if claim.claimed_at <= report.received_at + clock.MAY_DIFFER_BY
        ]
        if not messages:
            return []
        found = select(Message.public_id, Message.recipient).where(Message.public_id.in_(messages))
        return [_OpenRequest(*row) for row in run(found)]

    def _unknown_texts(self, report: KeptReport) -> Sequence[str]:
        """Oldest first. A part's receipt is given to none if it could be either of two texts'."""
        query = select(Message.public_id).filter_by(state="unknown", provider=report.provider)
        if report.recipient:
            query = query.where(Message.recipient == report.recipient)
        if report.reference:
            query = query.where(Message.public_id == report.reference)
        else:
            since, until = report.received_at - RECENT, report.received_at + clock.MAY_DIFFER_BY
            query = query.where(Message.handed_at.between(since, until))
        if self.is_of_a_part(report):
            found = run(query.where(Message.segments > _PARTS_KNOWN).limit(2)).scalars().all()
            return found if len(found) == 1 else []
        taken = [text for text, id_ in self._given.items() if id_ != report.provider_id]
        query = query.where(Message.provider_id.is_(None), Message.public_id.not_in(taken))
        return run(query.order_by(Message.handed_at, Message.id).limit(1)).scalars().all()
