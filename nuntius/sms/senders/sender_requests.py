"""Asking for a sender name, and following the request through each provider."""

import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from datetime import datetime
from typing import Literal

from sqlalchemy import ForeignKey, select
from sqlalchemy.orm import Mapped, mapped_column

from nuntius import clock
from nuntius.database import Base, db, transaction
from nuntius.dispatch.accounts import ProviderAccount
from nuntius.errors import Conflict, Invalid
from nuntius.identity import audit
from nuntius.identity.organisations import Organisation
from nuntius.identity.servers import Server
from nuntius.outbox.lines import Line
from nuntius.providers.sms.registry import DRIVERS
from nuntius.sms import providers
from nuntius.sms.destinations import choosing, routes
from nuntius.sms.pumping import countries
from nuntius.sms.senders import readiness
from nuntius.sms.senders.sender_names import NameState, SenderName
from nuntius.webhooks import events

UNDECIDED: tuple[NameState, ...] = ("to_register", "submitted")
Progress = Literal["none", "pending", "registered", "refused"]

_NAME = re.compile(r"[A-Za-z][A-Za-z0-9 ]{2,10}")
_PHONE_NUMBER = re.compile(r"\+?[0-9]{3,15}")

_DISCONNECTED = select(ProviderAccount.name).where(ProviderAccount.disconnected_at.is_not(None))
_NOT_DISCONNECTED = select(SenderName).where(SenderName.provider.not_in(_DISCONNECTED))
IN_PLAY = _NOT_DISCONNECTED.where(SenderName.state.not_in(["replaced", "withdrawn"]))


class SenderRequest(Base):
    """The name that an organisation asked for last."""

    __tablename__ = "sender_requests"

    organisation_id: Mapped[int] = mapped_column(ForeignKey(Organisation.id), primary_key=True)
    name: Mapped[str]
    requested_by: Mapped[str]
    requested_at: Mapped[datetime]


@dataclass(frozen=True)
class Standing:
    """All that a caller learns: nothing of which providers exist, or of who asked."""

    name: str | None
    state: Progress
    sends_as: str | None


def standing(organisation_id: int, *, has_product: bool) -> Standing:
    sends_as = _sends_as(organisation_id, has_product)
    asked = db.session.get(SenderRequest, organisation_id)
    if asked is None:
        return Standing(None, "none", sends_as)
    # What `log` has registered says nothing once there is a provider to ask.
    unreal = providers.names_of_logs() if providers.has_had_a_real_one() else ()
    records = (each for each in _records(organisation_id) if each.provider not in unreal)
    found = {each.state for each in records if each.name == asked.name}
    if "registered" in found:
        return Standing(asked.name, "registered", sends_as)
    if "refused" in found:
        return Standing(asked.name, "refused", sends_as)
    agreed = found - {"withdrawn"} == {"replaced"}
    return Standing(asked.name, "registered" if agreed else "pending", sends_as)


def reasons_for_refusing(organisation_id: int, name: str | None) -> list[str]:
    refused = (each for each in _records(organisation_id) if each.state == "refused")
    return sorted({each.reason or "" for each in refused if each.name == name})


def _sends_as(organisation_id: int, has_product: bool) -> str | None:
    """The sender name of a single text to the organisation's own country."""
    organisation = db.session.get_one(Organisation, organisation_id)
    home = countries.own(organisation_id, organisation.country) or ""
    line = Line(organisation_id, int(has_product))
    return choosing.sender_for(routes.current().line_for(line, "", home))


@transaction()
def request(organisation_id: int, typed: str, actor: str) -> bool:
    """Returns False if the name was already waiting or in use at every provider."""
    name = _valid(typed, may_be_number=False)
    organisation = _locked(organisation_id)
    asked = db.session.get(SenderRequest, organisation_id)
    accounts = [it for it in providers.connected() if not _is_in_hand(it, organisation_id, name)]
    if asked and asked.name == name and not accounts:
        return False
    before = {"name": asked.name} if asked else None
    asked = db.session.merge(
        SenderRequest(
            organisation_id=organisation_id, name=name, requested_by=actor, requested_at=clock.now()
        )
    )
    for record in _records(organisation_id):
        if record.state in UNDECIDED and record.name != name:
            record.state = "withdrawn"
    for account in accounts:
        _open(asked, account)
    audit.record(
        actor, "sender.requested", organisation.public_id, before=before, after={"name": name}
    )
    return True


def _is_in_hand(account: str, organisation_id: int, name: str) -> bool:
    return _record(account, organisation_id, name).state in (*UNDECIDED, "registered")


