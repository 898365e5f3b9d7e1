"""The lane for reports that could not be applied as they came: early, unsigned or with a new ID."""

from collections.abc import Sequence
from dataclasses import replace

from sqlalchemy import select

from nuntius.database import db
from nuntius.dispatch import early_reports
from nuntius.dispatch.lanes import PlainLane
from nuntius.logs import log
from nuntius.outbox import tasks
from nuntius.outbox.lanes import Call
from nuntius.outbox.tasks import Claim
from nuntius.providers.sms.contract import NoAnswer, Report
from nuntius.sms import providers, states
from nuntius.sms.messages import Message
from nuntius.sms.reports import parts, receiving
from nuntius.sms.reports.look_ups import Asker, Found
from nuntius.sms.reports.matching import Matcher, OfTrial, Unfound
from nuntius.sms.reports.receiving import KeptReport
from nuntius.sms.states import Change


class ReportLane(PlainLane[Found]):
    in_flight = 16

    def __init__(self) -> None:
        super().__init__()
        self._asker = Asker()

    def prepare(self, claims: Sequence[Claim]) -> list[Call[Found]]:
        matcher, kept = Matcher(), _load(claims)
        calls, changes, of_parts = [], [], []
        for claim in claims:
            report = kept[claim.subject]
            text = matcher.text_for(report)
            if text is Unfound.NOT_YET:
                _try_again(claim, report)
            elif text is Unfound.NONE:
                _end(claim, report)
            elif isinstance(text, OfTrial):
                receiving.give_to_trial(text.public_id, report)
                _end(claim, report)
            elif isinstance(text, str) and matcher.is_of_a_part(report):
                of_parts.append((text, report))
                tasks.finish([claim])
            elif isinstance(text, str) and report.believed:
                report.message = text
                changes.append(receiving.change_for(text, report))
                _end(claim, report)
            elif isinstance(text, str) and _has_its_outcome(text):
                _end(claim, report)
            else:
                calls.append(self._asker.call(claim, report.provider, report.provider_id))
        states.apply([*changes, *_give_to_parts(of_parts)])
        return calls

    def record(self, answers: Sequence[tuple[Claim, Found]]) -> None:
        kept = _load([claim for claim, _ in answers])
        for claim, found in answers:
            report = kept.get(claim.subject)
            if report is None:
                continue  # a successor has dealt with the prompt
            if isinstance(found, NoAnswer):
                _try_again(claim, report)
            elif found and not report.believed:
                _confirm(report, found)
                _end(claim, report)
            elif found and found.to:
                report.recipient = found.to
                tasks.release(claim, 0, None, tried=False)
            elif report.believed:
                _try_again(claim, report)
            else:
                _end(claim, report)  # the provider has never heard of the ID

    def recover(self, abandoned: Sequence[Claim]) -> None:
        kept = _load(abandoned)
        for claim in abandoned:
            _try_again(claim, kept[claim.subject])


def _load(claims: Sequence[Claim]) -> dict[str, KeptReport]:
    query = select(KeptReport).where(KeptReport.public_id.in_([claim.subject for claim in claims]))
    return {report.public_id: report for report in db.session.scalars(query)}


def _give_to_parts(receipts: Sequence[tuple[str, KeptReport]]) -> list[Change]:
    """Move receipts into their parts' rows. All of a lane's reports are from one account."""
    reports = [(text, receiving.as_reported(kept)) for text, kept in receipts]
    changes = parts.note_receipts(receipts[0][1].provider, reports) if receipts else []
    for _, kept in receipts:
        db.session.delete(kept)
    return changes


def _has_its_outcome(text: str) -> bool:
    return db.session.scalar(select(Message.state).filter_by(public_id=text)) not in states.MOVES


def _confirm(prompt: KeptReport, found: Report) -> None:
    """What the provider says when asked is a report like any other."""
    receiving.note_heard_from(providers.as_they_stand()[prompt.provider])
    receiving.keep_for_later(prompt.provider, replace(found, reference=prompt.reference))


def _try_again(claim: Claim, report: KeptReport) -> None:
    if not early_reports.try_again(claim):
        _end(claim, report)


def _end(claim: Claim, report: KeptReport) -> None:
    tasks.finish([claim])
    if not report.believed:
        db.session.delete(report)  # so that the next prompt for this ID is heeded
    elif report.message is None:
        log.warning("report_unmatched", report=report.public_id, provider=report.provider)
