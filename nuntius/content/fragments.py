"""The body of a notification's e-mail, from wording in plain text, Markdown or untrusted HTML.

A wording is prepared once, and then filled in for each person.
"""

import re
from collections.abc import Callable, Mapping
from functools import lru_cache
from html import escape

from nuntius.client.checks.notifications import Format
from nuntius.client.checks.wording import Finished, Wording
from nuntius.content import markdown, sanitising
from nuntius.content.markup import Paragraph
from nuntius.content.sanitising import LINK_STYLE

_PREPARED: dict[Format, Callable[[str], sanitising.SafeHtml | markdown.Document]] = {
    "html": sanitising.sanitised,
    "markdown": markdown.document,
}

_ANY_TAG = "|".join(sorted(sanitising.TAGS))
_OPENS_WITH_A_TAG = re.compile(rf"\s*<({_ANY_TAG})[\s/>]", re.IGNORECASE)
_HOLDS_A_TAG = re.compile(rf"</({_ANY_TAG})>|<br ?/?>", re.IGNORECASE)

_LINK_EDGE = "\x02"  # no wording or value may hold one
_KNOWN_LINKS = {
    "map": r"https?://(maps\.(google\.com(\.gh)?|apple\.com|app\.goo\.gl)|(www\.)?openstreetmap\.org"
    r"|(www\.|ul\.)?waze\.com|((www\.)?(google\.com(\.gh)?|bing\.com)|goo\.gl)/maps)([/?#]|$)",
    "calendar": r"https?://(calendar\.google\.com/|(www\.google|outlook\.(live|office))\.com/calendar"
    r"|[^?#]+\.ics([?#]|$))",
    "manage": r"https?://[^/?#]++[^?#]*/manage\b",
}
# In any other language a link shows as itself.
_LABELS = {
    "en": {"map": "Open the map", "calendar": "Add to calendar", "manage": "Manage your booking"},
    "fr": {
        "map": "Voir le plan",
        "calendar": "Ajouter à l’agenda",
        "manage": "Gérer la réservation",
    },
}


def opens_with_a_tag(body: str) -> bool:
    return bool(_OPENS_WITH_A_TAG.match(body))


def holds_a_tag(body: str) -> bool:
    return opens_with_a_tag(body) or bool(_HOLDS_A_TAG.search(body))


def check(wording: str, format_: Format) -> None:
    """Call it outside any transaction. Raises TooLarge."""
    if format_ in _PREPARED:
        _PREPARED[format_](wording)


def filled(
    wording: str,
    format_: Format,
    shared: Mapping[str, str],
    own: Mapping[str, str],
    locale: str | None = None,
) -> Paragraph:
    """A person's own values win, and braces that name no value stay. Raises TooLarge."""
    values = {**shared, **own}
    if format_ in _PREPARED:
        return _PREPARED[format_](wording).fill(values)
    language = (locale or "en").partition("-")[0]
    lines = _text_of(wording, values).strip().splitlines()
    common = _lines_as_html(_text_of(wording, shared), language)
    html = (common.get(line) or _as_html(line, language) for line in lines)
    return Paragraph("<br>\n".join(html), "\n".join(lines))


def _text_of(wording: str, values: Mapping[str, str]) -> str:
    parsed = Wording(wording)
    as_typed = {token: f"{{{token}}}" for token in parsed.tokens}
    return parsed.fill({**as_typed, **values}).skeleton


@lru_cache(maxsize=32)
def _lines_as_html(text: str, language: str) -> dict[str, str]:
    """Most lines are the same for everyone, so their links are found once."""
    return {line: _as_html(line, language) for line in text.strip().splitlines()}


def _as_html(line: str, language: str) -> str:
    if "://" not in line:
        return escape(line)
    edged = Finished(line).with_links_replaced(lambda link: _LINK_EDGE + link + _LINK_EDGE)
    return "".join(
        _anchor(piece, language) if place % 2 else escape(piece)
        for place, piece in enumerate(edged.skeleton.split(_LINK_EDGE))
    )


def _anchor(link: str, language: str) -> str:
    kinds = (kind for kind, shape in _KNOWN_LINKS.items() if re.match(shape, link, re.IGNORECASE))
    label = _LABELS.get(language, {}).get(next(kinds, ""), link)
    return f'<a href="{escape(link)}" style="{LINK_STYLE}">{escape(label)}</a>'
