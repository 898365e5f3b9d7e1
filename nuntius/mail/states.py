"""The one writer of a recipient's state. Callers say what happened, and the rest follows here."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from functools import partial
from itertools import groupby
from operator import attrgetter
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

    @property
    def is_test(self) -> bool:
        return twins.is_twin(self.organisation_id)


class _Made(NamedTuple):
    change: Change
    was: State
    email: _Email


# An e-mail's lock guards all of its recipients, so exactly one change is the one that finishes it.
_LOCK = Prepared(
    select(Email.id, Email.public_id, Email.organisation_id, Email.server_id, Email.product_id)
    .add_columns(Email.reference, Email.leg_of, Email.correlation_id)
    .where(Email.id.in_(select(Recipient.email_id).where(among(Recipient.public_id, "recipients"))))
    .order_by(Email.id)
    .with_for_update(key_share=True)
)
# An e-mail has few recipients, so reading them all is cheaper than asking whether any is left.
_STATES = Prepared(
    select(Recipient.public_id, Recipient.email_id, Recipient.state).where(
        among(Recipient.email_id, "emails")
    )
)
_WRITTEN = ("state", "reason", "detail", "mailer", "provider_id")
_WRITE = Prepared(
    update(Recipient)
    .where(among(Recipient.public_id, "recipients"))
    .values(
        **bindparams("state", "reason", "detail"),
        at=bindparam("now"),
        mailer=func.coalesce(bindparam("mailer"), Recipient.mailer),
        provider_id=func.coalesce(Recipient.provider_id, bindparam("provider_id")),
    )
)
_FINISH = Prepared(
    update(Email)
    .where(among(Email.id, "emails"), Email.finished_at.is_(None))
    .values(finished_at=bindparam("now"))
    .returning(Email.id)
)


def apply(changes: Sequence[Change]) -> None:
    """Call it once in a transaction, with every change, so that e-mails are locked in one order."""
    if not changes:
        return
    wanted = [change.recipient for change in changes]
    emails = {row[0]: _Email(*row) for row in _LOCK.run({"recipients": wanted})}
    states, email_of = {}, {}
    for recipient, email_id, state in _STATES.run({"emails": list(emails)}):
        states[recipient], email_of[recipient] = state, emails[email_id]
    made = []
    for change in changes:
        if _is_news(was := states[change.recipient], change):
            states[change.recipient] = change.state
            made.append(_Made(change, was, email_of[change.recipient]))
    now = clock.now()
    _write([each.change for each in made], now)
    _count(made, clock.day_of(now))
    _tell_of(made)
    counts: defaultdict[_Email, Counter[State]] = defaultdict(Counter)
    for recipient, state in states.items():
        counts[email_of[recipient]][state] += 1
    _finish(counts, now)


def _is_news(was: State, change: Change) -> bool:
    """A soft bounce leaves a recipient `sent`, and gives it a reason."""
    is_remark = was == change.state == "sent" and change.reason is not None
    return is_remark or change.state in MOVES.get(was, ())


def _write(changes: Sequence[Change], now: datetime) -> None:
    """Neighbours that differ only in their recipient share a statement, so the order is kept."""
    _WRITE.run_each(
        dict(zip(_WRITTEN, values, strict=True), recipients=[it.recipient for it in alike], now=now)
        for values, alike in groupby(changes, attrgetter(*_WRITTEN))
    )


def _count(made: Sequence[_Made], today: date) -> None:
    """For each organisation's usage, and for `/metrics`."""
    reached = Counter(
        usage.Key(email.organisation_id, today, email.product_id or NO_PRODUCT)
        for change, was, email in made
        if change.state in REACHED and was not in REACHED and email.organisation_id
    )
    usage.add(reached)
    live = Counter(
        (change.mailer or "none", change.state) for change, _, email in made if not email.is_test
    )
    for (mailer, state), count in live.items():
        after_commit(partial(metrics.count, "emails", count, mailer=mailer, state=state))


def _tell_of(made: Sequence[_Made]) -> None:
    """A notification's e-mail is logged by its delivery, and any other is logged here."""
    news, moves = [], []
    for change, _, email in made:
        if email.leg_of:
            organisation_id = email.organisation_id or 0
            news.append(LegNews(email.leg_of, email.public_id, change.state, organisation_id))
        else:
            whose = Whose(email.public_id, email.correlation_id, email.is_test)
            moves.append((whose, Moved("email", change.state, change.reason)))
    delivery_hooks.tell_of(news)
    trail.states_changed(moves)


def _finish(counts: Mapping[_Email, Counter[State]], now: datetime) -> None:
    """Finish the e-mails that have no recipient left queued, and tell their senders."""
    settled = {email.id: email for email, counted in counts.items() if not counted["queued"]}
    if not settled:
        return
    ended = [settled[id_] for (id_,) in sorted(_FINISH.run({"emails": list(settled), "now": now}))]
    told = [
        (it.server_id, events.Event(FINISHED, it.organisation_id, _summary(it, counts[it])))
        for it in ended
        if it.organisation_id
    ]
    events.tell_senders(told)


def _summary(email: _Email, counted: Counter[State]) -> dict[str, object]:
    return {
        "email": email.public_id,
        "status": status_of(counted),
        "reference": email.reference,
        "counts": {"total": counted.total()} | {state: counted[state] for state in get_args(State)},
    }
