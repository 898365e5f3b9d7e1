"""One transport's lane. Its dispatcher keeps that transport's pace and its connections."""

from collections.abc import Sequence
from functools import partial

from nuntius import settings
from nuntius.blocklist.entries import Blocked
from nuntius.mail import handing_over, last_checks, queue, states
from nuntius.mail.handing_over import Handed
from nuntius.mail.last_checks import Ready
from nuntius.mail.queue import Waiting
from nuntius.mail.states import Change
from nuntius.mail.transports import Transport, Transports
from nuntius.mail.unsubscribing import Links
from nuntius.outbox import tasks
from nuntius.outbox.delivery_hooks import DeliveryHooks
from nuntius.outbox.lanes import Call, Claimer, Turn
from nuntius.outbox.pace import Pace, Paces
from nuntius.outbox.tasks import Claim
from nuntius.providers.mail.contract import MailDriver, NotTaken
from nuntius.vault import Unreadable

MOVED_AT_ONCE = 200  # out of the lane of a transport that has gone
KEY_LOST = NotTaken("unreachable", "Its settings are under a secret key that is not listed.")


class MailLane:
    def __init__(self, hooks: DeliveryHooks) -> None:
        self._hooks = hooks
        self._links = Links()
        self._paces = Paces()
        self._pace: Pace | None = None
        self._loaded: tuple[Transport, MailDriver] | None = None

    def turn(
        self, answers: Sequence[tuple[Claim, Handed]], claimer: Claimer | None
    ) -> Turn[Handed]:
        transports = Transports()
        changes = handing_over.record([handed for _, handed in answers], transports)
        self._hooks.note(
            [
                handing_over.tried(handed.waiting.leg_of, claim, handed.answer)
                for claim, handed in answers
                if handed.waiting.leg_of
            ]
        )
        for _, handed in answers:
            answer = handed.answer
            if self._pace and isinstance(answer, NotTaken) and answer.reason == "throttled":
                self._pace.slow_down(answer.retry_after)
        turn: Turn[Handed] = Turn()
        if claimer:
            changes += self._start(claimer, transports, turn)
        transports.save()
        states.apply(changes)
        return turn

    def recover(self, abandoned: Sequence[Claim]) -> None:
        states.apply(handing_over.abandon(abandoned, Transports()))

    def _start(self, claimer: Claimer, transports: Transports, turn: Turn[Handed]) -> list[Change]:
        """Add calls to the turn, and return the changes for recipients that cannot go."""
        here = transports.of_lane(claimer.lease.lane)
        paced = here and here.per_second
        self._pace = pace = self._paces.of(claimer.lease.lane, paced) if paced else None
        free = here.in_flight - len(claimer.open) if here else MOVED_AT_ONCE
        room = min(free, pace.room()) if pace else free
        claims = _take(claimer, room) if room > 0 else []
        changes = self._sort_out(queue.load(claims), here, transports, turn) if claims else []
        if len(turn.calls) < len(claims):
            turn.again_in = 0
        elif len(claims) >= free:
            turn.full = True
        elif pace and len(claims) == room:
            turn.again_in = min(turn.again_in, pace.room_in())
        return changes

    def _sort_out(
        self,
        claimed: Sequence[Waiting],
        here: Transport | None,
        transports: Transports,
        turn: Turn[Handed],
    ) -> list[Change]:
        blocked = Blocked("email", [waiting.address for waiting in claimed])
        stops = self._hooks.stops({each.leg_of: each.address for each in claimed if each.leg_of})
        changes, ended = [], []
        for waiting in claimed:
            stop = stops.get(waiting.leg_of) if waiting.leg_of else None
            verdict = last_checks.verdict(waiting, here, transports, blocked, self._links, stop)
            if waiting.state != "queued":  # settled by an answer that came late
                ended.append(waiting.claim)
            elif isinstance(verdict, Change):
                ended.append(waiting.claim)
                changes.append(verdict)
            elif isinstance(verdict, Transport):
                queue.move(waiting, verdict)
            else:
                assert here, "Only a lane that has a transport is given a letter."
                if not waiting.in_doubt_since:
                    transports.count(here, waiting.claim.claimed_at, 1)
                turn.calls.append(self._call(waiting, here, verdict))
        tasks.finish(ended)
        return changes

    def _call(self, waiting: Waiting, transport: Transport, ready: Ready) -> Call[Handed]:
        try:
            if self._loaded is None or self._loaded[0] != transport:
                self._loaded = transport, transport.load_driver()
        except Unreadable:
            return Call.for_one(waiting.claim, partial(Handed, waiting, transport, KEY_LOST))
        booked = (self._pace, self._pace.book()) if self._pace else None
        make = partial(handing_over.hand_over, waiting, transport, self._loaded[1], ready, booked)
        return Call.for_one(waiting.claim, make)


def _take(claimer: Claimer, room: int) -> list[Claim]:
    held, lane = settings.suspended_clients(), claimer.lease.lane
    claims: list[Claim] = []
    for priority in queue.PRIORITIES:
        claims += claimer.take(room - len(claims), priority=priority, held=held, claimed_for=lane)
    return claims
