"""The numbers and short codes that receive, and which one a text that wants replies goes from."""

import re
from collections.abc import Iterable
from datetime import datetime
from functools import lru_cache
from typing import NamedTuple

from sqlalchemy import ForeignKey, Index, select
from sqlalchemy.orm import Mapped, mapped_column, relationship

from nuntius import clock, editions
from nuntius.callers import Client
from nuntius.content import numbers
from nuntius.database import Base, Id, db, run
from nuntius.database.schema import only_where
from nuntius.dispatch import logged
from nuntius.dispatch.accounts import ProviderAccount
from nuntius.dispatch.channel import Stop
from nuntius.errors import Conflict, Invalid, NotFound
from nuntius.identity import audit, organisations, twins
from nuntius.identity.organisations import Organisation
from nuntius.outbox.lines import Line
from nuntius.sms import providers
from nuntius.sms.destinations import routes

GONE = Stop("no_number", "The number that it was to go from is no longer in use.")

_SHORT_CODE = re.compile("[1-9][0-9]{2,7}")
_INTERNATIONAL = re.compile(r"(?:\+|00)([1-9][0-9]{6,14})")
_FEWEST_NATIONAL_DIGITS = 7


class StoredNumber(Base):
    """A row is never deleted, and its owner never changes, since texts name it."""

    __tablename__ = "reply_numbers"
    __table_args__ = (
        Index(None, "account_id", "number", unique=True, **only_where("removed_at IS NULL")),
    )

    id: Mapped[Id]
    account_id: Mapped[int] = mapped_column(ForeignKey(ProviderAccount.id))
    number: Mapped[str]  # E.164, or a short code
    organisation_id: Mapped[int | None] = mapped_column(ForeignKey(Organisation.id))  # None: shared
    removed_at: Mapped[datetime | None]

    account: Mapped[ProviderAccount] = relationship(lazy="selectin")
    organisation: Mapped[Organisation | None] = relationship(lazy="selectin")


class ReplyNumber(NamedTuple):
    id: int
    account_id: int
    number: str
    organisation_id: int | None
    can_send: bool


class ReplyNumbers:
    def __init__(self, found: Iterable[ReplyNumber], in_force: routes.Routes) -> None:
        self._all, self._routes = list(found), in_force
        self._sending = {it.id: it for it in self._all if it.can_send}

    def sending(self, number_id: int) -> ReplyNumber | None:
        """The number, or None if it has been removed or its account is out of use."""
        return self._sending.get(number_id)

    def owned_by(self, organisation_id: int | None) -> list[ReplyNumber]:
        owner = organisation_id and twins.live_organisation(organisation_id)
        return [it for it in self._sending.values() if it.organisation_id == owner]

    def at_account(self, account_id: int) -> list[ReplyNumber]:
        return [it for it in self._all if it.account_id == account_id]

    def open_to(self, organisation_id: int) -> list[ReplyNumber]:
        """The organisation's own numbers, or else the shared ones. Raises Invalid if there are
        none."""
        if found := self.owned_by(organisation_id) or self.owned_by(None):
            return found
        sentence = "There is no number that can receive replies. Ask the Service's staff for one."
        raise Invalid(("replies", sentence))

    def nearest(self, among: list[ReplyNumber], line: Line, to: numbers.Number) -> ReplyNumber:
        """The number whose account comes first on the text's route, or else the oldest."""
        route = self._routes.followed_by(self._routes.line_for(line, to.e164, to.country))
        places = {account_id: place for place, account_id in enumerate(route)}
        return min(among, key=lambda it: (places.get(it.account_id, len(route)), it.id))

    def written_to(self, account_id: int, given: str) -> ReplyNumber | None:
        """A provider may leave out the plus sign, or give the number in national form."""
        digits = given.lstrip("+0")
        is_long = len(digits) >= _FEWEST_NATIONAL_DIGITS
        ours = self.at_account(account_id)
        same = [it for it in ours if it.number.lstrip("+") == digits]
        found = same or [it for it in ours if is_long and it.number.endswith(digits)]
        return found[0] if len(found) == 1 else None


