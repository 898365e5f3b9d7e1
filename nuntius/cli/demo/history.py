"""A month of history for the demo.

It is played through the functions that accept, charge and settle real texts, with the clock turned
back, so the books hold. Only the providers' answers are made up.
"""

import random
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial
from typing import NamedTuple

from sqlalchemy import select

from nuntius import clock, settings
from nuntius.blocklist import blocking, opt_outs
from nuntius.blocklist.blocking import Entry
from nuntius.callers import Acting
from nuntius.cli.demo import accounts, diary, notices, world
from nuntius.cli.demo.world import ACTOR, Cast
from nuntius.client.checks.texts import BatchRequest, TextRequest
from nuntius.database import run, transaction
from nuntius.dispatch import delivery_hooks, quotas
from nuntius.dispatch.channel import HandOver
from nuntius.fields import checked
from nuntius.ids import new_id
from nuntius.mail import accepting as mail_sending
from nuntius.mail import mailers, routes
from nuntius.mail import states as mail_states
from nuntius.mail.requests import EmailRequest
from nuntius.notifications import states as notifications
from nuntius.notifications.lane import NotificationLane
from nuntius.notifications.legs import LegNewsLane
from nuntius.notifications.owners import Owner
from nuntius.outbox import leases, tasks
from nuntius.outbox.lanes import Claimer, Lane
from nuntius.outbox.lines import Line
from nuntius.outbox.tasks import Task
from nuntius.reasons import Reason
from nuntius.replies import simulating
from nuntius.sms import accepting, providers, queue, states
from nuntius.sms.bulk import bulk_sends, pausing
from nuntius.sms.destinations import routes as text_routes
from nuntius.sms.messages import Message, State
from nuntius.sms.senders import reply_numbers
from nuntius.sms.senders.sender_names import Names
from nuntius.sms.states import Change

DAYS = 30
DAYS_OF_LAST_MONTH = 7  # at the least, however late in this month it is
FAMILIES = 320  # at each client, so that a search for one finds its month

_Fate = tuple[State, Reason | None, str | None]
_PROVIDER = "example"  # the mailer and the IDs of history are made up, like the answers
_FATES: dict[_Fate, float] = {
    ("delivered", None, None): 94.5,
    ("undelivered", "expired", "The phone could not be reached before the text expired."): 2.5,
    ("undelivered", "not_delivered", "The network could not deliver the text (absent)."): 1.5,
    ("failed", "refused", "The number is not in service."): 1.2,
    ("unknown", "no_answer", "The provider did not answer in time."): 0.3,
}
_PREFIXES = ("244", "208", "551", "277")
# A few of each client's families are in Britain, the United States and Togo.
_ABROAD = ("+447400123456", "+447400123457", "+12025550143", "+12025550144", "+22890112345")
_NO_MAILBOX = "550 5.1.1 The mailbox does not exist."


class _Family(NamedTuple):
    pupil: str
    number: str
    address: str


@dataclass
class _Hands:
    at: datetime


@contextmanager
def _clock_turned_back(to: datetime) -> Iterator[_Hands]:
    """Nothing else runs in this process yet."""
    real, hands = clock.now, _Hands(to)
    clock.now = lambda: hands.at
    try:
        yield hands
    finally:
        clock.now = real


def play() -> None:
    """Call it on an empty database. Cut short, it leaves a shorter history."""
    now = clock.now()
    days = max(DAYS, now.day + DAYS_OF_LAST_MONTH)
    start = (now - timedelta(days=days)).replace(hour=0, minute=0, second=0)
    with _clock_turned_back(start) as hands:
        month = _Month(world.set_up(), hands)
        planned = [
            (start + timedelta(days=day, hours=month.dice.uniform(7, 18)), happening)
            for day in range(1, days + 1)
            for happening in month.plan(start + timedelta(days=day), days_ago=days - day)
        ]
        accounts.give_rates({clock.month_of(at) for at, _ in planned}, ACTOR)
        planned += month.appointments(now)
        for hands.at, happening in sorted(planned, key=lambda each: each[0]):
            if hands.at < now - timedelta(minutes=5):
                happening()
        hands.at = now - timedelta(minutes=4)
        month.end()


def _take_a_turn(name: str, lane: Lane[None]) -> None:
    lease = leases.Lease(name, name)
    if lease.acquire():
        lane.turn([], Claimer(lease))
        leases.end([lease])


