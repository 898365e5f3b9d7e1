"""Ending what has waited too long, so that nothing stays queued for ever."""

from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, and_, select, update

from nuntius import clock, settings
from nuntius.database import OUTAGES, run, transaction
from nuntius.dispatch import health, outcomes, routing
from nuntius.dispatch.accounts import ProviderAccount
from nuntius.dispatch.channel import Channel, Stop
from nuntius.logs import log
from nuntius.outbox import tasks
from nuntius.outbox.lines import URGENT, Line
from nuntius.outbox.tasks import Task

ENDED_AT_ONCE = 1000


def end_overdue(channel: Channel[Any]) -> int:
    """Returns how many messages were ended."""
    now = clock.now()  # once, so that nothing can expire between being held and being looked for
    expiring = select(Task.line).where(_expires_by(now + channel.retries.patience / 2, channel))
    lines = [Line.of(key) for key in run(expiring.distinct()).scalars()]
    suspended, ended = settings.suspended_clients(), 0
    for line, account in routing.choose(channel, lines).items():
        is_held = line.organisation_id in suspended or bool(account and account.paused)
        try:
            if is_held and line.priority != URGENT:
                _hold(channel, line, now)
            elif stop := _why_it_ends(channel, line, account):
                while some := _end_some(channel, line, stop, now):
                    ended += some
        except OUTAGES:
            raise
        except Exception:  # one damaged message must not keep other lines' from ending
            log.exception("overdue_not_ended", lane=channel.lane, line=line.key)
    return ended


def _expires_by(moment: datetime, channel: Channel[Any]) -> ColumnElement[bool]:
    return and_(Task.lane == channel.lane, Task.claim_token.is_(None), Task.expires_at <= moment)


def _why_it_ends(channel: Channel[Any], line: Line, account: ProviderAccount | None) -> Stop | None:
    too_late = channel.too_late(line)
    if account is None or account.resting_since is None or (too_late and line.priority == URGENT):
        return too_late
    # A bulk send may wait long for its turn, so waiting alone does not condemn it.
    route = routing.candidates(line, channel.routes([line])[line])
    if too_late or min(map(health.out_of_reach_for, route)) >= channel.retries.patience:
        return channel.out_of_reach
    return None


def _hold(channel: Channel[Any], line: Line, now: datetime) -> None:
    """Time spent held by staff does not count: a message keeps at least half its patience."""
    if channel.too_late(line):
        patience = channel.retries.patience
        held = update(Task).where(_expires_by(now + patience / 2, channel), Task.line == line.key)
        with transaction():
            run(held.values(expires_at=now + patience))


def _end_some(channel: Channel[Any], line: Line, stop: Stop, now: datetime) -> int:
    expired = select(Task.id).where(_expires_by(now, channel), Task.line == line.key)
    ids = run(expired.limit(ENDED_AT_ONCE)).scalars().all()
    if not ids:
        return 0
    with transaction():
        subjects = tasks.withdraw(
            channel.lane, Task.id.in_(ids), Task.line == line.key, Task.expires_at <= now
        )
        in_doubt = bool(line.pinned_to)
        channel.apply([outcomes.ended(subject, stop, in_doubt=in_doubt) for subject in subjects])
    return len(subjects)
