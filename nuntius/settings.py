"""What staff can set, for the whole Service or for one client. Declared here and nowhere else."""

import json
import re
from collections.abc import Collection
from functools import lru_cache
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field, PlainSerializer, PlainValidator
from sqlalchemy import (
    JSON,
    ColumnElement,
    ForeignKey,
    Index,
    Text,
    UniqueConstraint,
    cast,
    func,
    or_,
    select,
)
from sqlalchemy.orm import Mapped, mapped_column

from nuntius.content import quiet_hours, taxes
from nuntius.content.addresses import Address, NamedAddress
from nuntius.content.quiet_hours import QuietHours
from nuntius.content.taxes import Tax
from nuntius.database import Base, Id, among, db, run, transaction
from nuntius.database.read_cache import CachedRead
from nuntius.database.schema import only_where
from nuntius.errors import Invalid, NotFound
from nuntius.fields import LARGEST_COUNT, Country, Input, Line, Words, checked, whole_number
from nuntius.identity import audit, names, twins
from nuntius.identity.organisations import Organisation


def _nothing(typed: object) -> object:
    return None if isinstance(typed, str) and typed.lower() in {"", "none", "any"} else typed


def _listed(typed: object) -> object:
    if not isinstance(typed, str):
        return typed
    if typed.lower() == "none":
        return []
    return json.loads(typed) if typed.startswith("[") else typed.replace(",", " ").split()


def _listed_phrases(typed: object) -> object:
    """A reason may be several words, so only a comma or a new line ends one."""
    if not isinstance(typed, str) or typed.lower() == "none" or typed.startswith("["):
        return _listed(typed)
    return [" ".join(each.split()) for each in re.split(r"[,\n]", typed) if each.strip()]


def _number(typed: object) -> object:
    return whole_number(typed) if isinstance(typed, str) else typed


def _with_correction(reasons: tuple[str, ...]) -> tuple[str, ...]:
    distinct: dict[str, str] = {}
    for reason in (*reasons, "correction"):
        distinct.setdefault(_as_read(reason), reason)
    return tuple(distinct.values())


def reason_among(reasons: Collection[str], typed: str) -> str:
    """The reason that `typed` means. The console shows `owner_asked` as "Owner asked"."""
    for reason in reasons:
        if _as_read(reason) == _as_read(typed):
            return reason
    raise Invalid(("reason", f"It must be one of: {', '.join(reasons)}."))


def _as_read(reason: str) -> str:
    return names.folded(reason.replace("_", " "))


PER_CLIENT = object()
ONLY_PER_CLIENT = object()  # a client's own list would hide the Service's, so the Service has none
OrNothing = BeforeValidator(_nothing)
Listed = BeforeValidator(_listed)
Number = BeforeValidator(_number)
Count = Annotated[int, Field(ge=0, le=LARGEST_COUNT), Number]
Positive = Annotated[int, Field(ge=1, le=LARGEST_COUNT), Number]
Days = Annotated[int, Field(ge=1, le=36_500), Number]
Reasons = Annotated[
    tuple[Line, ...], BeforeValidator(_listed_phrases), AfterValidator(_with_correction)
]
Hours = Annotated[QuietHours, PlainValidator(quiet_hours.read), PlainSerializer(str)]
Taxes = Annotated[
    tuple[Tax, ...],
    PlainValidator(taxes.read),
    PlainSerializer(lambda listed: [str(each) for each in listed]),
]


class Settings(Input):
    charge_texts: Annotated[bool, PER_CLIENT] = Field(False, alias="notify.charge_texts")
    texts_limit: Annotated[Count | None, OrNothing, PER_CLIENT] = Field(
        None, alias="notify.texts_limit"
    )
    credit_low: Annotated[Count, PER_CLIENT] = Field(200, alias="notify.credit_low")
    sender_fallback: Annotated[bool, PER_CLIENT] = Field(True, alias="notify.sender_fallback")
    short_links: Annotated[bool, PER_CLIENT] = Field(False, alias="notify.short_links")
    quiet_hours: Annotated[Hours | None, OrNothing, PER_CLIENT] = Field(
        None, alias="notify.quiet_hours"
    )
    strict_numbers: Annotated[bool, PER_CLIENT] = Field(False, alias="notify.strict_numbers")
    countries: Annotated[tuple[Country, ...] | None, Listed, OrNothing, PER_CLIENT] = Field(
        None, alias="notify.countries"
    )
    stopped_countries: Annotated[tuple[Country, ...], Listed, PER_CLIENT, ONLY_PER_CLIENT] = Field(
        (), alias="notify.stopped_countries"
    )
    suspended: Annotated[bool, PER_CLIENT] = Field(False, alias="notify.suspended")
    codes_per_hour: Count = Field(600, alias="notify.codes_per_hour")
    codes_per_number_hour: Count = Field(5, alias="notify.codes_per_number_hour")
    foreign_codes_per_hour: Annotated[Count, PER_CLIENT] = Field(
        20, alias="notify.foreign_codes_per_hour"
    )
    reports_per_minute: Positive = Field(60_000, alias="notify.reports_per_minute")
    requests_per_minute: Positive = Field(60_000, alias="api.requests_per_minute")
    default_appointment_status: Annotated[Literal["pending", "confirmed"], PER_CLIENT] = Field(
        "confirmed", alias="booking.default_appointment_status"
    )
    calendar_files: Annotated[bool, PER_CLIENT] = Field(True, alias="booking.calendar_files")
    mail_from: Annotated[NamedAddress | None, OrNothing] = Field(None, alias="mail.from")
    attachments_mb: Annotated[Count, PER_CLIENT] = Field(2_000, alias="mail.attachments_mb")
    server_attachments_mb: Count = Field(10_000, alias="mail.server_attachments_mb")
    alerts_to: Annotated[Address | None, OrNothing] = Field(None, alias="alerts.to")
    seller: Annotated[Words | None, OrNothing] = Field(None, alias="billing.seller")
    how_to_pay: Annotated[Words | None, OrNothing] = Field(None, alias="billing.how_to_pay")
    taxes: Taxes = Field((), alias="billing.taxes")
    credit_reasons: Reasons = Field(
        ("purchase", "goodwill", "refund", "reversal", "correction"), alias="reasons.credit"
    )
    block_lift_reasons: Reasons = Field(
        ("owner_asked", "mailbox_fixed", "correction"), alias="reasons.block_lift"
    )
    message_days: Days = Field(180, alias="log.message_days")
    product_email_days: Days = Field(180, alias="log.product_email_days")
    notification_days: Days = Field(180, alias="log.notification_days")


