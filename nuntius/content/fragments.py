"""The body of a notification's e-mail, from plain text or from HTML that is not trusted."""

import re
from html import escape
from html.parser import HTMLParser

import nh3

from nuntius.content.markup import Paragraph
from nuntius.content.wording import Finished

_BLOCKS = {"p", "div", "h1", "h2", "h3", "h4", "blockquote", "pre", "ul", "ol", "table", "hr"}
_TAGS = {
    *_BLOCKS,
    *("a", "b", "strong", "i", "em", "u", "s", "small", "code", "span", "br", "img"),
    *("li", "thead", "tbody", "tr", "th", "td"),
}
_ANY_TAG = "|".join(sorted(_TAGS))
_OPENS_WITH_A_TAG = re.compile(rf"\s*<({_ANY_TAG})[\s/>]", re.IGNORECASE)
_HOLDS_A_TAG = re.compile(rf"</({_ANY_TAG})>|<br ?/?>", re.IGNORECASE)
_LINK_STYLE = "color:#4338ca"
_cleaner = nh3.Cleaner(
    tags=_TAGS,
    attributes={"a": {"href"}, "img": {"src", "alt", "width"}, "td": {"colspan"}, "*": {"dir"}},
    set_tag_attribute_values={"a": {"style": _LINK_STYLE}, "img": {"style": "max-width:100%"}},
    url_schemes={"http", "https", "mailto", "tel"},
)

_LINK_EDGE = "\x02"  # no wording or value may hold one
_KNOWN_LINKS = {
    "map": r"https?://(maps\.(google\.com|apple\.com|app\.goo\.gl)|(www\.)?openstreetmap\.org"
    r"|((www\.)?google\.com|goo\.gl)/maps)([/?#]|$)",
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


def from_text(body: str, locale: str | None) -> Paragraph:
    labels = _LABELS.get((locale or "en").partition("-")[0], {})
    text = "\n".join(body.strip().splitlines())
    edged = Finished(text).with_links_replaced(lambda link: _LINK_EDGE + link + _LINK_EDGE)
    pieces = [
        _anchor(piece, labels) if place % 2 else escape(piece).replace("\n", "<br>\n")
        for place, piece in enumerate(edged.skeleton.split(_LINK_EDGE))
    ]
    return Paragraph("".join(pieces), text)


def from_html(body: str) -> Paragraph:
    html, reader = _cleaner.clean(body), _AsText()
    reader.feed(html)
    reader.close()
    lines = "\n".join(line.strip() for line in "".join(reader.pieces).split("\n"))
    return Paragraph(html, re.sub(r"\n{3,}", "\n\n", lines).strip())


def _anchor(link: str, labels: dict[str, str]) -> str:
    kinds = (kind for kind, shape in _KNOWN_LINKS.items() if re.match(shape, link, re.IGNORECASE))
    label = labels.get(next(kinds, ""), link)
    return f'<a href="{escape(link)}" style="{_LINK_STYLE}">{escape(label)}</a>'


class _AsText(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.pieces: list[str] = []
        self._target = ""

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "a":
            self._target = dict(attrs).get("href") or ""
        before = {"br": "\n", "tr": "\n", "li": "\n- ", "td": " ", "th": " "}
        self.pieces.append("\n\n" if tag in _BLOCKS else before.get(tag, ""))

    def handle_endtag(self, tag: str) -> None:
        if tag == "a" and self._target.removeprefix("mailto:") not in ("", self.pieces[-1]):
            self.pieces.append(f" ({self._target})")
        elif tag in _BLOCKS:
            self.pieces.append("\n\n")

    def handle_data(self, data: str) -> None:
        self.pieces.append(re.sub(r"\s+", " ", data))
