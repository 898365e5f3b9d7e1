"""A reminder carries a fingerprint, which is held against its appointment at each hand-over."""

from collections.abc import Collection

from sqlalchemy import ARRAY, FromClause, Text, and_, bindparam, func, select, true

from nuntius import clock
from nuntius.database import Prepared, among, bindparams, db
from nuntius.notifications.owners import Owner
from nuntius.notifications.rules import Rule
from nuntius.notifications.topics import WhyOutdated
from nuntius.reminders import plans
from nuntius.reminders.appointments import Appointment
from nuntius.reminders.bookings import REMINDER, Booking
from nuntius.reminders.plans import WHY_NOT, Reminder


def _with_offsets(found: FromClause, source: FromClause) -> Prepared:
    """Each appointment that is `found`, once for each of its owner's reminder rules."""
    its_rule = and_(
        Rule.organisation_id == found.c.organisation_id,
        Rule.product_id == found.c.product_id,
        Rule.event == REMINDER,
    )
    standing = found.c["status", "starts_at", "ends_at", "moves"]
    query = select(found.c.own_id, Rule.channel, Rule.offsets, *standing)
    return Prepared(query.select_from(source.outerjoin(Rule, its_rule)))


_OWNED = select(Appointment).filter_by(**bindparams(*Owner._fields))
_LISTED = _OWNED.where(among(Appointment.own_id, "ids")).subquery()
# Asked for an equal ID, PostgreSQL reads all of an owner's appointments until it has analysed them.
# So it is asked for a range of one ID, in order, which only the index on that ID can give.
_WANTED = func.unnest(bindparam("ids", type_=ARRAY(Text))).table_valued("id").render_derived()
_EACH = (
    _OWNED.where(Appointment.own_id.between(_WANTED.c.id, _WANTED.c.id))
    .order_by(Appointment.own_id)
    .limit(1)
    .lateral()
)
_AS_THEY_STAND = {
    "sqlite": _with_offsets(_LISTED, _LISTED),
    "postgresql": _with_offsets(_EACH, _WANTED.join(_EACH, true())),
}


def fingerprint_of(appointment: Appointment, reminder: Reminder) -> str:
    time = _time_of(appointment.booking, appointment.moves)
    return f"{time} {reminder.channel} {reminder.offset}"


def _time_of(booking: Booking, moves: int) -> str:
    """With the count of its moves, so that moving it back revives nothing that was waiting."""
    return f"{booking.fingerprint}#{moves}"


def check_for(owner: Owner, own_ids: Collection[str]) -> WhyOutdated:
    found = _AS_THEY_STAND[db.engine.dialect.name].run({**owner.columns, "ids": list(own_ids)})
    offsets_of = {channel: offsets for _, channel, offsets, *_ in found}
    standing = {own_id: appointment for own_id, _, _, *appointment in found}

    def why_outdated(own_id: str, fingerprint: str) -> str | None:
        time, channel, offset = fingerprint.split()
        status, starts_at, ends_at, moves = standing[own_id]
        booking = Booking(status, starts_at, ends_at)
        if _time_of(booking, moves) != time:
            return WHY_NOT["moved"]
        offsets = offsets_of.get(channel, [])
        reason = plans.why_too_late(booking, int(offset), offsets, clock.now())
        return reason and WHY_NOT[reason]

    return why_outdated
