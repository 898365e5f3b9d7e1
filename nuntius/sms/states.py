"""The one writer of a text's state. Callers say what happened, and everything else follows here."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cache, cached_property, partial

from nuntius import clock, metrics
from nuntius.blocklist import opt_outs
from nuntius.blocklist.entries import Stops
from nuntius.credit import charging
from nuntius.credit.charging import Paid
from nuntius.credit.ledger import Cost
from nuntius.database import after_commit
from nuntius.dispatch import delivery_hooks, trail
from nuntius.dispatch.channel import HandOver
from nuntius.dispatch.delivery_hooks import LegNews
from nuntius.dispatch.trail import Moved, Whose
from nuntius.identity import twins
from nuntius.identity.products import NO_PRODUCT
from nuntius.reasons import Reason
from nuntius.sms import books, locked_texts, usage
from nuntius.sms.bulk import batches
from nuntius.sms.destinations import costs
from nuntius.sms.destinations.costs import Charge
from nuntius.sms.locked_texts import LockedText
from nuntius.sms.messages import CLIENT_PAID, State, counted_as
from nuntius.webhooks import events

MOVES: dict[State, set[State]] = {
    "queued": {"sent", "failed", "unknown"},
    "sent": {"delivered", "undelivered", "failed"},
    "unknown": {"sent", "delivered", "undelivered", "failed"},
}
HAS_LEFT: set[State] = {"sent", "delivered", "undelivered"}
FIRST_LOOK_UP = timedelta(minutes=5)


@dataclass(frozen=True)
class Change:
    """A move that is not allowed is ignored: it is late or repeated news."""

    message: str
    state: State | None
    reason: Reason | None = None
    detail: str | None = None
    provider_id: str | None = None
    hand_over: HandOver | None = None
    only_if_handed_at: datetime | None = None  # news of one try, which says nothing of another
    cost: Charge | None = None  # the provider's own figure, which may come after the outcome
    waives: bool = False  # its cost goes back though it has not failed
    opted_out: Stops | None = None  # the provider's word, which is kept as the person's opt-out


def failures(messages: Iterable[str], reason: Reason, detail: str) -> list[Change]:
    return [Change(message, "failed", reason, detail) for message in messages]


def apply(changes: Sequence[Change]) -> None:
    """Call it once in a transaction, with all of its changes: that is what keeps the lock order."""
    if not changes:
        return
    texts = locked_texts.lock({change.message for change in changes})
    were_queued = [text for text in texts.values() if text.state == "queued"]
    effects, entries, changed = _Effects(), books.Entries(), {}
    for change in changes:
        text = texts.get(change.message)  # late news may be of one that has been purged
        if text is None or change.only_if_handed_at not in {None, text.handed_at}:
            continue
        if text.state in MOVES or change.cost or change.waives:
            if text.id not in changed:
                entries.take_out(text)
            changed[text.id] = text
            effects.note(text, change)
    effects.write()
    entries.enter(changed.values())
    # The database allows one move at a time, and an early receipt makes two.
    locked_texts.mark_sent([it for it in were_queued if it.state in HAS_LEFT - {"sent"}])
    locked_texts.write(changed.values())


class _Effects:
    """What the moves mean for bulk counts, money, usage and events."""

    def __init__(self) -> None:
        self.now = clock.now()
        self._day_of = cache(clock.day_of)  # a turn's texts share their times
        self._counts: defaultdict[int, Counter[str]] = defaultdict(Counter)
        self._outcomes: Counter[tuple[str, State]] = Counter()
        self._given_back: list[Paid] = []
        self._batches: dict[int, str] = {}
        self._usage: defaultdict[usage.Key, Counter[str]] = defaultdict(Counter)
        self._events: list[tuple[int | None, events.Event]] = []
        self._opt_outs: dict[tuple[int, str, Stops], str | None] = {}  # each with our sender
        self._legs: list[LegNews] = []
        self._moves: list[tuple[LockedText, Moved]] = []

    def note(self, text: LockedText, change: Change) -> None:
        if text.state in MOVES:
            self._note_hand_over(text, change)
            if change.state in MOVES[text.state]:
                self._move(text, change.state, change)
        if change.waives and text.state != "failed":
            self._give_back(text)
            text.waived = True
        if change.cost:
            (text.cost, text.cost_currency), text.cost_is_reported = change.cost, True
        elif text.state == "failed" and not text.cost_is_reported:
            text.cost = text.cost_currency = None

    def _note_hand_over(self, text: LockedText, change: Change) -> None:
        if over := change.hand_over:
            if over.account and over.account != text.provider and not text.cost_is_reported:
                where = (text.recipient, text.country)
                estimate = self._costs.estimate(over.account, *where, text.segments)
                text.cost, text.cost_currency = estimate or (None, None)
            text.provider, text.handed_at, text.logged = over.account, over.at, over.is_logged
            text.sender = over.sender or text.sender
        if change.provider_id and text.provider_id is None:
            text.provider_id, text.look_up_at = change.provider_id, self.now + FIRST_LOOK_UP

    @cached_property
    def _costs(self) -> costs.CostList:
        return costs.current()

    def _move(self, text: LockedText, state: State, change: Change) -> None:
        was = text.state
        text.state, text.reason, text.detail = state, change.reason, change.detail
        if state not in MOVES:
            text.settled_at, text.look_up_at = self.now, None
        if (state in HAS_LEFT) != (was in HAS_LEFT):
            self._count_usage(text)
        if state == "failed":
            self._give_back(text)
        if state == "failed" and change.opted_out and text.recipient:
            self._opt_outs[text.organisation_id, text.recipient, change.opted_out] = text.sender
        if text.leg_of:
            self._legs.append(LegNews(text.leg_of, text.public_id, state, text.organisation_id))
        if not text.leg_of or text.kind == "resend":  # otherwise it is logged as its delivery
            self._moves.append((text, Moved("sms", state, text.reason)))
        if not twins.is_twin(text.organisation_id):
            self._outcomes[text.provider or "none", state] += 1
        if text.batch_id is None:
            self._tell_sender(text)
        else:
            self._counts[text.batch_id][was] -= 1
            self._counts[text.batch_id][counted_as(state, text.reason)] += 1
            self._counts[text.batch_id]["logged"] += state == "delivered" and text.logged

    def _give_back(self, text: LockedText) -> None:
        if text.kind in CLIENT_PAID and not text.waived:
            cost = Cost(text.public_id, text.credits, self._batch_of(text))
            self._given_back.append(
                Paid(cost, text.organisation_id, text.product_id, text.month, text.paid_from)
            )

    def write(self) -> None:
        self._batches |= batches.tally(self._counts)
        charging.give_back(self._given_back)
        usage.add(self._usage)
        for (organisation_id, person, stops), sender in sorted(self._opt_outs.items()):
            opt_outs.add_own(organisation_id, "sms", person, stops, "provider", heard_at=sender)
        events.tell_senders(self._events)
        delivery_hooks.tell_of(self._legs)
        trail.states_changed((self._whose(text), moved) for text, moved in self._moves)
        for (provider, state), texts in self._outcomes.items():
            after_commit(partial(metrics.count, "texts", texts, provider=provider, state=state))

    def _whose(self, text: LockedText) -> Whose:
        is_test = twins.is_twin(text.organisation_id)
        return Whose(self._batch_of(text) or text.public_id, text.correlation_id, is_test)

    def _batch_of(self, text: LockedText) -> str | None:
        if text.batch_id and text.batch_id not in self._batches:
            self._batches[text.batch_id] = batches.public_id_of(text.batch_id)
        return self._batches.get(text.batch_id or 0)

    def _count_usage(self, text: LockedText) -> None:
        """Record it, or withdraw it if it was recorded."""
        day = text.used_on or self._day_of(text.handed_at or self.now)
        sign, text.used_on = (-1, None) if text.used_on else (1, day)
        product_id = text.product_id or NO_PRODUCT
        amount = self._usage[
            usage.Key(text.organisation_id, day, product_id, text.kind not in CLIENT_PAID)
        ]
        amount["texts"] += sign
        amount["segments"] += sign * text.segments
        amount["credits"] += sign * text.credits

    def _tell_sender(self, text: LockedText) -> None:
        data = {
            "message": text.public_id,
            "state": text.state,
            "reason": text.reason,
            "reference": text.reference,
        }
        event = events.Event("message.changed", text.organisation_id, data)
        self._events.append((text.server_id, event))