def _hand_overs(texts: Sequence[str], acting: Acting) -> dict[str, HandOver]:
    """Hand each text to its route's first account, under that account's made-up name."""
    line = Line(acting.client.id, acting.client.product_id or 0)
    current, names = text_routes.current(), Names([line.organisation_id])
    by_id = {account.id: name for name, account in providers.connected().items()}
    found = select(Message.public_id, Message.recipient, Message.country)
    overs = {}
    for text, *where in run(found.where(Message.public_id.in_(texts))):
        account = by_id[current.followed_by(current.line_for(line, *where))[0]]
        sender = names.for_line(account, line)
        overs[text] = HandOver(accounts.IN_HISTORY[account], clock.now(), sender)
    return overs


class _Month:
    def __init__(self, cast: Cast, hands: _Hands) -> None:
        self.dice = random.Random(7)
        self._cast, self._hands = cast, hands
        self._families = {
            each.client.id: [self._family(n) for n in range(FAMILIES)]
            for each in (*cast.schools, cast.clinic)
        }

    def plan(self, day: datetime, days_ago: int) -> Iterator[Callable[[], object]]:
        dice, cast, is_weekday = self.dice, self._cast, day.weekday() < 5
        for _ in range(dice.randint(3, 6) if is_weekday else 2):
            yield partial(self._code, dice.choice([*cast.schools, cast.clinic]))
        yield partial(self._bulk, cast.clinic, "appointment", dice.randint(25, 60))
        if is_weekday:
            template = dice.choice(["fees_due", "fees_due", "parents_meeting", "results_ready"])
            yield partial(self._bulk, dice.choice(cast.schools), template, dice.randint(110, 290))
            yield partial(self._email, dice.choice(cast.schools), dice.randint(15, 50))
        yield partial(self._email, cast.clinic, dice.randint(3, 9))
        if buyer := {28: cast.schools[0], 27: cast.schools[1], 26: cast.schools[2]}.get(days_ago):
            yield partial(self._buy, buyer, 5000)
        if days_ago in (22, 6):
            yield partial(self._buy, cast.clinic, 1000)
        if days_ago == 9:
            yield partial(self._bulk, cast.schools[1], "parents_meeting", 140, cancelled_after=45)
        if days_ago == 4:
            yield partial(blocking.add_by_hand, "+233270000111", "Not a parent; asked us", ACTOR)
            school, address = cast.schools[0].client.id, "k.boateng@example.org"
            for family in self._families[school][-3:]:
                yield partial(
                    opt_outs.add_own, school, "sms", family.number, "announcement", "link"
                )
            yield partial(opt_outs.add_own, school, "email", address, "announcement", "link")

    @transaction()
    def appointments(self, now: datetime) -> list[diary.Happening]:
        diary.set_up(self._cast.clinic)
        planned = diary.plan(self._cast.clinic, now)
        return [(at, partial(self._tell, happening)) for at, happening in planned]

    @transaction()
    def _tell(self, happening: Callable[[], object]) -> None:
        """Run `happening`, take its messages through the lanes, and make up the providers'
        answers."""
        happening()
        _take_a_turn(notifications.LANE, NotificationLane())
        self._settle(tasks.withdraw(queue.LANE), self._cast.clinic)
        self._hand_over_mail()
        _take_a_turn(delivery_hooks.NEWS_LANE, LegNewsLane())

    def end(self) -> None:
        """A send and a purchase today, something still to come, and something for staff to do."""
        self._bulk(self._cast.schools[2], "results_ready", 260)  # beyond its allowance
        self._buy(self._cast.clinic, 1000)
        tomorrow = (clock.now() + timedelta(days=1)).replace(hour=7, minute=30, second=0)
        school = self._cast.schools[1]
        meeting = self._request(school, "parents_meeting", 180, tomorrow)
        bulk_sends.accept(school, bulk_sends.draft(school, meeting))
        other = self._cast.schools[0]
        fees = self._request(other, "fees_due", 120)
        fees.recipients[0] = fees.recipients[0].model_copy(update={"to": notices.PARENTS_PHONE})
        with transaction():
            held = bulk_sends.accept(other, bulk_sends.draft(other, fees))
            pausing.pause(held, ACTOR)
        world.ask_for_a_name(self._cast)
        world.buy_credit(school, 1000, paid=False)
        notices.queue_some(self._cast)
        reply_numbers.add(accounts.AT_HOME, "1945", None, ACTOR)
        simulating.simulate("027 123 4567", "Good morning, is the school open on Monday?")
        settings.change(
            "notify.quiet_hours", "21:00-07:00", Owner.of(school.client).organisation, ACTOR
        )

    def _family(self, place: int) -> _Family:
        pupil, given = self.dice.sample(world.GIVEN_NAMES, 2)
        family = self.dice.choice(world.FAMILY_NAMES)
        number = f"+233{self.dice.choice(_PREFIXES)}{self.dice.randrange(10**6):06}"
        number = _ABROAD[place] if place < len(_ABROAD) else number
        address = f"{given}.{family}{self.dice.randrange(100)}@example.com".lower()
        return _Family(pupil, number, address)

    def _some(self, acting: Acting, count: int) -> list[_Family]:
        return self.dice.sample(self._families[acting.client.id], count)

    def _request(
        self, acting: Acting, template: str, count: int, send_at: datetime | None = None
    ) -> BatchRequest:
        recipients = [
            {
                "to": family.number,
                "values": {
                    "pupil": family.pupil,
                    "amount": f"{self.dice.randrange(200, 900, 10)}.00",
                    "time": f"{self.dice.randint(8, 16)}:{self.dice.choice(['00', '30'])}",
                },
            }
            for family in self._some(acting, count)
        ]
        return checked(BatchRequest, template=template, recipients=recipients, send_at=send_at)

    def _buy(self, acting: Acting, credits: int) -> None:
        world.buy_credit(acting, credits, paid=True)
        self._hand_over_mail()  # the receipt

    @transaction()
    def _bulk(
        self, acting: Acting, template: str, count: int, cancelled_after: int | None = None
    ) -> None:
        batch = bulk_sends.accept(
            acting, bulk_sends.draft(acting, self._request(acting, template, count))
        )
        first = select(Task.id).filter_by(group_id=batch.id).limit(cancelled_after).correlate(None)
        self._settle(tasks.withdraw(queue.LANE, Task.id.in_(first)), acting)
        if cancelled_after:
            bulk_sends.cancel(batch)

    @transaction()
    def _code(self, acting: Acting) -> None:
        values = {"code": "482913", "minutes": "10", "host": acting.client.hosts[0]}
        [family] = self._some(acting, 1)
        request = checked(TextRequest, to=family.number, template="sign_in_code", values=values)
        text = accepting.accept(acting, accepting.draft(acting, request))
        self._settle(tasks.withdraw(queue.LANE, Task.subject == text["public_id"]), acting)

    def _settle(self, texts: Sequence[str], acting: Acting) -> None:
        self._hands.at += timedelta(seconds=1)
        overs = _hand_overs(texts, acting)
        drawn = self.dice.choices(list(_FATES), list(_FATES.values()), k=len(texts))
        fates = dict(zip(texts, drawn, strict=True))
        left = [text for text in texts if fates[text][0] in states.HAS_LEFT]
        states.apply(
            [Change(it, "sent", provider_id=new_id(_PROVIDER), hand_over=overs[it]) for it in left]
        )
        self._hands.at += timedelta(seconds=self.dice.randint(3, 20))
        states.apply([Change(text, *fate, hand_over=overs[text]) for text, fate in fates.items()])

    @transaction()
    def _email(self, acting: Acting, count: int) -> None:
        is_clinic = acting is self._cast.clinic
        subject, body = self.dice.choice(world.CLINIC_MAIL if is_clinic else world.SCHOOL_MAIL)
        request = checked(
            EmailRequest,
            to=[{"email": each.address} for each in self._some(acting, count)],
            subject=subject,
            body=body,
            kind="transactional" if is_clinic else "announcement",
        )
        email = mail_sending.accept(mail_sending.draft(acting, request))
        recipients, sent = list(email.recipients), self._hand_over_mail()
        for each in recipients:
            if each.public_id in sent and self.dice.random() < 0.015:
                bounce = mail_states.Change(each.public_id, "bounced", None, _NO_MAILBOX)
                mail_states.apply([bounce])
                entry = Entry("email", each.address, "bounced", None, _NO_MAILBOX, email.public_id)
                blocking.add(entry, _PROVIDER)
                families = self._families[acting.client.id]
                families[:] = [it for it in families if it.address != each.address]

    @transaction()
    def _hand_over_mail(self) -> Sequence[str]:
        mailer = mailers.find(world.MAILER)
        ids = tasks.withdraw(routes.LANE)
        quotas.count(mailer, [clock.now()] * len(ids))
        mail_states.apply([mail_states.Change(id_, "sent", mailer=_PROVIDER) for id_ in ids])
        return ids
