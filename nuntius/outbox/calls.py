"""The threads that make a dispatcher's calls, each with its own HTTP connection."""

import threading
from collections.abc import Sequence
from contextlib import suppress
from itertools import chain
from queue import Empty, SimpleQueue
from typing import Generic

from nuntius.logs import log
from nuntius.outbox.lanes import AnswerT, Call
from nuntius.outbox.tasks import Claim
from nuntius.providers import http


class Crashed:
    """In place of the answer to a call that raised: nobody knows how far it got."""


class OpenCalls(Generic[AnswerT]):
    """Used from the dispatcher's thread alone."""

    def __init__(self) -> None:
        self.waiting: dict[Claim, Sequence[Claim]] = {}  # each call's claims, by the first
        self._to_make: SimpleQueue[Call[AnswerT] | None] = SimpleQueue()
        self._made: SimpleQueue[list[tuple[Claim, AnswerT | Crashed]]] = SimpleQueue()
        self._threads = 0

    def start(self, call: Call[AnswerT]) -> None:
        """If no thread can be had, this raises, and the call is not counted as started."""
        if self._threads <= len(self.waiting):
            threading.Thread(target=self._make_calls, name="call", daemon=True).start()
            self._threads += 1
        self.waiting[call.claims[0]] = call.claims
        self._to_make.put(call)

    def answers(self, wait: float = 0) -> list[tuple[Claim, AnswerT | Crashed]]:
        """All that have come, waiting up to `wait` seconds for the first."""
        made = []
        with suppress(Empty):
            made.append(self._made.get(timeout=wait))
            while True:
                made.append(self._made.get_nowait())
        for (first, _), *_ in made:
            del self.waiting[first]
        return list(chain.from_iterable(made))

    def close(self) -> None:
        for _ in range(self._threads):
            self._to_make.put(None)

    def _make_calls(self) -> None:
        while call := self._to_make.get():
            try:
                self._made.put(list(zip(call.claims, call.make(), strict=True)))
            except Exception:
                first = call.claims[0]
                log.exception(
                    "call_crashed", subject=first.subject, correlation_id=first.correlation_id
                )
                self._made.put([(claim, Crashed()) for claim in call.claims])
        http.close_client()
