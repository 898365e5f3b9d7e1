"""What staff do with a text provider's account: connect it, pause it, and disconnect it."""

import re
from typing import Annotated, NamedTuple

from pydantic import Field, StringConstraints, WrapValidator

from nuntius import clock, editions
from nuntius.config import WebAddress, config
from nuntius.database import db, transaction
from nuntius.dispatch import credentials, fairness, health
from nuntius.dispatch.accounts import ProviderAccount
from nuntius.dispatch.credentials import Values
from nuntius.errors import Conflict, Invalid, NotFound
from nuntius.fields import Input, checked
from nuntius.identity import audit
from nuntius.providers.sms import contract
from nuntius.providers.sms.registry import DRIVERS
from nuntius.sms import callback_addresses, providers, taking_over
from nuntius.sms.destinations import route_changes, routes
from nuntius.sms.senders import readiness, sender_requests

_FIRST_LIMITS = {"per_second": 20, "in_flight": 32, "group_size": 1}
_NAME = re.compile(r"[a-z0-9][a-z0-9_-]{0,39}")  # it is part of the callback address
_MOST_ROUTES_NAMED = 3

Credential = Annotated[str, StringConstraints(strip_whitespace=True, pattern=r"^[ -~]{0,1000}$")]
Address = Annotated[WebAddress, WrapValidator(lambda typed, check: typed and check(typed))]


class Connection(Input):
    """What is left out stays as it was. An empty credential or address is removed."""

    credentials: dict[str, Credential] = Field(default_factory=dict, repr=False)
    base_url: Address | None = None
    per_second: Annotated[int, Field(ge=1, le=1_000_000)] | None = None
    in_flight: Annotated[int, Field(ge=1, le=512)] | None = None
    group_size: Annotated[int, Field(ge=1, le=100)] | None = None
    new_callback_secret: bool = False


class Target(NamedTuple):
    """An account that is about to be connected or changed."""

    name: str
    driver: str

    @property
    def stored(self) -> ProviderAccount | None:
        """The account of this name, even if it is disconnected. A name is never reused."""
        return providers.ever_connected().get(self.name)

    @property
    def fields(self) -> tuple[contract.Field, ...]:
        return DRIVERS[self.driver].fields

    @property
    def takes_groups(self) -> bool:
        return issubclass(DRIVERS[self.driver], contract.GroupingDriver)

    @property
    def has_a_session(self) -> bool:
        return providers.has_a_session(self.driver)

    @property
    def saved_credentials(self) -> Values:
        stored = self.stored
        is_connected = stored is not None and stored.is_connected
        return credentials.readable(stored.sealed_settings if stored and is_connected else None)

    def missing_fields(self, given: Values) -> list[contract.Field]:
        return credentials.missing(self.fields, {**self.saved_credentials, **given})

    def credentials_for(self, connection: Connection) -> Values:
        """The typed credentials, laid over the saved ones. Raises Invalid."""
        stored, typed = self.stored, connection.credentials
        is_moving = bool(stored and connection.base_url not in (None, stored.base_url or ""))
        values = credentials.complete(
            self.driver, self.fields, self.saved_credentials, typed, is_moving=is_moving
        )
        if issubclass(driver := DRIVERS[self.driver], contract.SessionDriver):
            checked(driver.settings, **values)
            if connection.base_url:
                raise Invalid(("base_url", f"{self.driver} has its address among its settings."))
        return values

    def usual_in_flight(self, values: Values) -> int | None:
        """For a driver whose settings decide it."""
        if values and issubclass(driver := DRIVERS[self.driver], contract.SessionDriver):
            return (
                driver(contract.Account(values, config().data_dir)).in_flight + fairness.MOST_KEPT
            )
        return None


