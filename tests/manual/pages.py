"""A page of the manual, read as its examples, headings and links.

Every fenced block is an example. `sh` and `python` blocks are run. A `json` or `text` block is the
answer to the block before it. A `console` block holds both, with `$ ` before each command.

A comment just above a block, which no reader sees, changes how it is treated:

    <!-- test: skip, and why -->   It cannot be run, as `apt-get` or a pattern of syntax cannot.
    <!-- test: fails -->           It must fail, as a request that is refused does.
    <!-- test: retry -->           What it reads takes a moment, so it is run until it passes.
    <!-- test: input WORDS -->     The reader types these words when asked.
    <!-- test: file NAME -->       The reader saves it as this file.
    <!-- test: event -->           The product's webhook receives it.

Two comments stand alone:

    <!-- test: from nothing -->    The page begins with no install.
    <!-- test: given COMMANDS -->  What the page assumes, on one line or several.

A page for someone in a browser opens with numbered steps instead. Each label on the screen is in
bold, and test_steps.py follows them.
"""

import re
from dataclasses import dataclass
from pathlib import Path

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
DOCS = ROOT / "docs"

_MARKDOWN = MarkdownIt("commonmark").enable("table")
_COMMENT = re.compile(r"<!-- test: (from nothing|\w+)[,\s]*(.*?)\s*-->\s*", re.DOTALL)
_MARKS = {"skip", "fails", "retry", "input", "file", "event"}


@dataclass
class Example:
    place: str  # as docs/api.md:12
    language: str
    source: str
    mark: str = ""
    argument: str = ""
    answer: "Example | None" = None


class Page:
    def __init__(self, path):
        self.path = path
        self._tokens = _MARKDOWN.parse(path.read_text())

    @property
    def starts_from_nothing(self):
        return any(_mark_in(token)[0] == "from nothing" for token in self._tokens)

    def examples(self):
        found, mark, argument = [], "", ""
        for token in self._tokens:
            place = f"{self.path.name}:{token.map[0] + 1}" if token.map else ""
            assert token.type == "fence" or not mark, f"{place}: `{mark}` must be above a block"
            assert token.type != "code_block", f"{place}: fence this block, so that it is run"
            if token.type == "fence":
                _add(found, Example(place, token.info, token.content, mark, argument))
            mark, argument = _mark_in(token)
            if mark == "given":
                found.append(Example(place, "sh", argument, mark))
            if mark in {"given", "from nothing"}:
                mark = ""
            assert not mark or mark in _MARKS, f"{place}: `{mark}` is not a known mark"
            assert mark != "skip" or argument, f"{place}: say why it is skipped"
        return [each for each in found if each.mark != "skip"]

    def opening(self, example):
        """The kinds of token that come before the first token of the kind `example`."""
        kinds = [token.type for token in self._tokens]
        return kinds[: kinds.index(example)]

    def labels(self):
        """What the first numbered steps put in bold, in order."""
        start, end = (len(self.opening(f"ordered_list_{edge}")) for edge in ("open", "close"))
        steps = " ".join(token.content for token in self._tokens[start:end])
        return re.findall(r"\*\*(.+?)\*\*", " ".join(steps.split()))

    def anchors(self):
        """As GitHub makes them from the headings."""
        found = set()
        for opener, heading in zip(self._tokens, self._tokens[1:], strict=False):
            if opener.type == "heading_open":
                words = "".join(child.content for child in heading.children).lower()
                anchor = first = re.sub(r"[^\w\- ]", "", words).replace(" ", "-")
                repeats = 0
                while anchor in found:
                    repeats += 1
                    anchor = f"{first}-{repeats}"
                found.add(anchor)
        return found

    def links(self):
        inline = (child for token in self._tokens for child in token.children or [])
        addresses = (child.attrGet("href") or child.attrGet("src") for child in inline)
        return [address for address in addresses if address]


def _mark_in(token):
    comment = token.type == "html_block" and _COMMENT.fullmatch(token.content.strip())
    return comment.groups() if comment else ("", "")


def _add(examples, block):
    if block.mark in {"skip", "file", "event"} or block.language in {"sh", "python"}:
        examples.append(block)
    elif block.language == "console":
        for command, shown in re.findall(
            r"^\$ ((?:.*\\\n)*.*\n)((?:(?!\$ ).*\n)*)", block.source, re.M
        ):
            answer = Example(block.place, "text", shown)
            examples.append(Example(block.place, "sh", command, block.mark, block.argument, answer))
    else:
        asked = examples[-1] if examples else None
        is_answer = asked and asked.language in {"sh", "python"} and not asked.answer
        assert is_answer, f"{block.place}: this block is not run, and is the answer to nothing"
        assert block.language in {"json", "text"}, f"{block.place}: an answer is `json` or `text`"
        asked.answer = block
