"""Whether some HTML could grow past a length when it is parsed, found without parsing it.

A parser opens each unclosed formatting tag again in every later paragraph. So 300 unclosed `<b>`
tags before 800 paragraphs make 240,000 elements, from 6 KB.
"""

import re

_FORMATTING = {
    *("a", "b", "big", "code", "em", "font", "i", "nobr"),
    *("s", "small", "strike", "strong", "tt", "u"),
}
# These need no end tag, and leaving one open does not stop a formatting tag from closing.
_NEED_NO_END = {"br", "hr", "img", "wbr", "p", "li"}

_PIECE = re.compile(r"<[^<]*")
# HTML's own grammar for a tag.
_NAME = re.compile(r"[A-Za-z][^\s/>]*", re.ASCII)
_VALUE = r"""(?:"[^"]*+"|'[^']*+'|(?!["'])[^\s>]*+)"""
_ATTRIBUTE = rf"[^\s/>][^\s/>=]*+(?:\s*+=\s*+{_VALUE}|(?!\s*=))"
_TAG = re.compile(
    rf"<(?P<closes>/?)(?P<name>(?>{_NAME.pattern}))(?:[\s/]++|{_ATTRIBUTE})*+>", re.ASCII
)


def could_pass(limit: int, html: str) -> bool:
    """Errs towards yes: a tag counts as closed only if everything inside it is well nested."""
    total, repeated = len(html), 0
    unclosed: list[tuple[str, int]] = []  # each name, with how much of it would be repeated
    for piece in _PIECE.finditer(html):
        if (total := total + repeated) > limit:
            return True
        tag = _TAG.match(piece[0])
        if tag is None:  # a comment, or a tag with a `<` inside, may hide the end tags after it
            unclosed.append(("", 0))
            repeated += _repeated_of(html, piece.start())
        elif (name := tag["name"].lower()) in _NEED_NO_END:
            continue
        elif not tag["closes"]:
            unclosed.append((name, _repeated_of(html, piece.start())))
            repeated += unclosed[-1][1]
        elif unclosed and unclosed[-1][0] == name:
            repeated -= unclosed.pop()[1]
    return False


def _repeated_of(html: str, start: int) -> int:
    """The length of the formatting tag that opens here, with its end tag. Any other has none."""
    name = _NAME.match(html, start + 1)
    if name is None or name[0].lower() not in _FORMATTING:
        return 0
    tag = _TAG.match(html, start)
    return len(f"{tag[0]}</{name[0]}>") if tag else len(html)
