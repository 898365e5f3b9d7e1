"""The rules of mode `first`, for one person's deliveries in the order of their `via`: a chain.

A delivery stays in reserve until its turn comes, and has only one turn. What should happen next
is worked out from the whole chain each time, so reports and timers may come in any order.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import NamedTuple

from nuntius.dispatch.channel import Stop
from nuntius.notifications.records import State
from nuntius.notifications.stops import NOT_NEEDED, RESTORED
from nuntius.reasons import Reason

REPORTING = ("sms", "whatsapp")  # these succeed when reported delivered, and the rest when taken
UNSETTLED: tuple[State, ...] = ("queued", "sent", "unknown")
SECRETS_KEPT_FOR = timedelta(days=1)  # after a hand-over, in case it is reported undelivered

STANDING_BY = Stop("standing_by", "It goes if the channels before it do not succeed.")
NOT_NEEDED_SO_FAR = Stop(
    NOT_NEEDED.reason, "It goes only if the channel before it is reported undelivered."
)

_MAY_BOUNCE = "email"


class Link(NamedTuple):
    """The columns of a `Delivery` that these rules read and write."""

    id: int
    channel: str
    state: State
    reason: Reason | None
    detail: str | None
    begun: bool
    in_reserve: bool
    awaited_until: datetime | None
    timed_out: bool
    may_have_gone: bool
    keeps_secrets: bool

    @property
    def has_succeeded(self) -> bool:
        return self.state == ("delivered" if self.channel in REPORTING else "sent")

    @property
    def has_succeeded_for_good(self) -> bool:
        return self.has_succeeded and self.channel != _MAY_BOUNCE

    @property
    def is_awaited(self) -> bool:
        return not self.in_reserve and self.state in UNSETTLED and not self.timed_out

    @property
    def is_called_off(self) -> bool:
        return not self.in_reserve and self.state == "cancelled"

    @property
    def can_be_called_on(self) -> bool:
        return self.in_reserve and self.state != "cancelled"

    def moved(self, state: State, why: Stop) -> "Link":
        return self._replace(state=state, reason=why.reason, detail=why.detail)


class Terms(NamedTuple):
    """What these rules need to know of a notification."""

    patience: timedelta | None  # its `fallback_after`
    has_secrets: bool


@dataclass(frozen=True)
class News:
    """What has just happened, by delivery."""

    now: datetime
    timed_from: Mapping[int, datetime]  # begun or handed over, so the wait starts anew
    overdue: Collection[int]  # a timer went off, though it may be an outdated one


def advanced(before: Sequence[Link], terms: Terms, news: News) -> list[Link]:
    """The chain as it should now be."""
    chain = [_timed_out(link, terms) if _has_run_out(link, news) else link for link in before]
    while (place := _whose_turn(chain)) is not None:
        chain[place] = _called_on(chain[place])
    chain = [_kept_back(link, chain, terms) if link.can_be_called_on else link for link in chain]
    is_open = _is_open(chain)
    chain = [
        link._replace(awaited_until=_deadline(link, terms, news) if is_open else None)
        for link in chain
    ]
    if any(link.awaited_until for link in chain):
        return chain
    return [it if it.state == "queued" else it._replace(keeps_secrets=False) for it in chain]


def _has_run_out(link: Link, news: News) -> bool:
    if link.id not in news.overdue or link.id in news.timed_from or not link.is_awaited:
        return False
    return link.awaited_until is not None and link.awaited_until <= news.now


def _timed_out(link: Link, terms: Terms) -> Link:
    """End a wait. Without `fallback_after` it only kept the secrets, so nothing has timed out."""
    return link._replace(
        awaited_until=None, timed_out=terms.patience is not None and not link.has_succeeded
    )


def _whose_turn(chain: Sequence[Link]) -> int | None:
    if any(link.has_succeeded or link.is_awaited or link.is_called_off for link in chain):
        return None
    return next((place for place, link in enumerate(chain) if link.can_be_called_on), None)


def _called_on(link: Link) -> Link:
    # An inbox item that was made after the backup has been lost with the rest, so is made again.
    if link.may_have_gone and link.channel != "inbox":
        return link.moved("unknown", RESTORED)._replace(in_reserve=False, timed_out=True)
    return link._replace(state="queued", reason=None, detail=None, in_reserve=False)


def _kept_back(link: Link, chain: Sequence[Link], terms: Terms) -> Link:
    """The state of a delivery in reserve. It is `queued` only during a wait that is sure to end."""
    if any(each.has_succeeded for each in chain):
        return link.moved("skipped", NOT_NEEDED)
    if cause := next((each for each in chain if each.is_called_off), None):
        called_off = link._replace(state="cancelled", reason=cause.reason, detail=cause.detail)
        return called_off if link.state == "queued" else link
    if terms.patience or any(each.is_awaited and each.state == "queued" for each in chain):
        return link.moved("queued", STANDING_BY)
    return link.moved("skipped", NOT_NEEDED_SO_FAR)


def _is_open(chain: Sequence[Link]) -> bool:
    """Whether any news could still begin another channel."""
    is_over = any(link.has_succeeded_for_good or link.is_called_off for link in chain)
    return not is_over and any(link.can_be_called_on for link in chain)


def _deadline(link: Link, terms: Terms, news: News) -> datetime | None:
    if not link.is_awaited:
        return None
    if (start := news.timed_from.get(link.id)) is None:
        return link.awaited_until
    if terms.patience and (link.channel in REPORTING or link.state == "unknown"):
        return start + terms.patience
    may_be_reported = link.state != "queued" and link.channel in (*REPORTING, _MAY_BOUNCE)
    return start + SECRETS_KEPT_FOR if terms.has_secrets and may_be_reported else None
