"""Which way an e-mail leaves: an own account, else the chain, else the development catcher.

Each transport has a lane to itself, so one that hangs holds up no other.
"""

from collections import Counter
from dataclasses import dataclass, field
from datetime import date, datetime

from sqlalchemy import bindparam, select, update

from nuntius import clock
from nuntius.config import config
from nuntius.database import run
from nuntius.identity.products import NO_PRODUCT
from nuntius.mail import drivers, mailers, own_accounts
from nuntius.mail.mailers import Mailer
from nuntius.mail.own_accounts import EVERY_PRODUCT, OwnAccount
from nuntius.providers.mail.contract import MailDriver

LANE_KIND = "mail"
NONE_CONNECTED = ("no_mailer", "No mailer is connected, so no e-mail can be sent.")

_OWN_LANE = f"{LANE_KIND}:own-"
_FEW_CONNECTIONS = 2  # an ordinary mailbox's server allows very few


@dataclass(frozen=True)
class Transport:
    lane: str
    name: str
    driver: str
    sealed_settings: str | None = field(default=None, repr=False)  # None: the catcher's
    settings_changed_at: datetime | None = None
    per_second: int | None = None
    in_flight: int = _FEW_CONNECTIONS
    mailer_id: int | None = None
    own_address: str | None = None  # set for an organisation's own account

    def load_driver(self) -> MailDriver:
        """Raises Unreadable."""
        if self.sealed_settings is None:
            port = str(config().mail_catcher_port)
            return drivers.load("smtp", {"host": "127.0.0.1", "port": port, "security": "none"})
        public_only = self.own_address is not None and not config().allow_private_urls
        values = drivers.unseal(self.sealed_settings)
        return drivers.load(self.driver, values, public_only=public_only)


_CATCHER = Transport(f"{LANE_KIND}:catcher", "local catcher", "smtp")
_CHAIN = select(Mailer.__table__).order_by(Mailer.position, Mailer.id)
_OWN = select(OwnAccount.from_address, OwnAccount.sealed_settings).where(
    OwnAccount.organisation_id == bindparam("organisation"),
    OwnAccount.product_id == bindparam("product"),
    OwnAccount.active,
)
_NOTE_ERROR = update(Mailer).where(Mailer.id == bindparam("mailer"))


class Transports:
    """The transports as they stand, for one transaction."""

    def __init__(self) -> None:
        self._chain: list[Transport] = []
        self._quota_left: dict[int | None, int] = {}
        self._own: dict[tuple[int, int], Transport | None] = {}
        self._counted: Counter[tuple[int, date]] = Counter()
        self._errors: dict[int, str] = {}
        for row in run(_CHAIN).all():
            self._chain.append(
                Transport(
                    *(f"{LANE_KIND}:{row.id}", row.name, row.driver, row.sealed_settings),
                    *(row.settings_changed_at, row.per_second, row.in_flight, row.id),
                )
            )
            if row.monthly_quota is not None:
                used = mailers.used_since(row.id, row.month_starts_on)
                self._quota_left[row.id] = row.monthly_quota - used
        if not self._chain and config().env == "development":
            self._chain = [_CATCHER]

    def in_order(self, organisation_id: int | None, product_id: int | None) -> list[Transport]:
        """For an organisation's mail or, with None, for Nuntius's own."""
        if own := self.own_account(organisation_id, product_id):
            return [own]
        return sorted(self._chain, key=lambda each: self._quota_left.get(each.mailer_id, 1) <= 0)

    def own_account(self, organisation_id: int | None, product_id: int | None) -> Transport | None:
        """The one for this product, or else the one for all of the organisation's."""
        if organisation_id is None:
            return None
        for_product = self._account(organisation_id, product_id or NO_PRODUCT)
        return for_product or self._account(organisation_id, EVERY_PRODUCT)

    def _account(self, organisation_id: int, product_id: int) -> Transport | None:
        if (key := (organisation_id, product_id)) not in self._own:
            self._own[key] = _own_transport(*key)
        return self._own[key]

    def of_lane(self, lane: str) -> Transport | None:
        """None once it has been removed or switched off."""
        if lane.startswith(_OWN_LANE):
            organisation, _, product = lane.removeprefix(_OWN_LANE).partition(":")
            return self._account(int(organisation), int(product or EVERY_PRODUCT))
        return next((each for each in self._chain if each.lane == lane), None)

    def count(self, transport: Transport, at: datetime, letters: int) -> None:
        """A letter counts as it is handed over, so calls that are open cannot pass a quota."""
        if transport.mailer_id is not None:
            self._counted[transport.mailer_id, clock.day_of(at)] += letters
        if transport.mailer_id in self._quota_left:
            self._quota_left[transport.mailer_id] -= letters

    def note_error(self, transport: Transport, detail: str) -> None:
        if transport.mailer_id is not None:
            self._errors[transport.mailer_id] = detail

    def save(self) -> None:
        for mailer_id, detail in self._errors.items():
            noted = {"last_error": detail, "last_error_at": clock.now()}
            run(_NOTE_ERROR, {"mailer": mailer_id, **noted})
        mailers.count(self._counted)


def _own_transport(organisation_id: int, product_id: int) -> Transport | None:
    row = run(_OWN, {"organisation": organisation_id, "product": product_id}).first()
    if row is None:
        return None
    lane, driver = f"{_OWN_LANE}{organisation_id}:{product_id}", own_accounts.DRIVER
    return Transport(lane, "own account", driver, row.sealed_settings, own_address=row.from_address)


def can_send(organisation_id: int | None = None, product_id: int | None = None) -> bool:
    """Whether there is any transport for an organisation's mail."""
    return bool(Transports().in_order(organisation_id, product_id))
