"""What staff do with the chain: connect a mailer, test it, order it and remove it."""

from collections.abc import Sequence
from functools import partial
from typing import Annotated

from pydantic import Field

from nuntius.database import db, transaction
from nuntius.dispatch import credentials, health
from nuntius.dispatch.accounts import ProviderAccount
from nuntius.dispatch.credentials import Values
from nuntius.errors import Conflict, Invalid
from nuntius.fields import LARGEST_COUNT, Code, Input
from nuntius.identity import audit
from nuntius.identity.names import refuse_lookalike
from nuntius.mail import drivers, mailers, routes
from nuntius.providers.mail.contract import Tested
from nuntius.providers.mail.registry import DRIVERS

USUAL_IN_FLIGHT = 16
_LIMITS = ("per_second", "in_flight", "monthly_quota", "month_starts_on")


class Connection(Input):
    """A change to a mailer. Fields that are left out keep their values.

    An empty setting is removed, and so is a pace or a quota of 0.
    """

    name: Code
    settings: dict[str, str] = Field(default_factory=dict, repr=False)
    per_second: Annotated[int, Field(ge=0, le=1_000_000)] | None = None
    in_flight: Annotated[int, Field(ge=1, le=128)] | None = None
    monthly_quota: Annotated[int, Field(ge=0, le=LARGEST_COUNT)] | None = None
    month_starts_on: Annotated[int, Field(ge=1, le=31)] | None = None


@transaction()
def connect(driver: str, connection: Connection, actor: str) -> ProviderAccount:
    """A new name joins the end of the chain, and a known one is updated where it stands."""
    mailer = mailers.named(connection.name)
    values = _values_for(driver, mailer, connection.settings)
    before = _described(mailer) if mailer else None
    mailer = mailer or _appended(driver, connection.name)
    credentials.save(mailer, values)
    for name, value in connection.model_dump(include=set(_LIMITS), exclude_none=True).items():
        setattr(mailer, name, value or None)
    db.session.add(mailer)
    after = _described(mailer) | {"settings_set": sorted(connection.settings)}
    action = "mailer.changed" if before else "mailer.connected"
    audit.record(actor, action, mailer.name, before=before, after=after)
    return mailer


def try_out(driver: str, given: Values, name: str | None = None) -> Tested:
    """Test the typed settings, merged over those saved under `name`. Nothing is saved or sent.

    If they equal the saved settings, the outcome also updates the mailer's health.
    """
    mailer = mailers.named(name or "")
    values = _values_for(driver, mailer, given)
    if mailer is None or values != credentials.readable(mailer.sealed_settings):
        return drivers.try_out(driver, values)
    note = partial(health.note_connection_test, mailer.id, mailer.sealed_settings)
    tested = drivers.try_out(driver, values)
    note(None if tested.works else tested.said)
    return tested


@transaction()
def put_first(names: Sequence[str], actor: str) -> None:
    """Those not named follow, in the order that they had."""
    if len(set(names)) < len(names):
        raise Invalid(("names", "Name each mailer once."))
    before = mailers.in_order()
    after = [*map(mailers.find, names), *(each for each in before if each.name not in names)]
    for position, mailer in enumerate(after):
        mailer.position = position
    orders = [{"order": [mailer.name for mailer in chain]} for chain in (before, after)]
    audit.record(actor, "mailers.ordered", "service", before=orders[0], after=orders[1])


@transaction()
def end_rest(name: str, actor: str) -> None:
    health.end_rest(mailers.find(name))
    audit.record(actor, "mailer.resumed", name)


@transaction()
def remove(name: str, actor: str) -> None:
    """Remove a mailer. E-mail that was waiting for it goes by the other mailers."""
    mailer = mailers.find(name)
    audit.record(actor, "mailer.removed", name, before=_described(mailer))
    db.session.delete(mailer)


def _values_for(driver: str, mailer: ProviderAccount | None, given: Values) -> Values:
    if mailer and mailer.driver != driver:
        raise Conflict(f"The mailer {mailer.name} uses {mailer.driver}. Choose another name.")
    return drivers.merged(driver, mailer, given)


def _appended(driver: str, name: str) -> ProviderAccount:
    refuse_lookalike("name", name, [each.name for each in mailers.in_order()])
    return ProviderAccount(
        channel=routes.CHANNEL,
        name=name,
        driver=driver,
        position=max((each.position or 0 for each in mailers.in_order()), default=-1) + 1,
        per_second=DRIVERS[driver].usual_pace,
        in_flight=USUAL_IN_FLIGHT,
        month_starts_on=1,
    )


def _described(mailer: ProviderAccount) -> dict[str, object]:
    return {name: getattr(mailer, name) for name in ("driver", *_LIMITS)}
