"""The one writer of a recipient's state. Callers say what happened, and the rest follows here."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any, get_args

from sqlalchemy import bindparam, func, select, update

from nuntius import clock
from nuntius.database import run
from nuntius.mail import usage
from nuntius.mail.emails import REACHED, Email, Recipient, State, status_of
from nuntius.webhooks import events

MOVES: dict[State, set[State]] = {
    "queued": {"sent", "failed", "unknown", "blocked"},
    "unknown": {"sent", "bounced", "complained"},
    "sent": {"bounced", "complained"},
}


@dataclass(frozen=True)
class Change:
    """A move that is not allowed is ignored: it is late or repeated news."""

    recipient: str
    state: State
    reason: str | None = None
    detail: str | None = None
    mailer: str | None = None
    provider_id: str | None = None


_CHANGING = Recipient.public_id.in_(bindparam("recipients"))
# An e-mail's lock guards all of its recipients, so exactly one change is the one that finishes it.
_LOCK = (
    select(
        Email.id,
        Email.public_id,
        Email.organisation_id,
        Email.server_id,
        Email.product_id,
        Email.reference,
        Email.finished_at,
    )
    .where(Email.id.in_(select(Recipient.email_id).where(_CHANGING)))
    .order_by(Email.id)
    .with_for_update(key_share=True)
)
_STATES = select(Recipient.email_id, Recipient.public_id, Recipient.state).where(
    Recipient.email_id.in_(bindparam("emails"))
)
_WRITE = (
    update(Recipient)
    .where(_CHANGING)
    .values(
        mailer=func.coalesce(bindparam("by_mailer"), Recipient.mailer),
        provider_id=func.coalesce(Recipient.provider_id, bindparam("known_as")),
    )
)
_FINISH = update(Email).where(Email.id.in_(bindparam("emails")))


def apply(changes: Sequence[Change]) -> None:
    """Call it once in a transaction, with all of its changes: that is what keeps the lock order."""
    if not changes:
        return
    wanted = [change.recipient for change in changes]
    emails = {email.id: email for email in run(_LOCK, {"recipients": wanted}).all()}
    states: defaultdict[int, dict[str, State]] = defaultdict(dict)
    email_of = {}
    for email_id, recipient, state in run(_STATES, {"emails": list(emails)}).all():
        states[email_id][recipient], email_of[recipient] = state, emails[email_id]
    made, today = {}, clock.day_of(clock.now())
    reached: Counter[usage.Key] = Counter()
    for change in changes:
        email = email_of[change.recipient]
        was = states[email.id][change.recipient]
        if not _is_news(was, change):
            continue
        states[email.id][change.recipient], made[change.recipient] = change.state, change
        if change.state in REACHED and was not in REACHED and email.organisation_id:
            product_id = email.product_id or usage.NO_PRODUCT
            reached[usage.Key(email.organisation_id, today, product_id)] += 1
    _write(made.values())
    usage.add(reached)
    _finish([(email, states[email.id].values()) for email in emails.values()])


def _is_news(was: State, change: Change) -> bool:
    """A soft bounce leaves a recipient `sent`, and gives it a reason."""
    is_remark = was == change.state == "sent" and change.reason is not None
    return is_remark or change.state in MOVES.get(was, ())


def _write(changes: Collection[Change]) -> None:
    alike: defaultdict[tuple[object, ...], list[str]] = defaultdict(list)
    for each in changes:
        outcome = (each.state, each.reason, each.detail, each.mailer, each.provider_id)
        alike[outcome].append(each.recipient)
    names, now = ("state", "reason", "detail", "by_mailer", "known_as"), clock.now()
    for values, recipients in alike.items():
        run(_WRITE, {"recipients": recipients, "at": now, **dict(zip(names, values, strict=True))})


def _finish(emails: Sequence[tuple[Any, Collection[State]]]) -> None:
    ended = [pair for pair in emails if pair[0].finished_at is None and "queued" not in pair[1]]
    if ended:
        run(_FINISH, {"emails": [email.id for email, _ in ended], "finished_at": clock.now()})
        events.tell_senders([(email.server_id, _event(email, states)) for email, states in ended])


def _event(email: Any, states: Collection[State]) -> events.Event:
    counted = Counter(states)
    data = {
        "email": email.public_id,
        "status": status_of(states),
        "reference": email.reference,
        "counts": {"total": len(states)} | {state: counted[state] for state in get_args(State)},
    }
    return events.Event("notify.email_finished", email.organisation_id, data)
