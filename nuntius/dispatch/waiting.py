"""Why a queued message has not left. It asks what a dispatcher asks, in the same order."""

from collections.abc import Collection, Sequence
from datetime import datetime
from typing import Any, Literal, NamedTuple

from sqlalchemy import bindparam, select

from nuntius import clock, settings
from nuntius.client.choices import WaitingFor
from nuntius.database import Prepared, among
from nuntius.dispatch import routing
from nuntius.dispatch.accounts import ProviderAccount
from nuntius.dispatch.channel import Channel
from nuntius.identity import twins
from nuntius.outbox import parking
from nuntius.outbox.lines import Line
from nuntius.outbox.tasks import Task


class _Row(NamedTuple):
    subject: str
    line: str
    run_at: datetime
    timed_at: datetime | None
    held_from: datetime | None
    claimed_at: datetime | None
    last_error: str | None
    set_aside_at: datetime | None

    def why_not_due(self, now: datetime) -> WaitingFor | None:
        if self.set_aside_at:  # the nearest word, since the row is retried by itself
            return "turn"
        if self.claimed_at:
            return "provider"
        if self.run_at == parking.NEVER:
            return "paused"
        if self.run_at <= now:
            return None
        if self.held_from:
            return "send_at" if self.held_from > now else "quiet_hours"
        return None if self.timed_at else "send_at"


_ROWS = Prepared(
    select(*(getattr(Task, name) for name in _Row._fields)).where(
        Task.lane == bindparam("lane"), among(Task.subject, "subjects")
    )
)


def as_accepted(*, is_scheduled: bool, is_held: bool) -> WaitingFor:
    """What a message just accepted is waiting for, without a query or a look at the provider."""
    return "send_at" if is_scheduled else "quiet_hours" if is_held else "turn"


def before_beginning(lane: str, subject: str, organisation_id: int) -> WaitingFor | None:
    """Why work that has no account yet is waiting. None if it only awaits its turn."""
    for row in _rows(lane, [subject]):
        if not row.claimed_at and (cause := row.why_not_due(clock.now())):
            return cause
    is_suspended = twins.live_organisation(organisation_id) in settings.suspended_clients()
    return "suspended" if is_suspended else None


def in_lane(
    channel: Channel[Any],
    subjects: Collection[str],
    *,
    paused: Collection[str] = (),
    held: Collection[str] | None = None,
) -> dict[str, WaitingFor]:
    """What each message is waiting for, by subject, in a fixed number of queries.

    `paused` and `held` name the messages that their last check would put back. If `held` is not
    given, the channel is asked.
    """
    now, rows = clock.now(), _rows(channel.lane, subjects)
    # A message with no row has only just ended, so it keeps this default.
    found: dict[str, WaitingFor] = dict.fromkeys(subjects, "turn")
    found |= {row.subject: cause for row in rows if (cause := row.why_not_due(now))}
    if not (due := [row for row in rows if row.why_not_due(now) is None]):
        return found
    suspended = set(settings.suspended_clients())
    routes = routing.routes_for(channel, list({Line.of(row.line) for row in due}))
    in_quiet_hours = channel.holds([row.subject for row in due]) if held is None else held

    def cause_of(row: _Row) -> WaitingFor:
        line = Line.of(row.line)
        at_account = on_route(line, routes[line])
        if twins.live_organisation(line.organisation_id) in suspended:
            return "suspended"
        if at_account == "paused" or row.subject in paused:
            return "paused"
        if row.subject in in_quiet_hours:
            return "quiet_hours"
        is_between_tries = row.last_error and row.run_at > now
        return "provider" if at_account or is_between_tries else "turn"

    return found | {row.subject: cause_of(row) for row in due}


def on_route(line: Line, route: Sequence[ProviderAccount]) -> Literal["paused", "provider"] | None:
    """Why the route holds a line up. None if an account can take it, or it has no account."""
    if (account := routing.first_fit(line, route)) is None:
        return None
    if account.paused:
        return "paused"
    return "provider" if all(it.resting_since for it in routing.candidates(line, route)) else None


def _rows(lane: str, subjects: Collection[str]) -> list[_Row]:
    found = _ROWS.run({"lane": lane, "subjects": list(subjects)}) if subjects else []
    return [_Row(*row) for row in found]
