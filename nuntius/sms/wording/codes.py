"""Company-paid codes, and the rules that keep anyone from getting free wording out of them."""

import re
from collections.abc import Iterator, Mapping
from datetime import datetime, timedelta

from sqlalchemy import bindparam, func, select

from nuntius import clock
from nuntius.callers import Acting, Client
from nuntius.database import run
from nuntius.errors import TooMany, refuse_any
from nuntius.identity.servers import Server
from nuntius.sms import queue
from nuntius.sms.messages import Message

HOUR = timedelta(hours=1)


def checked_values(client: Client, values: Mapping[str, str]) -> dict[str, str]:
    refuse_any(_problems(client, values))
    return {**values, "name": client.name}


def _problems(client: Client, values: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    for token, value in values.items():
        place = f"values.{token}"[:200]
        if token == "code" and not re.fullmatch(r"[0-9]{4,8}", value):
            yield place, "A code is 4 to 8 digits."
        elif token == "minutes" and not (re.fullmatch(r"[0-9]{1,4}", value) and int(value)):
            yield place, "Minutes are digits, from 1 to 9999."
        elif token == "host" and not (value.isascii() and value.lower() in client.hosts):
            yield place, "It must be one of this product's live hosts for the organisation."
        elif token not in {"code", "minutes", "host"}:
            yield place, "A company-paid template takes only code, minutes and host."


def deadline(values: Mapping[str, str], now: datetime) -> datetime:
    if "minutes" not in values:
        return now + queue.LONGEST_WAIT
    return now + min(timedelta(minutes=int(values["minutes"])), queue.LONGEST_WAIT)


# Not FOR UPDATE, which would also stop every row that refers to the server from being written.
_LOCK_SERVER = select(Server.id).where(Server.id == bindparam("id")).with_for_update(key_share=True)
_to_the_number = Message.recipient == bindparam("to")
_LAST_HOUR = select(
    func.count(),
    func.min(Message.created_at),
    func.count().filter(_to_the_number),
    func.min(Message.created_at).filter(_to_the_number),
).where(
    Message.kind == "code",
    Message.server_id == bindparam("id"),
    Message.created_at > bindparam("since"),
)


def hold_to_caps(acting: Acting, to: str) -> None:
    """Call it in the transaction that keeps the code: one server's codes pass one at a time."""
    server, in_force = {"id": acting.caller.server_id}, acting.client.settings
    run(_LOCK_SERVER, server).one()
    now = clock.now()
    sent, first, sent_to, first_to = run(
        _LAST_HOUR, {**server, "to": to, "since": now - HOUR}
    ).one()
    for count, oldest, cap, whose in (
        (sent, first, in_force.codes_per_hour, "from one server"),
        (sent_to, first_to, in_force.codes_per_number_hour, "to one number"),
    ):
        if count >= cap:
            wait = (oldest or now) + HOUR - now
            raise TooMany(f"The limit on codes {whose} is {cap:,} an hour.", wait.total_seconds())
