"""What staff do with a provider: connect it, choose its role, and pause it."""

import json
from collections.abc import Mapping
from contextlib import suppress
from typing import Annotated

from pydantic import Field, StringConstraints, WrapValidator

from nuntius.config import WebAddress
from nuntius.database import db, transaction
from nuntius.errors import Conflict, Invalid, refuse_any
from nuntius.fields import Input
from nuntius.identity import audit
from nuntius.providers.sms import contract, driver_class
from nuntius.sms import health, providers
from nuntius.sms.providers import Provider, Role
from nuntius.sms.senders import sender_requests
from nuntius.vault import Unreadable, vault

_FIRST_LIMITS = {"per_second": 20, "in_flight": 32, "group_size": 1}

Credential = Annotated[str, StringConstraints(strip_whitespace=True, pattern=r"^[ -~]{0,1000}$")]
Address = Annotated[WebAddress, WrapValidator(lambda typed, check: typed and check(typed))]


class Connection(Input):
    """What is left out stays as it was. An empty credential or address is removed."""

    credentials: dict[str, Credential] = Field(default_factory=dict, repr=False)
    base_url: Address | None = None
    per_second: Annotated[int, Field(ge=1, le=1_000_000)] | None = None
    in_flight: Annotated[int, Field(ge=1, le=512)] | None = None
    group_size: Annotated[int, Field(ge=1, le=100)] | None = None


def fields_of(driver: str) -> tuple[contract.Field, ...]:
    providers.require_driver(driver)
    return driver_class(driver).fields


def takes_groups(driver: str) -> bool:
    return issubclass(driver_class(driver), contract.GroupingDriver)


def over_those_saved(driver: str, given: Mapping[str, str]) -> dict[str, str]:
    saved = {}
    if provider := db.session.get(Provider, driver):
        with suppress(Unreadable):  # connecting afresh is how a lost key is recovered from
            saved = provider.credentials()
    return {name: value for name, value in {**saved, **given}.items() if value}


def missing_fields(driver: str, given: Mapping[str, str]) -> list[contract.Field]:
    credentials = over_those_saved(driver, given)
    return [each for each in fields_of(driver) if each.required and each.name not in credentials]


@transaction()
def connect(driver: str, connection: Connection, actor: str) -> Provider:
    _check_credentials(driver, connection.credentials)
    if (connection.group_size or 1) > 1 and not takes_groups(driver):
        raise Invalid(("group_size", f"{driver} takes one recipient in a request."))
    connected = providers.connected()
    provider = connected.get(driver)
    before = _described(provider) if provider else None
    credentials = over_those_saved(driver, connection.credentials)
    if provider is None:
        role = None if providers.in_role("sending", connected) else "sending"
        provider = Provider(driver=driver, role=role, paused=False, **_FIRST_LIMITS)
        sender_requests.open_requests_at(driver)
    provider.sealed_credentials = vault().seal(json.dumps(credentials))
    for name, value in connection.model_dump(exclude={"credentials"}, exclude_none=True).items():
        setattr(provider, name, value or None)
    health.end_rest(provider)  # what was wrong may just have been mended
    db.session.add(provider)
    after = _described(provider) | {"credentials_set": sorted(connection.credentials)}
    audit.record(actor, "provider.connected", driver, before=before, after=after)
    return provider


@transaction()
def give_role(driver: str, role: Role | None, actor: str) -> None:
    """Whichever provider had the role loses it."""
    provider = providers.find(driver)
    if provider.role == "sending" and role != "sending":
        raise Conflict(f"{driver} is the sending provider. Use another one first.")
    before = {"role": provider.role}
    if role and (holder := providers.in_role(role, providers.connected())):
        holder.role = None
        db.session.flush()
    provider.role = role
    audit.record(actor, "provider.role", driver, before=before, after={"role": role})


@transaction()
def pause(driver: str, paused: bool, actor: str) -> None:
    provider = providers.find(driver)
    before = {"paused": provider.paused}
    provider.paused = paused
    if not paused:
        health.end_rest(provider)
    audit.record(actor, "provider.paused", driver, before=before, after={"paused": paused})


def _check_credentials(driver: str, given: Mapping[str, str]) -> None:
    known = [each.name for each in fields_of(driver)]
    takes = f"{driver} takes {', '.join(known) or 'no values'}."
    refuse_any((name, takes) for name in given if name not in known)
    refuse_any((each.name, f"{driver} needs it.") for each in missing_fields(driver, given))


def _described(provider: Provider) -> dict[str, object]:
    return {name: getattr(provider, name) for name in (*_FIRST_LIMITS, "role")}
