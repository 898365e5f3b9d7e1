"""Reports, timers and hand-overs in any order: no channel begins twice, and none is stranded."""

import random
from collections import Counter
from datetime import UTC, datetime, timedelta
from functools import partial

import pytest

from nuntius.notifications import chains
from nuntius.notifications.chains import REPORTING, Link, News, Terms
from nuntius.operations.background import Background
from tests.support.fallback import STANDING_BY, comes_to, first_of, meta_says
from tests.support.marks import on_both_databases
from tests.support.notifications import read
from tests.support.product import numbers
from tests.support.waiting import eventually, together

MINUTE = timedelta(minutes=1)
OUTCOMES = {
    "queued": ["sent", "sent", "unknown", "failed", "skipped", "cancelled"],
    "sent": ["delivered", "undelivered", "failed"],
    "unknown": ["sent", "delivered", "undelivered"],
}


class Chain:
    """One person's deliveries, with every timer that was ever set for them."""

    def __init__(self, dice):
        self.dice, self.now = dice, datetime(2027, 6, 1, tzinfo=UTC)
        self.terms = Terms(dice.choice([None, 10 * MINUTE]), has_secrets=dice.random() < 0.5)
        via = dice.sample(["sms", "whatsapp", "email", "slack"], dice.randint(2, 4))
        self.links = [
            Link(id_, name, "queued", None, None, False, id_ > 0, None, False, False, True)
            for id_, name in enumerate(via)
        ]
        self.links = [it._replace(keeps_secrets=self.terms.has_secrets) for it in self.links]
        self.timers, self.last_step_at = set(), {}

    def step(self, link):
        """Its channel begins it, hands it over, or reports on it."""
        state = self.dice.choice(OUTCOMES[link.state]) if link.begun else "queued"
        if state == "delivered" and link.channel not in REPORTING:
            return
        if link.state == "sent" and link.channel == "slack":
            return
        keeps_secrets = link.keeps_secrets and state == "queued"
        self.links[link.id] = link._replace(state=state, begun=True, keeps_secrets=keeps_secrets)
        timed_from = {link.id: self.now} if link.state == "queued" else {}
        self.last_step_at |= {} if link.timed_out else timed_from
        self.advance(
            News(self.now, timed_from, self.due_timers() if self.dice.random() < 0.3 else ())
        )

    def due_timers(self):
        due = {timer for timer in self.timers if timer[0] <= self.now}
        self.timers -= due
        return {id_ for _, id_ in due}

    def wait(self, time):
        self.now += time
        self.advance(News(self.now, {}, self.due_timers()))

    def advance(self, news):
        before, self.links = self.links, chains.advanced(self.links, self.terms, news)
        assert (
            chains.advanced(self.links, self.terms, News(self.now, {}, news.overdue)) == self.links
        )
        self.timers |= {(it.awaited_until, it.id) for it in self.links if it.awaited_until}
        for was, link in zip(before, self.links, strict=True):
            if not was.in_reserve:
                assert (link.state, link.in_reserve) == (was.state, False), "it has had its turn"
            elif not link.in_reserve:
                assert all(map(self.has_given_way, self.links[: link.id]))

    def has_given_way(self, link):
        if link.state in ("skipped", "failed", "undelivered"):
            return not link.in_reserve
        can_time_out = link.channel in REPORTING or link.state == "unknown"
        if not (self.terms.patience and can_time_out and link.state in OUTCOMES):
            return False
        return link.timed_out and self.now >= self.last_step_at[link.id] + self.terms.patience

    def live(self, *states):
        return [it for it in self.links if not it.in_reserve and it.state in states]


@pytest.mark.parametrize("seed", range(4))
def test_a_channel_begins_only_when_all_before_it_have_given_way(seed):
    dice = random.Random(seed)
    for _ in range(500):
        chain = Chain(dice)
        for _ in range(dice.randrange(12)):
            if chain.live(*OUTCOMES) and dice.random() < 0.7:
                chain.step(dice.choice(chain.live(*OUTCOMES)))
            else:
                chain.wait(dice.choice([1, 9, 10]) * MINUTE)

        # From here on, nothing is ever reported.
        while chain.live("queued") or chain.timers:
            for link in chain.live("queued"):
                chain.step(link)
            chain.wait(timedelta(days=1))
        assert not any(it.state == "queued" or it.keeps_secrets for it in chain.links)
        if any(it.reason == "not_needed" for it in chain.links):
            assert chain.live("sent", "delivered", "unknown", "cancelled")


@on_both_databases
@pytest.mark.parametrize("seed", range(2))
def test_a_crowds_reports_race_its_timers_on_two_workers(
    service, school, twilio, whatsapp, later, seed
):
    dice, people = random.Random(seed), numbers(30)
    service.give_credit(school, 30)
    to = [{"id": number, "phone": number} for number in people]
    sent = first_of(school, ["whatsapp", "sms"], to, fallback_after=5)
    comes_to(school, sent, *("sent", STANDING_BY) * 30)
    number_at = [f"+{message['to'].lstrip('+')}" for message in whatsapp.sent]
    word_at = [dice.choice(["delivered", "failed", "sent"]) for _ in people]
    in_time = set(dice.sample(range(30), 8))
    for place in in_time:
        meta_says(service, whatsapp, word_at[place], place)
    racing = [partial(meta_says, service, whatsapp, word_at[at], at) for at in range(30)] * 2
    dice.shuffle(racing)
    second_worker = Background(service.app)
    second_worker.start()

    try:
        later(minutes=5)
        together(*(lambda some=racing[start::6]: [tell() for tell in some] for start in range(6)))
        eventually(lambda: read(school, sent)["state"] == "finished")
    finally:
        second_worker.stop()

    texted = Counter(text.to for text in twilio.received)
    for place, number in enumerate(number_at):
        allowed = {1} if word_at[place] != "delivered" else {0} if place in in_time else {0, 1}
        assert texted[number] in allowed
    assert (len(whatsapp.sent), school.credit()) == (30, 30 - texted.total())
