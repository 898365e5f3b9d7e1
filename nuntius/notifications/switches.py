"""An organisation's switch for each channel, and what the switches and rules together allow."""

from datetime import datetime

from sqlalchemy import UniqueConstraint, literal_column, select
from sqlalchemy.orm import Mapped, mapped_column

from nuntius import clock
from nuntius.config import config
from nuntius.database import Base, Id, Prepared, bindparams, db, run, transaction, upsert
from nuntius.dispatch import accounts
from nuntius.dispatch.channel import Stop
from nuntius.identity import audit
from nuntius.ids import new_id
from nuntius.notifications.owners import Owned, Owner, defaults_first, is_its_or_default
from nuntius.notifications.rules import StoredRule

CHANNEL_OFF = Stop("channel_off", "The organisation has switched this channel off.")
RULE_OFF = Stop("rule_off", "The rule for this event and channel is off.")


class Switch(Owned, Base):
    """A channel with no row is on."""

    __tablename__ = "notification_channels"
    __table_args__ = (UniqueConstraint("organisation_id", "product_id", "channel"),)

    id: Mapped[Id]
    public_id: Mapped[str] = mapped_column(unique=True)  # in the address that statuses come to
    channel: Mapped[str]
    active: Mapped[bool]
    changed_at: Mapped[datetime]

    @property
    def report_url(self) -> str | None:
        account = (
            accounts.of_client(self.channel, *self.owner) if self.channel == "whatsapp" else None
        )
        if account is None or account.sealed_settings is None or self.owner.is_test:
            return None
        return f"{config().base_url}/v1/notify/report/whatsapp/{self.public_id}"


def of(owner: Owner, channel: str) -> Switch | None:
    return db.session.scalar(select(Switch).filter_by(**owner.columns, channel=channel))


def locked(owner: Owner, channel: str) -> Switch:
    """Call it in the transaction that changes it."""
    changed = {"changed_at": clock.now()}
    new = upsert(Switch).values(
        public_id=new_id("chn"), **owner.columns, channel=channel, active=True, **changed
    )
    there = new.on_conflict_do_update(index_elements=[*owner.columns, "channel"], set_=changed)
    switch_id = run(there.returning(Switch.id)).scalar_one()
    return db.session.get_one(Switch, switch_id, populate_existing=True)


@transaction()
def turn(owner: Owner, channel: str, active: bool, actor: str) -> None:
    switch = locked(owner, channel)
    if switch.active != active:
        before, after = (owner.described(channel=channel, active=it) for it in (not active, active))
        audit.record(actor, "channel.switched", owner.audit_subject, before=before, after=after)
        switch.active = active


_RULES = (
    select(StoredRule.channel, StoredRule.enabled)
    .add_columns(defaults_first(StoredRule.organisation_id).label("nearness"))
    .add_columns(literal_column("0").label("by_switch"))
    .filter_by(**bindparams("product_id", "event"))
    .where(is_its_or_default(StoredRule.organisation_id))
)
_SWITCHED_OFF = (
    select(Switch.channel, Switch.active, Switch.organisation_id)
    .add_columns(literal_column("1"))
    .filter_by(**bindparams(*Owner._fields), active=False)
)
# For each channel the last row decides: the product's rule, the organisation's, then the switch.
_SAID = Prepared(_RULES.union_all(_SWITCHED_OFF).order_by("by_switch", "nearness"))


def stops_for(owner: Owner, event: str) -> dict[str, Stop]:
    """The channels that this event may not go on, each with why."""
    rows = _SAID.run({**owner.with_defaults, "event": event})
    last = {channel: (is_on, by_switch) for channel, is_on, _, by_switch in rows}
    return {
        channel: CHANNEL_OFF if by_switch else RULE_OFF
        for channel, (is_on, by_switch) in last.items()
        if not is_on
    }
