"""Provider accounts: the Service's own and its clients', for every channel, in one table."""

from collections.abc import Collection, Sequence
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any

from sqlalchemy import CheckConstraint, ForeignKey, Index, bindparam, false, select
from sqlalchemy.orm import Mapped, mapped_column

from nuntius import clock
from nuntius.database import Base, Id, among, db, run, upsert
from nuntius.database.read_cache import CachedRead
from nuntius.database.schema import only_where
from nuntius.dispatch import logged
from nuntius.identity.organisations import Organisation
from nuntius.providers.titles import title_of

EVERY_PRODUCT = -1


class ProviderAccount(Base):
    __tablename__ = "provider_accounts"
    __table_args__ = (
        CheckConstraint("per_second > 0 AND in_flight > 0", name="can_send"),
        CheckConstraint("month_starts_on BETWEEN 1 AND 31", name="month_starts_on"),
        Index(
            "uq_provider_accounts_name",
            *("channel", "name"),
            unique=True,
            **only_where("organisation_id IS NULL"),
        ),
        Index(
            "uq_provider_accounts_owner", "channel", "organisation_id", "product_id", unique=True
        ),
        {"sqlite_autoincrement": True},  # waiting rows name accounts, so no ID is used twice
    )

    id: Mapped[Id]
    channel: Mapped[str]
    name: Mapped[str]
    driver: Mapped[str]
    # Its owner: the Service if there is no organisation.
    organisation_id: Mapped[int | None] = mapped_column(ForeignKey(Organisation.id))
    product_id: Mapped[int] = mapped_column(default=EVERY_PRODUCT)  # or NO_PRODUCT, or one's ID
    # Its rank among its owner's accounts, or None while it is not in use. Text accounts are ranked
    # by routes instead.
    position: Mapped[int | None]
    disconnected_at: Mapped[datetime | None]
    paused: Mapped[bool] = mapped_column(default=False)
    # The account was paused as it took over from `log`, and resumes once it has a sender name.
    awaits_sender_name: Mapped[bool] = mapped_column(server_default=false())

    sealed_settings: Mapped[str | None]
    settings_changed_at: Mapped[datetime]
    base_url: Mapped[str | None]  # a text provider's, in place of its usual one
    from_address: Mapped[str | None]  # an organisation's own mailbox

    per_second: Mapped[int | None]
    in_flight: Mapped[int]
    group_size: Mapped[int] = mapped_column(default=1)
    monthly_quota: Mapped[int | None]
    month_starts_on: Mapped[int | None]  # set if its use is counted

    # Written by `health`.
    unknown_streak: Mapped[int] = mapped_column(default=0)
    rests: Mapped[int] = mapped_column(default=0)  # in a row
    resting_since: Mapped[datetime | None]
    resting_until: Mapped[datetime | None]  # then one message may test it
    slowed_at: Mapped[datetime | None]
    throttled_since: Mapped[datetime | None]  # with nothing taken since
    last_error: Mapped[str | None]
    last_error_at: Mapped[datetime | None]
    route_fault_at: Mapped[datetime | None]  # equals `last_error_at` if that was a route fault
    session_up_at: Mapped[datetime | None]  # valid only while the account's lease is held
    # Set by a restore, until there is a message to send. A rehearsal on a copy must not open the
    # session and take the live install's reports.
    session_is_held: Mapped[bool] = mapped_column(server_default=false())

    last_report_at: Mapped[datetime | None]
    balance: Mapped[str | None]
    balance_unit: Mapped[str | None]
    balance_at: Mapped[datetime | None]

    @property
    def is_shared(self) -> bool:
        return self.organisation_id is None

    @property
    def is_real(self) -> bool:
        return self.driver != logged.DRIVER

    @property
    def is_pretend(self) -> bool:
        return self.id == PRETEND.id

    @property
    def is_connected(self) -> bool:
        return self.disconnected_at is None

    @property
    def title(self) -> str:
        """A name that staff chose is shown as they type it in commands."""
        return title_of(self.driver) if self.name == self.driver else self.name

    @property
    def active(self) -> bool:
        return self.position is not None

    @property
    def for_the_log(self) -> dict[str, object]:
        return {"channel": self.channel, "account": self.name, "account_id": self.id}