def current() -> ReplyNumbers:
    return of_edition(editions.current())


@lru_cache(maxsize=4)
def of_edition(edition: str) -> ReplyNumbers:
    in_force = routes.of_edition(edition)
    accounts = select(ProviderAccount.id, ProviderAccount.driver, ProviderAccount.disconnected_at)
    found = run(accounts.filter_by(channel=providers.CHANNEL)).all()
    real = {it.id for it in found if it.driver != logged.DRIVER}
    # Once a real provider has taken over, `log` sends only where a route still names it.
    in_use = {
        it.id
        for it in found
        if it.disconnected_at is None and (it.id in real or it.id in in_force.in_use or not real)
    }
    columns = (getattr(StoredNumber, name) for name in ReplyNumber._fields[:-1])
    stored = run(select(*columns).filter_by(removed_at=None).order_by(StoredNumber.id))
    return ReplyNumbers((ReplyNumber._make([*it, it[1] in in_use]) for it in stored), in_force)


def has_own(client: Client) -> bool:
    return bool(of_edition(client.edition).owned_by(client.id))


def every() -> list[StoredNumber]:
    in_use = select(StoredNumber).filter_by(removed_at=None)
    return list(db.session.scalars(in_use.order_by(StoredNumber.number, StoredNumber.id)))


@editions.changing()
def add(account_name: str, typed: str, owner: Organisation | None, actor: str) -> StoredNumber:
    account, number = providers.find(account_name), read(typed)
    if not providers.takes_replies(account.driver):
        raise Invalid(("account", f"Nuntius cannot take replies from {account.title}."))
    owner_id = owner.id if owner else None
    for other in every():
        if other.number == number and other.account_id == account.id:
            raise Conflict(f"{account.title} has {number} already.")
        if other.number == number and other.organisation_id != owner_id:
            whose = f"{other.organisation.name}’s" if other.organisation else "shared"
            raise Conflict(f"{number} is {whose} at {other.account.title}, and has one owner.")
    columns = {"account_id": account.id, "number": number, "organisation_id": owner_id}
    # Putting back one that was removed by mistake lets its texts be sent again.
    stored = db.session.scalar(select(StoredNumber).filter_by(**columns)) or StoredNumber(**columns)
    stored.removed_at = None
    db.session.add(stored)
    db.session.flush()
    audit.record(actor, "number.added", account.name, after=_described(stored))
    return stored


def find(account_name: str, typed: str) -> StoredNumber:
    try:
        wanted = (providers.as_stored(account_name), read(typed))
    except Invalid:
        raise NotFound("There is no such number.") from None
    if found := next((it for it in every() if (it.account.name, it.number) == wanted), None):
        return found
    raise NotFound(f"{wanted[0]} has no number {wanted[1]}. It may have been removed.")


@editions.changing()
def remove(account_name: str, typed: str, actor: str) -> None:
    stored = find(account_name, typed)
    stored.removed_at = clock.now()
    audit.record(actor, "number.removed", stored.account.name, before=_described(stored))


def read(typed: str) -> str:
    """Parse one of our numbers. It need not be a mobile's, so one with a + is taken as it is."""
    digits = numbers.digits_of(typed) or ""
    if _SHORT_CODE.fullmatch(digits):
        return digits
    if international := _INTERNATIONAL.fullmatch(digits):
        return f"+{international[1]}"
    if national := only_reading(typed):
        return national
    raise Invalid(("number", "Give a short code, or a number with + and its country code."))


def only_reading(typed: str) -> str | None:
    """The mobile number in E.164, if `typed` has exactly one reading in the clients' countries."""
    try:
        found = numbers.readings(typed, organisations.countries())
    except numbers.BadNumber:
        return None
    return found.pop() if len(found) == 1 else None


def _described(stored: StoredNumber) -> dict[str, object]:
    return {
        "number": stored.number,
        "client": stored.organisation and stored.organisation.public_id,
    }
