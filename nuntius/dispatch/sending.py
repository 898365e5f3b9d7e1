"""The whole of a send, for any channel.

Each account has a dispatcher, which takes these steps in one transaction, turn after turn:

1. Record what each answer that has come means for its message.
2. Learn from those answers how the account is, and how fast it may go.
3. Find the lines whose messages should go by this account now.
4. Claim as many messages as can start, with organisations taking turns.
5. Check each one, since anything may have changed while it waited.
6. Hand them over. The calls are made after the commit, and their answers begin a later turn.
7. Say when another turn is worth taking.

An account with a session has a dispatcher even while nothing is due, to keep that session open.
"""

import math
import time
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import chain
from typing import Generic

from nuntius import clock
from nuntius.dispatch import accounts, attempts, health, outcomes, quotas, routing, trail
from nuntius.dispatch.accounts import ProviderAccount
from nuntius.dispatch.attempts import Attempt
from nuntius.dispatch.channel import Channel, Go, MessageT, Move, Sender, Stop, Wait
from nuntius.dispatch.delivery_hooks import DeliveryHooks, Tried
from nuntius.dispatch.fairness import Request, Slots, Turns, large_among
from nuntius.dispatch.outcomes import Outcomes
from nuntius.dispatch.pace import Pace
from nuntius.dispatch.recipients import Recipients
from nuntius.dispatch.routing import LeaseName
from nuntius.dispatch.sessions import SessionKeeper
from nuntius.outbox import set_aside, tasks
from nuntius.outbox.lanes import Call, Claimer, Lane, Turn
from nuntius.outbox.lines import URGENT, Line
from nuntius.outbox.tasks import Claim, Hold
from nuntius.providers.contract import Answer, NoAnswer, Unreachable

MOST_IN_A_TURN = 500  # messages, so that no code waits long for the next turn
URGENT_TEST_GAP = 1.0  # seconds between urgent messages that test a resting account
HELD_GAP = 0.5  # seconds between looks at an account that is paused or resting
SESSION_GATHER = 0.005  # seconds. A session has messages in hand, so answers can share a turn.
NO_OTHER_ROUTE = Stop("no_route", "It was refused, and no other account is left to try.")

Answers = Sequence[tuple[Claim, Attempt]]
Group = dict[Claim, Go[MessageT]]


