"""How the scheduler divides a channel's lane between its accounts."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from nuntius.dispatch import health, routing
from nuntius.dispatch.accounts import PRETEND
from nuntius.dispatch.channel import Channel
from nuntius.dispatch.delivery_hooks import DeliveryHooks
from nuntius.dispatch.routing import LeaseName
from nuntius.dispatch.sending import AccountLane
from nuntius.outbox import due
from nuntius.outbox.lanes import Lane, PoolSize
from nuntius.outbox.lines import Line

# Threads in a pool. The Service's accounts are few, and each has a limit of its own.
FOR_THE_SERVICE, FOR_CLIENTS, FOR_TESTS = 1024, 64, 64


@dataclass(frozen=True)
class ByAccount:
    """A channel's lane has a dispatcher for each account. Clients' own accounts share a pool."""

    make_channel: Callable[[str], Channel[Any]]  # given the lane
    hooks: DeliveryHooks

    def dispatchers_for(self, lane: str) -> Iterable[str]:
        chosen = routing.choose(self.make_channel(lane), routing.due_lines(lane))
        return {
            str(LeaseName.of(lane, account))
            for account in chosen.values()
            if account is None or account.is_shared or health.is_ready(account)
        }

    def leases_for(self, lane: str) -> Mapping[Line, str]:
        chosen = routing.choose(self.make_channel(lane), due.lines_in(lane))
        return {line: str(LeaseName.of(lane, account)) for line, account in chosen.items()}

    def pool_of(self, name: str) -> PoolSize:
        lane, account_id, organisation_id = LeaseName.parse(name)
        if account_id == PRETEND.id:  # so that no live message waits for a test's turn
            return PoolSize("tests", FOR_TESTS)
        if organisation_id:
            return PoolSize(f"own {lane}", FOR_CLIENTS)
        return PoolSize(lane, FOR_THE_SERVICE, is_spread=True)

    def owner_of(self, name: str) -> Hashable:
        return LeaseName.parse(name).organisation_id or name

    def open(self, name: str) -> Lane[Any]:
        parsed = LeaseName.parse(name)
        return AccountLane(parsed, self.make_channel(parsed.lane), self.hooks)
