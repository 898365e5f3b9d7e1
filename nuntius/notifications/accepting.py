"""Checking a server's call. A fault in it refuses the whole, and names the place.

A bad contact is a fault in one person's record, so it fails only the deliveries that need it.
"""

import json
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import chain
from typing import Any

from nuntius.blocklist import preference_links
from nuntius.callers import Acting, Client
from nuntius.client.checks import segments
from nuntius.client.checks.notifications import (
    Audience,
    WordsRequest,
    check_channels,
    require_known_secrets,
)
from nuntius.client.checks.problems import MOST_PROBLEMS_LISTED
from nuntius.client.checks.texts import FAR_TOO_LONG, too_long
from nuntius.client.checks.wording import Finished, Wording
from nuntius.dispatch import scheduling
from nuntius.errors import Invalid, Problems, refuse_any
from nuntius.fields import checked
from nuntius.mail.attachments import records as attachments
from nuntius.notifications import channels, people, queueing, rendering, secret_values, switches
from nuntius.notifications.contacts import DETAILS, why_bad
from nuntius.notifications.dues import known_values
from nuntius.notifications.owners import Owner
from nuntius.notifications.queueing import Order, Told
from nuntius.notifications.requests import NotificationRecipient, NotificationRequest
from nuntius.notifications.templates import Wordings
from nuntius.notifications.values import Reader
from nuntius.providers.channels.contract import Words
from nuntius.sms.wording import composing
from nuntius.sms.wording.links import Shortener

MOST_FOR_INBOXES = 50_000_000  # characters that one call may copy into items

_ALWAYS_FITS = 330  # characters, in ten segments, even if each takes two UTF-16 units


def draft(acting: Acting, request: NotificationRequest, *, lenient: bool = False) -> Order:
    """The slow part, done before any lock is taken.

    Unless it is `lenient`, it refuses a call whose bad contacts leave nothing to send.
    """
    if request.content:
        acting.caller.require_finished_text()
    problems, content, told = Problems(), {}, []
    with problems:
        attachments.check(acting, request, request.to)
    with problems:
        check_channels(request, [request.via if it.via is None else it.via for it in request.to])
    with problems:
        require_known_secrets(request, request.to)
    request = secret_values.with_values_that_quote_one(request)
    for name, given in secret_values.kept_out_of_content(request).items():
        with problems:
            content[name] = _content(name, given)
    with problems:
        by_place = {f"to.{position}": each for position, each in enumerate(request.to)}
        told = queueing.checked_recipients(acting.client, by_place)
    with problems:
        scheduled_for = scheduling.scheduled_for(request.send_at)
    problems.refuse_any()
    order = Order(
        request.event,
        _each_once(request, told),
        request.values,
        request.via or [],
        request.kind or "transactional",
        content,
        reference=request.reference,
        correlation_id=request.correlation_id,
        secret_names=request.secret,
        is_urgent=request.urgent,
        mode=request.mode,
        fallback_after=request.fallback_after,
        scheduled_for=scheduled_for,
    )
    rehearsal = _Rehearsal(acting.client, order)
    rehearsal.check()
    if not lenient:
        rehearsal.require_something_to_send()
    attached = attachments.store(acting, request, request.to)
    return secret_values.sealed(replace(order, attached=attached))


def _via(request: NotificationRequest, addressee: NotificationRecipient) -> Sequence[str]:
    return (request.via or []) if addressee.via is None else addressee.via


def _content(name: str, given: Mapping[str, Any]) -> Mapping[str, Any]:
    if name not in channels.every():
        raise Invalid((f"content.{name[:64]}", channels.no_such()))
    if name == "inbox":
        return given
    try:
        typed = checked(WordsRequest, **given)
        return rendering.stored(rendering.parse(channels.find(name), typed, is_finished=True))
    except Invalid as error:
        raise Invalid(*((f"content.{name}.{at}", said) for at, said in error.problems)) from None


def _each_once(request: NotificationRequest, told: Sequence[Told]) -> list[Told]:
    """Someone named twice with the same values and files is told once, on the channels of both.

    Any detail that differs makes two people: children share a parent's phone, and not a name.
    """
    kept: dict[object, Told] = {}
    for addressee, each in zip(request.to, told, strict=True):
        reached_at = (addressee.email, each.details["phone"] or addressee.phone, addressee.slack)
        who = each.own_id or (reached_at if any(reached_at) else each.position)
        said = (json.dumps(each.values, sort_keys=True), *addressee.attachments)
        key: object = (who, each.audience, said)
        if key in kept and _differ(kept[key], each, request.to):
            key = (key, *_given(each, request.to).items())
        if first := kept.get(key):
            channels_of_both = (
                first.via or _via(request, request.to[first.position]),
                _via(request, addressee),
            )
            given = {name: detail for name, detail in first.details.items() if detail}
            via = list(dict.fromkeys(chain(*channels_of_both)))
            bad = (each.details["bad_contacts"] or {}) | given.get("bad_contacts", {})
            details = {**each.details, **given, "bad_contacts": bad or None}
            kept[key] = replace(first, via=via, details=details)
        else:
            kept[key] = each
    return list(kept.values())


