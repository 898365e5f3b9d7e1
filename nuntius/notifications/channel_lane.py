"""One organisation's lane for one channel with a driver, so a slow account holds up no other.

These channels have no idempotency key. Only what certainly was not taken is tried again.
"""

import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from nuntius import clock, settings
from nuntius.content.wording import fit_to_keep
from nuntius.errors import Invalid
from nuntius.mail.handing_over import tried
from nuntius.notifications import channels, last_checks, own_accounts, states
from nuntius.notifications.last_checks import Due, ended
from nuntius.notifications.owners import Owner
from nuntius.notifications.states import Change
from nuntius.outbox import tasks
from nuntius.outbox.delivery_hooks import Stop
from nuntius.outbox.lanes import LONGEST_GAP, Call, Claimer, Turn
from nuntius.outbox.pace import sleep_until
from nuntius.outbox.tasks import Claim, NewTask
from nuntius.providers.channels.contract import ChannelDriver, Note
from nuntius.providers.mail.contract import Accepted, Answer, NotTaken, Unknown

LANE_KIND = "channel"
WAITS = (2, 10, 60, 300, 900, 1800)  # seconds between tries
IN_FLIGHT = 8
NO_ACCOUNT = Stop("no_account", "The organisation has no account for this channel.")
INTERRUPTED = Unknown("Sending stopped while this was being handed over. It may have arrived.")

_SLEPT_FOR = 0.25  # a slot further off than this is waited for in the outbox


@dataclass(frozen=True, repr=False)
class Handed:
    answer: Answer
    paced_by: str = ""


def name_of(owner: Owner, channel: str) -> str:
    return f"{LANE_KIND}:{channel}:{owner.organisation_id}:{owner.product_id}"


def begin(due: Due, _: Note) -> Change:
    occasion = due.occasion
    task = NewTask(
        name_of(occasion.owner, due.row.channel),
        str(due.row.id),
        clock.now(),
        len(WAITS) + 1,
        priority=states.CROWD if occasion.is_crowd else states.FEW,
        organisation_id=occasion.owner.organisation_id,
        correlation_id=occasion.correlation_id,
    )
    tasks.add(task)
    return Change(due.row.id, "queued")


class _Slots:
    """When each address, or the account as a whole, may next be written to."""

    def __init__(self) -> None:
        self._free_at: defaultdict[str, float] = defaultdict(float)
        self._promised: defaultdict[str, float] = defaultdict(float)

    def book(self, key: str, gap: float) -> float | None:
        now = time.monotonic()
        if (slot := max(self._free_at[key], now)) > now + _SLEPT_FOR:
            return None
        self._free_at[key] = slot + gap
        return slot

    def come_back_in(self, key: str, gap: float) -> float:
        """Each is told a later time, or a long queue would all come back for every slot."""
        self._promised[key] = max(self._promised[key] + gap, self._free_at[key])
        return self._promised[key] - time.monotonic()

    def hold(self, key: str, seconds: float) -> None:
        self._free_at[key] = max(self._free_at[key], time.monotonic() + seconds)


class ChannelLane:
    def __init__(self) -> None:
        self._slots = _Slots()

    def turn(
        self, answers: Sequence[tuple[Claim, Handed]], claimer: Claimer | None
    ) -> Turn[Handed]:
        changes = self._record(answers)
        turn: Turn[Handed] = Turn()
        if claimer:
            room, held = IN_FLIGHT - len(claimer.open), settings.suspended_clients()
            claims = claimer.take(room, priority=states.FEW, held=held)
            claims += claimer.take(room - len(claims), priority=states.CROWD, held=held)
            changes += self._start({int(claim.subject): claim for claim in claims}, turn)
            turn.again_in = 0 if len(turn.calls) < len(claims) else LONGEST_GAP
            turn.full = len(turn.calls) == room
        states.apply(changes)
        return turn

    def recover(self, abandoned: Sequence[Claim]) -> None:
        states.apply(self._record([(claim, Handed(INTERRUPTED)) for claim in abandoned]))

    def _start(self, claims: dict[int, Claim], turn: Turn[Handed]) -> list[Change]:
        """Add calls to the turn, and return the changes for deliveries that cannot go."""
        dues, changes = last_checks.load(claims), []
        driver = _driver_for(dues[0]) if dues else None
        for due in dues:
            claim, note = claims[due.row.id], due.note()
            if due.row.state != "queued":  # settled by a status
                tasks.finish([claim])
            elif isinstance(note, Stop) or driver is None:
                tasks.finish([claim])
                changes.append(ended(due.row.id, *(note if isinstance(note, Stop) else NO_ACCOUNT)))
            else:
                self._call_or_put_off(claim, driver, note, turn)
        return changes

    def _call_or_put_off(
        self, claim: Claim, driver: ChannelDriver, note: Note, turn: Turn[Handed]
    ) -> None:
        key, gap = note.to if driver.paced_by_address else "", 1 / driver.per_second
        slot = self._slots.book(key, gap)
        if slot is None:
            tasks.release(claim, self._slots.come_back_in(key, gap), None, tried=False)
        else:
            turn.calls.append(Call.for_one(claim, partial(_hand_over, driver, note, key, slot)))

    def _record(self, answers: Sequence[tuple[Claim, Handed]]) -> list[Change]:
        """Finish or release each claim, and return the changes to the deliveries."""
        states.note_attempts([tried(int(claim.subject), claim, it.answer) for claim, it in answers])
        changes = []
        for claim, handed in answers:
            answer, change = handed.answer, _change(int(claim.subject), handed.answer)
            if not isinstance(answer, NotTaken) or answer.reason == "refused" or claim.is_last:
                tasks.finish([claim])
                changes.append(change)
            elif not self._put_back(claim, answer, handed.paced_by):
                # Either the claim was taken for abandoned, or it has been put back already.
                changes.append(replace(change, only_if_unknown=True))
        return changes

    def _put_back(self, claim: Claim, answer: NotTaken, paced_by: str) -> bool:
        asked_for = min(answer.retry_after or 0, WAITS[-1])
        if answer.reason == "throttled":
            self._slots.hold(paced_by, asked_for or WAITS[0])
        return tasks.release(claim, max(WAITS[claim.attempts - 1], asked_for), answer.detail)


def _driver_for(due: Due) -> ChannelDriver | None:
    channel = channels.every().get(due.row.channel)
    if channel is None:
        return None
    try:
        return own_accounts.driver_with(channel, own_accounts.saved(due.occasion.owner, channel))
    except Invalid:
        return None


def _hand_over(driver: ChannelDriver, note: Note, paced_by: str, slot: float) -> Handed:
    sleep_until(slot)
    answer = driver.send(note)
    if not isinstance(answer, Accepted):
        answer = answer.with_detail(fit_to_keep(answer.detail))
    return Handed(answer, paced_by)


def _change(delivery_id: int, answer: Answer) -> Change:
    if isinstance(answer, Accepted):
        return Change(delivery_id, "sent", provider_id=answer.provider_id)
    if isinstance(answer, NotTaken):
        return Change(delivery_id, "failed", answer.reason, answer.detail)
    reason = "interrupted" if answer is INTERRUPTED else "no_answer"
    return Change(delivery_id, "unknown", reason, answer.detail)
