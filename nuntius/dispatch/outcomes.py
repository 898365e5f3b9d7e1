"""What an answer means for its message. Only one that was certainly not taken may go again.

| taken | fault   | The message                                                   |
|-------|---------|---------------------------------------------------------------|
| yes   |         | is sent                                                       |
| no    | message | fails                                                         |
| no    | route   | tries the next account, and with none fails                   |
| no    | account | tries the next account that is well, and with none waits      |
| no    | pace    | waits, spending no try                                        |
| maybe |         | is unknown, unless the account would know a repeat by key |
"""

from dataclasses import replace
from datetime import timedelta
from functools import partial
from typing import Any

from nuntius.dispatch import retries, routing
from nuntius.dispatch.accounts import ProviderAccount
from nuntius.dispatch.channel import Channel, HandOver, Move, Outcome, Stop
from nuntius.outbox import tasks
from nuntius.outbox.tasks import Claim
from nuntius.providers.contract import Answer, Fault
from nuntius.reasons import Reason

REASONS: dict[Fault | None, Reason] = {
    "message": "refused",
    "route": "no_route",
    "account": "unreachable",
    "pace": "throttled",
    None: "no_answer",
}
INTERRUPTED = "Sending stopped while this was being handed over. It may have arrived."
RESTORED = "It was waiting when the backup was taken. It may have arrived."
NOT_ASKED_AGAIN = "The provider may have taken it, and could not be asked again."
KEY_REMEMBERED_FOR = timedelta(hours=23)  # Resend's day, less a margin


