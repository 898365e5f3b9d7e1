"""Company-paid codes: the values that fill one, and how long it is worth sending."""

from collections.abc import Mapping
from datetime import datetime, timedelta

from nuntius.callers import Client
from nuntius.client.checks.codes import problems
from nuntius.errors import refuse_any
from nuntius.sms import queue


def checked_values(client: Client, values: Mapping[str, str]) -> dict[str, str]:
    refuse_any(problems(values, client.hosts))
    return {**values, "name": client.name}


def deadline(values: Mapping[str, str], now: datetime) -> datetime:
    if "minutes" not in values:
        return now + queue.LONGEST_WAIT
    return now + min(timedelta(minutes=int(values["minutes"])), queue.LONGEST_WAIT)
