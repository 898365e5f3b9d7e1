"""The ways to pay that the Service has connected."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime
from typing import Annotated

from pydantic import Field, StringConstraints
from sqlalchemy import select, update
from sqlalchemy.orm import Mapped, mapped_column

from nuntius import clock, settings
from nuntius.config import WebAddress, config
from nuntius.database import Base, db, run, transaction
from nuntius.dispatch import credentials
from nuntius.errors import Conflict, Invalid, NotFound
from nuntius.fields import Input
from nuntius.identity import audit
from nuntius.logs import log
from nuntius.providers import contract, deadline
from nuntius.providers.contract import NoAnswer
from nuntius.providers.payments import paystack
from nuntius.providers.payments.contract import (
    Account,
    Charge,
    Finding,
    NotStarted,
    PaymentDriver,
    Started,
)
from nuntius.providers.payments.registry import DRIVERS

MANUAL, PAYSTACK, PRETEND = "manual", "paystack", "pretend"

Credential = Annotated[str, StringConstraints(strip_whitespace=True, pattern=r"^[!-~]{0,1000}$")]


class Gateway(Base):
    __tablename__ = "gateways"

    driver: Mapped[str] = mapped_column(primary_key=True)
    sealed_credentials: Mapped[str]
    base_url: Mapped[str | None]
    paused: Mapped[bool]  # not offered, though payments that have started are still followed
    last_error: Mapped[str | None]  # None once it answers again
    last_error_at: Mapped[datetime | None]

    def credentials(self) -> dict[str, str]:
        """Empty if they are under a lost secret key, which connecting afresh recovers from."""
        return dict(credentials.readable(self.sealed_credentials))

    @property
    def is_on_test_key(self) -> bool:
        return paystack.mode_of(self.credentials().get("secret_key", "")) == "test"


class Connection(Input):
    """What is left out stays as it was."""

    credentials: dict[str, Credential] = Field(default_factory=dict, repr=False)
    base_url: WebAddress | None = None


def webhook_url() -> str:
    return f"{config().base_url}/v1/billing/report/{PAYSTACK}"


def connected() -> dict[str, Gateway]:
    return {gateway.driver: gateway for gateway in db.session.scalars(select(Gateway))}


def offered() -> list[str]:
    """`manual` needs no connecting: it is offered once `billing.how_to_pay` says how."""
    stored = connected()
    usable = {driver: driver in stored for driver in DRIVERS}
    usable[PRETEND] &= _may_pretend()
    usable[MANUAL] = bool(settings.current().how_to_pay)
    paused = {driver for driver, gateway in stored.items() if gateway.paused}
    return [driver for driver in DRIVERS if usable[driver] and driver not in paused]


def only_for_trying() -> list[str]:
    """Those on a test key, whose payments add no credit outside development."""
    on_test_keys = [driver for driver, each in connected().items() if each.is_on_test_key]
    return [] if _may_pretend() else on_test_keys


def connectable() -> list[str]:
    """The gateways that staff connect in the console."""
    return [PAYSTACK, *DRIVERS.added]


def checkout_schemes() -> list[str]:
    """A gateway's page may be on any host, and is over HTTPS unless its API is not."""
    plain = any((each.base_url or "").startswith("http:") for each in connected().values())
    return ["https:", "http:"] if plain else ["https:"]


def account_at(driver: str) -> Account:
    """Raises NoAnswer if the gateway cannot be spoken to at all."""
    if driver not in DRIVERS:
        raise NoAnswer(DRIVERS.why_missing(driver))
    if driver == PRETEND and not _may_pretend():
        raise NoAnswer("Pretend payments work only with NUNTIUS_ENV=development.")
    if missing_fields(driver, {}):
        raise NoAnswer("The gateway is not connected, or its key can no longer be read.")
    gateway = db.session.get(Gateway, driver)
    return Account(gateway.credentials(), gateway.base_url) if gateway else Account({})


