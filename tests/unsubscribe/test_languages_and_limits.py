"""What holds for all of recipients' pages: languages, limits and wrong links."""

from string import Formatter

import httpx
import pytest
from sqlalchemy import event
from sqlalchemy.exc import OperationalError

from nuntius.database import db
from nuntius.unsubscribe import languages
from nuntius.unsubscribe.pages import REQUESTS_PER_MINUTE, WRONG_LINKS_PER_MINUTE
from tests.support.notifications import put
from tests.support.recipients import Parent, words_on

WRONG = [f"/{path}/{code}" for path in ("p", "a", "unsubscribe") for code in ("A" * 12, "é%00", "")]


@pytest.fixture
def database():
    return "sqlite"


def test_every_language_has_every_sentence_with_the_same_names():
    def names_in(sentences):
        return {
            key: {name for _, name, _, _ in Formatter().parse(sentence) if name}
            for key, sentence in sentences.items()
        }

    assert languages.every().keys() >= {"en", "fr"}
    for sentences in languages.every().values():
        assert names_in(sentences) == names_in(languages.every()["en"])


@pytest.mark.parametrize(
    ("locale", "accepted", "tag"),
    [
        ("fr-CI", "en", "fr"),
        ("en", "fr", "en"),
        ("ak", "de, en;q=0.5, FR-fr;q=0.8", "fr"),
        (None, "fr;q=0, *", "en"),
        (None, "../fr;q=x,,", "en"),
    ],
)
def test_their_own_language_wins_then_their_browsers(
    service, school, twilio, smtp, parent, locale, accepted, tag
):
    reader = Parent(school, twilio, "8", locale=locale)
    reader.hears("absent", kind="announcement")

    for link in (reader.link, smtp.received[-1].unsubscribe_url):
        page = service.http.get(link, headers={"Accept-Language": accepted})
        assert f'<html lang="{tag}">' in page.text


def test_what_a_phone_glues_to_a_link_is_ignored(service, parent):
    for glued in (".", ").", "/", ",%20thanks", "Thanks"):
        assert service.http.get(parent.link + glued).status_code == 200


def test_an_organisations_name_stays_text(service, twilio, parent):
    client = service.add_client("<b>Hill</b> {address} & Co")
    put(client, "wording/fee_reminder/sms", body="{preferences_url}")
    put(client, "wording/fee_reminder/email", subject="Fees", body="Fees")

    page = Parent(client, twilio).look()

    assert "<b>" not in page.text
    assert "<b>Hill</b> {address} & Co will not text" in words_on(page)


def test_every_wrong_link_gets_the_same_page(service, parent):
    pages = [service.http.get(path) for path in (*WRONG, parent.link[:-1])]
    pages.append(service.http.post(WRONG[0], data={"stop": "@all:sms"}))

    assert len({(page.status_code, page.text) for page in pages}) == 1
    assert (pages[0].status_code, words_on(pages[0])[:23]) == (404, "This link does not work")
    assert "ne fonctionne pas" in service.http.get(WRONG[0], headers={"Accept-Language": "fr"}).text


def test_a_scanner_uses_up_neither_the_buttons_nor_another_link(school, twilio, parent):
    other = Parent(school, twilio, "8")

    pages = [parent.http.get(parent.link + "." * n) for n in range(REQUESTS_PER_MINUTE + 1)]

    assert [page.status_code for page in pages] == [200] * REQUESTS_PER_MINUTE + [429]
    assert ("Try again in a minute" in pages[-1].text, "retry-after" in pages[-1].headers) == (
        True,
        True,
    )
    assert parent.http.post(parent.link, data={"stop": "@all:sms"}).status_code == 303
    assert other.look().status_code == 200


def test_wrong_links_are_limited_by_address_and_lock_nobody_out(service, parent):
    elsewhere = httpx.Client(transport=httpx.WSGITransport(service.app, remote_addr="127.0.0.2"))

    tries = [service.http.get(f"/p/{n:012}") for n in range(WRONG_LINKS_PER_MINUTE + 1)]

    assert [each.status_code for each in tries] == [404] * WRONG_LINKS_PER_MINUTE + [429]
    assert elsewhere.get(service.url + WRONG[0]).status_code == 404
    assert parent.look().status_code == 200
    counters = service.sql("SELECT name FROM rate_windows WHERE name LIKE 'recipients:wrong:%'")
    assert len(counters) == 2


def test_no_code_reaches_the_log_of_a_real_server(service, parent):
    service.stop_sending()
    service.serve()
    code = parent.link.rpartition("/")[2]
    service.sql("ALTER TABLE notification_people RENAME TO gone")

    broken = service.http.get(parent.link)

    service.sql("ALTER TABLE gone RENAME TO notification_people")
    assert (broken.status_code >= 500, "That did not work" in broken.text) == (True, True)
    assert service.http.get(parent.link + "”").status_code == 200
    assert "request_failed" in service.process_log
    assert code not in service.process_log


@pytest.mark.parametrize(
    ("error", "expected"), [(OperationalError("", {}, Exception()), 503), (RuntimeError(), 500)]
)
def test_a_link_that_is_cut_short_stays_out_of_the_log_if_its_page_fails(
    service, parent, caplog, error, expected
):
    def refuse(*_):
        raise error

    service.stop_sending()
    with service.app.app_context():
        event.listen(db.engine, "before_cursor_execute", refuse)
        try:
            status = service.http.get(parent.link[:-1]).status_code
        finally:
            event.remove(db.engine, "before_cursor_execute", refuse)

    assert status == expected
    assert parent.link[-12:-1] not in caplog.text
