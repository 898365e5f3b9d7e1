"""The lane that sends texts. One dispatcher decides the provider, the pace and whose turn it is."""

from collections.abc import Sequence
from functools import partial

from nuntius.database import db
from nuntius.outbox import tasks
from nuntius.outbox.lanes import Call, Claimer, Turn
from nuntius.outbox.pace import Pace, Paces
from nuntius.outbox.tasks import Claim
from nuntius.providers.sms.contract import NoAnswer, Unreachable
from nuntius.sms import handing_over, health, last_checks, providers, states
from nuntius.sms.handing_over import Handed
from nuntius.sms.last_checks import Ready
from nuntius.sms.providers import Provider
from nuntius.sms.states import Change
from nuntius.sms.turns import Turns

FAILED_AT_ONCE = 500
PASSED_OVER_FOR = 2.0  # seconds, when the standby has no name for a text


class TextLane:
    def __init__(self) -> None:
        self._turns = Turns()
        self._paces = Paces()

    def turn(
        self, answers: Sequence[tuple[Claim, Handed]], claimer: Claimer | None
    ) -> Turn[Handed]:
        changes = handing_over.record(answers)
        connected = providers.connected()
        for claim, handed in answers:
            self._learn_from(connected[str(claim.claimed_for)], claim, handed)
        db.session.flush()
        turn: Turn[Handed] = Turn()
        if claimer:
            changes += self._start(claimer, connected, turn)
        states.apply(changes)
        return turn

    def recover(self, abandoned: Sequence[Claim]) -> None:
        states.apply(handing_over.abandon(abandoned))

    def _learn_from(self, provider: Provider, claim: Claim, handed: Handed) -> None:
        health.note(provider, claim, handed.answer)
        if isinstance(handed.answer, Unreachable) and handed.answer.throttled:
            self._pace_of(provider).slow_down(handed.answer.retry_after)

    def _start(
        self, claimer: Claimer, connected: dict[str, Provider], turn: Turn[Handed]
    ) -> list[Change]:
        """Add calls to the turn, and return the changes for texts that cannot go."""
        sending = providers.in_role("sending", connected)
        if sending is None:
            return self._fail_for_want_of_a_provider(claimer, turn)
        changes = self._start_at(sending, claimer, turn)
        standby = providers.in_role("standby", connected)
        if standby and sending.resting_since and not sending.paused:
            changes += self._start_at(standby, claimer, turn)
        return changes

    def _fail_for_want_of_a_provider(self, claimer: Claimer, turn: Turn[Handed]) -> list[Change]:
        claims = self._turns.take(claimer, FAILED_AT_ONCE, None)
        tasks.finish(claims)
        if claims:
            turn.again_in = 0
        texts = [claim.subject for claim in claims]
        return states.failures(texts, "no_provider", "No text provider is connected.")

    def _start_at(self, provider: Provider, claimer: Claimer, turn: Turn[Handed]) -> list[Change]:
        pace, is_standby = self._pace_of(provider), provider.role == "standby"
        open_calls = sum(claim.claimed_for == provider.driver for claim in claimer.open)
        free = health.room_at(provider, open_calls)
        room = min(free, pace.room())
        claims = []
        if room > 0:
            claims = self._turns.take(claimer, room, provider.driver, only_named=is_standby)
        ready, changes = self._sort_out(claims, provider) if claims else ([], [])
        turn.calls += self._calls(provider, ready, pace)
        if len(ready) < len(claims):
            turn.again_in = 0
        elif len(claims) >= free:
            turn.full = turn.full or open_calls + len(ready) > 0
        elif len(claims) == room:
            turn.again_in = min(turn.again_in, pace.room_in())
        return changes

    def _sort_out(
        self, claims: Sequence[Claim], provider: Provider
    ) -> tuple[list[tuple[Claim, Ready]], list[Change]]:
        ready, stopped, changes = [], [], []
        for claim, verdict in zip(claims, last_checks.check(claims, provider), strict=True):
            if isinstance(verdict, Ready):
                ready.append((claim, verdict))
            elif verdict is last_checks.NO_SENDER and provider.role == "standby":
                tasks.release(claim, PASSED_OVER_FOR, None, tried=False)
            else:
                stopped.append(claim)
                changes.append(Change(claim.subject, "failed", verdict.reason, verdict.detail))
        tasks.finish(stopped)
        return ready, changes

    def _calls(
        self, provider: Provider, ready: Sequence[tuple[Claim, Ready]], pace: Pace
    ) -> list[Call[Handed]]:
        if not ready:
            return []
        try:
            driver = provider.load_driver()
        except NoAnswer as error:
            answer = Unreachable(str(error))
            return [Call(claim, partial(Handed, answer, it.text.sender)) for claim, it in ready]
        return [
            Call(
                claim,
                partial(handing_over.hand_over, driver, it.text, it.secrets, pace, pace.book()),
            )
            for claim, it in ready
        ]

    def _pace_of(self, provider: Provider) -> Pace:
        return self._paces.of(provider.driver, provider.per_second)
