"""The lane that sends texts. One dispatcher decides the provider, the pace and whose turn it is."""

import math
from collections.abc import Sequence
from functools import partial
from itertools import chain

from nuntius.database import db, read_cache
from nuntius.outbox import tasks
from nuntius.outbox.delivery_hooks import DeliveryHooks
from nuntius.outbox.lanes import Call, Claimer, Turn
from nuntius.outbox.pace import Pace, Paces
from nuntius.outbox.tasks import Claim
from nuntius.providers.sms.contract import Answer, NoAnswer, Unreachable
from nuntius.sms import calling, handing_over, health, last_checks, providers, states
from nuntius.sms.calling import Handed
from nuntius.sms.last_checks import Ready
from nuntius.sms.providers import Provider
from nuntius.sms.states import Change
from nuntius.sms.turns import Request, Turns

MOST_IN_A_TURN = 500  # texts, so that no code waits long for the next turn
PASSED_OVER_FOR = 2.0  # seconds, when the standby has no name for a text

Group = dict[Claim, Ready]  # what is left of a request after the last checks


class TextLane:
    def __init__(self, hooks: DeliveryHooks) -> None:
        self._hooks = hooks
        self._turns = Turns()
        self._paces = Paces()

    def turn(
        self, answers: Sequence[tuple[Claim, Handed]], claimer: Claimer | None
    ) -> Turn[Handed]:
        connected = providers.as_they_stand()
        changes = handing_over.record(answers, providers.in_role("standby", connected))
        self._hooks.note(handing_over.legs_tried(answers))
        led = [(str(claim.claimed_for), claim, it.answer) for claim, it in answers if it.leads]
        if any(health.is_news(connected[driver], answer) for driver, _, answer in led):
            connected = providers.connected()
            for driver, claim, answer in led:
                self._learn_from(connected[driver], claim, answer)
            db.session.flush()
            read_cache.read_afresh()
        turn: Turn[Handed] = Turn()
        if claimer:
            changes += self._start(claimer, connected, turn)
        states.apply(changes)
        return turn

    def recover(self, abandoned: Sequence[Claim]) -> None:
        states.apply(handing_over.abandon(abandoned))

    def _learn_from(self, provider: Provider, claim: Claim, answer: Answer) -> None:
        health.note(provider, claim, answer)
        if isinstance(answer, Unreachable) and answer.throttled:
            self._pace_of(provider).slow_down(answer.retry_after)

    def _start(
        self, claimer: Claimer, connected: dict[str, Provider], turn: Turn[Handed]
    ) -> list[Change]:
        """Add calls to the turn, and return the changes for texts that cannot go."""
        sending = providers.in_role("sending", connected)
        if sending is None:
            return self._fail_for_want_of_a_provider(claimer, turn)
        if sending.paused:
            turn.full = True  # so that each text accepted meanwhile does not cost a turn
            return []
        changes = self._start_at(sending, claimer, turn)
        standby = providers.in_role("standby", connected)
        if standby and sending.resting_since:
            changes += self._start_at(standby, claimer, turn)
        return changes

    def _fail_for_want_of_a_provider(self, claimer: Claimer, turn: Turn[Handed]) -> list[Change]:
        claims = [*chain.from_iterable(self._turns.take(claimer, MOST_IN_A_TURN, None))]
        tasks.finish(claims)
        if claims:
            turn.again_in = 0
        texts = [claim.subject for claim in claims]
        return states.failures(texts, "no_provider", "No text provider is connected.")

    def _start_at(self, provider: Provider, claimer: Claimer, turn: Turn[Handed]) -> list[Change]:
        pace = self._pace_of(provider)
        size = 1 if provider.resting_since else provider.group_size
        open_calls = sum(claim.claimed_for == provider.driver for claim in claimer.open)
        free = health.room_at(provider, open_calls)
        room = min(free, pace.room(), math.ceil(MOST_IN_A_TURN / size))
        requests = []
        if room > 0:
            is_standby = provider.role == "standby"
            requests = self._turns.take(
                claimer, room, provider.driver, only_named=is_standby, group_size=size
            )
        groups, changes = _sort_out(requests, provider, self._hooks) if requests else ([], [])
        turn.calls += _calls(provider, groups, pace)
        if len(groups) < len(requests):
            turn.again_in = 0
        elif len(requests) >= free:
            turn.full = turn.full or open_calls + len(groups) > 0
        elif len(requests) == room:
            turn.again_in = min(turn.again_in, pace.room_in())
        return changes

    def _pace_of(self, provider: Provider) -> Pace:
        return self._paces.of(provider.driver, provider.per_second)


def _sort_out(
    requests: Sequence[Request], provider: Provider, hooks: DeliveryHooks
) -> tuple[list[Group], list[Change]]:
    verdicts = last_checks.check([*chain.from_iterable(requests)], provider, hooks)
    groups, stopped, changes = [], [], []
    for request in requests:
        ready = {}
        for claim in request:
            verdict = verdicts.get(claim.subject)
            if isinstance(verdict, Ready):
                ready[claim] = verdict
            elif verdict is last_checks.NO_SENDER and provider.role == "standby":
                tasks.release(claim, PASSED_OVER_FOR, None, tried=False)
            else:
                stopped.append(claim)
                if verdict:
                    changes.append(Change(claim.subject, "failed", verdict.reason, verdict.detail))
        if ready:
            groups.append(ready)
    tasks.finish(stopped)
    return groups, changes


def _calls(provider: Provider, groups: Sequence[Group], pace: Pace) -> list[Call[Handed]]:
    if not groups:
        return []
    try:
        driver = provider.load_driver()
    except NoAnswer as error:
        answer = Unreachable(str(error))
        return [
            Call([*it], partial(calling.answered, [*it.values()], [answer] * len(it)))
            for it in groups
        ]
    hand_over = partial(calling.hand_over, provider.driver, driver)
    return [Call([*it], partial(hand_over, [*it.values()], pace, pace.book())) for it in groups]
