"""A notification described as a class, and what it comes to for each person."""

import json
import re
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, fields, is_dataclass, replace
from datetime import datetime
from typing import Any, ClassVar, Generic, Protocol, TypeVar, cast, get_args

from . import attachments
from .attachments import Attachment
from .choices import Mode
from .emails import Kind
from .notifications import Content, Recipient, names_in, only_json


class Notifiable(Protocol):
    """A `Recipient`, or a product's own user with this method."""

    def as_recipient(self) -> Recipient: ...


PersonT = TypeVar("PersonT", bound=Notifiable)

_WORD_BREAK = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
_OPTIONS: Mapping[str, tuple[Callable[[object], bool], str]] = {
    "mode": (lambda given: given in get_args(Mode), '"all" or "first"'),
    "fallback_after": (lambda given: type(given) is int, "a whole number of minutes"),
    "urgent": (lambda given: type(given) is bool, "True or False"),
}


class Notice(ABC, Generic[PersonT]):
    """Its fields are the values. `to_email(person)` and the like give a channel's content.

    A channel with no such method, or whose method returns None, uses the wording kept in Nuntius.
    `to_email` may also give `attachments`, with its words or alone.
    """

    event: ClassVar[str]  # left out, `OrderShipped` is `order_shipped`
    kind: ClassVar[Kind]  # required with e-mail
    secret: ClassVar[Collection[str]]  # the values that only the recipient may see
    mode: ClassVar[Mode]  # "first" tries `via` in order, until a channel succeeds
    fallback_after: ClassVar[int | None]  # minutes
    urgent: ClassVar[bool]  # it does not wait for quiet hours to end

    @abstractmethod
    def via(self, person: PersonT) -> Iterable[str]:
        """The channels for this person. There may be none."""


@dataclass(frozen=True)
class Addressed:
    """One notice for one person."""

    person: Any
    notice: Notice[Any]
    event: str
    kind: Kind | None
    recipient: Recipient
    via: list[str]
    values: Mapping[str, Any]
    content: Mapping[str, Content]
    secret: list[str]
    mode: Mode | None = None
    fallback_after: int | None = None
    urgent: bool = False
    send_at: datetime | None = None
    attachments: Sequence[Attachment] = ()  # beside the recipient's own

    @property
    def in_common(self) -> object:
        """People for whom this is equal can share a call."""
        return json.dumps(self.content, sort_keys=True), *self.attachments


def address(
    people: PersonT | Iterable[PersonT], notice: Notice[PersonT], send_at: datetime | None = None
) -> list[Addressed]:
    """Runs all of the notice's own code, so that a fault in it is raised before anyone is told."""
    described, name = type(notice), type(notice).__name__
    event = getattr(described, "event", None) or _WORD_BREAK.sub("_", name).lower()
    kind, values = getattr(described, "kind", None), only_json(_fields_of(notice), name)
    if secret := _secret_names(notice, values):
        values.pop("secret", None)
    options, addressed = _options(notice, values), []
    options["send_at"] = send_at
    for person in _listed(people):
        via = _channels(notice, person, in_order=options.get("mode") == "first")
        if "email" in via and kind is None:
            raise TypeError(f'{name} goes by e-mail: set kind = "transactional" or "announcement".')
        recipient = person.as_recipient()
        only_json(recipient.values or {}, "values")
        content, files = _content(notice, person, via)
        files += attachments.listed(recipient.attachments) if "email" in via else []
        recipient = replace(recipient, via=via, attachments=files or None)
        addressed.append(
            Addressed(
                person, notice, event, kind, recipient, via, values, content, secret, **options
            )
        )
    return _sharing_files(addressed)


def _sharing_files(addressed: list[Addressed]) -> list[Addressed]:
    """A file that goes to all who are e-mailed the same words is then uploaded once for them."""
    by_words = defaultdict(list)
    for place, each in enumerate(addressed):
        if "email" in each.via:
            by_words[each.in_common].append(place)
    for places in by_words.values():
        theirs = [attachments.listed(addressed[place].recipient.attachments) for place in places]
        shared = [file for file in dict.fromkeys(theirs[0]) if all(file in it for it in theirs)]
        for place, files in zip(places, theirs, strict=True):
            each, own = addressed[place], [file for file in files if file not in shared]
            recipient = replace(each.recipient, attachments=own or None)
            addressed[place] = replace(each, recipient=recipient, attachments=shared)
    return addressed


def _options(notice: object, values: Mapping[str, Any]) -> dict[str, Any]:
    """A field of such a name counts too, unless it is plainly a value, as `mode="cash"` is."""
    options = {}
    for name, (is_usable, expected) in _OPTIONS.items():
        if is_usable(given := getattr(notice, name, None)):
            options[name] = given
        elif given is not None and name not in values:
            raise TypeError(f"{type(notice).__name__}.{name} must be {expected}.")
    return options


def _secret_names(notice: object, values: Mapping[str, Any]) -> list[str]:
    """With a type annotation, a dataclass makes `secret` a field, and it must still hide values.

    A field of that name is an ordinary value unless it is a tuple or names another field.
    """
    declared = getattr(notice, "secret", ())
    if "secret" not in values or isinstance(declared, tuple):
        return names_in(declared)
    listed = declared if isinstance(declared, list) else [declared]
    return names_in(listed) if any(str(each) in values for each in listed) else []


def _listed(people: PersonT | Iterable[PersonT]) -> list[PersonT]:
    is_one = hasattr(people, "as_recipient") or not isinstance(people, Iterable)
    listed = [people] if is_one else list(cast(Iterable[object], people))
    for each in listed:
        if not hasattr(each, "as_recipient"):
            raise TypeError(f"Give a Recipient, or give {type(each).__name__} an as_recipient().")
    return cast(list[PersonT], listed)


def _fields_of(notice: object) -> dict[str, Any]:
    names = [each.name for each in fields(notice)] if is_dataclass(notice) else list(vars(notice))
    return {name: getattr(notice, name) for name in names if not name.startswith("_")}


def _channels(notice: Notice[PersonT], person: PersonT, *, in_order: bool) -> list[str]:
    via = notice.via(person)
    if isinstance(via, str) or not isinstance(via, Iterable):
        raise TypeError(f'{type(notice).__name__}.via must return a list, such as ["sms"].')
    if in_order and isinstance(via, set | frozenset):
        raise TypeError(f"{type(notice).__name__}.via must return a list, as a set has no order.")
    # A set's order differs between runs, and a repeat with the same key needs the same body.
    return sorted(via) if isinstance(via, set | frozenset) else list(dict.fromkeys(via))


def _content(
    notice: Notice[PersonT], person: PersonT, via: list[str]
) -> tuple[dict[str, Content], list[Attachment]]:
    content, files = {}, []
    for channel in via:
        method = f"to_{channel}"
        if hasattr(notice, method) and (said := getattr(notice, method)(person)) is not None:
            if not isinstance(said, str | dict):
                raise TypeError(f"{type(notice).__name__}.{method} must return a str or a dict.")
            if channel == "email" and isinstance(said, dict) and "attachments" in said:
                files = attachments.listed((said := dict(said)).pop("attachments"))
                if not said:
                    continue
            content[channel] = only_json({method: said}, type(notice).__name__)[method]
    return content, files
