"""Wording is prepared before its values are known, and they must still stay text."""

import re
from html import unescape

import nh3
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nuntius.content import expansion, fragments
from nuntius.content.sanitising import TooLarge

BOLDS = "".join(f"<b x={n}>" for n in range(300))


def from_html(wording, **values):
    filled = fragments.filled(wording, "html", {}, values)
    return re.sub(' (style|rel)="[^"]*"', "", filled.html), filled.text


@pytest.mark.parametrize(
    ("address", "value"),
    [
        ("{v}", "javascript:alert(1)"),
        ("{v}", " \tJaVa\nScript:alert(1)"),
        ("{v}", "data:text/html,x"),
        ("java{v}", "script:alert(1)"),
        ("{v}:alert(1)", "javascript"),
        ("{v}javascript:alert(1)", ""),
        ("&#1;{v}", "javascript:alert(1)"),
    ],
)
def test_a_value_cannot_make_an_address_that_runs_a_script(address, value):
    wording = f'<a href="{address}">Go</a><img src="{address}">'

    assert from_html(wording, v=value) == ("<a>Go</a><img>", "Go")


@pytest.mark.parametrize(
    ("address", "value"),
    [
        ("{v}", "https://x.example/?a=1&b=2"),
        ("https://{v}/a", "x.example"),
        ("https://x.example:{v}/a", "8443"),
        ("{v}://x.example", "https"),
        ("tel:{v}", "+233244123456"),
    ],
)
def test_a_value_can_be_any_part_of_an_address(address, value):
    whole = address.format(v=value)

    html, text = from_html(f'<a href="{address}">Go</a>', v=value)

    assert (unescape(html), text) == (f'<a href="{whole}">Go</a>', f"Go ({whole})")


def test_a_value_stays_inside_its_attribute_and_is_not_filled_in_again():
    wording = "<img alt={v}><a href='/{v}'>{w}</a> &#123;v&#125; <{w}>"

    html, _ = from_html(wording, v='" onerror="x()', w="{v}")

    quoted = "&quot; onerror=&quot;x()"
    assert html == f'<img alt="{quoted}"><a href="/{quoted}">{{v}}</a> {{v}} &lt;{{v}}&gt;'


def test_a_link_whose_words_are_its_address_is_written_once_as_text():
    assert from_html('<a href="mailto:{v}">{v}</a>', v="ama@example.com")[1] == "ama@example.com"


def test_a_link_left_open_cannot_repeat_a_value_without_end():
    with pytest.raises(TooLarge):
        from_html('<p><a href="{v}">' + "<p>x" * 100, v="x" * 30_000)


def test_links_in_plain_text_are_found_in_the_wording_and_in_both_kinds_of_value():
    wording = "{empty}\nhttps://x.example/{id}.\n{shared}\n{own}"
    shared = {"shared": "<https://x.example/a.ics>", "id": "0", "own": "unused"}

    filled = fragments.filled(
        wording, "text", shared, {"empty": "", "id": "7", "own": "a\nb"}, "fr"
    )

    assert re.sub(' style="[^"]*"', "", filled.html).split("<br>\n") == [
        '<a href="https://x.example/7">https://x.example/7</a>.',
        '&lt;<a href="https://x.example/a.ics">Ajouter à l’agenda</a>&gt;',
        "a",
        "b",
    ]


@pytest.mark.parametrize(
    "opening",
    [
        BOLDS,
        BOLDS + "<!--" + "</b>" * 300 + "-->",
        BOLDS + "<style>" + "</b>" * 300 + "</style>",
        BOLDS + '<span title="' + "</b>" * 300 + '">',
        BOLDS + "<table>" + "</b>" * 300 + "</table>",
        '<b dir="<' + "x" * 5000 + '">',
    ],
    ids=["open", "comment", "style", "attribute", "table", "long"],
)
def test_end_tags_that_close_nothing_do_not_hide_an_expansion(opening):
    assert expansion.could_pass(200_000, "<p>" + opening + "<p>x" * 800)


def test_a_sloppy_newsletter_is_within_the_limits():
    row = "<tr><td><a href=https://x.example/?a=b><img src='a.png'/></a><p><b>One<p>two</b><br>"
    wording = f"<!doctype html><font face='Arial'><!--[if mso]><i><![endif]--><table>{row * 60}"

    assert from_html(wording)[1].count("One") == 60


TAGS = ["b", "b dir=1", "i", "a", "p", "div", "li", "table", "td", "style", "svg", "select"]
PIECES = [*(f"<{it}>" for it in TAGS), *(f"</{it}>" for it in TAGS), "<!--", "-->", '<u x="', '">']


@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_what_a_parser_repeats_is_never_underestimated(opening):
    def parsed_length(paragraphs):
        html = f"<div>{opening}</div>" + "<p>x" * paragraphs
        return len(nh3.clean(html, attributes={"*": {"dir"}}, link_rel=None).replace('"', ""))

    html = f"<div>{opening}</div>" + "<p>x" * 200
    repeated_in_each = parsed_length(2) - parsed_length(1) - len("<p>x</p>")
    assert expansion.could_pass(len(html) + repeated_in_each * 199 - 1, html)
