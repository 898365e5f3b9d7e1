"""One bind, from its connection to its end: requests and their answers, keep-alive, unbinding."""

import math
import threading
import time
from collections import OrderedDict
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from nuntius.providers import deadline
from nuntius.providers.contract import NoAnswer
from nuntius.providers.sms.smpp import pdus, statuses
from nuntius.providers.sms.smpp.connection import Connection
from nuntius.providers.sms.smpp.pdus import RESPONSE, Command, Malformed, Pdu
from nuntius.providers.sms.smpp.settings import SmppSettings

TICK = 0.2  # seconds between looks at the time limits
UNBIND_TIMEOUT = 2.0
LATE_ANSWERS = 1000  # how many requests that were given up may still be answered

NO_ANSWER = "The SMSC did not answer in time."

# Given the answer, or in words why none has come. If one then comes late, it is given that too.
OnAnswer = Callable[[Pdu | str], None]
Acknowledge = Callable[[int], None]  # given a status
OnDelivery = Callable[[Pdu, Acknowledge], None]  # it may raise Malformed


class Closed(Exception):
    """The link takes no more requests, and the message says why. Nothing was written."""


class _Request(NamedTuple):
    command: int
    on_answer: OnAnswer
    due_at: float


class Link:
    """`submit` and `leave` are for any thread. All else is for the one that made it."""

    def __init__(self, settings: SmppSettings, is_called_off: Callable[[], bool]) -> None:
        """Connect and bind. Raises NoAnswer, which says why in words for staff."""
        self._settings = settings
        self._lock = threading.Lock()  # for the four below
        self._sequence = 0
        self._unanswered: dict[int, _Request] = {}  # by sequence number
        self._unacknowledged = 0
        self.why_ending: str | None = None
        self._given_up: OrderedDict[int, _Request] = OrderedDict()
        self._their_unbind: tuple[int, float] | None = None  # its number, and when it is answered
        self._early: list[Pdu] = []  # those that came in one read with the bind's answer
        with deadline.within(deadline.LONGEST_QUESTION):
            self._connection = Connection(settings)
            try:
                self._bind(is_called_off)
            except BaseException:
                self._connection.close()
                raise

    def submit(self, encode: Callable[[int], bytes], on_answer: OnAnswer, within: float) -> None:
        """Raises Closed. Otherwise it may have been written, and `on_answer` will be called."""
        self._ask(Command.SUBMIT, encode, on_answer, within)

    def leave(self, why: str) -> None:
        """Take no more submits, and unbind once those that were written are answered."""
        with self._lock:
            self.why_ending = self.why_ending or why

    def serve(self, on_delivery: OnDelivery) -> None:
        """Returns when the link has ended. `why_ending` then says why."""
        try:
            self._converse(on_delivery)
            self._unbind()
        except OSError:
            self.leave("The SMSC closed the connection, or it was cut.")
        except Malformed as error:
            self.leave(_dropped_for(error))
        except NoAnswer as error:
            self.leave(str(error))
        finally:
            self.leave("The link failed.")
            self._connection.close()
            self._give_up(math.inf, str(self.why_ending))

    def _bind(self, is_called_off: Callable[[], bool]) -> None:
        self._connection.write(pdus.bind(self._settings, self._next_sequence()))
        answer = None
        try:
            with deadline.within(self._settings.response_seconds):
                while answer is None:
                    if is_called_off():
                        raise NoAnswer("The bind was called off.")
                    self._early += self._connection.read(deadline.left(TICK))
                    answer = next((it for it in self._early if it.command & RESPONSE), None)
        except TimeoutError:
            raise NoAnswer("The SMSC took the connection, but did not answer the bind.") from None
        except OSError:
            fix = "Check the security setting, and that it allows this machine's address."
            raise NoAnswer(f"The SMSC hung up without answering the bind. {fix}") from None
        except Malformed:
            raise NoAnswer("What answered is not an SMSC. Check the port and security.") from None
        if answer.status != statuses.OK or answer.command != Command.BIND_TRANSCEIVER | RESPONSE:
            raise NoAnswer(statuses.refusal_of_bind(answer.status))

    def _converse(self, on_delivery: OnDelivery) -> None:
        enquire_at, look_at = time.monotonic() + self._settings.enquire_link_seconds, 0.0
        for pdu in self._early:
            self._hear(pdu, on_delivery)
        while not self._may_unbind():
            for pdu in self._connection.read(TICK):
                self._hear(pdu, on_delivery)
            if (now := time.monotonic()) < look_at:
                continue
            look_at = now + TICK
            if Command.ENQUIRE_LINK in self._give_up(now, NO_ANSWER):
                raise NoAnswer("The SMSC stopped answering, so the link was dropped.")
            if now >= enquire_at:
                enquire_at = now + self._settings.enquire_link_seconds
                with suppress(Closed):
                    command = Command.ENQUIRE_LINK
                    self._ask(command, partial(pdus.encode, command), lambda _: None, math.inf)

    def _hear(self, pdu: Pdu, on_delivery: OnDelivery) -> None:
        if pdu.command & RESPONSE:
            self._match(pdu)
        elif pdu.command == Command.DELIVER:
            self._take_delivery(pdu, on_delivery)
        elif pdu.command == Command.ENQUIRE_LINK:
            self._connection.write(pdus.encode(pdu.command | RESPONSE, pdu.sequence))
        elif pdu.command == Command.UNBIND:
            self._their_unbind = pdu.sequence, time.monotonic() + UNBIND_TIMEOUT
            self.leave("The SMSC unbound.")
        elif pdu.command != Command.ALERT:
            nack = pdus.encode(Command.GENERIC_NACK, pdu.sequence, status=statuses.UNKNOWN_COMMAND)
            self._connection.write(nack)

    def _ask(
        self, command: int, encode: Callable[[int], bytes], on_answer: OnAnswer, within: float
    ) -> None:
        due_at = time.monotonic() + min(within, self._settings.response_seconds)
        with self._lock:
            if self.why_ending:
                raise Closed(self.why_ending)
            sequence = self._next_sequence()
            data = encode(sequence)
            self._unanswered[sequence] = _Request(command, on_answer, due_at)
        self._connection.write(data)

    def _next_sequence(self) -> int:
        self._sequence = self._sequence % pdus.LAST_SEQUENCE + 1
        return self._sequence

    def _match(self, answer: Pdu) -> None:
        """Answers come in any order. One to no request, or of another kind, is ignored."""
        with self._lock:
            requests = self._given_up if answer.sequence in self._given_up else self._unanswered
            asked = requests.get(answer.sequence)
            if not asked or answer.command not in (asked.command | RESPONSE, Command.GENERIC_NACK):
                return
            del requests[answer.sequence]
        asked.on_answer(answer)

    def _give_up(self, due_by: float, why: str) -> set[int]:
        """Returns the commands of the requests that were overdue."""
        with self._lock:
            overdue = {n: it for n, it in self._unanswered.items() if it.due_at <= due_by}
            for sequence in overdue:
                self._given_up[sequence] = self._unanswered.pop(sequence)
            while len(self._given_up) > LATE_ANSWERS:
                self._given_up.popitem(last=False)
        for request in overdue.values():
            request.on_answer(why)
        return {request.command for request in overdue.values()}

    def _take_delivery(self, pdu: Pdu, on_delivery: OnDelivery) -> None:
        def acknowledge(status: int) -> None:
            self._connection.write(pdus.deliver_response(pdu.sequence, status))
            with self._lock:
                self._unacknowledged -= 1

        with self._lock:
            if self.why_ending and not self._awaits_a_submit():
                return  # so that a stream of them cannot delay the unbind. The SMSC will resend it
            self._unacknowledged += 1
        try:
            on_delivery(pdu, acknowledge)
        except Malformed as error:
            # Refuse it for good. Otherwise the SMSC would resend it, and break every later link.
            acknowledge(statuses.NEVER_AGAIN)
            self.leave(_dropped_for(error))

    def _awaits_a_submit(self) -> bool:
        return any(request.command == Command.SUBMIT for request in self._unanswered.values())

    def _may_unbind(self) -> bool:
        if self._their_unbind and time.monotonic() >= self._their_unbind[1]:
            return True
        with self._lock:
            return bool(self.why_ending) and not (self._unacknowledged or self._awaits_a_submit())

    def _unbind(self) -> None:
        if self._their_unbind:
            self._connection.write(pdus.encode(Command.UNBIND | RESPONSE, self._their_unbind[0]))
            return
        self._connection.write(pdus.encode(Command.UNBIND, self._next_sequence()))
        with deadline.within(UNBIND_TIMEOUT):
            while True:
                for pdu in self._connection.read(deadline.left()):
                    if pdu.command == Command.UNBIND | RESPONSE:
                        return


def _dropped_for(error: Malformed) -> str:
    return f"The SMSC sent {error}, so the link was dropped."
