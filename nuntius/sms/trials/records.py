"""The record of a trial. It holds no whole number, and is kept for good because it holds a cost."""

import hashlib
import re
from collections.abc import Sequence
from datetime import datetime, timedelta
from importlib.metadata import version
from typing import Any, Literal, NamedTuple

from sqlalchemy import JSON, Index, func, select
from sqlalchemy.orm import Mapped, mapped_column

from nuntius import clock
from nuntius.config import config
from nuntius.database import Base, Id, db
from nuntius.database.schema import only_where
from nuntius.dispatch.accounts import ProviderAccount
from nuntius.errors import NotFound
from nuntius.providers import deadline
from nuntius.providers.contract import Taken
from nuntius.providers.sms.contract import Outcome
from nuntius.sms.destinations.costs import Charge

PREFIX = "try"
# By then the balance and the send have both ended, unless their process has.
ANSWERED_WITHIN = timedelta(seconds=deadline.LONGEST_QUESTION + deadline.LONGEST_SEND + 10)

StepName = Literal["key", "balance", "accepted", "callback", "signature", "look_up", "delivered"]
Result = Literal["passed", "failed", "skipped"]
# How its callback came. After the first two, each is a reason for refusing one.
Heard = Literal["signed", "unsigned", "mismatch", "stale", "elsewhere", "unreadable", "uncheckable"]

TITLES: dict[StepName, str] = {
    "key": "Key",
    "balance": "Balance",
    "accepted": "Acceptance",
    "callback": "Callback",
    "signature": "Signature",
    "look_up": "Look-up",
    "delivered": "Delivery",
}


class Step(NamedTuple):
    name: StepName
    result: Result
    detail: str
    fix: str | None = None
    after_ms: int = 0  # since the trial began

    @property
    def title(self) -> str:
        return TITLES[self.name]


class Trial(Base):
    __tablename__ = "text_trials"
    __table_args__ = (
        Index("uq_text_trials_open", "account", unique=True, **only_where("finished_at IS NULL")),
    )

    id: Mapped[Id]
    public_id: Mapped[str] = mapped_column(unique=True)  # also the text's reference
    account: Mapped[str]  # its name, which never changes
    driver: Mapped[str]
    setup: Mapped[str]  # see `setup_of`
    callback_url: Mapped[str]
    country: Mapped[str]
    last_digits: Mapped[str]
    started_at: Mapped[datetime]
    wait_seconds: Mapped[int]

    # The Service may be billed for the text unless `taken` is "no". No cost means none is known.
    month: Mapped[str]
    segments: Mapped[int]
    taken: Mapped[Taken]
    cost: Mapped[int | None]  # in millionths
    cost_currency: Mapped[str | None]
    provider_id: Mapped[str | None] = mapped_column(index=True)
    handed_at: Mapped[datetime | None]
    answered_at: Mapped[datetime | None]

    # Written by the process that the callback reaches.
    heard: Mapped[Heard | None]
    heard_at: Mapped[datetime | None]
    refused_a_stray: Mapped[bool] = mapped_column(default=False)  # before the text's ID was known
    reported: Mapped[str | None]  # the provider's own status, and any code
    outcome: Mapped[Outcome | None]

    look_up_at: Mapped[datetime | None]  # the earliest that the next look-up may start
    stored_steps: Mapped[list[dict[str, Any]]] = mapped_column("steps", JSON, default=list)
    finished_at: Mapped[datetime | None]
    passed: Mapped[bool | None]

    @property
    def steps(self) -> list[Step]:
        """The steps that have ended, in order."""
        return [Step(**each) for each in self.stored_steps]

    @property
    def to_come(self) -> list[StepName]:
        return list(TITLES)[len(self.stored_steps) :]

    @property
    def has_failed(self) -> bool:
        return any(step.result == "failed" for step in self.steps)

    @property
    def awaits_its_answer(self) -> bool:
        return "accepted" in self.to_come and abs(clock.now() - self.started_at) < ANSWERED_WITHIN

    @property
    def wait_ends_at(self) -> datetime:
        return (self.answered_at or self.started_at) + timedelta(seconds=self.wait_seconds)

    @property
    def has_waited(self) -> bool:
        """An end further ahead than the whole wait was set by a clock that ran fast."""
        left = self.wait_ends_at - clock.now()
        return not timedelta(0) < left <= timedelta(seconds=self.wait_seconds) + clock.MAY_DIFFER_BY

    @property
    def charge(self) -> Charge | None:
        return None if self.cost is None else Charge(self.cost, self.cost_currency or "")

    def add(self, *steps: Step, at: datetime | None = None) -> None:
        """A step that has ended stays as it is, since someone may have read it."""
        now = clock.now()
        after_ms = max(0, round(((at or now) - self.started_at).total_seconds() * 1000))
        for step in steps:
            if step.name in self.to_come[:1]:
                self.stored_steps = [*self.stored_steps, step._replace(after_ms=after_ms)._asdict()]
        if not self.to_come and self.finished_at is None:
            self.finished_at, self.passed = now, not self.has_failed

    def skip_the_rest(self) -> None:
        self.add(*(Step(name, "skipped", "An earlier step failed.") for name in self.to_come))

    def note_taken(self, taken: Taken, cost: Charge | None = None) -> None:
        """The cost stays as it was unless another is given."""
        self.taken = taken
        if taken == "no":
            self.cost = self.cost_currency = None
        elif cost:
            self.cost, self.cost_currency = cost