_DECLARED = {str(field.alias): field for field in Settings.model_fields.values()}


class Setting(Base):
    __tablename__ = "settings"
    __table_args__ = (
        UniqueConstraint("organisation_id", "key"),
        Index(None, "key", unique=True, **only_where("organisation_id IS NULL")),
    )

    id: Mapped[Id]
    key: Mapped[str]
    organisation_id: Mapped[int | None] = mapped_column(ForeignKey(Organisation.id))
    value: Mapped[Any] = mapped_column(JSON)


_AS_JSON = cast(Setting.value, Text)
_STORED = select(Setting.organisation_id, Setting.key, _AS_JSON)
_FOR_SOME = CachedRead(
    _STORED.where(or_(Setting.organisation_id.is_(None), among(Setting.organisation_id, "ids")))
)
_SUSPENSIONS = CachedRead(_STORED.where(Setting.key == "notify.suspended"))


def current(organisation_id: int | None = None) -> Settings:
    """Read afresh each time, so that a command takes effect at once in a running server."""
    if organisation_id:
        return for_each([organisation_id])[organisation_id]
    return _layered(_FOR_SOME.run({"ids": []}), None)


def for_each(organisation_ids: Collection[int]) -> dict[int, Settings]:
    """Settings by organisation ID. A twin has its live organisation's."""
    live = {id_: twins.live_organisation(id_) for id_ in organisation_ids}
    rows = _FOR_SOME.run({"ids": list(live.values())})
    return {id_: _layered(rows, live_id) for id_, live_id in live.items()}


def _layered(rows: Collection[Any], organisation_id: int | None) -> Settings:
    def set_for(whom: int | None) -> str:
        return ",".join(f'"{key}": {value}' for owner, key, value in rows if owner == whom)

    return from_stored(set_for(None), set_for(organisation_id))


def stored_where(whose: ColumnElement[bool]) -> ColumnElement[str]:
    """A subquery for the arguments of `from_stored`, to save another statement a round trip."""
    members = func.aggregate_strings('"' + Setting.key + '": ' + _AS_JSON, ",")
    return func.coalesce(select(members).where(whose).scalar_subquery(), "")


@lru_cache(maxsize=1024)
def from_stored(for_all: str, own: str) -> Settings:
    """Each argument is the inside of a JSON object. They are the cache key, so none goes stale."""
    return Settings.model_validate(json.loads(f"{{{for_all}}}") | json.loads(f"{{{own}}}"))


def suspended_clients() -> list[int]:
    said = {owner: json.loads(value) for owner, _, value in _SUSPENSIONS.run({})}
    if said.get(None):
        live = select(Organisation.id).where(twins.is_live(Organisation.id))
        return [id_ for id_ in run(live).scalars() if said.get(id_, True)]
    return [id_ for id_, value in said.items() if id_ and value]


def listing(client: Organisation | None = None) -> dict[str, Any]:
    every = current(client.id if client else None).model_dump(mode="json", by_alias=True)
    return {key: every[key] for key in every if client or not _is_only_per_client(key)}


def _is_only_per_client(key: str) -> bool:
    return ONLY_PER_CLIENT in _DECLARED[key].metadata


@transaction()
def change(key: str, typed: object, client: Organisation | None, actor: str) -> Any:
    stored = _stored(key, client)
    value = checked(Settings, **{key: typed}).model_dump(mode="json", by_alias=True)[key]
    before = listing(client)[key]
    if stored is None:
        db.session.add(Setting(key=key, organisation_id=client and client.id, value=value))
    else:
        stored.value = value
    audit.record(actor, "setting.set", _subject(client), before={key: before}, after={key: value})
    return value


@transaction()
def reset(key: str, client: Organisation | None, actor: str) -> None:
    """A client goes back to the Service's value, and the Service to the default."""
    if stored := _stored(key, client):
        audit.record(actor, "setting.reset", _subject(client), before={key: stored.value})
        db.session.delete(stored)


def _stored(key: str, client: Organisation | None) -> Setting | None:
    if key not in _DECLARED:
        raise NotFound(f"There is no setting {key}.")
    if client and PER_CLIENT not in _DECLARED[key].metadata:
        raise Invalid((key, "It is the same for every client."))
    if client is None and _is_only_per_client(key):
        raise Invalid((key, "It is set for one client at a time."))
    return db.session.scalar(
        select(Setting).filter_by(key=key, organisation_id=client and client.id)
    )


def _subject(client: Organisation | None) -> str:
    return client.public_id if client else "service"