# It carries all that test keys send, on every channel, and nothing else. It has no row, so staff
# can neither see it nor route to it, and it has no health or quota to change.
PRETEND = ProviderAccount(
    id=-2,
    name="test key",  # no account's name can hold a space
    driver="pretend",
    from_address="test@example.com",
    settings_changed_at=datetime.fromtimestamp(0, UTC),
    per_second=300,  # on each channel, which leaves the database to live work
    in_flight=32,
    group_size=1,
)

_IN_ORDER = (ProviderAccount.position.nulls_last(), ProviderAccount.id)


def of_service(channel: str) -> Sequence[ProviderAccount]:
    """The Service's accounts in order of preference, followed by those not in use."""
    query = select(ProviderAccount).filter_by(channel=channel, organisation_id=None)
    return db.session.scalars(query.order_by(*_IN_ORDER)).all()


def named(channel: str, name: str) -> ProviderAccount | None:
    return next((account for account in of_service(channel) if account.name == name), None)


def of_client(channel: str, organisation_id: int, product_id: int) -> ProviderAccount | None:
    owner = {"organisation_id": organisation_id, "product_id": product_id}
    return db.session.scalar(select(ProviderAccount).filter_by(channel=channel, **owner))


def open_for_client(channel: str, organisation_id: int, product_id: int, **columns: Any) -> None:
    """Add an account with no settings, unless the client has one."""
    owner = {"channel": channel, "organisation_id": organisation_id, "product_id": product_id}
    new = upsert(ProviderAccount).values(
        **owner, **columns, position=0, settings_changed_at=clock.now()
    )
    run(new.on_conflict_do_nothing(index_elements=list(owner)))


# A snapshot is an account read without the ORM, at a tenth of the cost. Snapshots are shared, so
# never change one.

_COLUMNS = ProviderAccount.__table__.columns
_OF_CHANNEL = select(*_COLUMNS).where(ProviderAccount.channel == bindparam("channel"))
_SHARED = CachedRead(
    _OF_CHANNEL.where(ProviderAccount.organisation_id.is_(None)).order_by(*_IN_ORDER)
)
_OWN = CachedRead(
    _OF_CHANNEL.where(
        among(ProviderAccount.organisation_id, "organisations"),
        ProviderAccount.position.is_not(None),
    )
)
_BY_ID = CachedRead(select(*_COLUMNS).where(ProviderAccount.id == bindparam("id")))


def shared_snapshots(channel: str) -> list[ProviderAccount]:
    return list(map(_snapshot, _SHARED.run({"channel": channel})))


def snapshot(account_id: int) -> ProviderAccount | None:
    if account_id == PRETEND.id:
        return PRETEND
    return next(map(_snapshot, _BY_ID.run({"id": account_id})), None)


class OwnAccounts:
    """Snapshots of the accounts that some organisations have in use on one channel."""

    def __init__(self, channel: str, organisation_ids: Collection[int]) -> None:
        found = _OWN.run({"channel": channel, "organisations": sorted(organisation_ids)})
        self._by_owner = {(it.organisation_id, it.product_id): it for it in map(_snapshot, found)}

    def of(self, organisation_id: int, product_id: int) -> ProviderAccount | None:
        """The organisation's account for this product, or else its account for all products."""
        for_product = self._by_owner.get((organisation_id, product_id))
        return for_product or self._by_owner.get((organisation_id, EVERY_PRODUCT))


@lru_cache(maxsize=4096)
def _snapshot(row: tuple[Any, ...]) -> ProviderAccount:
    return ProviderAccount(**dict(zip(_COLUMNS.keys(), row, strict=True)))
