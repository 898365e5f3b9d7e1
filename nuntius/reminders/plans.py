"""What becomes of each of an appointment's reminders. Sending, previews and pages all ask here."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from typing import Literal

from sqlalchemy import select

from nuntius import settings
from nuntius.client.checks.bookings import REMINDER, Booking
from nuntius.content.quiet_hours import QuietHours
from nuntius.database import run
from nuntius.dispatch import quiet
from nuntius.notifications import fallback_rules, people, rules
from nuntius.notifications.chains import REPORTING
from nuntius.notifications.fallback_rules import FallbackRule
from nuntius.notifications.owners import Owner
from nuntius.notifications.records import Delivery, Notification
from nuntius.notifications.stops import OUTDATED
from nuntius.reasons import ReminderReason
from nuntius.reminders import appointments
from nuntius.reminders.appointments import Appointment, Attendee, QueuedReminder
from nuntius.reminders.timing import Timing

Offsets = Mapping[str, Sequence[int]]  # minutes, by channel
Zones = Mapping[str, str]  # for each channel that quiet hours hold
Fate = Literal["upcoming", "due", "queued", "skipped"]

WHY_NOT: dict[ReminderReason, str] = {
    "before_booking": "It fell due before the booking was made.",
    "before_move": "It fell due before the appointment was moved to this time, or reinstated.",
    "cancelled": "The appointment is cancelled.",
    "completed": "The appointment is completed.",
    "no_show": "The appointment was missed.",
    "begun": "The appointment had begun before it could go.",
    "overtaken": "A later reminder fell due before it could go.",
    "merged": "Quiet hours bring it together with a later reminder, which goes in its place.",
    "quiet_hours": "Quiet hours last until the appointment, and it could not go before them.",
}
MAY_HAVE_ARRIVED = ("sent", "delivered", "unknown")

_LONG_AGO = datetime(1900, 1, 1, tzinfo=UTC)


@dataclass(frozen=True)
class Policy:
    """What decides the reminders of all of an owner's appointments."""

    offsets: Offsets  # those of a rule that is off too: its reminders are kept as skipped
    quiet_hours: QuietHours | None
    fallback: FallbackRule

    @classmethod
    def of(cls, owner: Owner) -> "Policy":
        return cls(
            {name: rule.offsets for name, rule in rules.of_event(owner, REMINDER).items()},
            settings.current(owner.organisation_id).quiet_hours,
            fallback_rules.of_event(owner, REMINDER),
        )

    def lag(self, channel: str, offset: int) -> timedelta:
        """How long a reminder may wait for those that are tried before it to be reported."""
        if not self.fallback.fallback_after:
            return timedelta(0)
        in_order = self.fallback.arranged(sorted({channel, *self.offsets}))
        before = set(in_order[: in_order.index(channel)]).intersection(REPORTING)
        waits = sum(offset in self.offsets[name] for name in before)
        return waits * timedelta(minutes=self.fallback.fallback_after)


@dataclass(frozen=True)
class Reminder:
    channel: str
    offset: int
    timing: Timing
    fate: Fate
    reason: ReminderReason | None = None
    notification: str | None = None
    leaves_at: datetime | None = None  # of one that is to come
    follows: str | None = None  # the channel that is tried before it
    # For one that a move called off, once the appointment is back at its time:
    only_for: Collection[int] | None = None  # the positions of those whom it never reached
    must_wait: bool = False  # some of its deliveries have not ended, so they may yet have gone

    @property
    def due_at(self) -> datetime:
        return self.timing.due_at

    @property
    def goes_at(self) -> datetime:
        return self.leaves_at or self.due_at

    @property
    def is_to_come(self) -> bool:
        return self.fate in ("upcoming", "due")

    @property
    def goes_now(self) -> bool:
        return self.fate == "due" and not self.must_wait

    @property
    def is_moved_by_quiet_hours(self) -> bool:
        return self.fate == "upcoming" and self.leaves_at != self.due_at

    def is_for(self, attendee: Attendee) -> bool:
        is_owed = self.only_for is None or attendee.position in self.only_for
        return is_owed and attendee.takes(self.channel)