class AccountLane(Lane[Attempt], Generic[MessageT]):
    def __init__(self, name: LeaseName, channel: Channel[MessageT], hooks: DeliveryHooks) -> None:
        self._name = name
        self._channel = channel
        self._hooks = hooks
        self._turns = Turns()
        self._pace = Pace(None)
        self._recipients = Recipients()
        self._keeper = SessionKeeper(name.account_id)
        self._loaded: tuple[object, Sender[MessageT]] | None = None
        self._failed_to_load = False
        self._tested_at = -math.inf

    def turn(self, answers: Answers, claimer: Claimer | None) -> Turn[Attempt]:
        decided, turn = Outcomes(self._channel), Turn[Attempt]()
        if answers:
            self._record(answers, decided)
            self._learn_from(answers)
        if claimer and self._keep_session(claimer):
            account, lines = self._lines_routed_here()
            if account is None:
                self._fail_unroutable(lines, claimer, decided)
            else:
                requests = self._claim(account, lines, claimer)
                groups = self._check(requests, account, claimer, decided)
                turn.calls = self._hand_over(groups, account)
            self._plan_the_next(turn, account, lines, claimer)
        turn.again_in = self._keeper.next_turn_in(turn.again_in)
        decided.write()
        return turn

    def recover(self, abandoned: Sequence[Claim]) -> None:
        decided, account = Outcomes(self._channel), accounts.snapshot(self._name.account_id)
        for claim in abandoned:
            decided.abandoned(claim, account)
        decided.write()

    def warm_up(self) -> None:
        """A driver may load certificates as it is made, which is too slow for a transaction."""
        if self._failed_to_load:
            self._loaded, self._failed_to_load = None, False
        if self._loaded is None and (account := accounts.snapshot(self._name.account_id)):
            self._sender_for(account)

    def let_go(self) -> bool:
        return self._keeper.close()

    def _keep_session(self, claimer: Claimer) -> bool:
        """False while one session is giving way to another, or has yet to make its first try."""
        session = self._loaded and self._loaded[1].session
        if not (session or self._keeper.session):
            return True
        if session and session.status.state == "closed":
            self._loaded = None  # a session opens only once, so another is made
        account = accounts.snapshot(self._name.account_id)
        assert account  # only a text provider has a session, and its record is never removed
        is_held = account.session_is_held and not self._lines_routed_here()[1]
        wanted = self._sender_for(account).session if account.is_connected and not is_held else None
        return self._keeper.keep(account, wanted, is_in_use=bool(claimer.open))

    # 1. Record

    def _record(self, answers: Answers, decided: Outcomes) -> None:
        tried, not_taken, failures = [], [], []
        for claim, attempt in answers:
            go, answer = attempt.go, attempt.answer
            if not claim.doubted_at and (not isinstance(answer, Answer) or answer.taken == "no"):
                not_taken.append(claim.claimed_at)
            if isinstance(answer, Exception):
                tasks.release(claim, 0, None, tried=False)
                set_aside.put(claim, answer)
            elif isinstance(answer, Stop):
                decided.stop(claim, answer)
            else:
                decided.answered(claim, attempt.account, answer, go.sender)
                failures += [(claim, go, answer)] if answer.taken != "yes" else []
                tried += [Tried.of(go.delivery_id, claim, answer)] if go.delivery_id else []
        quotas.count(answers[0][1].account, not_taken, -1)
        trail.not_taken(self._name.lane, answers[0][1].account, failures)
        self._hooks.note(tried)

    # 2. Learn

    def _learn_from(self, answers: Answers) -> None:
        account = accounts.snapshot(self._name.account_id) or answers[0][1].account
        if account.is_pretend:  # its faults are asked for, and must hold up no other test
            return
        is_per_recipient = self._sender_for(account).is_per_recipient
        of_account = []
        for claim, attempt in answers:
            answer, recipient = attempt.answer, attempt.go.recipient
            if not isinstance(answer, Answer):
                continue
            if is_per_recipient or answer.recipient_only:
                if recipient and self._recipients.note(recipient, answer):
                    of_account.append((claim, answer))
            elif attempt.speaks_for_call:
                of_account.append((claim, answer))
                if answer.fault == "pace":
                    self._pace.hold(answer.retry_after or 0)
                    if health.is_evidence(claim):
                        self._pace.slow_down()
        health.note(account, of_account, needs_a_run=is_per_recipient)

    # 3. Route

    def _lines_routed_here(self) -> tuple[ProviderAccount | None, list[Line]]:
        waiting = routing.due_lines(self._name.lane, self._name.organisation_id)
        account, lines = None, []
        for line, chosen in routing.choose(self._channel, waiting).items():
            if (chosen.id if chosen else routing.NO_ACCOUNT) == self._name.account_id:
                account = chosen
                lines.append(line)
        self._turns.forget_all_but(lines)
        return account, lines

    def _fail_unroutable(self, lines: list[Line], claimer: Claimer, decided: Outcomes) -> None:
        claims = [claim for [claim] in self._turns.take(claimer, lines, MOST_IN_A_TURN)]
        verdicts = self._channel.check_unroutable(claims) if claims else {}
        for claim in claims:
            if isinstance(verdict := verdicts[claim.subject], Move):
                decided.move(claim, verdict)
            else:
                decided.stop(claim, NO_OTHER_ROUTE if claim.line.refused_by else verdict)

    # 4. Claim

    def _claim(
        self, account: ProviderAccount, lines: list[Line], claimer: Claimer
    ) -> list[Request]:
        """Lines that run out are removed from `lines`."""
        if account.paused:
            return []
        sender = self._sender_for(account)
        if not sender.is_per_recipient:
            self._pace.per_second = account.per_second or sender.per_second
        in_a_turn = math.ceil(MOST_IN_A_TURN / account.group_size)
        room = min(claimer.threads, self._pace.room(), in_a_turn, quotas.left(account) or in_a_turn)
        slots = self._slots(account, claimer.open)
        if account.resting_since:
            return self._claim_a_test(account, lines, claimer, slots, room)
        size_of = partial(self._channel.group_size, account=account)
        requests = self._turns.take(claimer, lines, min(room, slots.free_for_anyone), size_of)
        slots.fill(requests)
        while len(requests) < room and (kept := self._claim_a_kept_slot(lines, claimer, slots)):
            requests += kept
        return requests

    def _claim_a_kept_slot(
        self, lines: list[Line], claimer: Claimer, slots: Slots
    ) -> list[Request]:
        requests = self._turns.take(claimer, list(filter(slots.has_one_kept_for, lines)), 1)
        slots.fill(requests)
        return requests

    def _claim_a_test(
        self, account: ProviderAccount, lines: list[Line], claimer: Claimer, slots: Slots, room: int
    ) -> list[Request]:
        """One message tests a resting account when its rest ends. An urgent one need not wait."""
        is_ready = health.is_ready(account)
        if not is_ready:
            may_test = time.monotonic() >= self._tested_at + URGENT_TEST_GAP
            lines = [line for line in lines if may_test and line.priority == URGENT]
        requests = self._claim_a_kept_slot(lines, claimer, slots) if room else []
        if is_ready and claimer.threads and not requests:  # or the next account would wait for it
            health.note_test(account, None)
        return requests

    def _slots(self, account: ProviderAccount, open_calls: Iterable[Claim]) -> Slots:
        in_flight = self._pace.narrowed(account.in_flight)
        return Slots(in_flight, open_calls, is_shared=account.is_shared)

    # 5. Check

    def _check(
        self,
        requests: Sequence[Request],
        account: ProviderAccount,
        claimer: Claimer,
        decided: Outcomes,
    ) -> list[Group[MessageT]]:
        if not requests:
            return []
        verdicts = self._channel.check([*chain.from_iterable(requests)], account)
        self._recipients.forget_the_past(claimer.open)
        groups = []
        for request in requests:
            group: Group[MessageT] = {}
            for claim in request:
                verdict = verdicts.get(claim.subject)
                if verdict is None:
                    decided.drop(claim)
                elif outcomes.may_be_forgotten(claim, account):
                    decided.give_up_in_doubt(claim)
                elif isinstance(verdict, Stop):
                    decided.stop(claim, verdict)
                elif isinstance(verdict, Move):
                    decided.move(claim, verdict)
                elif isinstance(verdict, Hold):
                    tasks.hold(claim, verdict)
                elif (wait := self._wait_for(claim, verdict, account)) is not None:
                    tasks.release(claim, wait, None, tried=False)
                else:
                    assert isinstance(verdict, Go)
                    group[claim] = verdict
            groups += [group] if group else []
        return groups

    def _wait_for(
        self, claim: Claim, verdict: Go[MessageT] | Wait, account: ProviderAccount
    ) -> float | None:
        if isinstance(verdict, Wait):
            return max(0, (verdict.until - clock.now()).total_seconds())
        if verdict.recipient is None:
            return None
        sender = self._sender_for(account)
        gap = 1 / sender.per_second if sender.is_per_recipient and sender.per_second else 0
        return self._recipients.book(claim, verdict.recipient, gap)

    # 6. Hand over

    def _hand_over(
        self, groups: Sequence[Group[MessageT]], account: ProviderAccount
    ) -> list[Call[Attempt]]:
        sender, pace, calls = self._sender_for(account), self._pace, []
        for group in groups:
            claim, go = next(iter(group.items()))
            if claim.line.is_test != account.is_pretend:
                raise RuntimeError("A test's message and a live account must never meet.")
            starts_at = pace.book(go.requests, at_once=claim.line.priority == URGENT)
            request = attempts.Request(group, account, sender, pace, starts_at)
            calls.append(Call([*group], request.make, request.as_hung))
        if calls and account.resting_since:
            self._tested_at = time.monotonic()
            if health.is_ready(account):
                health.note_test(account, calls[0].claims[0])
        first_tries = (it.claimed_at for group in groups for it in group if not it.doubted_at)
        quotas.count(account, first_tries)
        trail.handed_over(
            self._name.lane, account, (it for group in groups for it in group.items())
        )
        return calls

    # 7. Plan

    def _plan_the_next(
        self,
        turn: Turn[Attempt],
        account: ProviderAccount | None,
        lines_left: Sequence[Line],
        claimer: Claimer,
    ) -> None:
        if account and (account.paused or account.resting_since):
            # Keeping a shared account's lease spares a wake-up for each message accepted meanwhile.
            turn.again_in = HELD_GAP if account.is_shared else None
            turn.has_room = not account.paused
            if claimer.taken and not turn.calls:  # the message that was to test it did not go
                turn.again_in = 0
        elif not self._pace.room():
            turn.again_in, turn.has_room = self._pace.room_in(), False
        elif account and lines_left:
            slots = self._slots(account, [*claimer.open, *(it.claims[0] for it in turn.calls)])
            if slots.free_for_anyone > 0 or (claimer.taken and not turn.calls):
                turn.again_in = self._pace.room_in()
            turn.needs_answers, turn.has_room = slots.free_for_anyone <= 0, slots.free > 0
            turn.stragglers_for = SESSION_GATHER if self._keeper.session else 0
        elif lines_left:
            turn.again_in = 0
        elif large_among(claimer.taken) > large_among(call.claims[0] for call in turn.calls):
            turn.again_in = 0  # one that was stopped has left room for another
        else:
            turn.again_in = self._recipients.held_for()

    def _sender_for(self, account: ProviderAccount) -> Sender[MessageT]:
        if account.is_pretend:
            return Sender(lambda messages, _: self._channel.pretend(messages[0]))
        saved = (account.sealed_settings, account.base_url)
        if self._loaded is None or self._loaded[0] != saved:
            try:
                self._loaded = saved, self._channel.sender(account)
            except Exception as error:  # no message is to blame, so they wait
                broken = f"Its driver could not be started ({type(error).__name__})."
                answer = Unreachable(str(error) if isinstance(error, NoAnswer) else broken)
                self._loaded, self._failed_to_load = (saved, Sender(lambda *_: answer)), True
        return self._loaded[1]
