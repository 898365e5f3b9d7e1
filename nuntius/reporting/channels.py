"""How each text provider is doing."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from decimal import Decimal

from sqlalchemy import func, select

from nuntius import clock
from nuntius.database import run
from nuntius.dispatch.accounts import ProviderAccount
from nuntius.outbox.tasks import IS_LIVE, Task
from nuntius.providers.sms.contract import ReportsBy
from nuntius.providers.sms.registry import DRIVERS
from nuntius.reporting import spending, text_counts
from nuntius.reporting.scope import Scope, today
from nuntius.reporting.text_counts import Count
from nuntius.sms import callback_addresses, providers, queue, sessions
from nuntius.sms.destinations import routes
from nuntius.sms.destinations.costs import SegmentCost
from nuntius.sms.messages import Message
from nuntius.sms.reports import receiving
from nuntius.sms.states import HAS_LEFT

DAYS_JUDGED = 7
FEW_DAYS_LEFT = 3
# Reports have stopped when this many texts left after the last one, at least this long ago.
UNREPORTED_TEXTS, REPORTS_COME_WITHIN = 5, timedelta(minutes=15)
LOOK_UPS_COME_WITHIN = timedelta(minutes=45)  # the first may wait 15, and a long list takes time
LATEST_TEXTS = 50_000  # how far back to look for those


@dataclass(frozen=True)
class Channel:
    provider: ProviderAccount
    outcomes: Counter[str]  # over the days judged
    spent_a_day: float  # in the unit of its balance
    reports_stopped: bool
    role: routes.Role | None
    route_count: int  # how many it is on
    holds_texts: bool  # while it is paused, as it is first on one of them
    stands_in_for: list[ProviderAccount]  # those before it on a route, all of them resting

    @property
    def reports_by(self) -> ReportsBy:
        return providers.reports_by(self.provider.driver)

    def callback_url(self, with_secret: bool) -> str | None:
        return callback_addresses.shown(self.provider, with_secret=with_secret)

    @property
    def link_up_since(self) -> datetime | None:
        return sessions.up_since(self.provider)

    @property
    def is_link_kept(self) -> bool:
        return sessions.is_kept(self.provider)

    @property
    def to_restore_reports(self) -> str:
        match self.reports_by:
            case "look_up":
                return "Look-ups are finding nothing. Send a trial to see why."
            case "secret_address":
                return "No outcome can arrive. Check the callback address at the provider."
            case "session":
                return "No receipt is coming over the link. Send a trial to see why."
            case _:
                return (
                    "Outcomes arrive late, by look-up. Check the callback address at the provider."
                )

    @property
    def balance(self) -> Decimal | None:
        return None if self.provider.balance is None else Decimal(self.provider.balance)

    @property
    def days_left(self) -> int | None:
        if self.balance is None or not self.spent_a_day:
            return None
        return max(0, int(float(self.balance) / self.spent_a_day))

    @property
    def is_low(self) -> bool:
        if self.balance is not None and self.balance <= 0:
            return True
        return self.days_left is not None and self.days_left < FEW_DAYS_LEFT


def every(counts: Sequence[Count] | None = None) -> list[Channel]:
    """The sending one first. Pass counts that cover the days judged, if they are at hand."""
    week = Scope.of_last(DAYS_JUDGED)
    assert week.first_day
    counts = text_counts.within(week) if counts is None else counts
    connected, silent = providers.connected(), _with_reports_stopped()
    current = routes.current()
    stood_in_for = _stood_in_for(current, connected.values())
    channels = []
    for name, provider in connected.items():
        own = [each for each in counts if each.provider == name and each.day >= week.first_day]
        spent = _daily(own) if provider.balance_unit == "texts" else spending.a_day(name)
        channels.append(
            Channel(
                *(provider, text_counts.by_outcome(own), spent, name in silent),
                role=current.role_of(provider.id),
                route_count=current.in_use[provider.id],
                holds_texts=provider.id in current.tried_first,
                stands_in_for=list(stood_in_for[provider.id]),
            )
        )
    order = (*routes.ROLES, None)
    return sorted(channels, key=lambda each: (order.index(each.role), not each.route_count))


def _stood_in_for(
    current: routes.Routes, connected: Iterable[ProviderAccount]
) -> defaultdict[int, dict[ProviderAccount, None]]:
    by_id = {account.id: account for account in connected}
    found: defaultdict[int, dict[ProviderAccount, None]] = defaultdict(dict)
    for ids in {route.account_ids for route in current.by_scope.values()}:
        route = [by_id[id_] for id_ in ids if id_ in by_id]
        well = next((it for it in route if not (it.paused or it.resting_since)), None)
        if well and not route[0].paused:
            resting = (it for it in route[: route.index(well)] if not it.paused)
            found[well.id] |= dict.fromkeys(resting)
    return found


def titles() -> dict[str, str]:
    """Accounts' titles by name. Unconnected drivers are included, as they may have sender names."""
    unconnected = [ProviderAccount(name=driver, driver=driver) for driver in DRIVERS]
    return {it.name: it.title for it in (*unconnected, *providers.ever_connected().values())}


def cost_counts() -> dict[str, int]:
    """How many destinations have a cost, by the account's name."""
    return dict(run(select(SegmentCost.account, func.count()).group_by(SegmentCost.account)).all())


def can_move(channels: Sequence[Channel]) -> bool:
    return any(each.holds_texts and not each.provider.paused for each in channels)


def texts_due() -> int:
    due = select(func.count()).where(Task.lane == queue.LANE, Task.run_at <= clock.now())
    return int(run(due.where(IS_LIVE)).scalar_one())


def _daily(counts: Sequence[Count]) -> float:
    """Segments a day, counted from first use so that a new provider's rate is not understated."""
    left = [count for count in counts if count.outcome in HAS_LEFT]
    if not left:
        return 0
    days = (today() - min(count.day for count in left)).days + 1
    return sum(count.segments for count in left) / max(1, days)


def _with_reports_stopped() -> set[str]:
    now = clock.now()
    newest = run(select(func.max(Message.id))).scalar() or 0
    silent = set()
    for provider in providers.connected().values():
        since = now - timedelta(days=DAYS_JUDGED)
        if provider.last_report_at:
            since = max(since, provider.last_report_at + receiving.NOTED_EVERY)
        is_asked = providers.reports_by(provider.driver) == "look_up"
        until = now - (LOOK_UPS_COME_WITHIN if is_asked else REPORTS_COME_WITHIN)
        if not provider.is_real or since > until:
            continue
        unreported = select(Message.id).where(
            Message.id > newest - LATEST_TEXTS,
            Message.provider == provider.name,
            Message.used_on.is_not(None),
            Message.handed_at.between(since, until),
        )
        if len(run(unreported.limit(UNREPORTED_TEXTS)).all()) == UNREPORTED_TEXTS:
            silent.add(provider.name)
    return silent
