"""Keeps each appointment's `look_at` true when what it was worked out from changes."""

from datetime import datetime, timedelta

from sqlalchemy import (
    ColumnElement,
    Connection,
    PrimaryKeyConstraint,
    SQLColumnExpression,
    Text,
    cast,
    exists,
    func,
    literal_column,
    select,
    union_all,
    update,
)
from sqlalchemy.orm import Mapped, aliased

from nuntius import clock
from nuntius.client.checks.bookings import REMINDER
from nuntius.database import Base, Prepared, bindparams, db, run, transaction, upsert
from nuntius.identity import twins
from nuntius.identity.organisations import Organisation, Subscription
from nuntius.notifications import rules
from nuntius.notifications.fallback_rules import StoredFallbackRule
from nuntius.notifications.owners import EVERY_ORGANISATION, Owned, Owner, defaults_for
from nuntius.notifications.rules import StoredRule
from nuntius.reminders import holding, timing
from nuntius.reminders.appointments import Appointment, Attendee
from nuntius.settings import Setting


class PlannedRule(Owned, Base):
    """The version of a reminder rule that the appointments' `look_at` takes account of."""

    __tablename__ = "appointment_rules_planned"
    __table_args__ = (PrimaryKeyConstraint("organisation_id", "product_id", "channel"),)

    channel: Mapped[str]
    changed_at: Mapped[datetime]
    quiet_hours: Mapped[str | None]  # the zone, settings and fallback rules, as they then stood


def _hours_set_for(whom: ColumnElement[bool]) -> ColumnElement[str]:
    stored = select(cast(Setting.value, Text)).where(whom, Setting.key == "notify.quiet_hours")
    return func.coalesce(stored.scalar_subquery(), "-")


def _patience_set_for(organisation_id: SQLColumnExpression[int]) -> ColumnElement[str]:
    rule = StoredFallbackRule
    stored = select(cast(rule.channels, Text) + cast(func.coalesce(rule.fallback_after, 0), Text))
    whose = (rule.organisation_id == organisation_id, rule.product_id == _EACH_RULE.c.product_id)
    return func.coalesce(stored.where(*whose, rule.event == REMINDER).scalar_subquery(), "-")


# Whoever follows a product's default rules: its subscribers, and its twins.
_TESTED = twins.product_in(Organisation.id)
_FOLLOWERS = union_all(
    select(Subscription.organisation_id, Subscription.product_id),
    select(Organisation.id, _TESTED).where(twins.is_test(Organisation.id)),
).subquery()
_Own = aliased(StoredRule)
_RULES = select(StoredRule.product_id, StoredRule.channel, StoredRule.changed_at).filter_by(
    event=REMINDER
)
_IS_REPLACED = exists().where(
    _Own.organisation_id == _FOLLOWERS.c.organisation_id,
    _Own.product_id == StoredRule.product_id,
    _Own.event == REMINDER,
    _Own.channel == StoredRule.channel,
)
_EACH_RULE = union_all(
    _RULES.add_columns(StoredRule.organisation_id).where(
        twins.live_organisation_in(StoredRule.organisation_id) != EVERY_ORGANISATION
    ),
    _RULES.add_columns(_FOLLOWERS.c.organisation_id)
    .join(_FOLLOWERS, _FOLLOWERS.c.product_id == StoredRule.product_id)
    .where(StoredRule.organisation_id == defaults_for(_FOLLOWERS.c.organisation_id), ~_IS_REPLACED),
).subquery()
_QUIET_HOURS = (
    Organisation.timezone
    + _hours_set_for(Setting.organisation_id == twins.live_organisation_in(Organisation.id))
    + _hours_set_for(Setting.organisation_id.is_(None))
    + _patience_set_for(Organisation.id)
    + _patience_set_for(defaults_for(Organisation.id))
)
_IN_FORCE = (
    select(_EACH_RULE, _QUIET_HOURS.label("quiet_hours"))
    .join(Organisation, Organisation.id == _EACH_RULE.c.organisation_id)
    .subquery()
)
_IS_PLANNED = exists().where(*(PlannedRule.__table__.c[it.name] == it for it in _IN_FORCE.c))
_OUT_OF_DATE = Prepared(
    select(_IN_FORCE.c.organisation_id, _IN_FORCE.c.product_id).where(~_IS_PLANNED).distinct()
)
_OF_OWNER = select(_IN_FORCE).filter_by(**bindparams(*Owner._fields)).order_by(_IN_FORCE.c.channel)


def follow_changes() -> None:
    """Replan after a change to offsets, quiet hours, fallback rules or an organisation's zone."""
    for owner in _OUT_OF_DATE.run({}):
        _replan(Owner(*owner))


@transaction()
def _replan(owner: Owner) -> None:
    """The update waits for any scheduler that is using the old offsets, and then overrules it."""
    for version in run(_OF_OWNER, owner.columns).mappings().all():
        new = upsert(PlannedRule).values(**version)
        run(new.on_conflict_do_update(index_elements=[*owner.columns, "channel"], set_={**version}))
    in_force = rules.of_event(owner, REMINDER).values()
    longest = max((offset for rule in in_force for offset in rule.offsets), default=0)
    look_at = _before_start(longest + timing.EARLIEST_BY // timedelta(minutes=1))
    run(update(Appointment).where(*_to_come(owner)).values(look_at=look_at))


def follow_a_persons_zone(connection: Connection, owner: Owner, own_id: str) -> None:
    theirs = select(Attendee.appointment_id).filter_by(own_id=own_id, timezone=None)
    affected = update(Appointment).where(Appointment.id.in_(theirs), *_to_come(owner))
    connection.execute(affected.values(look_at=clock.now()))


def _to_come(owner: Owner) -> list[ColumnElement[bool]]:
    return [
        Appointment.organisation_id == owner.organisation_id,
        Appointment.product_id == owner.product_id,
        Appointment.starts_at > clock.now(),
        holding.IS_NOT_HELD,
    ]


def _before_start(minutes: int) -> ColumnElement[datetime]:
    if db.engine.dialect.name == "sqlite":
        return func.datetime(Appointment.starts_at, f"-{minutes} minutes")
    # In minutes, since a day of PostgreSQL's is 23 or 25 hours long when the clocks change.
    return Appointment.starts_at - literal_column("interval '1 minute'") * minutes
