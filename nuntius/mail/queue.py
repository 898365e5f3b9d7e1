"""A recipient's outbox row, and its way from one transport's lane to the next."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import bindparam, select, update

from nuntius import clock
from nuntius.database import Direct, run
from nuntius.database.direct import as_time
from nuntius.mail import bodies
from nuntius.mail.bodies import Words
from nuntius.mail.emails import Kind, Recipient, State
from nuntius.mail.transports import Transport
from nuntius.outbox import tasks
from nuntius.outbox.tasks import Claim, NewTask, Task

OWN_MAIL, TRANSACTIONAL, ANNOUNCEMENT = PRIORITIES = (0, 1, 2)

ROUND_WAITS = (60, 300, 900)  # after no transport has taken it
REPEAT_WAITS = (2, 10, 60, 300, 900)  # before the same mailer is asked again
MOST_ATTEMPTS = len(REPEAT_WAITS) + 1  # in one lane


@dataclass(frozen=True, repr=False)
class Waiting:
    """A claimed recipient with its e-mail, as plain values."""

    claim: Claim
    words: Words
    in_doubt_since: datetime | None
    address: str
    name: str | None
    state: State
    mailer: str | None
    rounds: int
    passed_over: str
    email_id: int
    email: str
    organisation_id: int | None
    product_id: int | None
    leg_of: int | None
    uid: str | None
    kind: Kind
    from_name: str
    from_address: str | None
    reply_to: str | None
    product_code: str | None

    @property
    def announcer_id(self) -> int | None:
        return self.organisation_id if self.kind == "announcement" else None

    def untried(self, transports: Sequence[Transport]) -> list[Transport]:
        return [each for each in transports if each.lane not in self.passed_over.split()]


_LOAD = Direct(
    "SELECT r.public_id, r.in_doubt_since, r.address, r.name, r.state, r.mailer, r.rounds,"
    " r.passed_over, e.id, e.public_id, e.organisation_id, e.product_id, e.leg_of, e.uid,"
    " e.kind, e.from_name, e.from_address, e.reply_to, p.code"
    " FROM email_recipients r JOIN emails e ON e.id = r.email_id"
    " LEFT JOIN products p ON p.id = e.product_id WHERE r.public_id IN :recipients"
)
_EMAIL_ID = 8  # its place among those columns
_HELD = (
    select(Task.id)
    .where(Task.id == bindparam("task"), Task.claim_token == bindparam("token"))
    .with_for_update()
)
_NOTE = update(Recipient).where(
    Recipient.public_id == bindparam("recipient"), Recipient.state == "queued"
)


def load(claims: Sequence[Claim]) -> list[Waiting]:
    found = _LOAD.run({"recipients": [claim.subject for claim in claims]})
    words = bodies.words_of({row[_EMAIL_ID] for row in found})
    values: dict[str, tuple[Any, ...]] = {
        row[0]: (words[row[_EMAIL_ID]], as_time(row[1]), *row[2:]) for row in found
    }
    return [Waiting(claim, *values[claim.subject]) for claim in claims]


def is_held(claim: Claim) -> bool:
    """False if a successor has taken the claim for abandoned, and so settled it."""
    return run(_HELD, {"task": claim.id, "token": claim.claim_token}).first() is not None


def note(waiting: Waiting, **progress: object) -> None:
    run(_NOTE, {"recipient": waiting.claim.subject, **progress})


def move(waiting: Waiting, to: Transport, wait: float = 0) -> None:
    claim = waiting.claim
    tasks.finish([claim])
    tasks.add(
        NewTask(
            to.lane,
            claim.subject,
            clock.now() + timedelta(seconds=wait),
            MOST_ATTEMPTS,
            priority=claim.priority,
            organisation_id=waiting.organisation_id or 0,
            correlation_id=claim.correlation_id,
            secret=claim.secret,
        )
    )
