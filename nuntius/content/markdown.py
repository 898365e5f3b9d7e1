"""An e-mail's body in Markdown: all that `markup` allows, with headings, lists and tables.

It is parsed once with its `{token}` places kept, and filled in after, so a value is never parsed.
"""

import re
import secrets
from collections.abc import Callable, Iterator, Mapping, MutableMapping, Sequence
from functools import lru_cache
from html import escape
from itertools import groupby

from markdown_it.rules_block import StateBlock
from markdown_it.rules_block.table import escapedSplit
from markdown_it.token import Token
from markdown_it.tree import SyntaxTreeNode

from nuntius.client.checks.wording import Wording
from nuntius.content import markup
from nuntius.content.markup import Paragraph
from nuntius.content.sanitising import LONGEST, TooLarge

DEEPEST = 8  # below the depth at which markdown-it drops the rest of a document without a word
MOST_CELLS = 2000

_TOO_DEEP = f"Markdown may be nested {DEEPEST} deep at most."
_TOO_LONG = f"Markdown may expand to {LONGEST:,} characters of HTML at most."
_TOO_MANY_CELLS = f"Tables may have {MOST_CELLS:,} cells in all, counting the empty ones."

# A place is parsed as a word of letters and digits, which no wording can imitate.
_MARK = f"x{secrets.token_hex(4)}"
_MARKED_PLACE = re.compile(rf"{_MARK}([0-9]+)x")
_ANCHOR = re.compile(r'<a href="([^"]*)"[^>]*>(.*?)</a>', re.DOTALL)
_CELL_END = "\x03"  # no wording may hold one
_WIDEST_PADDING = 30

_RULED = "border-bottom:1px solid #d5d9e2"
_STYLES = {
    "h2": "margin:28px 0 12px;font-size:19px;line-height:1.3",
    "h3": "margin:24px 0 8px;font-size:17px;line-height:1.3",
    "h4": "margin:20px 0 8px;font-size:16px;line-height:1.3",
    "p": "margin:0 0 16px",
    "table": "width:100%;margin:0 0 16px;border-collapse:collapse",
    "th": f"padding:6px 8px;{_RULED};border-bottom-width:2px",
    "td": f"padding:6px 8px;{_RULED}",
    "hr": f"margin:24px 0;border:0;{_RULED}",
    **dict.fromkeys(("ul", "ol"), "margin:0 0 16px;padding:0 24px"),
}
_INNER_LIST = "margin:0;padding:0 20px"
_UNDER_THE_SUBJECT = {"h1": "h2", "h2": "h3"} | dict.fromkeys(("h3", "h4", "h5", "h6"), "h4")


class _Parser(markup.Parser):
    def validateLink(self, url: str) -> bool:  # noqa: N802
        """One that starts with a place is checked once it is filled in."""
        return url.startswith(_MARK) or super().validateLink(url)


def _refuse_past_limits(state: StateBlock, _start: int, _end: int, is_in_a_table: bool) -> bool:
    """It runs before each block and each row, since short rows are padded to their heading's width.

    Left to finish, 20 KB of Markdown could make half a million cells.
    """
    if not is_in_a_table and state.level > 2 * DEEPEST:  # a list and its item are a level each
        raise TooLarge(_TOO_DEEP)
    _count_cells(state.tokens, state.env)
    return False


def _count_cells(tokens: Sequence[Token], count: MutableMapping[str, int]) -> None:
    count["cells"] += sum(it.type in ("th_open", "td_open") for it in tokens[count["read"] :])
    count["read"] = len(tokens)
    if count["cells"] > MOST_CELLS:
        raise TooLarge(_TOO_MANY_CELLS)


_parser = _Parser().enable(["heading", "lheading", "list", "table", "hr", "newline"])
_parser.options["breaks"] = True
_parser.block.ruler.before("table", "limits", _refuse_past_limits, {"alt": ["blockquote"]})


