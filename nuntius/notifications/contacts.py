"""Contact details as they are stored: a number in E.164, and a Slack address encrypted."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from typing import Any

from sqlalchemy import JSON, Index
from sqlalchemy.orm import Mapped, mapped_column

from nuntius.callers import Client
from nuntius.client.checks.notifications import BadContact
from nuntius.config import config
from nuntius.content import numbers
from nuntius.database import release_connection
from nuntius.database.schema import only_where
from nuntius.dispatch.channel import Stop
from nuntius.errors import Invalid, TooMany
from nuntius.notifications import channels
from nuntius.notifications.requests import Details
from nuntius.providers import safe_http
from nuntius.reasons import Reason
from nuntius.vault import vault

BAD_CONTACT: Reason = "bad_contact"
MOST_SLACK_HOSTS = 10  # in one call, as each is looked up


class HasDetails:
    name: Mapped[str | None]
    email: Mapped[str | None]
    phone: Mapped[str | None]
    sealed_slack: Mapped[str | None]
    locale: Mapped[str | None]
    timezone: Mapped[str | None]


class HasGivenDetails(HasDetails):
    """The details that a call gave. For an unusable contact, only the reason is kept."""

    bad_contacts: Mapped[dict[str, str] | None] = mapped_column(JSON(none_as_null=True))


DETAILS = tuple(HasDetails.__annotations__)
GIVEN_DETAILS = (*DETAILS, "bad_contacts")


def search_indexes() -> list[Index]:
    """For staff's search for a person, and for erasure."""
    names = ("own_id", "email", "phone")
    return [Index(None, name, **only_where(f"{name} IS NOT NULL")) for name in names]


def require_public(url: str, place: str) -> None:
    """Call it outside any transaction. Records read before it must be read again."""
    release_connection()  # no connection is kept while a name is resolved
    try:
        safe_http.check_url(url, allow_private=config().allow_private_urls)
    except safe_http.NotPublic as error:
        raise Invalid((place, str(error))) from None


def why_bad(bad_contacts: Mapping[str, str] | None, channel: str) -> Stop | None:
    """Why the channel's contact cannot be used, if it is one of the bad ones."""
    if not bad_contacts or channel not in channels.every():
        return None
    cause = bad_contacts.get(channels.find(channel).contact)
    return Stop(BAD_CONTACT, cause) if cause else None


class _Unusable(Exception):
    """The message gives the cause, and does not repeat the contact."""


class Contacts:
    """Reads the details in one call. Use it outside any transaction, as it resolves hosts."""

    def __init__(self, client: Client) -> None:
        self._client = client
        self._origins: dict[str, str | None] = {}  # each with why it cannot be called

    def columns(self, details: Details, place: str = "") -> dict[str, Any]:
        """The columns of `HasGivenDetails`.

        `place` starts the key of any problem, such as `to.3.`.
        """
        columns = {name: getattr(details, name) for name in ("name", "locale", "timezone")}
        readers: list[tuple[str, str, Callable[[str], str]]] = [
            ("email", "email", str),
            ("phone", "phone", self._number),
            ("slack", "sealed_slack", partial(self._sealed, place=f"{place}slack")),
        ]
        bad = {}
        for contact, column, read in readers:
            typed, columns[column] = getattr(details, contact), None
            if isinstance(typed, BadContact):
                bad[contact] = typed.cause
            elif typed:
                try:
                    columns[column] = read(typed)
                except (numbers.BadNumber, _Unusable) as error:
                    bad[contact] = str(error)
        return columns | {"bad_contacts": bad or None}

    def _number(self, typed: str) -> str:
        strict = self._client.settings.strict_numbers
        return numbers.normalise(typed, self._client.country, strict=strict).e164

    def _sealed(self, url: str, place: str) -> str:
        if not url.lower().startswith(("http://", "https://")):
            raise _Unusable("It must be the whole address of an incoming webhook.")
        origin = "/".join(url.split("/")[:3])
        if origin not in self._origins:
            if len(self._origins) == MOST_SLACK_HOSTS:
                raise Invalid((place, f"One call may name {MOST_SLACK_HOSTS} Slack hosts at most."))
            self._origins[origin] = _why_not_public(url)
        if cause := self._origins[origin]:
            raise _Unusable(cause)
        return vault().seal(url)


def _why_not_public(url: str) -> str | None:
    try:
        # If the waiting room is full, skip the check. The send makes its own.
        with suppress(TooMany):
            require_public(url, "slack")
    except Invalid as error:
        return error.problems[0][1]
    return None
