"""One search shows all that concerns a person: what was sent, skipped, muted and blocked."""

import html
import re

import pytest

from tests.support.marks import on_both_databases
from tests.support.notifications import AMA, finished, notify, put
from tests.support.product import NUMBER
from tests.support.staff import words_of

MUTED = "Text Skipped The person has muted this event or channel."


@pytest.fixture
def database():
    return "sqlite"


@pytest.fixture
def log(school):
    return f"client/{school.organisation}/notifications/school"


@on_both_databases
def test_every_log_finds_a_parent_who_muted_texts(service, school, twilio, support, log):
    put(school, "person/7", **AMA, muted=["sms", "news_*"])
    put(school, "person/8", name="Kofi Mensah", phone="0201234567")
    service.run("block", "add", AMA["email"])
    finished(school, notify(school, ["7", "8"], ["sms", "inbox"]))
    searches = [
        *(("messages", term) for term in ("024 412 3456", "AMA@example.com")),
        *((log, term) for term in (NUMBER, AMA["email"], "7")),
    ]

    for page, term in searches:
        found = support.do(page, term=term)

        said = words_of(found)
        for expected in (MUTED, "Inbox Sent", "Has muted: Text, news_*", "Blocked"):
            assert expected in said, (page, term)
        assert not re.search("Kofi|Nothing matches", said)
        assert list(found.url.params) == ["q"]

    skipped = support.read(f"{found.url}&state=skipped")
    assert (MUTED in skipped, "Inbox Sent" in skipped) == (True, False)
    assert "Nothing matches" in words_of(support.do(log, term="0551234567"))


def test_it_keeps_to_the_client_and_to_the_contact_that_each_call_gave(
    service, school, support, log
):
    other = service.add_client("Another school")
    put(school, "person/7", phone=NUMBER)
    notify(school, [{"id": "7", "name": "Elsewhere", "phone": "0201234567"}], ["inbox"])
    notify(school, [{"name": "Stranger", "phone": NUMBER}], ["inbox"])
    notify(other, [{"id": "7", "name": "Namesake"}, {"name": "Theirs", "phone": NUMBER}], ["inbox"])

    def named(page, **fields):
        said = words_of(support.do(page, term=NUMBER, **fields))
        return re.findall("Elsewhere|Stranger|Namesake|Theirs", said)

    assert named("messages") == ["Theirs", "Stranger"]
    assert named("messages", client=other.organisation) == ["Theirs"]
    assert named(log) == ["Stranger"]


def test_older_notifications_are_on_the_next_page(school, support):
    notify(school, [{"name": f"Child {n}.", "phone": NUMBER} for n in range(101)], ["sms"])

    first = support.do("messages", term=NUMBER)

    older = html.unescape(re.search(r'rel="next" href="([^"]+)"', first.text)[1])
    assert words_of(first).count("Child") == 100
    assert re.findall(r"Child \d+", support.read(older)) == ["Child 0"]
