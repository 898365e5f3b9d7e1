"""Each message carries a fingerprint, which is held against its appointment at each hand-over."""

from collections.abc import Collection, Sequence

from sqlalchemy import ARRAY, FromClause, Text, and_, bindparam, func, select, true

from nuntius import clock
from nuntius.client.checks import bookings
from nuntius.client.checks.bookings import REMINDER, Booking, Event
from nuntius.database import Prepared, among, bindparams, db
from nuntius.notifications.owners import Owner, defaults_first, is_its_or_default
from nuntius.notifications.rules import StoredRule
from nuntius.notifications.topics import WhyOutdated
from nuntius.reminders import plans
from nuntius.reminders.appointments import Appointment
from nuntius.reminders.plans import WHY_NOT, Reminder


def _with_offsets(found: FromClause, source: FromClause) -> Prepared:
    """Each appointment that is `found`, once for each reminder rule. The product's come first."""
    its_rule = and_(
        is_its_or_default(StoredRule.organisation_id),
        StoredRule.product_id == found.c.product_id,
        StoredRule.event == REMINDER,
    )
    standing = found.c["status", "starts_at", "ends_at", "moves"]
    query = select(found.c.own_id, StoredRule.channel, StoredRule.offsets, *standing)
    joined = query.select_from(source.outerjoin(StoredRule, its_rule))
    return Prepared(joined.order_by(defaults_first(StoredRule.organisation_id)))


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


def fingerprint_of_event(appointment: Appointment, event: Event) -> str:
    return f"{event} {appointment.moves}"


def fingerprint_of_reminders(appointment: Appointment, together: Sequence[Reminder]) -> str:
    """The reminders in `together` share an offset, and are tried in order."""
    time = _time_of(appointment.booking, appointment.moves)
    return f"{time} {','.join(it.channel for it in together)} {together[0].offset}"


def moves_in(fingerprint: str) -> int:
    """How often the appointment had moved when a message was written."""
    first, second, *_ = fingerprint.split()
    return int(first.partition("#")[2] or second)


def _time_of(booking: Booking, moves: int) -> str:
    """Includes the count of moves, so a message from before a move away and back is outdated."""
    return f"{booking.fingerprint}#{moves}"


def check_for(owner: Owner, own_ids: Collection[str]) -> WhyOutdated:
    found = _AS_THEY_STAND[db.engine.dialect.name].run(
        {**owner.with_defaults, "ids": list(own_ids)}
    )
    offsets_of = {channel: offsets for _, channel, offsets, *_ in found}
    standing = {own_id: appointment for own_id, _, _, *appointment in found}

    def why_outdated(own_id: str, fingerprint: str) -> str | None:
        status, starts_at, ends_at, moves = standing[own_id]
        booking = Booking(status, starts_at, ends_at)
        match fingerprint.split():
            case [event, moves_then] if int(moves_then) == moves:
                return bookings.why_not_news(event, booking, clock.now())
            case [time, channels, offset] if time == _time_of(booking, moves):
                reasons = {
                    plans.why_too_late(booking, int(offset), offsets_of.get(name, []), clock.now())
                    for name in channels.split(",")
                }
                # A reminder on several channels is still wanted while it is wanted on any of them.
                reason = None if None in reasons else reasons.pop()
                return reason and WHY_NOT[reason]
        return "The appointment has since been moved or reinstated."

    return why_outdated
