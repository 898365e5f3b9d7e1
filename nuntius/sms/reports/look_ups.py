"""Asking providers about texts whose reports have not come."""

from collections.abc import Sequence
from datetime import timedelta
from functools import partial

from sqlalchemy import bindparam, select, update

from nuntius import clock
from nuntius.database import run, transaction
from nuntius.dispatch.lanes import PlainLane
from nuntius.dispatch.pace import Pace, sleep_until
from nuntius.outbox import tasks
from nuntius.outbox.lanes import Call
from nuntius.outbox.tasks import Claim, NewTask
from nuntius.providers import deadline
from nuntius.providers.sms.contract import NoAnswer, Report, SessionDriver, TextDriver
from nuntius.sms import providers, states
from nuntius.sms.messages import Message
from nuntius.sms.reports import receiving

LANE_KIND = "sms-look-ups"
GIVE_UP_AFTER = timedelta(days=3)
SHORTEST_GAP = timedelta(minutes=5)
STEP = 1000

Found = Report | NoAnswer | None

_DUE = (
    select(Message.id, Message.public_id, Message.provider, Message.handed_at)
    .where(Message.look_up_at <= bindparam("now"))
    .order_by(Message.look_up_at)
    .limit(STEP)
    .with_for_update(key_share=True, skip_locked=True)
)
_PUT_OFF = update(Message).where(Message.id == bindparam("text_id"))


def queue_due() -> int:
    """The older a text is, the less often it is asked about. Returns how many were queued."""
    total = 0
    while (queued := _queue_some()) is not None:
        total += queued
    return total


@transaction()
def _queue_some() -> int | None:
    """None once no text is due."""
    now = clock.now()
    if not (due := run(_DUE, {"now": now}).all()):
        return None
    unaskable, put_off, asked = _cannot_be_asked(), [], []
    for text in due:
        age = now - text.handed_at
        next_at = min(now + max(SHORTEST_GAP, age / 4), text.handed_at + GIVE_UP_AFTER)
        is_last = next_at <= now or text.provider in unaskable
        put_off.append({"text_id": text.id, "look_up_at": None if is_last else next_at})
        if text.provider not in unaskable:
            asked.append(NewTask(f"{LANE_KIND}:{text.provider}", text.public_id))
    run(_PUT_OFF, put_off)
    tasks.add_unless_there(*asked)
    return len(asked)


def _cannot_be_asked() -> set[str]:
    """The accounts that have no look-up. Queuing their texts would only use up the pace."""
    return {
        name
        for name, account in providers.as_they_stand().items()
        if providers.reports_by(account.driver) in ("secret_address", "session")
    }


class Asker:
    """Asks no faster than a provider takes texts: anyone can prompt a look-up on our key."""

    def __init__(self) -> None:
        self._pace = Pace(None)

    def call(self, claim: Claim, account: str, provider_id: str) -> Call[Found]:
        provider = providers.as_they_stand()[account]
        self._pace.per_second = provider.per_second
        slot = self._pace.book()
        try:
            return Call.for_one(
                claim, partial(_ask, providers.load_driver(provider), provider_id, slot)
            )
        except NoAnswer as error:
            return Call.for_one(claim, partial(NoAnswer, str(error)))


def _ask(driver: TextDriver | SessionDriver, provider_id: str, slot: float) -> Found:
    sleep_until(slot)
    try:
        with deadline.within(deadline.LONGEST_QUESTION):
            return driver.look_up(provider_id)
    except NoAnswer as error:
        return error


class LookUpLane(PlainLane[Found]):
    """A failed look-up is not retried here, since the text's next one is already planned."""

    in_flight = 8

    def __init__(self) -> None:
        super().__init__()
        self._asker = Asker()

    def prepare(self, claims: Sequence[Claim]) -> list[Call[Found]]:
        query = select(Message.public_id, Message.provider, Message.provider_id).where(
            Message.public_id.in_([claim.subject for claim in claims]),
            Message.state.in_(states.MOVES),
        )
        waiting = {text.public_id: text for text in run(query)}
        tasks.finish([claim for claim in claims if claim.subject not in waiting])
        return [
            self._asker.call(claim, text.provider, text.provider_id)
            for claim in claims
            if (text := waiting.get(claim.subject))
        ]

    def record(self, answers: Sequence[tuple[Claim, Found]]) -> None:
        tasks.finish([claim for claim, _ in answers])
        if known := next((claim for claim, found in answers if isinstance(found, Report)), None):
            _note_heard_of(known.subject)
        states.apply(
            [
                receiving.change_for(claim.subject, found)
                for claim, found in answers
                if isinstance(found, Report) and (found.outcome or found.cost)
            ]
        )

    def recover(self, abandoned: Sequence[Claim]) -> None:
        tasks.finish(abandoned)


def _note_heard_of(text: str) -> None:
    """Count a look-up as a report only if the provider has no callbacks, or it would hide lost
    ones."""
    name = run(select(Message.provider).filter_by(public_id=text)).scalar()
    provider = providers.as_they_stand().get(name or "")
    if provider and providers.reports_by(provider.driver) == "look_up":
        receiving.note_heard_from(provider)
