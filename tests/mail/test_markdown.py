import html
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nuntius.content.markdown import Document
from nuntius.content.sanitising import TooLarge
from tests.support.mail import AMA, KOFI, send, settled, try_email
from tests.support.notifications import EVENT, finished, notify, put, try_notify
from tests.support.product import errors_of

REPORT = """# Term report

Dear parent,
here is **Ama's** term.

| Subject | Score |
|---|--:|
| Mathematics | 82 |
| Art \\| craft |

3. Sign it
4. Pay [the fees](https://school.example/fees)
   - by Friday

<script>x()</script> ![a](https://x.example/a.png) [b](javascript:x())
[Your choices]({preferences_url})
"""


@pytest.fixture
def database():
    return "sqlite"


def bare(page):
    return re.sub(r' style="[^"]*"|\n', "", page.replace("\r", ""))


def test_markdown_adds_headings_lists_and_tables_only_when_asked_for(school, smtp):
    from_notepad = "\ufeff" + REPORT.replace("\n", "\r\n")
    settled(school, send(school, body=from_notepad, format="markdown"))
    settled(school, send(school, body=REPORT))
    asked, usual = smtp.received

    assert (
        "<h2>Term report</h2><p>Dear parent,<br>here is <strong>Ama's</strong> term.</p>"
        "<div><table><thead><tr><th>Subject</th><th>Score</th></tr></thead><tbody>"
        "<tr><td>Mathematics</td><td>82</td></tr><tr><td>Art | craft</td><td></td></tr>"
        '</tbody></table></div><ol start="3"><li>Sign it</li><li>Pay'
        ' <a href="https://school.example/fees">the fees</a><ul><li>by Friday</li></ul></li></ol>'
        "<p>&lt;script&gt;x()&lt;/script&gt; ![a](https://x.example/a.png) [b](javascript:x())<br>"
        f'<a href="{school.service.url}/'
    ) in bare(asked.html)
    assert asked.text.startswith(
        "Term report\n\nDear parent,\nhere is Ama's term.\n\n"
        "Subject     | Score\nMathematics | 82\nArt | craft |\n\n"
        "3. Sign it\n4. Pay the fees (https://school.example/fees)\n   - by Friday\n\n<script>"
    )
    assert "># Term report</p>" in usual.html
    assert ">| Mathematics | 82 |</p>" in usual.html


def test_a_value_in_markdown_wording_stays_text(school, smtp):
    body = "## {pupil}\n\n| Note | Fee |\n|-|-|\n| {note} | {_fee_} |\n\n- [Pay]({link}) {note}"
    put(school, f"wording/{EVENT}/email", subject="Fees", body=body, format="markdown")
    to = [
        {"email": AMA, "values": {"link": 'https://pay.example/?a=1&b="'}},
        {"email": KOFI, "values": {"link": "javascript:x()"}},
    ]
    values = {"pupil": "*Ama* <b>", "note": "a | [b](https://x.example)\n# c", "_fee_": 5}

    finished(school, notify(school, to, ["email"], content={}, values=values))

    to_ama, to_kofi = sorted(smtp.received, key=lambda it: it.to)
    assert "<h3>*Ama* &lt;b&gt;</h3>" in bare(to_ama.html)
    assert "<td>a | [b](https://x.example)<br># c</td><td>5</td>" in bare(to_ama.html)
    assert '<li><a href="https://pay.example/?a=1&amp;b=&quot;">Pay</a>' in bare(to_ama.html)
    assert "<li>Pay (javascript:x()) a |" in bare(to_kofi.html)
    assert "\na | [b](https://x.example) # c | 5\n" in to_ama.text
    assert school.get(f"wording/{EVENT}/email")["format"] == "markdown"


def test_markdown_past_a_limit_is_refused_and_nothing_is_dropped(school, smtp):
    widening = "|a" * 250 + "\n" + "|-" * 250 + "\n" + "a\n" * 250 + "\n"
    for body, limit in {
        "- " * 5000 + "a": "nested 8 deep",
        "*" * 5000 + "a" + "*" * 5000: "nested 8 deep",
        widening * 13: "2,000 cells",
        "#\n" * 9000: "200,000 characters",
        "Fees\n\n| a | b |\n|-|-|\n| 1 | 2 | 3 |": "Line 5 has more cells",
    }.items():
        content = {"email": {"subject": "Fees", "body": body, "format": "markdown"}}
        refused = try_notify(school, [{"email": AMA}], ["email"], content=content)

        assert limit in errors_of(try_email(school, body=body, format="markdown"))["body"][0]
        assert limit in errors_of(refused)["content.email.body"][0]

    settled(school, send(school, body="- " * 8 + "the last word", format="markdown"))
    assert "<li>the last word</li>" in smtp.received[0].html


PIECES = [*'\n\n -*_`#|[]()<>!\\"&:', "1. ", "|-|", "{x}", "]({x})", "https://a", "a"]


@given(st.lists(st.sampled_from(PIECES), max_size=16).map("".join))
def test_no_wording_lets_a_value_become_markup(wording):
    try:
        filled = Document(wording).fill({"x": 'javascript:"><img src=x>\n# *a*'})
    except TooLarge:
        return

    assert "<img" not in filled.html
    for address in re.findall('href="([^"]*)"', filled.html):
        assert html.unescape(address).startswith("https://a")