def target(driver_or_name: str, name: str | None = None) -> Target:
    """Takes a driver and a name, which defaults to the driver's, or an existing account's name."""
    known = providers.ever_connected()
    if name is None and (account := known.get(providers.as_stored(driver_or_name))):
        driver_or_name, name = account.driver, account.name
    if (driver := driver_or_name) not in DRIVERS:
        raise NotFound(DRIVERS.why_missing(driver))
    name = driver if name is None or name == driver else providers.as_stored(name)
    if name in known and known[name].driver != driver:
        raise Invalid(("name", f"{name} is the name of a {known[name].driver} account."))
    if name not in known and name != driver:
        if name in DRIVERS:
            raise Invalid(("name", f"{name} is the name of another driver."))
        if not _NAME.fullmatch(name):
            raise Invalid(("name", "Use up to 40 letters, digits, dashes and underscores."))
    return Target(name, driver)


@editions.changing()
def connect(wanted: Target, connection: Connection, actor: str) -> ProviderAccount:
    wanted = target(wanted.driver, wanted.name)  # again, now that no other can be connecting
    saved, values = wanted.saved_credentials, wanted.credentials_for(connection)
    if (connection.group_size or 1) > 1 and not wanted.takes_groups:
        raise Invalid(("group_size", f"{wanted.driver} takes one recipient in a request."))
    if connection.new_callback_secret and not callback_addresses.has_secret(wanted.driver):
        raise Invalid(("new_callback_secret", f"{wanted.driver} has no secret in its address."))
    is_new, had_a_real_one = (
        wanted.name not in providers.connected(),
        providers.has_had_a_real_one(),
    )
    account = wanted.stored or ProviderAccount(
        channel=providers.CHANNEL, **wanted._asdict(), **_FIRST_LIMITS
    )
    before = None if is_new else _described(account)
    if is_new:
        account.disconnected_at = account.base_url = None
    in_flight = wanted.usual_in_flight(values)
    if in_flight and (is_new or in_flight != wanted.usual_in_flight(saved)):
        account.in_flight = in_flight
    secret = callback_addresses.secret_setting(account, renew=connection.new_callback_secret)
    credentials.save(account, {**values, **secret})
    columns = connection.model_dump(include={"base_url", *_FIRST_LIMITS}, exclude_none=True)
    for name, value in columns.items():
        setattr(account, name, value or None)
    db.session.add(account)
    db.session.flush()
    if is_new:
        sender_requests.open_requests_at(account.name)
        if account.is_real and not had_a_real_one and len(providers.ever_connected()) > 1:
            taking_over.take_over(account)
        elif not routes.current().by_scope and (account.is_real or route_changes.log_may_send()):
            route_changes.store(routes.USUAL, [account])
    renewed = secret if connection.new_callback_secret else ()
    after = _described(account) | {"credentials_set": sorted([*connection.credentials, *renewed])}
    action = "provider.connected" if is_new else "provider.changed"
    audit.record(actor, action, account.name, before=before, after=after)
    return account


def why_it_must_stay(account: ProviderAccount) -> str | None:
    through = routes.current().through(account.id)
    if not through:
        return None
    named = "; ".join(route_changes.in_words(it.scope) for it in through[:_MOST_ROUTES_NAMED])
    more = len(through[_MOST_ROUTES_NAMED:])
    others = f"; and {more:,} more" if more else ""
    return f"{account.title} is on the route for {named}{others}. Change or remove that first."


@editions.changing()
def disconnect(name: str, actor: str) -> None:
    """It keeps its settings for a time, since its texts' reports are verified with them."""
    account = providers.find(name)
    if why := why_it_must_stay(account):
        raise Conflict(why)
    account.disconnected_at, account.paused, account.awaits_sender_name = clock.now(), False, False
    sender_requests.withdraw_requests_at(account.name)
    audit.record(actor, "provider.disconnected", account.name, before=_described(account))


@transaction()
def pause(name: str, paused: bool, actor: str) -> None:
    account = providers.find(name)
    before = {"paused": account.paused}
    if account.awaits_sender_name and not paused:
        readiness.require_names([account])
    account.paused, account.awaits_sender_name = paused, False
    if not paused:
        health.end_rest(account)
    action = "provider.paused" if paused else "provider.resumed"
    audit.record(actor, action, account.name, before=before, after={"paused": paused})


def _described(account: ProviderAccount) -> dict[str, object]:
    return {name: getattr(account, name) for name in ("driver", *_FIRST_LIMITS)}