def zones_of(found: Sequence[Appointment]) -> dict[int, Zones]:
    """Each appointment's zone by channel: that of the first attendee who takes the channel."""
    stored = people.find_many(
        {(it.owner, each.own_id) for it in found for each in it.attendees if each.own_id}
    )

    def zone(appointment: Appointment, channel: str) -> str:
        first = next((it for it in appointment.attendees if it.takes(channel)), None)
        person = first and first.own_id and stored.get((appointment.owner, first.own_id))
        own = (first and first.timezone) or (person and person.timezone)
        return own or appointment.organisation.timezone

    return {it.id: {channel: zone(it, channel) for channel in quiet.CHANNELS} for it in found}


def as_it_stands(appointment: Appointment, at: datetime) -> list[Reminder]:
    queued = appointments.reminders_of(appointment)[appointment.id]
    by_then = [each for each in queued if each.queued_at <= at]
    zones = zones_of([appointment])[appointment.id]
    return plan(appointment, Policy.of(appointment.owner), zones, by_then, at)


def for_example(owner: Owner, starts_at: datetime) -> list[Reminder]:
    """For an appointment that was booked in good time, by someone in the organisation's zone."""
    example = Appointment(status="confirmed", starts_at=starts_at, booked_at=_LONG_AGO)
    zones = dict.fromkeys(quiet.CHANNELS, owner.organisation.timezone)
    return plan(example, Policy.of(owner), zones, [], _LONG_AGO)


def plan(
    appointment: Appointment,
    policy: Policy,
    zones: Zones,
    queued: Sequence[QueuedReminder],
    now: datetime,
    *,
    is_restored: bool = False,
) -> list[Reminder]:
    """The reminders for the appointment's current time, in the order that they fall due.

    In a restored backup, whatever could have left by now is due, even during quiet hours.
    """
    starts_at, fingerprint = appointment.starts_at, appointment.booking.fingerprint
    gone: defaultdict[str, dict[int, QueuedReminder]] = defaultdict(dict)
    for each in queued:
        if each.fingerprint == fingerprint:
            gone[each.channel][each.minutes] = each
    planned: list[Reminder] = []
    channels = policy.fallback.arranged(sorted({*gone, *policy.offsets}))
    for channel in channels:
        in_force, zone = policy.offsets.get(channel, ()), zones.get(channel)
        timings = {
            offset: Timing(
                *(due_at(starts_at, offset), starts_at, zone, policy.quiet_hours),
                policy.lag(channel, offset),
            )
            for offset in (*in_force, *gone[channel])
        }
        on_it = _Channel(appointment, channel, in_force, timings, gone[channel], now, is_restored)
        planned += map(on_it.reminder, timings)
    if policy.fallback.mode == "first":
        planned = _tried_in_order(planned)
    return sorted(planned, key=lambda it: (-it.offset, channels.index(it.channel)))


