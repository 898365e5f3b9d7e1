"""The call to a mailer, and what each of its three answers means for the recipient."""

from collections.abc import Sequence
from dataclasses import dataclass

from nuntius import metrics
from nuntius.content.wording import fit_to_keep
from nuntius.logs import log
from nuntius.mail import queue
from nuntius.mail.last_checks import Ready
from nuntius.mail.queue import Waiting
from nuntius.mail.states import Change
from nuntius.mail.transports import Transport, Transports
from nuntius.outbox import tasks
from nuntius.outbox.delivery_hooks import Tried
from nuntius.outbox.pace import LONGEST_HOLD, Pace, sleep_until
from nuntius.outbox.tasks import Claim
from nuntius.providers.mail.contract import Accepted, Answer, MailDriver, NotTaken, Unknown
from nuntius.providers.mail.registry import DRIVERS

INTERRUPTED = "Sending stopped while this e-mail was being handed over. It may have arrived."


@dataclass(frozen=True)
class Handed:
    waiting: Waiting
    transport: Transport
    answer: Answer


def hand_over(
    waiting: Waiting,
    transport: Transport,
    driver: MailDriver,
    ready: Ready,
    booked: tuple[Pace, float] | None,
) -> Handed:
    if booked:
        sleep_until(booked[1])
    with metrics.timed("answer_seconds", provider=transport.name):
        answer = driver.send(ready.letter, booked[0].admit) if booked else driver.send(ready.letter)
    if not isinstance(answer, Accepted):
        answer = answer.with_detail(fit_to_keep(answer.detail, ready.secrets))
    return Handed(waiting, transport, answer)


def tried(delivery_id: int, claim: Claim, answer: Answer) -> Tried:
    if isinstance(answer, Accepted):
        return Tried(delivery_id, claim.claimed_at, "sent", None, claim.correlation_id)
    outcome = answer.reason if isinstance(answer, NotTaken) else None
    outcome = "refused" if outcome == "no_route" else outcome
    return Tried(
        delivery_id, claim.claimed_at, outcome or "unknown", answer.detail, claim.correlation_id
    )


def record(answers: Sequence[Handed], transports: Transports) -> list[Change]:
    """Finish, release or move each claim, and return the changes to the recipients."""
    ended: list[tuple[Claim, Change]] = []
    for handed in answers:
        claim, answer, mailer = handed.waiting.claim, handed.answer, handed.transport.name
        if isinstance(answer, Accepted):
            sent = Change(claim.subject, "sent", mailer=mailer, provider_id=answer.provider_id)
            ended.append((claim, sent))
        elif queue.is_held(claim) and (change := _after_trouble(handed, answer, transports)):
            ended.append((claim, change))
    tasks.finish([claim for claim, _ in ended])
    return [change for _, change in ended]


def abandon(claims: Sequence[Claim], transports: Transports) -> list[Change]:
    changes = []
    for waiting in queue.load(claims):
        claim = waiting.claim
        transport = transports.of_lane(str(claim.claimed_for))
        mailer = transport.name if transport else None
        if transport and DRIVERS[transport.driver].knows_repeats and not claim.is_last:
            _ask_again(waiting, transport, INTERRUPTED, in_doubt=True)
        else:
            tasks.finish([claim])
            changes.append(Change(claim.subject, "unknown", "interrupted", INTERRUPTED, mailer))
    return changes


def _after_trouble(handed: Handed, answer: Answer, transports: Transports) -> Change | None:
    """None while there is more to try."""
    waiting, transport, claim = handed.waiting, handed.transport, handed.waiting.claim
    transports.note_error(transport, answer.detail)
    log.warning(
        "mailer_trouble",
        mailer=transport.name,
        email=waiting.email,
        outcome=answer.reason if isinstance(answer, NotTaken) else "unknown",
        correlation_id=claim.correlation_id,
    )
    if isinstance(answer, NotTaken) and not waiting.in_doubt_since:
        transports.count(transport, claim.claimed_at, -1)
        in_order = transports.in_order(waiting.organisation_id, waiting.product_id)
        return _hand_on(waiting, transport, answer, in_order)
    # Once in doubt, a later refusal says nothing about the first try.
    if claim.is_last or (isinstance(answer, Unknown) and not answer.ask_again):
        return Change(claim.subject, "unknown", "no_answer", answer.detail, transport.name)
    _ask_again(waiting, transport, answer.detail, in_doubt=True)
    return None


def _hand_on(
    waiting: Waiting, tried: Transport, answer: NotTaken, in_order: Sequence[Transport]
) -> Change | None:
    said = {"mailer": tried.name, "reason": answer.reason, "detail": answer.detail}
    if others := [each for each in waiting.untried(in_order) if each.lane != tried.lane]:
        queue.move(waiting, others[0])
        queue.note(waiting, passed_over=f"{waiting.passed_over} {tried.lane}", **said)
    elif answer.reason == "throttled" and not waiting.claim.is_last:
        _ask_again(waiting, tried, answer.detail, at_least=answer.retry_after or 0)
    elif waiting.rounds < len(queue.ROUND_WAITS):
        queue.move(waiting, in_order[0] if in_order else tried, queue.ROUND_WAITS[waiting.rounds])
        queue.note(waiting, passed_over="", rounds=waiting.rounds + 1, **said)
    else:
        return Change(waiting.claim.subject, "failed", answer.reason, answer.detail, tried.name)
    return None


def _ask_again(
    waiting: Waiting,
    transport: Transport,
    detail: str,
    *,
    in_doubt: bool = False,
    at_least: float = 0,
) -> None:
    claim = waiting.claim
    wait = max(queue.REPEAT_WAITS[claim.attempts - 1], min(at_least, LONGEST_HOLD))
    tasks.release(claim, wait, detail)
    queue.note(
        waiting,
        mailer=transport.name,
        reason="no_answer" if in_doubt else "throttled",
        detail=detail,
        in_doubt_since=(waiting.in_doubt_since or claim.claimed_at) if in_doubt else None,
    )
