"""Meta's signed statuses. One can move only the deliveries of the account that it came to."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict
from datetime import timedelta
from typing import cast

from sqlalchemy import select

from nuntius import clock, rate_limits, settings
from nuntius.database import Direct, db, transaction
from nuntius.errors import Forbidden, Invalid, NotFound, Unauthenticated
from nuntius.ids import new_id
from nuntius.mail import drivers
from nuntius.notifications import channel_lane, channels, own_accounts, states
from nuntius.notifications.owners import Owner
from nuntius.notifications.records import State
from nuntius.notifications.states import Change
from nuntius.notifications.switches import Switch
from nuntius.outbox import tasks
from nuntius.outbox.lanes import LaneWithoutCalls
from nuntius.outbox.tasks import Claim, NewTask
from nuntius.providers.channels.whatsapp import Status, WhatsApp
from nuntius.providers.contract import BadSignature

CHANNEL = "whatsapp"
LANE = "whatsapp-statuses"
WAITS = (1, 2, 5, 30)  # seconds, for a status that may have overtaken Meta's own answer

_MEANS: dict[str, tuple[State, str | None]] = {
    "sent": ("sent", None),
    "delivered": ("delivered", None),
    "read": ("delivered", None),
    "failed": ("undelivered", "not_delivered"),
}
_UID = re.compile(r"(ntf_[0-9a-f]+)-([0-9]{1,9})")
_THEIRS = (
    "SELECT d.id FROM deliveries d JOIN notifications n ON n.id = d.notification_id"
    " WHERE n.organisation_id = :organisation_id AND n.product_id = :product_id"
    f" AND d.channel = '{CHANNEL}'"
)
_BY_ID = Direct(f"{_THEIRS} AND d.provider_id = :provider_id")
_BY_UID = Direct(
    f"{_THEIRS} AND n.public_id = :notification AND d.position = :position"
    " AND d.begun AND d.provider_id IS NULL"
)


def confirm(account: str, verify_token: str) -> None:
    """Meta asks this as the address is saved."""
    try:
        _account(account)[1].confirm(verify_token)
    except BadSignature:
        raise Forbidden("That is not this account's verify token.") from None


def receive(account: str, signature: str, body: bytes) -> None:
    owner, driver = _account(account)
    try:
        statuses = [each for each in driver.statuses(signature, body) if each.word in _MEANS]
    except BadSignature as error:
        raise Unauthenticated(str(error)) from None
    rate_limits.spend(f"reports:{account}", settings.current().reports_per_minute)
    # Asked first: with no call open, every ID that a status could be about is stored already.
    is_sending = bool(tasks.claimed_in(channel_lane.name_of(owner, CHANNEL)))
    with transaction():
        found = [(status, _change(owner, status)) for status in statuses]
        if is_sending:
            tasks.add(*(_kept(owner, status) for status, change in found if change is None))
        states.apply([change for _, change in found if change])


def _account(public_id: str) -> tuple[Owner, WhatsApp]:
    switch = db.session.scalar(select(Switch).filter_by(public_id=public_id, channel=CHANNEL))
    with suppress(Invalid):  # it has been removed
        if switch:
            saved = drivers.readable(switch.sealed_account)
            return switch.owner, cast(
                WhatsApp, own_accounts.driver_with(channels.find(CHANNEL), saved)
            )
    raise NotFound("There is no such WhatsApp account.")


def _change(owner: Owner, status: Status) -> Change | None:
    """Our own reference finds a delivery whose answer is lost, or still on its way."""
    found = _BY_ID.run({**owner.columns, "provider_id": status.provider_id})
    if not found and (uid := _UID.fullmatch(status.uid or "")):
        found = _BY_UID.run({**owner.columns, "notification": uid[1], "position": int(uid[2])})
    if not found:
        return None
    return Change(found[0][0], *_MEANS[status.word], status.detail, provider_id=status.provider_id)


def _kept(owner: Owner, status: Status) -> NewTask:
    subject = json.dumps([owner, asdict(status), new_id("sts")])
    return NewTask(LANE, subject, clock.now() + timedelta(seconds=WAITS[0]), len(WAITS))


class EarlyStatusLane(LaneWithoutCalls):
    """What matches nothing in the end was about another sender's message."""

    at_once = 50

    def settle(self, claims: Sequence[Claim]) -> None:
        changes = []
        for claim in claims:
            owner, status, _ = json.loads(claim.subject)
            if change := _change(Owner(*owner), Status(**status)):
                changes.append(change)
            if change or claim.is_last:
                tasks.finish([claim])
            else:
                tasks.release(claim, WAITS[claim.attempts], None)
        states.apply(changes)
