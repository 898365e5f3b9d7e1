"""Mode `first` in the database: reading each person's chain, and storing what follows from it.

`states.apply` calls `advance` with the notifications locked, so no channel begins twice.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from datetime import timedelta
from typing import NamedTuple

from sqlalchemy import Boolean, and_, bindparam, case, exists, or_, select, update
from sqlalchemy.orm import aliased

from nuntius import clock
from nuntius.database import Prepared, among, bindparams, run
from nuntius.dispatch.delivery_hooks import NEWS_LANE
from nuntius.ids import new_id
from nuntius.notifications import chains
from nuntius.notifications.chains import REPORTING, UNSETTLED, Link, News, Terms
from nuntius.notifications.records import Delivery, Notification
from nuntius.outbox import tasks
from nuntius.outbox.lines import Line
from nuntius.outbox.tasks import NewTask

# The last word in the subject of an outbox row, which `legs.LegNewsLane` reads.
OVERDUE, UNWANTED = "overdue", "unwanted"

_Other = aliased(Delivery, name="other")
_SAME_PERSON = and_(
    _Other.notification_id == Delivery.notification_id, _Other.position == Delivery.position
)
_SUCCEEDED = or_(
    _Other.state == "delivered",
    and_(_Other.state == "sent", *(_Other.channel != name for name in REPORTING)),
)
_AWAITED = and_(
    or_(*(_Other.state == state for state in UNSETTLED)), ~_Other.in_reserve, ~_Other.timed_out
)
# Conditions on a `Delivery`, which mean something only in mode `first`.
ANOTHER_SUCCEEDED = exists().where(_SAME_PERSON, _Other.id != Delivery.id, _SUCCEEDED)
IS_MADE_UP_FOR = exists().where(_SAME_PERSON, _Other.id != Delivery.id, _SUCCEEDED | _AWAITED)

_CHAINS = Prepared(
    select(Delivery.notification_id, Delivery.position, Notification.organisation_id)
    .add_columns(Notification.fallback_after, Notification.secret_names.is_not(None))
    .add_columns(*(getattr(Delivery, name) for name in Link._fields[:-1]))
    .add_columns(Delivery.sealed_values.is_not(None))
    .join_from(_Other, Delivery, _SAME_PERSON)
    .join(Notification, Notification.id == Delivery.notification_id)
    .where(among(_Other.id, "deliveries"))
    .order_by(Delivery.id)
)
_WRITTEN = ("state", "reason", "detail", "in_reserve", "awaited_until", "timed_out")
_WRITE = Prepared(
    update(Delivery)
    .where(Delivery.id == bindparam("delivery_id"))
    .values(
        **bindparams(*_WRITTEN),
        changed_at=case(
            (bindparam("moves", type_=Boolean), bindparam("now", type_=Delivery.changed_at.type)),
            else_=Delivery.changed_at,
        ),
        sealed_values=case((bindparam("keeps_secrets", type_=Boolean), Delivery.sealed_values)),
    )
)


class Queued(NamedTuple):
    """A delivery that is to wait again, or whose turn has come."""

    notification_id: int
    delivery_id: int
    is_to_begin: bool


class _Person(NamedTuple):
    notification_id: int
    position: int
    organisation_id: int
    fallback_after: int | None
    has_secrets: bool

    @property
    def terms(self) -> Terms:
        patience = timedelta(minutes=self.fallback_after) if self.fallback_after else None
        return Terms(patience, self.has_secrets)


def advance(delivery_ids: Collection[int], news: News) -> list[Queued]:
    """Bring up to date the chains that these deliveries are in."""
    written, queued = [], []
    follow_ups: list[NewTask] = []
    for person, before in _chains_of(delivery_ids).items():
        after = chains.advanced(before, person.terms, news)
        follow_ups += _follow_ups(before, after, Line(person.organisation_id))
        for was, link in zip(before, after, strict=True):
            moves = (link.state, link.in_reserve) != (was.state, was.in_reserve)
            if link != was:
                written.append(
                    {**link._asdict(), "delivery_id": link.id, "moves": moves, "now": news.now}
                )
            if moves and link.state == "queued":
                queued.append(Queued(person.notification_id, link.id, not link.in_reserve))
    _WRITE.run_each(written)
    tasks.add(*follow_ups)
    return queued


def _chains_of(delivery_ids: Collection[int]) -> dict[_Person, list[Link]]:
    found: defaultdict[_Person, dict[int, Link]] = defaultdict(dict)
    split = len(_Person._fields)
    for row in _CHAINS.run({"deliveries": list(delivery_ids)}) if delivery_ids else []:
        link = Link(*row[split:])
        found[_Person(*row[:split])][link.id] = link
    return {person: list(links.values()) for person, links in found.items()}


def _follow_ups(before: Sequence[Link], after: Sequence[Link], line: Line) -> Iterator[NewTask]:
    """Outbox rows are locked before notifications, so none is removed here.

    A timer that is no longer wanted finds nothing to do, and a message is withdrawn later.
    """
    is_reached = any(link.has_succeeded_for_good for link in after)
    for was, link in zip(before, after, strict=True):
        if link.awaited_until not in (None, was.awaited_until):
            yield NewTask(NEWS_LANE, _subject(link.id, OVERDUE), line, run_at=link.awaited_until)
        if is_reached and link.state == "queued" and link.begun:
            yield NewTask(NEWS_LANE, _subject(link.id, UNWANTED), line)


def _subject(delivery_id: int, word: str) -> str:
    """Unique each time, since adding a row that the lane is finishing would deadlock."""
    return f"{delivery_id} {new_id('run')} {word}"


def pull_back(delivery_ids: Collection[int]) -> None:
    """Restart these deliveries' waits from now, at full length. Lock their notifications first."""
    now = clock.now()
    found = select(Delivery.id, Delivery.awaited_until, Delivery.changed_at).where(
        Delivery.id.in_(delivery_ids), Delivery.awaited_until.is_not(None)
    )
    owned = found.add_columns(Notification.organisation_id).join(
        Notification, Notification.id == Delivery.notification_id
    )
    for id_, awaited_until, changed_at, organisation_id in run(owned).all():
        until = now + (awaited_until - changed_at)
        run(update(Delivery).filter_by(id=id_).values(awaited_until=until, changed_at=now))
        tasks.add(NewTask(NEWS_LANE, _subject(id_, OVERDUE), Line(organisation_id), run_at=until))