def _given(told: Told, to: Sequence[NotificationRecipient]) -> dict[str, object]:
    """Details for spotting duplicates. Bad contacts and Slack addresses are compared as typed."""
    as_typed = {"slack", *(told.details["bad_contacts"] or ())}
    details = {name: told.details[name] for name in DETAILS if name != "sealed_slack"}
    details |= {contact: getattr(to[told.position], contact) for contact in sorted(as_typed)}
    return {name: detail for name, detail in details.items() if detail}


def _differ(one: Told, other: Told, to: Sequence[NotificationRecipient]) -> bool:
    first, second = _given(one, to), _given(other, to)
    return any(first[name] != second[name] for name in first.keys() & second.keys())


def _length_as_json(value: object) -> int:
    return len(json.dumps(value, ensure_ascii=False))


class _Rehearsal:
    """Fills in each person's wording as it stands now, and keeps nothing."""

    def __init__(self, client: Client, order: Order) -> None:
        self._client, self._order, owner = client, order, Owner.of(client)
        self._off = switches.stops_for(owner, order.event)
        self._wordings = Wordings(owner, order.event)
        self._known = people.names_and_locales(owner, [it.own_id for it in order.to if it.own_id])
        self._content = {name: Words(**it) for name, it in order.content.items() if name != "inbox"}
        # In finished wording, if any recipient has a value for a token, all must have one.
        self._personal = {name for told in order.to for name in told.values}
        written = json.dumps(order.content)
        self._needed = dict.fromkeys(self._personal.intersection(Wording(written).tokens))
        self._problems: dict[str, str] = {}
        self._too_long = lru_cache(maxsize=32)(self._why_too_long)  # many get the same text
        self._in_each_item = _length_as_json(order.content.get("inbox", order.values))
        self._for_inboxes = 0
        self._link = {preference_links.TOKEN: preference_links.example()}

    def check(self) -> None:
        for told in self._order.to:
            name, locale = self._known.get(told.own_id or "", (None, None))
            name, locale = told.details["name"] or name, told.details["locale"] or locale
            given = {**self._order.values, **told.values}
            values = known_values(self._client.name, name) | self._link | given
            for channel in self._channels(told):
                if not why_bad(told.details["bad_contacts"], channel):
                    self._check_one(told, channel, values, locale)
            if len(self._problems) >= MOST_PROBLEMS_LISTED:
                break
        if self._for_inboxes > MOST_FOR_INBOXES:
            self._problems["content.inbox" if "inbox" in self._order.content else "values"] = (
                f"The inbox items would hold {self._for_inboxes:,} characters in all, and"
                f" {MOST_FOR_INBOXES:,} is the most. Send less to each, or split the call."
            )
        refuse_any(self._problems.items())

    def require_something_to_send(self) -> None:
        problems = {}
        for told in self._order.to:
            for channel in self._channels(told):
                contact = channels.find(channel).contact
                if stop := why_bad(told.details["bad_contacts"], channel):
                    problems[f"to.{told.position}.{contact}"] = stop.detail
                # Someone's stored details and the organisation's Slack address are read later.
                elif told.own_id or contact == "slack" or told.details.get(contact):
                    return
        refuse_any(problems.items())

    def _channels(self, told: Told) -> Collection[str]:
        via = (self._order.via or []) if told.via is None else told.via
        return [name for name in via if name not in self._off]

    def _check_one(
        self, told: Told, channel: str, values: dict[str, Any], locale: str | None
    ) -> None:
        if channel == "inbox":
            self._for_inboxes += self._in_each_item
        said = self._words(channel, told.audience, locale)
        if said is None:
            return
        if is_finished := channel in self._content:
            values = self._needed | values
        try:
            texts = rendering.written(said, values, Reader(locale, "UTC"), is_finished=is_finished)
        except rendering.Unfit as error:
            is_own = error.token in self._personal or error.token == "name"
            whose = f"to.{told.position}." if is_own else ""
            self._problems[f"{whose}values.{error.token}"] = str(error)
            return
        if channel == "inbox":
            self._for_inboxes += sum(
                Wording(part).length_with(texts) for part in (said.subject, said.body)
            )
        if channel == "sms" and (
            sentence := self._too_long(Wording(said.body, self._order.secret_names).fill(texts))
        ):
            shared = "content.sms" if is_finished else "values"
            self._problems[f"to.{told.position}.values" if told.values else shared] = sentence

    def _words(self, channel: str, audience: Audience, locale: str | None) -> Words | None:
        if channel in self._order.content:
            return self._content.get(channel)
        found = self._wordings.find(channel, audience, locale)
        if found is None and channel != "inbox":
            self._problems[f"content.{channel}"] = (
                f"{self._order.event} has no {channel} wording for the class {audience}."
                " Set some, or give it here."
            )
        return found.words if found else None

    def _why_too_long(self, finished: Finished) -> str | None:
        if len(finished.real) <= _ALWAYS_FITS:
            return None
        if composing.is_far_too_long(finished.real):
            return FAR_TOO_LONG
        if self._client.settings.short_links:
            finished = finished.with_links_replaced(Shortener(self._client.id).shorten)
        count = segments.measure(finished.evened().real).segments
        return None if count <= segments.MAX_SEGMENTS else too_long(count)
