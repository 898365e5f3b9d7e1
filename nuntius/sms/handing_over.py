"""What each of a provider's four answers means for the text."""

from collections.abc import Sequence
from dataclasses import replace

from nuntius.outbox import tasks
from nuntius.outbox.delivery_hooks import Outcome, Tried
from nuntius.outbox.tasks import Claim
from nuntius.providers.sms.contract import Accepted, Answer, Refused, Unreachable
from nuntius.sms import queue
from nuntius.sms.calling import Handed
from nuntius.sms.providers import Provider
from nuntius.sms.reports import receiving
from nuntius.sms.states import Change, HandOver


def record(answers: Sequence[tuple[Claim, Handed]], standby: Provider | None) -> list[Change]:
    """Finish or release each claim, and return the changes to the texts."""
    changes, finished = [], []
    for claim, handed in answers:
        answer = handed.answer
        if not isinstance(answer, Unreachable) or claim.is_last:
            finished.append(claim)
            changes.append(_change(claim, handed))
        elif not tasks.release(claim, _wait(claim, answer, standby), answer.detail):
            # Either the claim was taken for abandoned, or this answer has been recorded already
            # by a commit that seemed to fail, and the text is on its way again.
            changes.append(replace(_change(claim, handed), only_if_handed_at=claim.claimed_at))
    tasks.finish(finished)
    return changes


def legs_tried(answers: Sequence[tuple[Claim, Handed]]) -> list[Tried]:
    return [
        Tried(handed.leg_of, claim.claimed_at, *_outcome(handed.answer), claim.correlation_id)
        for claim, handed in answers
        if handed.leg_of
    ]


def _outcome(answer: Answer) -> tuple[Outcome, str | None]:
    if isinstance(answer, Accepted):
        return "sent", None
    if isinstance(answer, Unreachable):
        return "throttled" if answer.throttled else "unreachable", answer.detail
    return "refused" if isinstance(answer, Refused) else "unknown", answer.detail


def _wait(claim: Claim, answer: Unreachable, standby: Provider | None) -> float:
    """No wait if the standby can take it: a lone text would only test the first provider again."""
    if not standby or standby.paused or standby.resting_since or answer.throttled:
        return queue.wait_after(claim.attempts)
    return queue.wait_after(claim.attempts) if claim.claimed_for == standby.driver else 0


def _change(claim: Claim, handed: Handed) -> Change:
    answer, text = handed.answer, claim.subject
    if isinstance(answer, Unreachable):
        return Change(text, "failed", "unreachable", answer.detail)
    over = _hand_over_of(claim, handed.sender)
    if isinstance(answer, Accepted):
        if answer.report:
            receiving.keep_for_later(over.provider, answer.report)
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