class Loaded:
    """A gateway's driver, kept to a deadline. One that raises cannot stop the others' payments."""

    def __init__(self, driver: type[PaymentDriver], account: Account) -> None:
        self._driver = driver
        self._account = account

    def start(self, charge: Charge) -> Started | NotStarted:
        try:
            with _guarded():
                return self._driver(self._account).start(charge)
        except NoAnswer as error:
            return NotStarted(str(error), may_exist=True)

    def look_up(self, charge: Charge) -> Finding:
        """Raises NoAnswer."""
        with _guarded():
            return self._driver(self._account).look_up(charge)


@contextmanager
def _guarded() -> Iterator[None]:
    # Outside the `try`, so that a full waiting room is not recorded as the gateway's fault.
    with deadline.within(deadline.LONGEST_QUESTION):
        try:
            yield
        except NoAnswer:
            raise
        except Exception as error:
            log.exception("driver_failed")
            raise NoAnswer(f"The driver failed ({type(error).__name__}).") from None


def load(driver: str) -> Loaded:
    """Raises NoAnswer."""
    account = account_at(driver)
    return Loaded(DRIVERS[driver], account)


def fields_of(driver: str) -> tuple[contract.Field, ...]:
    if driver not in DRIVERS:
        raise NotFound(DRIVERS.why_missing(driver))
    return DRIVERS[driver].fields


def missing_fields(driver: str, given: Mapping[str, str]) -> list[contract.Field]:
    return credentials.missing(fields_of(driver), _saved(driver) | dict(given))


@transaction()
def connect(driver: str, connection: Connection, actor: str) -> Gateway:
    values = _credentials_for(driver, connection)
    if driver == PRETEND and not _may_pretend():
        raise Conflict("pretend gives credit for nothing, so it needs NUNTIUS_ENV=development.")
    known = db.session.get(Gateway, driver)
    gateway = known or Gateway(driver=driver, paused=False)
    gateway.sealed_credentials = credentials.seal(values)
    gateway.base_url = connection.base_url or gateway.base_url
    gateway.last_error = None  # what was wrong may just have been mended
    db.session.add(gateway)
    after = {"credentials_set": sorted(connection.credentials)}
    audit.record(actor, "gateway.changed" if known else "gateway.connected", driver, after=after)
    return gateway


@transaction()
def pause(driver: str, paused: bool, actor: str) -> None:
    gateway = db.session.get(Gateway, driver)
    if gateway is None and driver != MANUAL:
        raise NotFound(f"The gateway {driver} is not connected.")
    gateway = gateway or connect(driver, Connection(), actor)
    before, gateway.paused = {"paused": gateway.paused}, paused
    action = "gateway.paused" if paused else "gateway.resumed"
    audit.record(actor, action, driver, before=before, after={"paused": paused})


def note_health(driver: str, error: str | None) -> None:
    """Call it inside a transaction, after each call to the gateway."""
    noted = update(Gateway).filter_by(driver=driver)
    if error:
        run(noted.values(last_error=error, last_error_at=clock.now()))
    else:
        run(noted.where(Gateway.last_error.is_not(None)).values(last_error=None))


def _may_pretend() -> bool:
    return config().env == "development"


def _saved(driver: str) -> dict[str, str]:
    gateway = db.session.get(Gateway, driver)
    return gateway.credentials() if gateway else {}


def _credentials_for(driver: str, connection: Connection) -> Mapping[str, str]:
    gateway, given = db.session.get(Gateway, driver), connection.credentials
    is_moving = bool(gateway and connection.base_url not in (None, gateway.base_url))
    values = credentials.complete(
        driver, fields_of(driver), _saved(driver), given, is_moving=is_moving
    )
    if given.get("secret_key", "").startswith("pk_"):
        raise Invalid(("secret_key", "That is the public key. The secret one starts with sk_."))
    return values
