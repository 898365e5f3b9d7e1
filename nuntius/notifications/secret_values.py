"""Values that a call names as secret. Records hold a blank, and the real one is kept sealed.

A person's own are sealed on each of their deliveries, and the shared ones on the notification.
`states` drops each as soon as nothing that is queued could need it.
"""

import html
import json
import re
from collections.abc import Collection, Mapping
from dataclasses import replace
from itertools import islice
from typing import Any

from nuntius.client.checks.wording import BLANK
from nuntius.notifications.queueing import Order
from nuntius.notifications.requests import NotificationRecipient, NotificationRequest
from nuntius.vault import vault

_SHORTEST_SOUGHT = 4  # characters; anything shorter is in the wording by chance
_PEOPLE_COMPARED = 20  # enough to rule out chance
_TOKEN = r"\{[A-Za-z_]\w*\}"  # matched first, so that nothing is replaced inside one
_NOT_WORDING = {"format", "template", "language", "tokens"}


def with_values_that_quote_one(request: NotificationRequest) -> NotificationRequest:
    """A value that contains a secret, such as a link with the PIN in it, is a secret too.

    It must do so for everyone compared, since one person's PIN may equal the year or the fee.
    """
    if not request.secret:
        return request
    quoting: dict[str, bool] = {}
    having_one = (it for it in request.to if _secrets_of(request, it))
    for each in islice(having_one, _PEOPLE_COMPARED):
        spelt_out = _pattern_for(_secrets_of(request, each))
        for name, value in (request.values | each.values).items():
            written = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
            quoting[name] = quoting.get(name, True) and bool(re.search(spelt_out, written))
    more = (name for name, quotes in quoting.items() if quotes and name not in request.secret)
    return request.model_copy(update={"secret": [*request.secret, *more]})


def kept_out_of_content(request: NotificationRequest) -> Mapping[str, Mapping[str, Any]]:
    """Replace a secret in finished wording with its token, so that it is sent but not stored."""
    names = _shared_by_all(request)
    if not names:
        return request.content
    names |= {html.escape(text): name for text, name in names.items()}
    spelt_out = re.compile(f"{_TOKEN}|{_pattern_for(names)}")

    def token_for(found: re.Match[str], is_inbox: bool) -> str:
        if found[0] not in names:
            return found[0]
        return BLANK if is_inbox else f"{{{names[found[0]]}}}"

    def hidden(part: Any, is_inbox: bool) -> Any:
        if isinstance(part, dict):
            return {key: hidden(each, is_inbox) for key, each in part.items()}
        if isinstance(part, list):
            return [hidden(each, is_inbox) for each in part]
        if not spelt_out.search(str(part)):
            return part
        return spelt_out.sub(lambda found: token_for(found, is_inbox), str(part))

    return {
        channel: {
            name: part if name in _NOT_WORDING else hidden(part, channel == "inbox")
            for name, part in parts.items()
        }
        for channel, parts in request.content.items()
    }


def _shared_by_all(request: NotificationRequest) -> dict[str, str]:
    """The secrets that are the same for everyone, as content is."""
    first, *rest = request.to
    return {
        text: name
        for text, name in _secrets_of(request, first).items()
        if all(str(it.values.get(name, request.values.get(name))) == text for it in rest)
    }


def _secrets_of(request: NotificationRequest, person: NotificationRecipient) -> dict[str, str]:
    """A map from the text of each of the person's secrets to its name."""
    given = ((name, person.values.get(name, request.values.get(name))) for name in request.secret)
    return {
        str(value): name
        for name, value in given
        if isinstance(value, str | int)
        and not isinstance(value, bool)
        and len(str(value)) >= _SHORTEST_SOUGHT
    }


def _pattern_for(texts: Collection[str]) -> str:
    """A number is found unless it is part of a longer number, and a word likewise."""
    ways = (
        rf"(?<!\d){text}(?!\d)" if text.isdecimal() else rf"(?<!\w){re.escape(text)}(?!\w)"
        for text in sorted(texts, key=len, reverse=True)
    )
    return "|".join(ways)


def sealed(order: Order) -> Order:
    """The order with its secret values sealed, so that it is safe to store."""
    if not order.secret_names:
        return order
    to = [replace(told, **_split(told.values, order.secret_names)) for told in order.to]
    return replace(order, to=to, **_split(order.values, order.secret_names))


def _split(values: Mapping[str, Any], names: Collection[str]) -> dict[str, Any]:
    secrets = {name: value for name, value in values.items() if name in names}
    return {
        "values": {**values, **dict.fromkeys(secrets, BLANK)},
        "sealed_values": vault().seal(json.dumps(secrets)) if secrets else None,
    }


def opened(sealed_values: str | None) -> dict[str, Any]:
    """Raises Unreadable."""
    return json.loads(vault().open(sealed_values)) if sealed_values else {}
