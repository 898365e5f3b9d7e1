"""The call to a provider, and what each of its four answers means for the text."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from nuntius.logs import log
from nuntius.outbox import tasks
from nuntius.outbox.pace import Pace, sleep_until
from nuntius.outbox.tasks import Claim
from nuntius.providers import http
from nuntius.providers.sms.contract import (
    Accepted,
    Answer,
    OutgoingText,
    Refused,
    TextDriver,
    Unknown,
    Unreachable,
)
from nuntius.sms import queue, reports
from nuntius.sms.states import Change, HandOver
from nuntius.text.wording import with_secrets_blanked

LONGEST_DETAIL = 500


@dataclass(frozen=True)
class Handed:
    answer: Answer
    sender: str


def hand_over(
    driver: TextDriver, text: OutgoingText, secrets: Sequence[str], pace: Pace, slot: float
) -> Handed:
    sleep_until(slot)
    try:
        with http.before_write(pace.admit):
            answer = driver.send(text)
    except Exception as error:
        # As an answer it rests the provider, so a broken driver cannot spoil the whole queue.
        log.exception("driver_failed", subject=text.reference)
        answer = Unknown(f"The driver failed ({type(error).__name__}). The text may have left.")
    if not isinstance(answer, Accepted):
        # A provider's error may quote the text.
        detail = with_secrets_blanked(answer.detail, secrets)[:LONGEST_DETAIL]
        answer = replace(answer, detail=detail)
    return Handed(answer, text.sender)


def record(answers: Sequence[tuple[Claim, Handed]]) -> list[Change]:
    """Finish or release each claim, and return the changes to the texts."""
    changes, finished = [], []
    for claim, handed in answers:
        answer = handed.answer
        if not isinstance(answer, Unreachable) or claim.is_last:
            finished.append(claim)
            changes.append(_change(claim, handed))
        elif not tasks.release(claim, queue.wait_after(claim.attempts), answer.detail):
            # Either the claim was taken for abandoned, or this answer has been recorded already
            # by a commit that seemed to fail, and the text is on its way again.
            changes.append(replace(_change(claim, handed), only_if_handed_at=claim.claimed_at))
    tasks.finish(finished)
    return changes


def _change(claim: Claim, handed: Handed) -> Change:
    answer, text = handed.answer, claim.subject
    if isinstance(answer, Unreachable):
        return Change(text, "failed", "unreachable", answer.detail)
    over = _hand_over_of(claim, handed.sender)
    if isinstance(answer, Accepted):
        if answer.report:
            reports.keep_for_later(over.provider, answer.report)
        return Change(text, "sent", provider_id=answer.provider_id, hand_over=over)
    if isinstance(answer, Refused):
        return Change(text, "failed", "refused", answer.detail, hand_over=over)
    return Change(text, "unknown", "no_answer", answer.detail, answer.provider_id, over)


def abandon(claims: Sequence[Claim]) -> list[Change]:
    tasks.finish(claims)
    detail = "Sending stopped while this text was being handed over. It may have arrived."
    return [
        Change(claim.subject, "unknown", "interrupted", detail, hand_over=_hand_over_of(claim))
        for claim in claims
    ]


def _hand_over_of(claim: Claim, sender: str | None = None) -> HandOver:
    assert claim.claimed_for, "A claim for no provider ends in the transaction that makes it."
    return HandOver(claim.claimed_for, claim.claimed_at, sender)
