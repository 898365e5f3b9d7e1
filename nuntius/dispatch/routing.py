"""Which account a line's messages go by. It is decided afresh for each claim, and never stored."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Self

from nuntius import settings
from nuntius.dispatch import health
from nuntius.dispatch.accounts import PRETEND, ProviderAccount
from nuntius.dispatch.channel import Channel
from nuntius.identity import twins
from nuntius.outbox import due
from nuntius.outbox.lines import Line

NO_ACCOUNT = 0  # as an ID: its dispatcher fails what no account can carry


class LeaseName(NamedTuple):
    """Each account has a dispatcher to itself, under a lease such as `sms@3` or `mail@7/42`."""

    lane: str
    account_id: int = NO_ACCOUNT
    organisation_id: int | None = None  # whose own account it is

    @classmethod
    def of(cls, lane: str, account: ProviderAccount | None) -> Self:
        return cls(lane, account.id, account.organisation_id) if account else cls(lane)

    @classmethod
    def parse(cls, name: str) -> Self:
        lane, _, numbers = name.rpartition("@")
        return cls(lane, *map(int, numbers.split("/")))

    def __str__(self) -> str:
        owner = f"/{self.organisation_id}" if self.organisation_id else ""
        return f"{self.lane}@{self.account_id}{owner}"


def due_lines(lane: str, organisation_id: int | None = None) -> list[Line]:
    """The lines that have a due row, except those of suspended clients."""
    lines = due.lines_in(lane, organisation_id)
    suspended = set(settings.suspended_clients() if lines else ())
    return [it for it in lines if twins.live_organisation(it.organisation_id) not in suspended]


def routes_for(
    channel: Channel[Any], lines: Sequence[Line]
) -> Mapping[Line, Sequence[ProviderAccount]]:
    """A test's line is never shown to the channel, so no route or failover can make it leave."""
    live = [line for line in lines if not line.is_test]
    of_tests = {line: [PRETEND] for line in lines if line.is_test}
    return {**channel.routes(live), **of_tests} if live else of_tests


def choose(channel: Channel[Any], lines: Sequence[Line]) -> dict[Line, ProviderAccount | None]:
    routes = routes_for(channel, lines)
    return {line: first_fit(line, routes[line]) for line in lines}


def candidates_on(channel: Channel[Any], line: Line) -> list[ProviderAccount]:
    return candidates(line, routes_for(channel, [line])[line])


def candidates(line: Line, route: Sequence[ProviderAccount]) -> list[ProviderAccount]:
    if line.pinned_to:
        return [account for account in route if account.id == line.pinned_to]
    return [account for account in route if account.id not in line.refused_by]


def first_fit(line: Line, route: Sequence[ProviderAccount]) -> ProviderAccount | None:
    """The account to use. If all are resting it is the first, which a code may still test."""
    accounts = candidates(line, route)
    if not accounts or accounts[0].paused:  # staff pause an account to hold its messages
        return accounts[0] if accounts else None
    untried_first = sorted(accounts, key=lambda account: account.id in line.passed_over)
    return next(filter(health.is_ready, untried_first), accounts[0])