class Outcomes:
    """Decides the fate of one turn's claims. A row is released at once, or finished by `write`."""

    def __init__(self, channel: Channel[Any]) -> None:
        self._channel = channel
        self._outcomes: list[Outcome] = []
        self._finished: list[Claim] = []

    def write(self) -> None:
        """The channel is given all of a transaction's outcomes at once, to keep the lock order."""
        tasks.finish(self._finished)
        if self._outcomes:
            self._channel.apply(self._outcomes)

    def drop(self, claim: Claim) -> None:
        """Finish the row of a message that a report or a late answer has already settled."""
        self._finished.append(claim)

    def stop(self, claim: Claim, stop: Stop) -> None:
        self._end(claim, ended(claim.subject, stop, in_doubt=bool(claim.doubted_at)))

    def move(self, claim: Claim, move: Move) -> None:
        tasks.release(claim._replace(line=move.line), 0, None, tried=False)

    def give_up_in_doubt(self, claim: Claim) -> None:
        self._end(claim, _still_in_doubt(claim.subject))

    def abandoned(self, claim: Claim, account: ProviderAccount | None) -> None:
        if tasks.is_held(claim):
            hand_over = _hand_over(claim, account)
            # Since a backup, it may have gone by any account and at any time.
            is_restored = claim.claim_token == tasks.RESTORED
            why = RESTORED if is_restored else INTERRUPTED
            unknown = Outcome(claim.subject, "unknown", "interrupted", why, hand_over)
            if account and self._channel.knows_repeats(account) and not is_restored:
                self._ask_again(claim, account, unknown)
            else:
                self._end(claim, unknown)

    def answered(
        self, claim: Claim, account: ProviderAccount, answer: Answer, sender: str | None
    ) -> None:
        outcome = partial(
            Outcome,
            claim.subject,
            reason="opted_out" if answer.opted_out else REASONS[answer.fault],
            detail=answer.detail,
            hand_over=_hand_over(claim, account, sender),
            answer=answer,
            line=claim.line,
        )
        if answer.taken == "yes":
            self._end(claim, outcome("sent", reason=None, detail=None))
        elif not tasks.is_held(claim):
            is_certain = answer.taken == "no" and not claim.doubted_at
            self._outcomes.append(outcome("failed" if is_certain else "unknown", is_late=True))
        elif answer.taken == "maybe" and not answer.ask_again:
            self._end(claim, outcome("unknown"))
        elif answer.taken == "maybe" or claim.doubted_at:
            # Once a message is in doubt, a later refusal says nothing about the first try.
            self._ask_again(claim, account, outcome("unknown", reason=REASONS[None]))
        elif answer.fault == "route":
            self._find_another_route(claim, account, outcome("failed"))
        elif answer.fault == "account":
            self._fail_over(claim, account, outcome("failed"))
        elif answer.fault == "pace":
            self._defer(claim, account, answer.retry_after or 0, outcome("failed"))
        else:
            self._end(claim, outcome("failed"))

    def _find_another_route(self, claim: Claim, account: ProviderAccount, failed: Outcome) -> None:
        claim = _in_line(claim, refused_by=(*claim.line.refused_by, account.id))
        if not self._candidates(claim):  # its route may have changed during the call
            verdict = self._channel.check_unroutable([claim])[claim.subject]
            claim = claim._replace(line=verdict.line) if isinstance(verdict, Move) else claim
        self._retry(claim, 0 if self._candidates(claim) else None, failed)

    def _fail_over(self, claim: Claim, account: ProviderAccount, failed: Outcome) -> None:
        if self._move_on(claim, account, failed):
            return
        # Trying each account in turn takes no time, so the whole round counts as one failure.
        claim = claim._replace(attempts=max(1, claim.attempts - len(claim.line.passed_over)))
        policy, failures = (
            self._channel.retries,
            max(1, claim.attempts - len(claim.line.refused_by)),
        )
        claim, wait = _in_line(claim, passed_over=()), policy.wait_after(failures)
        if wait and (limit := self._channel.holds_out_for):
            left = (limit - policy.waited_before(failures)).total_seconds()
            afterwards = _in_line(claim, has_waited=1)
            if left <= wait and len(self._candidates(afterwards)) > len(self._candidates(claim)):
                claim, wait = afterwards, max(0, left)
        self._retry(claim, wait, failed)

    def _defer(
        self, claim: Claim, account: ProviderAccount, asked_for: float, failed: Outcome
    ) -> None:
        policy = self._channel.retries
        claim = claim._replace(attempts=claim.attempts - 1, deferrals=claim.deferrals + 1)
        wait = policy.wait_after(claim.deferrals)
        wait = wait and max(wait, min(asked_for, policy.waits[-1]))
        if not (self._channel.shares_the_load and claim.deferrals > 1):
            self._retry(claim, wait, failed)
        elif not self._move_on(claim, account, failed):
            self._retry(_in_line(claim, passed_over=()), wait, failed)

    def _move_on(self, claim: Claim, account: ProviderAccount, failed: Outcome) -> bool:
        """Pass the message to the next healthy account. False if none is left in this round."""
        tried = (*claim.line.passed_over, account.id)
        claim = _in_line(claim, passed_over=tried)
        if all(it.id in tried or it.resting_since for it in self._candidates(claim)):
            return False
        self._retry(claim, 0, failed)
        return True

    def _candidates(self, claim: Claim) -> list[ProviderAccount]:
        return routing.candidates_on(self._channel, claim.line)

    def _ask_again(self, claim: Claim, account: ProviderAccount, unknown: Outcome) -> None:
        if not claim.doubted_at:
            claim = _in_line(claim, refused_by=(), passed_over=(), pinned_to=account.id)
            claim = claim._replace(attempts=1, doubted_at=claim.claimed_at)
        self._retry(claim, retries.IN_DOUBT.wait_after(claim.attempts), unknown)

    def _retry(self, claim: Claim, wait: float | None, otherwise: Outcome) -> None:
        if wait is None:
            self._end(claim, otherwise)
        else:
            tasks.release(claim, wait, otherwise.detail)
            self._outcomes.append(replace(otherwise, state="waiting"))

    def _end(self, claim: Claim, outcome: Outcome) -> None:
        self._finished.append(claim)
        self._outcomes.append(outcome)


def _in_line(claim: Claim, **changes: Any) -> Claim:
    return claim._replace(line=claim.line._replace(**changes))


def _hand_over(
    claim: Claim, account: ProviderAccount | None, sender: str | None = None
) -> HandOver:
    if account is None:
        return HandOver(None, claim.claimed_at)
    return HandOver(account.name, claim.claimed_at, sender, not account.is_real)


def ended(subject: str, stop: Stop, *, in_doubt: bool) -> Outcome:
    """`failed` promises that nobody got the message, so one that is in doubt ends as `unknown`."""
    return _still_in_doubt(subject) if in_doubt else Outcome(subject, "failed", *stop)


def _still_in_doubt(subject: str) -> Outcome:
    return Outcome(subject, "unknown", REASONS[None], NOT_ASKED_AGAIN)


def may_be_forgotten(claim: Claim, account: ProviderAccount) -> bool:
    """Whether the provider may not know an in-doubt message's idempotency key.

    The key may have expired, or new settings may lead to an account that never saw it.
    """
    since = claim.doubted_at
    return since is not None and (
        account.settings_changed_at >= since or claim.claimed_at - since >= KEY_REMEMBERED_FOR
    )
