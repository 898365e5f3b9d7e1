"""How a package above this one, such as reminders, brings events of its own."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from flask import Flask, current_app
from sqlalchemy import Connection

from nuntius.client.checks.notifications import Audience
from nuntius.content import locales
from nuntius.notifications.owners import Owner
from nuntius.providers.channels.contract import Words


class Slot(NamedTuple):
    """What one wording is for."""

    event: str
    channel: str
    audience: Audience = "customer"
    locale: str = locales.DEFAULT


class About(NamedTuple):
    topic: str
    own_id: str  # such as an appointment's
    fingerprint: str | None = None  # with one, the topic is asked before each delivery goes


# Given a record's ID and a fingerprint, a sentence if the notification no longer holds.
WhyOutdated = Callable[[str, str], str | None]


@dataclass(frozen=True)
class Topic:
    name: str
    events: Sequence[str]
    wording: Mapping[Slot, Words]  # built in: used where nobody has written any
    # Reads the records with these IDs, all at once and in a dispatcher's transaction.
    check_for: Callable[[Owner, Collection[str]], WhyOutdated]
    timed_events: Sequence[str] = ()  # those whose rules have offsets
    # With no rule of its own, each of these also goes wherever the events that it corrects go.
    corrections: Mapping[str, Sequence[str]] = field(default_factory=dict)
    # Called with a person's own ID, in the transaction that changes their time zone.
    follow_zone: Callable[[Connection, Owner, str], None] | None = None


def register(app: Flask, topic: Topic) -> None:
    others = app.extensions["topics"]  # a function, so that the built-in topics load on first use
    app.extensions["topics"] = lambda: {**others(), topic.name: topic}


def every() -> Mapping[str, Topic]:
    found: Mapping[str, Topic] = current_app.extensions["topics"]()
    return found


def events() -> list[str]:
    return [event for topic in every().values() for event in topic.events]


def timed_events() -> list[str]:
    return [event for topic in every().values() for event in topic.timed_events]


def corrected_by(event: str) -> list[str]:
    return [each for topic in every().values() for each in topic.corrections.get(event, ())]


def built_in(slot: Slot) -> Words | None:
    return next((each.wording[slot] for each in every().values() if slot in each.wording), None)
