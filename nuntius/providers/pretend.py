"""What a test key's messages are given to. Nothing here opens a socket or a file."""

from dataclasses import asdict
from typing import Any, NamedTuple

from nuntius.providers.channels.contract import Note
from nuntius.providers.contract import Accepted, Answer, Refused, Unknown, Unreachable
from nuntius.providers.mail import contract as mail
from nuntius.providers.sms import log
from nuntius.providers.sms.contract import Outcome, OutgoingText

# Each is on the block list of every test, and is never handed over.
BLOCKED_NUMBER, BLOCKED_ADDRESS = "+233509990008", "blocked@example.com"

NOT_TRIED = mail.Tested(True, "The values have the right form. A test key connects to nothing.")

# A message to anyone else arrives.
_FATES = {number: fate for fate, number in log.NUMBERS.items()} | {
    "refused@example.com": "refused",
    "unreachable@example.com": "unreachable",
    "unknown@example.com": "unknown",
}
_NOT_ACCEPTED: dict[str, Answer] = {
    "refused": Refused("In a test, every message to this recipient is refused."),
    "unreachable": Unreachable("In a test, the provider is out of reach for this recipient."),
    "unknown": Unknown("In a test, the provider's answer is lost for this recipient."),
}
_MAIL_REPORTS: dict[str, tuple[mail.Outcome, str | None]] = {
    "bounce@example.com": ("hard_bounce", "550 5.1.1 In a test, this mailbox does not exist."),
    "soft-bounce@example.com": ("soft_bounce", "452 4.2.2 In a test, this mailbox is full."),
    "complaint@example.com": ("complaint", None),
}


class NoteReport(NamedTuple):
    words: dict[str, Any]  # each part that the note has, filled in
    outcome: Outcome | None


def send_text(text: OutgoingText) -> Answer:
    return _to_a_phone(text.to)


def send_letter(letter: mail.Letter) -> Answer:
    to = letter.to.address
    if to in _MAIL_REPORTS:
        outcome, said = _MAIL_REPORTS[to]
        return Accepted(report=mail.Report(outcome, "", to, diagnostic=said))
    return _NOT_ACCEPTED.get(_FATES.get(to, ""), Accepted())


def send_note(note: Note) -> Answer:
    answer = _to_a_phone(note.to)
    if answer.taken != "yes":
        return answer
    words = {part: _filled(said, note) for part, said in asdict(note.words).items() if said}
    return Accepted(report=NoteReport(words, answer.report.outcome))


def _filled(part: Any, note: Note) -> Any:
    if isinstance(part, dict):
        return {name: _filled(each, note) for name, each in part.items()}
    if isinstance(part, list):
        return [_filled(each, note) for each in part]
    return note.filled(part) if isinstance(part, str) else part


def _to_a_phone(number: str) -> Answer:
    """The answer has no provider ID, so it is never looked up and no real report can match it."""
    fate = _FATES.get(number, "delivered")
    return _NOT_ACCEPTED.get(fate) or Accepted(report=log.report_of(fate, ""))