class Document:
    """Make one outside any transaction. Raises TooLarge."""

    def __init__(self, wording: str) -> None:
        parsed = Wording(wording.removeprefix("\ufeff"))  # as Notepad may save a file
        self._tokens = parsed.tokens
        marks = {token: f"{_MARK}{number}x" for number, token in enumerate(parsed.tokens)}
        blocks = _parse(parsed.fill(marks).skeleton)
        _style(blocks)
        html = _parser.renderer.render(blocks, _parser.options, {})
        # A table that is wider than a phone scrolls by itself.
        html = html.replace("<table ", '<div style="overflow-x:auto"><table ')
        self._html = html.replace("</table>", "</table></div>")
        if len(self._html) > LONGEST:
            raise TooLarge(_TOO_LONG)
        self._text = "\n\n".join(map(_as_text, SyntaxTreeNode(blocks).children))

    def fill(self, values: Mapping[str, str]) -> Paragraph:
        """Braces that name no value stay."""
        texts = [values.get(token, f"{{{token}}}") for token in self._tokens]

        def filled(marked: str, write: Callable[[str], str] = str) -> str:
            return _MARKED_PLACE.sub(lambda place: write(texts[int(place[1])]), marked)

        lines: list[str] = []
        for is_table, some in groupby(self._text.split("\n"), lambda line: _CELL_END in line):
            if is_table:
                rows = (line.split(_CELL_END)[:-1] for line in some)
                lines += _aligned([[filled(cell, _on_one_line) for cell in row] for row in rows])
            else:
                lines += map(filled, some)
        html = _ANCHOR.sub(_text_unless_followable, filled(self._html, _as_html))
        return Paragraph(html, "\n".join(lines))


@lru_cache(maxsize=64)
def document(wording: str) -> Document:
    """For wording that many people get."""
    return Document(wording)


def _parse(source: str) -> list[Token]:
    count = {"cells": 0, "read": 0}
    blocks = _parser.parse(source, count)
    _count_cells(blocks, count)
    if any(it.level > DEEPEST for block in blocks for it in block.children or ()):
        raise TooLarge(_TOO_DEEP)
    _refuse_lost_cells(blocks, re.split(r"\r\n?|\n", source))
    return blocks


def _refuse_lost_cells(blocks: Sequence[Token], lines: Sequence[str]) -> None:
    """Markdown drops any cell that lies past the heading's last."""
    columns = 0
    for token in blocks:
        columns = 0 if token.type == "table_open" else columns + (token.type == "th_open")
        if token.type == "tr_open" and columns and token.map:
            cells = escapedSplit(lines[token.map[0]].strip().removeprefix("|"))
            if "".join(cells[columns:]).strip():
                raise TooLarge(
                    f"Line {token.map[0] + 1} has more cells than its table's heading."
                    " Write \\| for a bar inside a cell."
                )


def _style(blocks: Sequence[Token]) -> None:
    for token in blocks:
        token.tag = _UNDER_THE_SUBJECT.get(token.tag, token.tag)
        markup.style_inline(token.children or ())
        if token.nesting >= 0 and (style := _STYLES.get(token.tag)):
            if token.tag in ("ul", "ol") and token.level:
                style = _INNER_LIST
            # A heading cell would otherwise be centred.
            alignment = token.attrs.get("style", "text-align:start" if token.tag == "th" else "")
            token.attrSet("style", f"{style};{alignment}".rstrip(";"))


def _as_text(block: SyntaxTreeNode) -> str:
    match block.type:
        case "bullet_list" | "ordered_list":
            return "\n".join(_items(block))
        case "table":
            rows = (row.children for section in block.children for row in section.children)
            return "\n".join("".join(_words(cell) + _CELL_END for cell in row) for row in rows)
        case "hr":
            return "* * *"
    return _words(block)


def _items(listed: SyntaxTreeNode) -> Iterator[str]:
    for number, item in enumerate(listed.children, int(listed.attrs.get("start", 1))):
        marker = f"{number}. " if listed.type == "ordered_list" else "- "
        text = "\n".join(map(_as_text, item.children))
        yield marker + text.replace("\n", "\n" + " " * len(marker))


def _words(block: SyntaxTreeNode) -> str:
    inline = block.children[0].token
    assert inline
    return markup.plain(inline.children or ())


def _aligned(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    widths = [
        min(max(len(row[column]) for row in rows if column < len(row)), _WIDEST_PADDING)
        for column in range(max(map(len, rows)))
    ]
    for row in rows:
        yield " | ".join(map(str.ljust, row, widths)).rstrip()


def _on_one_line(text: str) -> str:
    return " ".join(text.split())


def _as_html(text: str) -> str:
    return "<br>".join(escape(text).splitlines())


def _text_unless_followable(anchor: re.Match[str]) -> str:
    address, words = anchor.groups()
    if markup.is_followable(address):
        return anchor[0]
    return f"{words} ({address})" if address not in ("", words) else words