@dataclass(frozen=True)
class _Channel:
    """An appointment's reminders on one channel, where a later one can stop an earlier."""

    appointment: Appointment
    name: str
    in_force: Collection[int]
    timings: Mapping[int, Timing]
    gone: Mapping[int, QueuedReminder]
    now: datetime
    is_restored: bool

    def reminder(self, offset: int) -> Reminder:
        timing = self.timings[offset]
        leaves_at = timing.leaves_at(_LONG_AGO if self.is_restored else self.now)
        fate: Fate = "upcoming" if leaves_at > self.now else "due"
        to_come = Reminder(self.name, offset, timing, fate, leaves_at=leaves_at)
        why_not = self._why_not(offset, leaves_at)
        if found := self.gone.get(offset):
            is_back = found.moves != self.appointment.moves
            if is_back and not why_not and offset in self.in_force:
                missed, must_wait = _missed(found)
                if missed:
                    return replace(to_come, only_for=missed, must_wait=must_wait and fate == "due")
            return Reminder(self.name, offset, timing, "queued", notification=found.notification)
        if reason := _why_too_early(self.appointment, timing.due_at) or why_not:
            return Reminder(self.name, offset, timing, "skipped", reason)
        return to_come

    def _why_not(self, offset: int, leaves_at: datetime) -> ReminderReason | None:
        """If quiet hours bring two reminders together or out of order, only the later one goes."""
        if reason := why_too_late(self.appointment.booking, offset, self.timings, self.now):
            return reason
        later = {other: it for other, it in self.timings.items() if other < offset}
        if any(other in self.gone or it.wanted_at <= leaves_at for other, it in later.items()):
            return "merged"
        return "quiet_hours" if leaves_at >= self.appointment.starts_at else None


def _tried_in_order(planned: Sequence[Reminder]) -> list[Reminder]:
    """Reminders that share an offset are queued as one, as soon as any of them is due."""
    arranged = [it for it in planned if not it.is_to_come]
    for offset in {it.offset for it in planned if it.is_to_come}:
        sharing = [it for it in planned if it.is_to_come and it.offset == offset]
        soonest = min(it.goes_at for it in sharing)
        fate: Fate = "due" if any(it.fate == "due" for it in sharing) else "upcoming"
        must_wait = any(it.must_wait for it in sharing)
        for follows, each in zip([None, *(it.channel for it in sharing)], sharing, strict=False):
            it = replace(each, fate=fate, must_wait=must_wait, follows=follows)
            arranged.append(replace(it, leaves_at=it.timing.allowed_from(soonest)))
    return arranged


def _missed(reminder: QueuedReminder) -> tuple[set[int], bool]:
    """The positions of those who missed the reminder through a move, and whether any
    still waits."""
    tries = run(
        select(Delivery.position, Delivery.channel, Delivery.state, Delivery.reason)
        .join(Notification, Notification.id == Delivery.notification_id)
        .where(Notification.public_id == reminder.notification)
    ).all()
    reached = {it.position for it in tries if it.state in MAY_HAVE_ARRIVED}  # on any channel
    unsent = [it for it in tries if it.state == "queued" or it.reason == OUTDATED]
    missed = {it.position for it in unsent if it.channel == reminder.channel} - reached
    return missed, any(it.state == "queued" and it.position not in reached for it in unsent)


def due_at(starts_at: datetime, offset: int) -> datetime:
    """In UTC, so an offset is time that really passes, across a change of the clocks too."""
    return starts_at.astimezone(UTC) - timedelta(minutes=offset)


def _why_too_early(appointment: Appointment, due: datetime) -> ReminderReason | None:
    """Skip a reminder due before the booking or the move, which the customer has just heard of."""
    if due < appointment.booked_at:
        return "before_booking"
    moved_since = appointment.moved_at and due < appointment.moved_at
    return "before_move" if moved_since and not _had_this_time_at(appointment, due) else None


def _had_this_time_at(appointment: Appointment, moment: datetime) -> bool:
    """An appointment may have moved away and back before a scheduler saw its reminder fall due."""
    first, *later = appointments.changes_to(appointment)
    then = [first, *(each for each in later if each.at <= moment)][-1]
    return then.booking.is_expected and then.booking.fingerprint == appointment.booking.fingerprint


def why_too_late(
    booking: Booking, offset: int, on_its_channel: Collection[int], now: datetime
) -> ReminderReason | None:
    if booking.status != "pending" and booking.status != "confirmed":
        return booking.status
    if now >= booking.starts_at:
        return "begun"
    later = (due_at(booking.starts_at, other) for other in on_its_channel if other < offset)
    return "overtaken" if any(due <= now for due in later) else None
