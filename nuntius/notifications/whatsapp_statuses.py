"""Meta's signed statuses. One can move only the deliveries of the account that it came to."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict
from typing import cast

from sqlalchemy import bindparam, select

from nuntius import rate_limits, settings
from nuntius.blocklist.entries import OPTED_OUT
from nuntius.database import Prepared, bindparams, db, transaction
from nuntius.dispatch.early_reports import NOT_YET, NotYet
from nuntius.dispatch.routing import LeaseName
from nuntius.errors import Forbidden, Invalid, NotFound, Unauthenticated
from nuntius.ids import new_id
from nuntius.notifications import channels, driven_channel, own_accounts, provider_opt_outs, states
from nuntius.notifications.owners import Owner
from nuntius.notifications.records import Delivery, Notification, State
from nuntius.notifications.states import Change
from nuntius.notifications.switches import Switch
from nuntius.outbox import tasks
from nuntius.outbox.lines import Line
from nuntius.outbox.tasks import NewTask
from nuntius.providers.channels.whatsapp import Status, WhatsApp
from nuntius.providers.channels.whatsapp_incoming import Incoming, Preference
from nuntius.providers.contract import BadSignature
from nuntius.reasons import Reason

CHANNEL = "whatsapp"
LANE = "whatsapp-statuses"

_MEANS: dict[str, tuple[State, Reason | None]] = {
    "sent": ("sent", None),
    "delivered": ("delivered", None),
    "read": ("delivered", None),
    "failed": ("undelivered", "not_delivered"),
}
_OPTED_OUT: tuple[State, Reason | None] = ("failed", OPTED_OUT.reason)
_UID = re.compile(r"(ntf_[0-9a-f]+)-([0-9]{1,9})")
_THEIRS = (
    select(Delivery.id, Notification.secret_names.is_not(None))
    .join(Notification, Notification.id == Delivery.notification_id)
    .filter_by(**bindparams("organisation_id", "product_id"))
    .where(Delivery.channel == CHANNEL)
)
_BY_ID = Prepared(_THEIRS.where(Delivery.provider_id == bindparam("provider_id")))
_BY_UID = Prepared(
    _THEIRS.where(Notification.public_id == bindparam("notification"))
    .where(Delivery.position == bindparam("position"))
    .where(Delivery.begun, Delivery.provider_id.is_(None))
)


def confirm(account: str, verify_token: str) -> None:
    """Meta asks this as the address is saved."""
    try:
        _account(account)[1].confirm(verify_token)
    except BadSignature:
        raise Forbidden("That is not this account's verify token.") from None


def receive(account: str, signature: str, body: bytes) -> tuple[Owner, list[Incoming | Preference]]:
    """Returns the account's owner, and what people have sent, which is for the caller to take."""
    owner, driver = _account(account)
    try:
        heard = list(driver.read_callback(signature, body))
    except BadSignature as error:
        raise Unauthenticated(str(error)) from None
    rate_limits.spend(f"reports:{account}", settings.current().reports_per_minute)
    if statuses := [each for each in heard if isinstance(each, Status) and each.word in _MEANS]:
        _take(owner, statuses)
    return owner, [each for each in heard if not isinstance(each, Status)]


def _take(owner: Owner, statuses: Sequence[Status]) -> None:
    is_sending = _is_sending(owner)
    with transaction():
        found = [(status, _change(owner, status)) for status in statuses]
        if is_sending:
            tasks.add(*(_kept(owner, status) for status, change in found if change is None))
        apply([change for _, change in found if change])


def apply(changes: Sequence[Change]) -> None:
    provider_opt_outs.record(changes)
    states.apply(changes)


def _account(public_id: str) -> tuple[Owner, WhatsApp]:
    switch = db.session.scalar(select(Switch).filter_by(public_id=public_id, channel=CHANNEL))
    with suppress(Invalid):  # it has been removed
        if switch and not switch.owner.is_test:
            channel = channels.find(CHANNEL)
            driver = own_accounts.driver_with(channel, own_accounts.saved(switch.owner, channel))
            return switch.owner, cast(WhatsApp, driver)
    raise NotFound("There is no such WhatsApp account.")


def _change(owner: Owner, status: Status) -> Change | None:
    """Our own reference finds a delivery whose answer is lost, or still on its way."""
    found = _BY_ID.run({**owner.columns, "provider_id": status.provider_id})
    if not found and (uid := _UID.fullmatch(status.uid or "")):
        found = _BY_UID.run({**owner.columns, "notification": uid[1], "position": int(uid[2])})
    if not found:
        return None
    (delivery_id, held_secret), detail = found[0], status.detail
    if held_secret and detail:  # Meta's words, after its code, can quote the message
        detail = detail.partition(":")[0]
    means = _OPTED_OUT if status.has_opted_out else _MEANS[status.word]
    return Change(delivery_id, *means, detail, provider_id=status.provider_id)


def _kept(owner: Owner, status: Status) -> NewTask:
    subject = json.dumps([owner, asdict(status), new_id("sts")])
    return NewTask(LANE, subject, Line(*owner))


def match_kept(subject: str) -> Change | NotYet | None:
    """Match a status that may have arrived before Meta's answer to the send."""
    stored_owner, status, _ = json.loads(subject)
    owner = Owner(*stored_owner)
    is_sending = _is_sending(owner)
    return _change(owner, Status(**status)) or (NOT_YET if is_sending else None)


def _is_sending(owner: Owner) -> bool:
    """Ask this before matching. With no call open, every ID that a status could name is stored."""
    account = own_accounts.in_use(owner, CHANNEL)
    lease = LeaseName.of(driven_channel.lane_of(CHANNEL), account)
    return bool(tasks.claimed_for(str(lease)))
