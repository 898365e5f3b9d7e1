"""HTML wording that is not trusted: sanitised once, with its places kept, and filled in after.

A place can end up only in text or inside a quoted attribute, where escaping keeps a value as text.
The exception is an address, so one that holds a place is checked again once it is filled in.
"""

import re
import secrets
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from html import escape
from html.parser import HTMLParser

import nh3

from nuntius.client.checks.wording import Wording
from nuntius.content import expansion
from nuntius.content.markup import Paragraph

LONGEST = 200_000  # characters, once sanitised
DEEPEST = 100
LINK_STYLE = "color:#4338ca"

_BLOCKS = {"p", "div", "h1", "h2", "h3", "h4", "blockquote", "pre", "ul", "ol", "table", "hr"}
TAGS = {
    *_BLOCKS,
    *("a", "b", "strong", "i", "em", "u", "s", "small", "code", "span", "br", "img"),
    *("li", "thead", "tbody", "tr", "th", "td"),
}
_VOID = {"br", "hr", "img"}
_ATTRIBUTES = {"a": {"href"}, "img": {"src", "alt", "width"}, "td": {"colspan"}, "*": {"dir"}}
_STYLES = {"a": {"style": LINK_STYLE}, "img": {"style": "max-width:100%"}}
_SCHEMES = {"http", "https", "mailto", "tel"}
_SCHEME = re.compile(r"[\x00-\x20]*+([A-Za-z][A-Za-z0-9+.\t\n\r-]*+):")  # as a browser finds it

# A place passes through the sanitiser as a mark that no wording can imitate. The backslash ends
# a URL's host, so that `https://x.example:{port}` is not dropped for having no valid port.
_MARK = f"\\{secrets.token_hex(4)}"
_MARKED_PLACE = re.compile(re.escape(_MARK) + r"\{(\w+)\}")

_TOO_LONG = (
    f"The HTML may expand to {LONGEST:,} characters at most."
    " A formatting tag or link that is left open is repeated after every later tag, so close each."
)
_TOO_DEEP = f"The HTML may be nested {DEEPEST} deep at most."


class TooLarge(Exception):
    """The message names the limit."""


class SafeHtml:
    def __init__(self, wording: str) -> None:
        parsed = Wording(wording)
        marked = parsed.fill({token: _mark(token) for token in parsed.tokens}).skeleton
        if expansion.could_pass(LONGEST, marked):
            raise TooLarge(_TOO_LONG)
        self._addresses: list[str] = []  # those that hold a place
        self._html = nh3.clean(
            marked,
            tags=TAGS,
            attributes=_ATTRIBUTES,
            set_tag_attribute_values=_STYLES,
            url_schemes=_SCHEMES,
            attribute_filter=self._set_address_aside,
        )
        if len(self._html) > LONGEST:
            raise TooLarge(_TOO_LONG)
        self._text = _AsText(self._addresses).read(self._html)

    def _set_address_aside(self, _tag: str, attribute: str, value: str) -> str:
        """The whole address becomes one place, which is named by its number."""
        if attribute not in ("href", "src") or _MARK not in value:
            return value
        if value not in self._addresses:
            self._addresses.append(value)
        return _mark(str(self._addresses.index(value)))

    def fill(self, values: Mapping[str, str]) -> Paragraph:
        html, in_html, in_text = self._html, dict(values), dict(values)
        for number, marked in enumerate(self._addresses):
            name, address = str(number), _filled(marked, values)
            if _is_followable(address):
                in_html[name], in_text[name] = address, address and f" ({address})"
            else:
                in_html[name] = in_text[name] = ""
                html = html.replace(f' href="{_mark(name)}"', "")
                html = html.replace(f' src="{_mark(name)}"', "")
        text = _tidied(_filled(self._text, in_text, _on_one_line))
        return Paragraph(_filled(html, in_html, escape), text)


def sanitised(wording: str) -> SafeHtml:
    """Call it outside any transaction. Raises TooLarge."""
    found = _sanitised_or_why_not(wording)
    if isinstance(found, str):
        raise TooLarge(found)
    return found


@lru_cache(maxsize=64)
def _sanitised_or_why_not(wording: str) -> SafeHtml | str:
    """A refusal is remembered too, or it would be worked out again for each recipient."""
    try:
        return SafeHtml(wording)
    except TooLarge as error:
        return str(error)


def _mark(name: str) -> str:
    return f"{_MARK}{{{name}}}"


def _filled(marked: str, values: Mapping[str, str], write: Callable[[str], str] = str) -> str:
    pieces = _MARKED_PLACE.split(marked)
    texts = [values.get(name, f"{{{name}}}") for name in pieces[1::2]]
    if sum(map(len, texts)) > LONGEST:  # a link that was left open repeats its places
        raise TooLarge(_TOO_LONG)
    pieces[1::2] = map(write, texts)
    return "".join(pieces)


def _is_followable(address: str) -> bool:
    """Whether a link may be kept. A relative one may, as the sanitiser allows those too."""
    scheme = _SCHEME.match(address)
    return scheme is None or "".join(scheme[1].lower().split()) in _SCHEMES


def _on_one_line(text: str) -> str:
    return re.sub(r"\s+", " ", text)


def _tidied(text: str) -> str:
    lines = "\n".join(line.strip() for line in text.split("\n"))
    return re.sub(r"\n\n\n+", "\n\n", lines).strip()


class _AsText(HTMLParser):
    """Reads sanitised HTML, in which every element is closed."""

    def __init__(self, addresses: Sequence[str]) -> None:
        super().__init__()
        self._set_aside = {_mark(str(number)): it for number, it in enumerate(addresses)}
        self._pieces: list[str] = []
        self._target, self._depth = "", 0

    def read(self, html: str) -> str:
        self.feed(html)
        self.close()
        return _tidied("".join(self._pieces))

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._depth += tag not in _VOID
        if self._depth > DEEPEST:
            raise TooLarge(_TOO_DEEP)
        if tag == "a":
            self._target = dict(attrs).get("href") or ""
        before = {"br": "\n", "tr": "\n", "li": "\n- ", "td": " ", "th": " "}
        self._pieces.append("\n\n" if tag in _BLOCKS else before.get(tag, ""))

    def handle_endtag(self, tag: str) -> None:
        self._depth -= 1
        if tag == "a":
            self._name_the_target()
        elif tag in _BLOCKS:
            self._pieces.append("\n\n")

    def handle_data(self, data: str) -> None:
        self._pieces.append(_on_one_line(data))

    def _name_the_target(self) -> None:
        """Add a link's address after its words, unless the words are the address.

        An address that holds a placeholder gets its brackets later, when it is filled in.
        """
        target = self._target
        address = self._set_aside.get(target, target)
        if address.removeprefix("mailto:") not in ("", self._pieces[-1]):
            self._pieces.append(target if target in self._set_aside else f" ({target})")
