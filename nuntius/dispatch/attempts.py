"""One call to a provider, for one message or a group. It runs on a thread with no database."""

import time
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from typing import Any, Generic

from nuntius import metrics
from nuntius.client.checks.wording import fit_to_keep
from nuntius.dispatch.accounts import ProviderAccount
from nuntius.dispatch.channel import Go, MessageT, Sender, Stop
from nuntius.dispatch.pace import Pace, sleep_until
from nuntius.logs import log
from nuntius.outbox.tasks import Claim
from nuntius.providers import deadline
from nuntius.providers.contract import Answer, NotTaken, Unknown

Unsent = Stop | Exception  # what came of rendering a message, in place of the message

# Seconds after which no further part of a group is sent, as its answer would have no time to come.
LATEST_START = deadline.LONGEST_SEND / 2

_OUT_OF_TIME = NotTaken("throttled", "Its group took too long.", recipient_only=True)
_HUNG = Unknown("The driver did not return. The message may have left.")


@dataclass(frozen=True, repr=False)
class Attempt:
    go: Go[Any]
    account: ProviderAccount
    answer: Answer | Unsent
    speaks_for_call: bool  # true for one message of each call, so health counts a call once


@dataclass(frozen=True, repr=False)
class Request(Generic[MessageT]):
    group: Mapping[Claim, Go[MessageT]]
    account: ProviderAccount
    sender: Sender[MessageT]
    pace: Pace
    starts_at: float

    def make(self) -> list[Attempt]:
        rendered = [_rendered(claim, go) for claim, go in self.group.items()]
        messages = [each for each in rendered if not isinstance(each, Unsent)]
        answers = iter(self._answers_to(messages) if messages else [])
        return self._attempts([it if isinstance(it, Unsent) else next(answers) for it in rendered])

    def as_hung(self) -> list[Attempt]:
        return self._attempts([_HUNG] * len(self.group))

    def _answers_to(self, messages: Sequence[MessageT]) -> Sequence[Answer]:
        sleep_until(self.starts_at)
        try:
            with deadline.within(deadline.LONGEST_SEND), self._timed():
                return self._send(messages)
        except Exception as error:
            # Turn the error into an answer. That rests the account, so a broken driver cannot spoil
            # the whole queue.
            log.exception(
                "driver_failed", **next(iter(self.group)).for_the_log, **self.account.for_the_log
            )
            detail = f"The driver failed ({type(error).__name__}). The message may have left."
            return [Unknown(detail)] * len(messages)

    def _timed(self) -> AbstractContextManager[None]:
        if self.account.is_pretend:
            return nullcontext()
        return metrics.timed("answer_seconds", provider=self.account.name)

    def _send(self, messages: Sequence[MessageT]) -> Sequence[Answer]:
        if time.monotonic() > self.starts_at + LATEST_START:
            return [_OUT_OF_TIME] * len(messages)
        answer = self.sender.send(messages, self.pace.admit)
        if not isinstance(answer, Answer):
            return answer
        if len(messages) > 1 and answer.fault in ("message", "route"):
            return self._in_halves(messages)
        return [answer] * len(messages)

    def _in_halves(self, messages: Sequence[MessageT]) -> Sequence[Answer]:
        """Retry a refused group in halves, so that one bad recipient does not fail the rest."""
        half = len(messages) // 2
        answers, rest = self._send(messages[:half]), messages[half:]
        if _holds_up_the_account(answers[-1]):  # so the rest wait too, untried
            return [*answers, *[answers[-1]] * len(rest)]
        return [*answers, *self._send(rest)]

    def _attempts(self, answers: Sequence[Answer | Unsent]) -> list[Attempt]:
        speaker = next((n for n, it in enumerate(answers) if _holds_up_the_account(it)), 0)
        return [
            Attempt(go, self.account, _without_secrets(answer, go), speaks_for_call=n == speaker)
            for n, (go, answer) in enumerate(zip(self.group.values(), answers, strict=True))
        ]


def _holds_up_the_account(answer: Answer | Unsent) -> bool:
    return isinstance(answer, Answer) and answer.fault in ("account", "pace")


def _without_secrets(answer: Answer | Unsent, go: Go[Any]) -> Answer | Unsent:
    if isinstance(answer, Answer) and answer.detail:
        return answer.with_detail(fit_to_keep(answer.detail, go.secrets))
    return answer


def _rendered(claim: Claim, go: Go[MessageT]) -> MessageT | Unsent:
    try:
        return go.render()
    except Exception as error:
        log.exception("not_rendered", **claim.for_the_log)
        return error