class LastPass(NamedTuple):
    trial: Trial
    is_current: bool  # the account's settings and the Service's address are as they were then


def setup_of(account: ProviderAccount) -> str:
    """A digest of what a pass vouches for. A change to any of it puts the pass out of date."""
    ours = config().base_url if config().has_public_address else None
    parts = (account.settings_changed_at.isoformat(), account.base_url, ours)
    return hashlib.sha256(repr(parts).encode()).hexdigest()


def is_a_trial(reference: str) -> bool:
    return reference.startswith(f"{PREFIX}_")


def bare(url: str) -> str:
    """The URL without its query, user name or password."""
    return re.sub("//[^/]*@", "//", url.partition("?")[0], count=1)


def find(public_id: str) -> Trial:
    """Read the trial afresh, since other processes write to it."""
    query = select(Trial).filter_by(public_id=public_id)
    if trial := db.session.scalar(query.execution_options(populate_existing=True)):
        return trial
    raise NotFound("There is no such trial.")


def locked(public_id: str) -> Trial:
    """Inside a transaction. Whoever follows a trial and whoever hears its callback both write."""
    query = select(Trial).filter_by(public_id=public_id).with_for_update()
    return db.session.scalars(query.execution_options(populate_existing=True)).one()


def under_way(account: str) -> Trial | None:
    return db.session.scalar(select(Trial).filter_by(account=account, finished_at=None))


def latest(account: str, count: int) -> Sequence[Trial]:
    query = select(Trial).filter_by(account=account).order_by(Trial.id.desc())
    return db.session.scalars(query.limit(count)).all()


def newest_of_each() -> dict[str, Trial]:
    """By account."""
    return _newest()


def last_passes(accounts: Sequence[ProviderAccount]) -> dict[str, LastPass]:
    """By account, for those that have ever passed."""
    passes = _newest(passed=True)
    return {
        account.name: LastPass(trial, trial.setup == setup_of(account))
        for account in accounts
        if (trial := passes.get(account.name))
    }


def _newest(**which: bool) -> dict[str, Trial]:
    ids = select(func.max(Trial.id)).filter_by(**which).group_by(Trial.account)
    return {it.account: it for it in db.session.scalars(select(Trial).where(Trial.id.in_(ids)))}


def for_a_maintainer(trial: Trial) -> dict[str, object]:
    """All that is safe to pass on. The provider's ID is left out, as some hold the number."""
    facts = ("driver", "country", "started_at", "finished_at", "wait_seconds", "taken", "passed")
    return {
        "trial": trial.public_id,
        "version": version("nuntius"),
        **{name: getattr(trial, name) for name in facts},
        "steps": trial.stored_steps,
    }
