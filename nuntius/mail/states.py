"""The one writer of a recipient's state. Callers say what happened, and the rest follows here."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Final, NamedTuple, get_args

from sqlalchemy import bindparam, func, select, update

from nuntius import clock, metrics
from nuntius.database import Prepared, after_commit, among, bindparams
from nuntius.dispatch import delivery_hooks, trail
from nuntius.dispatch.delivery_hooks import LegNews
from nuntius.dispatch.trail import Moved, Whose
from nuntius.identity import twins
from nuntius.identity.products import NO_PRODUCT
from nuntius.mail import usage
from nuntius.mail.emails import REACHED, Email, Recipient, State, status_of
from nuntius.reasons import Reason
from nuntius.webhooks import events

FINISHED: Final = "notify.email_finished"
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
    reason: Reason | None = None
    detail: str | None = None
    mailer: str | None = None
    provider_id: str | None = None


class _Email(NamedTuple):
    id: int
    public_id: str
    organisation_id: int | None
    server_id: int | None
    product_id: int | None
    reference: str | None
    leg_of: int | None
    correlation_id: str | None


# An e-mail's lock guards all of its recipients, so exactly one change is the one that finishes it.
_LOCK = Prepared(
    select(Email.id, Email.public_id, Email.organisation_id, Email.server_id, Email.product_id)
    .add_columns(Email.reference, Email.leg_of, Email.correlation_id)
    .where(Email.id.in_(select(Recipient.email_id).where(among(Recipient.public_id, "recipients"))))
    .order_by(Email.id)
    .with_for_update(key_share=True)
)
_STATES = Prepared(
    select(Recipient.public_id, Recipient.email_id, Recipient.state).where(
        among(Recipient.public_id, "recipients")
    )
)
_WRITE = Prepared(
    update(Recipient)
    .where(Recipient.public_id == bindparam("recipient"))
    .values(
        **bindparams("state", "reason", "detail"),
        at=bindparam("now"),
        mailer=func.coalesce(bindparam("mailer"), Recipient.mailer),
        provider_id=func.coalesce(Recipient.provider_id, bindparam("provider_id")),
    )
)
_HAS_QUEUED = select(Recipient.id).where(
    Recipient.email_id == Email.id, Recipient.state == "queued"
)
_FINISH = Prepared(
    update(Email)
    .where(among(Email.id, "emails"), Email.finished_at.is_(None), ~_HAS_QUEUED.exists())
    .values(finished_at=bindparam("now"))
    .returning(Email.id)
)
_COUNTS = Prepared(
    select(Recipient.email_id, Recipient.state, func.count())
    .where(among(Recipient.email_id, "emails"))
    .group_by(Recipient.email_id, Recipient.state)
)


def apply(changes: Sequence[Change]) -> None:
    """Call it once in a transaction, with all of its changes: that is what keeps the lock order."""
    if not changes:
        return
    wanted = [change.recipient for change in changes]
    emails = {row[0]: _Email(*row) for row in _LOCK.run({"recipients": wanted})}
    states, email_of = {}, {}
    for recipient, email_id, state in _STATES.run({"recipients": wanted}):
        states[recipient], email_of[recipient] = state, emails[email_id]
    made, news, moves, now = [], [], [], clock.now()
    reached: Counter[usage.Key] = Counter()
    for change in changes:
        email = email_of[change.recipient]
        was = states[change.recipient]
        if not _is_news(was, change):
            continue
        states[change.recipient] = change.state
        made.append({**vars(change), "now": now})
        if email.leg_of:
            news.append(
                LegNews(email.leg_of, email.public_id, change.state, email.organisation_id or 0)
            )
        else:  # a leg is logged as its delivery
            whose = Whose(
                email.public_id, email.correlation_id, twins.is_twin(email.organisation_id)
            )
            moves.append((whose, Moved("email", change.state, change.reason)))
        if not twins.is_twin(email.organisation_id):
            mailer = change.mailer or "none"
            after_commit(partial(metrics.count, "emails", mailer=mailer, state=change.state))
        if change.state in REACHED and was not in REACHED and email.organisation_id:
            product_id = email.product_id or NO_PRODUCT
            reached[usage.Key(email.organisation_id, clock.day_of(now), product_id)] += 1
    _WRITE.run_each(made)
    usage.add(reached)
    delivery_hooks.tell_of(news)
    trail.states_changed(moves)
    _finish(emails)


def _is_news(was: State, change: Change) -> bool:
    """A soft bounce leaves a recipient `sent`, and gives it a reason."""
    is_remark = was == change.state == "sent" and change.reason is not None
    return is_remark or change.state in MOVES.get(was, ())


def _finish(emails: Mapping[int, _Email]) -> None:
    """Those with no recipient left queued."""
    ended = [id_ for (id_,) in _FINISH.run({"emails": list(emails), "now": clock.now()})]
    if not ended:
        return
    counts: defaultdict[int, Counter[State]] = defaultdict(Counter)
    for email_id, state, count in _COUNTS.run({"emails": ended}):
        counts[email_id][state] = count
    told = [
        (
            email.server_id,
            events.Event(FINISHED, email.organisation_id, _summary(email, counts[email.id])),
        )
        for email in map(emails.__getitem__, sorted(ended))
        if email.organisation_id
    ]
    events.tell_senders(told)


def _summary(email: _Email, counted: Counter[State]) -> dict[str, object]:
    return {
        "email": email.public_id,
        "status": status_of(counted),
        "reference": email.reference,
        "counts": {"total": counted.total()} | {state: counted[state] for state in get_args(State)},
    }
