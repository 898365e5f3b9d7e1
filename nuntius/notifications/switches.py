"""An organisation's switch for each channel, and what the switches and rules together allow."""

from datetime import datetime

from sqlalchemy import UniqueConstraint, select
from sqlalchemy.orm import Mapped, mapped_column

from nuntius import clock
from nuntius.config import config
from nuntius.database import Base, Direct, Id, db, transaction
from nuntius.identity import audit
from nuntius.ids import new_id
from nuntius.notifications.owners import Owned, Owner
from nuntius.outbox.delivery_hooks import Stop

CHANNEL_OFF = Stop("channel_off", "The organisation has switched this channel off.")
RULE_OFF = Stop("rule_off", "The organisation's rule for this event and channel is off.")


class Switch(Owned, Base):
    """A channel with no row is on."""

    __tablename__ = "notification_channels"
    __table_args__ = (UniqueConstraint("organisation_id", "product_id", "channel"),)

    id: Mapped[Id]
    public_id: Mapped[str] = mapped_column(unique=True)  # in the address that statuses come to
    channel: Mapped[str]
    active: Mapped[bool]
    sealed_account: Mapped[str | None]  # an SMTP account is kept by `mail`
    changed_at: Mapped[datetime]

    @property
    def report_url(self) -> str | None:
        if self.channel != "whatsapp" or self.sealed_account is None:
            return None
        return f"{config().base_url}/v1/notify/report/whatsapp/{self.public_id}"


def of(owner: Owner, channel: str) -> Switch | None:
    return db.session.scalar(select(Switch).filter_by(**owner.columns, channel=channel))


_MAKE_ROOM = Direct(
    "INSERT INTO notification_channels"
    " (public_id, organisation_id, product_id, channel, active, changed_at)"
    " VALUES (:public_id, :organisation_id, :product_id, :channel, true, :now)"
    " ON CONFLICT (organisation_id, product_id, channel) DO UPDATE SET changed_at = :now"
    " RETURNING id"
)


def locked(owner: Owner, channel: str) -> Switch:
    """Call it in the transaction that changes it."""
    new = {"public_id": new_id("chn"), "channel": channel, "now": clock.now()}
    [(switch_id,)] = _MAKE_ROOM.run({**owner.columns, **new})
    return db.session.get_one(Switch, switch_id, populate_existing=True)


@transaction()
def turn(owner: Owner, channel: str, active: bool, actor: str) -> None:
    switch = locked(owner, channel)
    if switch.active != active:
        before, after = (owner.described(channel=channel, active=it) for it in (not active, active))
        subject = owner.organisation.public_id
        audit.record(actor, "channel.switched", subject, before=before, after=after)
        switch.active = active


_OFF = Direct("""
    SELECT channel, 0 FROM notification_rules
    WHERE organisation_id = :organisation_id AND product_id = :product_id
        AND event = :event AND NOT enabled
    UNION ALL
    SELECT channel, 1 FROM notification_channels
    WHERE organisation_id = :organisation_id AND product_id = :product_id AND NOT active
    ORDER BY 2
""")


def stops_for(owner: Owner, event: str) -> dict[str, Stop]:
    """The channels that this event may not go on, each with why."""
    off = _OFF.run({**owner.columns, "event": event})
    return {channel: CHANNEL_OFF if by_switch else RULE_OFF for channel, by_switch in off}