def open_requests_at(account: str) -> None:
    """A provider that is connected later is asked for every name too."""
    for asked in db.session.scalars(select(SenderRequest)).all():
        _open(asked, account)


def withdraw_requests_at(account: str) -> None:
    for record in db.session.scalars(select(SenderName).filter_by(provider=account)):
        if record.state in UNDECIDED:
            record.state = "withdrawn"


def _open(asked: SenderRequest, account: str) -> None:
    record = _record(account, asked.organisation_id, asked.name)
    if record.state != "registered":
        record.state, record.requested_by = "to_register", asked.requested_by
        record.reason = record.submitted_at = record.decided_at = None
    db.session.add(record)


@transaction()
def enter(
    account: str,
    typed: str,
    client: Organisation | None,
    state: Literal["submitted", "registered", "refused"],
    actor: str,
    reason: str | None = None,
) -> SenderName:
    """What staff have done or heard. With no client, the name is the company's."""
    # A driver's first account may be given its sender name before it is connected.
    if account not in DRIVERS or account in providers.ever_connected():
        account = providers.find(account).name
    if state == "refused" and not (reason and reason.strip()):
        raise Invalid(("reason", "Give the provider's reason for refusing."))
    owner_id = _locked(client.id).id if client else None
    record = _record(account, owner_id, _valid(typed, may_be_number=client is None))
    before = record.state
    if (before, record.reason) == (state, reason):
        return record
    if state == "submitted" and before != "to_register":
        raise Conflict(f"{record.name} is not waiting to be sent to {account}.")
    if state == "registered":
        _replace_registered(account, owner_id)
    record.state, record.reason = state, reason
    if state == "submitted":
        record.submitted_at = clock.now()
    else:
        record.decided_at = clock.now()
    db.session.add(record)
    db.session.flush()
    readiness.resume_if_named(account)
    after = {"provider": account, "name": record.name, "state": state, "reason": reason}
    subject = client.public_id if client else "service"
    audit.record(actor, "sender.entered", subject, before={"state": before}, after=after)
    if owner_id and state != "submitted":
        _tell_products(owner_id)
    return record


@transaction()
def enter_if_submitted(
    record_id: int, decision: Literal["registered", "refused"], actor: str, reason: str | None
) -> None:
    """Record a provider's decision, unless the request ended while the provider was being asked."""
    record = db.session.get_one(SenderName, record_id)
    if record.organisation_id:
        _locked(record.organisation_id)
    db.session.refresh(record, with_for_update={"key_share": True})
    if record.state == "submitted":
        enter(record.provider, record.name, record.organisation, decision, actor, reason)


def submitted_to(account: str) -> Sequence[SenderName]:
    waiting = select(SenderName).filter_by(provider=account, state="submitted")
    return db.session.scalars(waiting.order_by(SenderName.id)).all()


def in_use(account: str, client: Organisation | None) -> str | None:
    owner = {"provider": account, "organisation_id": client and client.id}
    return db.session.scalar(select(SenderName.name).filter_by(state="registered", **owner))


def every() -> Sequence[SenderName]:
    return db.session.scalars(IN_PLAY.order_by(SenderName.provider, SenderName.id)).all()


def _replace_registered(account: str, organisation_id: int | None) -> None:
    for record in _records(organisation_id):
        if record.provider == account and record.state == "registered":
            record.state = "replaced"
    db.session.flush()


def _tell_products(organisation_id: int) -> None:
    for has_product in (True, False):  # only a product's server can fall back on the company's name
        data = asdict(standing(organisation_id, has_product=has_product))
        event = events.Event("notify.sender_changed", organisation_id, data)
        events.tell_products([event], Server.product_id.is_not(None) == has_product)


def _valid(typed: str, *, may_be_number: bool) -> str:
    name = typed.strip()
    if _NAME.fullmatch(name) or (may_be_number and _PHONE_NUMBER.fullmatch(name)):
        return name
    raise Invalid(("name", "A name is 3 to 11 letters, digits or spaces, starting with a letter."))


def _locked(organisation_id: int) -> Organisation:
    return db.session.get_one(Organisation, organisation_id, with_for_update={"key_share": True})


def _records(organisation_id: int | None) -> Sequence[SenderName]:
    return db.session.scalars(_NOT_DISCONNECTED.filter_by(organisation_id=organisation_id)).all()


def _record(account: str, organisation_id: int | None, name: str) -> SenderName:
    """The stored one, or a new one with no state that is not yet in the session."""
    key = {"provider": account, "organisation_id": organisation_id, "name": name}
    return db.session.scalar(select(SenderName).filter_by(**key)) or SenderName(**key)
