import html
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nuntius.content.markup import literal, paragraphs


def test_bold_italic_code_and_links_are_drawn_a_paragraph_a_line():
    body = "**Fees** are *due*.\r\n\r\n  Quote `a<b` [here](https://school.example/?a=1&b=2)."

    first, second = paragraphs(body)

    assert (first.html, first.text) == ("<strong>Fees</strong> are <em>due</em>.", "Fees are due.")
    assert re.sub(' style="[^"]*"', "", second.html) == (
        'Quote <code>a&lt;b</code> <a href="https://school.example/?a=1&amp;b=2">here</a>.'
    )
    assert second.text == "Quote a<b here (https://school.example/?a=1&b=2)."


@pytest.mark.parametrize(
    "line",
    [
        "<script>alert(1)</script> &amp;",
        "# Not a heading",
        "- not a list",
        "![no image](https://school.example/a.png)",
        "[no script](javascript:alert(1))",
        "[no file](/etc/hosts)",
        "first_name_here and 2 * 3 * 4",
    ],
)
def test_anything_else_stays_text(line):
    [paragraph] = paragraphs(line)

    assert "<" not in paragraph.html
    assert html.unescape(paragraph.html) == paragraph.text == line


@given(st.text("\\*_`[]()!<>&: ahtps/", min_size=1).filter(str.strip))
def test_literal_words_come_out_as_they_went_in(words):
    [paragraph] = paragraphs(literal(words))

    assert html.unescape(paragraph.html) == paragraph.text == " ".join(words.split())
