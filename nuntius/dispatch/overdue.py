"""Ending what has waited too long, so that nothing stays queued for ever."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import ColumnElement, and_, select, update

from nuntius import clock, settings
from nuntius.database import OUTAGES, run, transaction
from nuntius.dispatch import health, outcomes, routing
from nuntius.dispatch.accounts import ProviderAccount
from nuntius.dispatch.channel import Channel, Stop
from nuntius.identity import twins
from nuntius.logs import log
from nuntius.outbox import tasks
from nuntius.outbox.lines import URGENT, Line
from nuntius.outbox.tasks import Task

ENDED_AT_ONCE = 1000
KEPT_WHILE_HELD = timedelta(minutes=30)  # the least time that a message has left when it is let go
NOT_HANDLED = Stop("error", "Nuntius could not handle it, and its time ran out.")


def end_overdue(channels: Sequence[Channel[Any]]) -> int:
    """Returns how many messages were ended."""
    now = clock.now()  # once, so that nothing can expire between being held and being looked for
    expiring = select(Task.lane, Task.line, Task.set_aside_at.is_not(None)).where(
        Task.claim_token.is_(None), Task.expires_at <= now + KEPT_WHILE_HELD
    )
    found, ended = run(expiring.distinct()).all(), 0
    for channel in channels:
        lines = [(Line.of(key), is_aside) for lane, key, is_aside in found if lane == channel.lane]
        chosen = routing.choose(channel, [line for line, _ in lines])
        for line, is_aside in lines:
            try:
                ended += _end_in_line(channel, line, chosen[line], now, is_aside=is_aside)
            except OUTAGES:
                raise
            except Exception:  # one damaged message must not keep other lines' from ending
                log.exception("overdue_not_ended", lane=channel.lane, line=line.key)
    return ended


def _end_in_line(
    channel: Channel[Any],
    line: Line,
    account: ProviderAccount | None,
    now: datetime,
    *,
    is_aside: bool,
) -> int:
    is_suspended = twins.live_organisation(line.organisation_id) in settings.suspended_clients()
    is_held = is_suspended or (account and account.paused)
    if is_held and line.priority != URGENT:
        _hold(channel, line, now)
        return 0
    stop = NOT_HANDLED if is_aside else _why_it_ends(channel, line, account)
    which = (Task.line == line.key, Task.set_aside_at.is_not(None) == is_aside)
    ended = 0
    expired = (_expires_by(now, channel), *which)
    while stop and (some := _end_some(channel, line, stop, *expired)) is not None:
        ended += some
    return ended


def _expires_by(moment: datetime, channel: Channel[Any]) -> ColumnElement[bool]:
    return and_(Task.lane == channel.lane, Task.claim_token.is_(None), Task.expires_at <= moment)


def _why_it_ends(channel: Channel[Any], line: Line, account: ProviderAccount | None) -> Stop | None:
    too_late = channel.too_late(line)
    if account is None or account.resting_since is None or (too_late and line.priority == URGENT):
        return too_late
    # A bulk send may wait long for its turn, so waiting alone does not condemn it.
    route = routing.candidates_on(channel, line)
    if too_late or min(map(health.out_of_reach_for, route)) >= channel.retries.patience:
        return channel.out_of_reach
    return None


def _hold(channel: Channel[Any], line: Line, now: datetime) -> None:
    """Time spent held by staff does not count against a message."""
    if channel.too_late(line):
        held = update(Task).where(
            _expires_by(now + KEPT_WHILE_HELD, channel), Task.line == line.key
        )
        with transaction():
            run(held.values(expires_at=now + channel.retries.patience))


def _end_some(
    channel: Channel[Any], line: Line, stop: Stop, *expired: ColumnElement[bool]
) -> int | None:
    """End one batch of overdue messages. Returns how many, or None if there were none left."""
    some = select(Task.id, Task.subject, Task.expires_at).where(*expired).limit(ENDED_AT_ONCE)
    if not (rows := run(some).all()):
        return None
    holds, now = channel.holds([row.subject for row in rows]), clock.now()
    with transaction():
        # Hold messages that quiet hours should have held, but that no dispatcher has claimed since,
        # as when a session is down.
        for id_, subject, expires_at in rows:
            if (hold := holds.get(subject)) and hold.since < expires_at:
                due = max(hold.since, expires_at - channel.retries.patience)
                held = update(Task).where(Task.id == id_, *expired)
                run(held.values(hold.columns(due, expires_at, now)))
        subjects = tasks.withdraw(channel.lane, Task.id.in_([row.id for row in rows]), *expired)
        in_doubt = bool(line.pinned_to)
        channel.apply([outcomes.ended(subject, stop, in_doubt=in_doubt) for subject in subjects])
    return len(subjects)
