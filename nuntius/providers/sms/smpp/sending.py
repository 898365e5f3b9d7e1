"""Sending each part of a text at most once, over whichever link is up."""

import random
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from functools import partial
from itertools import count

from nuntius.providers import deadline
from nuntius.providers.contract import TURN_MISSED
from nuntius.providers.sms.contract import (
    Accepted,
    Answer,
    NoRoute,
    OutgoingText,
    Unknown,
    Unreachable,
)
from nuntius.providers.sms.smpp import deliveries, pdus, statuses, submits, window
from nuntius.providers.sms.smpp.connection import WRITE_TIMEOUT
from nuntius.providers.sms.smpp.link import Closed, Link
from nuntius.providers.sms.smpp.pdus import Command, Pdu
from nuntius.providers.sms.smpp.settings import SmppSettings
from nuntius.providers.sms.smpp.submits import Submit
from nuntius.providers.sockets import TurnMissed

# In seconds.
THROTTLE_PAUSE = 1.0  # for every submit, after the SMSC complains of one
LONGEST_WAIT = 10.0  # for a place in the window, or for a new link in the middle of a text
RETRY_WAITS = (1, 2, 4, 8, 16)  # for a later part that the SMSC has no room for

_NOT_IN_ALPHABET = NoRoute("The text holds a character that this SMSC's alphabet lacks.")


class _Unanswered(Unknown):
    def __init__(self, why: str) -> None:
        super().__init__(f"{why} The text may have left.")


class _Unlinked(Unreachable):
    """There was no link to write to."""


@dataclass
class _Part:
    submit: Submit
    text: str  # our ID for it
    rank: int
    admit: Callable[[], None]
    was_throttled: bool = False


class Sender:
    """It is called from many threads at once."""

    def __init__(
        self,
        settings: SmppSettings,
        link_within: Callable[[float], Link],
        on_taken: Callable[[str, str], None],
    ) -> None:
        """`link_within` raises Closed. `on_taken` is given a part's ID, and its text's."""
        self._settings = settings
        self._link_within = link_within
        self._on_taken = on_taken
        self._window = window.Window(settings.window)
        self._paused_until = 0.0
        self._joining_numbers = count(random.randrange(256))  # so a restart seldom repeats one

    def send(self, text: OutgoingText, admit: Callable[[], None]) -> Answer:
        """Parts go one after another, so that a text whose first is refused has left no trace."""
        try:
            first, *others = submits.for_text(text, self._settings, next(self._joining_numbers))
        except UnicodeEncodeError:
            return _NOT_IN_ALPHABET

        def part(submit: Submit, rank: int) -> _Part:
            return _Part(submit, text.reference, window.CODE if text.valid_for else rank, admit)

        with deadline.within(deadline.LONGEST_SEND):
            answers = [self._try(part(first, window.NEW_TEXT))]
            if answers[0].taken == "no":
                return answers[0]
            for submit in others:
                # A part with no answer has most likely gone, and is of no use without the rest.
                if answers[-1].taken != "yes" and not isinstance(answers[-1], _Unanswered):
                    break
                answers.append(self._insist(part(submit, window.NEXT_PART)))
        return _for_the_whole(answers, 1 + len(others))

    def _insist(self, part: _Part) -> Answer:
        """Send a later part, and retry it if it is not taken.

        The first part has gone, so the text as a whole can never be tried again.
        """
        answer = self._try(part)
        for wait in RETRY_WAITS:
            if isinstance(answer, _Unlinked):
                try:
                    self._link_within(_longest_wait())
                except Closed:
                    break
            elif answer.fault == "pace" and wait < _seconds_to_spare():
                time.sleep(wait)
            else:
                break
            answer = self._try(part)
        return answer

    def _try(self, part: _Part) -> Answer:
        answer: Future[Answer] = Future()
        if not self._window.enter(part.rank, _longest_wait()):
            return TURN_MISSED
        try:
            self._write(part, answer)
        except BaseException as error:  # nothing was written, so no answer will free the place
            self._window.leave()
            if isinstance(error, Closed):
                return _Unlinked(str(error))
            if isinstance(error, TurnMissed):
                return TURN_MISSED
            raise
        return answer.result()

    def _write(self, part: _Part, answer: Future[Answer]) -> None:
        if (pause := self._paused_until - time.monotonic()) > 0:
            time.sleep(pause)
        part.admit()
        if (to_spare := _seconds_to_spare()) <= 0:
            raise TurnMissed
        link = self._link_within(0)
        on_answer = partial(self._take_answer, link, part, answer)
        link.submit(part.submit, on_answer, within=to_spare + WRITE_TIMEOUT)

    def _take_answer(
        self, link: Link, part: _Part, answer: Future[Answer], heard: Pdu | str
    ) -> None:
        """On the link's own thread, before it reads on to a receipt or lets another submit go."""
        meaning = _Unanswered(heard) if isinstance(heard, str) else self._meaning_of(heard)
        if meaning.provider_id:
            self._on_taken(meaning.provider_id, part.text)
        elif meaning.fault == "pace" and not part.was_throttled:
            # Pause all submits only once for each part, since a queue that stays full may be just
            # one recipient's.
            self._paused_until, part.was_throttled = time.monotonic() + THROTTLE_PAUSE, True
        elif isinstance(heard, Pdu) and heard.status == statuses.NOT_BOUND:
            link.leave(meaning.detail)
            meaning = _Unlinked(meaning.detail) if meaning.taken == "no" else meaning
        if not answer.done():  # or it has come late, and only the text's receipt can use it
            self._window.leave()
            answer.set_result(meaning)

    def _meaning_of(self, pdu: Pdu) -> Answer:
        if pdu.command == Command.GENERIC_NACK:
            said = f"The SMSC answered generic_nack, with status 0x{pdu.status:02X}."
            return Unknown(f"{said} The text may have left.")
        if pdu.status == statuses.OK:
            return Accepted(deliveries.message_id(pdus.first_string(pdu.body)))
        return statuses.answer_for(pdu.status, self._settings.no_credit_statuses)


def _for_the_whole(answers: Sequence[Answer], parts: int) -> Answer:
    """Once any part may have been taken, the answer is never one that lets the text go again."""
    ids = tuple(answer.provider_id for answer in answers if answer.provider_id)
    first_id = ids[0] if ids else None
    troubles = [answer.detail for answer in answers if answer.taken != "yes"]
    if not troubles:
        return Accepted(first_id, part_ids=ids)
    taken = f"The SMSC confirmed {len(answers) - len(troubles)} of its {parts} parts. "
    return Unknown((taken if parts > 1 else "") + troubles[-1], first_id, part_ids=ids)


def _seconds_to_spare() -> float:
    """The time left before the send's deadline, less what writing a submit may take."""
    try:
        return deadline.left() - WRITE_TIMEOUT
    except TimeoutError:
        return 0


def _longest_wait() -> float:
    return max(0, min(LONGEST_WAIT, _seconds_to_spare()))
