"""An e-mail's body: a paragraph a line, with Markdown's bold, italic, code and links."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

_FOLLOWABLE = re.compile(r"https?://|mailto:|tel:", re.IGNORECASE)
_MARKS = re.compile(r"[\\*_`\[\]]")
# Inline, since many mail programs drop a style sheet.
_STYLES = {
    "link_open": "color:#4338ca",
    "code_inline": "font-family:Menlo,Consolas,monospace;font-size:15px",
}


@dataclass(frozen=True)
class Paragraph:
    html: str
    text: str


def is_followable(address: str) -> bool:
    return bool(_FOLLOWABLE.match(address))


class Parser(MarkdownIt):
    """HTML, images and links that are not followable stay text."""

    def __init__(self) -> None:
        super().__init__("zero")
        self.enable(["emphasis", "backticks", "link", "escape"])
        self.inline.ruler.before("link", "image_as_text", _image_as_text)

    def validateLink(self, url: str) -> bool:  # noqa: N802
        return is_followable(url)


def _image_as_text(state: StateInline, silent: bool) -> bool:
    """Left alone, an image would be read as an exclamation mark and a link."""
    if not state.src.startswith("![", state.pos):
        return False
    if not silent:
        state.pending += "!["
    state.pos += 2
    return True


_markdown = Parser()


def paragraphs(body: str) -> list[Paragraph]:
    return [_paragraph(line.strip()) for line in body.splitlines() if line.strip()]


def literal(words: str) -> str:
    """For putting someone else's words, such as a name, into a body."""
    return _MARKS.sub(r"\\\g<0>", " ".join(words.split()))


def _paragraph(line: str) -> Paragraph:
    tokens = _markdown.parseInline(line)[0].children or []
    style_inline(tokens)
    return Paragraph(_markdown.renderer.render(tokens, _markdown.options, {}), plain(tokens))


def style_inline(tokens: Sequence[Token]) -> None:
    for token in tokens:
        if style := _STYLES.get(token.type):
            token.attrSet("style", style)


def plain(tokens: Sequence[Token]) -> str:
    pieces = []
    target = last_words = ""
    for token in tokens:
        if token.type == "link_open":
            target = str(token.attrs["href"])
        elif token.type == "link_close" and target.removeprefix("mailto:") != last_words:
            pieces.append(f" ({target})")
        last_words = token.content
        pieces.append("\n" if token.type in ("softbreak", "hardbreak") else token.content)
    return "".join(pieces)
