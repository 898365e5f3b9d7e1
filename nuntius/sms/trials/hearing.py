"""Noting a trial's callback, in whichever process it reaches.

Anyone can call the callback address, so a callback writes here only when it brings news.
"""

import re
from datetime import datetime, timedelta

from sqlalchemy import bindparam, or_, select

from nuntius import clock
from nuntius.database import Prepared, db, transaction
from nuntius.providers.sms.contract import BadCallback, Callback, NoAnswer, Report, StaleSignature
from nuntius.sms.destinations import costs
from nuntius.sms.trials import records
from nuntius.sms.trials.blanking import Blanker
from nuntius.sms.trials.records import Heard, Trial

_OF_ACCOUNT = Trial.account == bindparam("account")
_ABOUT = Prepared(
    select(Trial.public_id, Trial.provider_id).where(
        _OF_ACCOUNT,
        or_(Trial.provider_id == bindparam("id"), Trial.public_id == bindparam("reference")),
    )
)
_LISTENING = Prepared(
    select(Trial.public_id, Trial.provider_id, Trial.refused_a_stray).where(
        _OF_ACCOUNT,
        Trial.finished_at.is_(None),
        Trial.handed_at.is_not(None),
        Trial.heard.is_(None),
    )
)


def trial_for(account: str, provider_id: str, reference: str | None) -> str | None:
    """The trial that a report is about. An ordinary text's reference saves the read."""
    if reference and not records.is_a_trial(reference):
        return None
    found = _ABOUT.run({"account": account, "id": provider_id, "reference": reference})
    return next((trial for trial, its_id in found if its_id in (provider_id, None)), None)


def lacking_an_id(within: timedelta) -> list[Trial]:
    """Recent trials whose text may have left, with an answer that was lost or is still to come."""
    query = select(Trial).where(
        Trial.provider_id.is_(None), Trial.taken != "no", Trial.handed_at > clock.now() - within
    )
    return list(db.session.scalars(query.order_by(Trial.id)))


def note_report(public_id: str, report: Report, at: datetime) -> None:
    """Call it inside a transaction. The report may have overtaken the answer, or be very late."""
    trial = records.locked(public_id)
    if report.believed:
        note_facts(trial, report)
    elif trial.heard == "signed":
        return
    heard: Heard = "signed" if report.believed else "unsigned"
    if trial.outcome is None or heard != trial.heard:
        trial.outcome, trial.reported = report.outcome, Blanker.of(trial).status(report)
    trial.heard, trial.heard_at = heard, trial.heard_at or at
    db.session.flush()


def note_facts(trial: Trial, report: Report) -> None:
    """What the provider itself says of the text. One that it never sent is not billed."""
    trial.provider_id = trial.provider_id or report.provider_id
    if report.outcome == "failed":
        trial.note_taken("no")
    elif report.outcome or trial.taken != "no":
        trial.note_taken("yes", costs.as_reported(report.cost))


def note_refusal(account: str, callback: Callback, error: Exception) -> None:
    """A refused callback is the trial's if it quotes one of its IDs, which a forger cannot know."""
    for public_id, provider_id, refused_a_stray in _LISTENING.run({"account": account}):
        if _quotes(callback, public_id) or (provider_id and _quotes(callback, provider_id)):
            with transaction():
                trial = records.locked(public_id)
                if trial.heard is None:
                    trial.heard, trial.heard_at = _why_refused(trial, callback, error), clock.now()
        elif provider_id is None and not refused_a_stray:
            with transaction():
                records.locked(public_id).refused_a_stray = True


def _quotes(callback: Callback, identifier: str) -> bool:
    said = f"{callback.url.partition('?')[2]} {callback.body.decode(errors='replace')}"
    return re.search(rf"(?<![\w-]){re.escape(identifier)}(?![\w-])", said) is not None


def _why_refused(trial: Trial, callback: Callback, error: Exception) -> Heard:
    match error:
        case BadCallback():
            return "unreadable"
        case NoAnswer():
            return "uncheckable"
        case StaleSignature():
            return "stale"
    return "mismatch" if records.bare(callback.url) == trial.callback_url else "elsewhere"
