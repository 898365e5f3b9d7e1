"""Trying an account with one real text, from Channels."""

import pytest
from playwright.sync_api import expect

from tests.support.browser import PHONE as SMALL_SCREEN
from tests.support.crawling import MARKUP
from tests.support.marks import on_sqlite
from tests.support.staff import add_staff, hidden_fields, problems_of, words_of
from tests.support.tabs import faults_wide_and_narrow, follow, press, sign_in
from tests.support.trials import PHONE, passed, sent_by, tried
from tests.support.waiting import together

FORM = "provider/twilio/try"


def started(admin):
    """The address of the new trial's page."""
    response = admin.submit(FORM, number=PHONE)
    assert response.status_code == 303, words_of(response)
    return response.headers["location"]


@on_sqlite
@pytest.mark.parametrize("javascript", [True, False])
def test_the_page_follows_the_text_by_itself(service, school, twilio, open_tab, javascript):
    tab = open_tab(javascript=javascript, viewport=SMALL_SCREEN)
    sign_in(tab, add_staff(service))
    tab.goto("/console/channels")
    follow(tab, "Send a trial through Twilio")
    tab.get_by_label("Mobile number").fill("024 111 2222")
    press(tab, "Send one text")
    expect(tab.get_by_text("Under way")).to_be_visible()

    service.report(twilio, sent_by(service, twilio), "delivered")

    expect(tab.get_by_text("it reached the phone.").first).to_be_visible()
    expect(tab.locator("[hx-trigger], meta[http-equiv]")).to_have_count(0)
    assert [text.to for text in twilio.received] == [PHONE]


def test_a_double_tap_and_a_second_tab_send_one_text(service, admin, twilio):
    form = hidden_fields(admin.get(FORM)) | {"number": PHONE}

    first, second = together(*[lambda: admin.post(FORM, form)] * 2)

    assert first.headers["location"] == second.headers["location"]
    assert "is under way" in problems_of(admin.submit(FORM, number=PHONE))[0]
    admin.read(FORM, number=PHONE), admin.read(first.headers["location"])
    assert twilio.requests == 1


def test_two_who_watch_make_one_look_up(service, admin, support, twilio):
    page = started(admin)
    service.report(twilio, twilio.received[0], "delivered")

    together(lambda: admin.read(page), lambda: support.read(page))

    assert "Steps Passed" in support.read(page)
    assert len(twilio.look_ups) == 1


@on_sqlite
def test_only_an_admin_sends(service, admin, support, twilio):
    assert "Send a trial" not in support.read("channels")
    assert support.post(FORM, number=PHONE).status_code == 403
    assert twilio.requests == 0

    started(admin)
    assert "Provider tried" in admin.read("audit")


@on_sqlite
def test_a_bad_number_is_refused_beside_its_field(service, admin, twilio):
    service.run("block", "add", PHONE)
    for typed, why in {PHONE: "block list", MARKUP: "letters", "1\x002": "NUL", "": "Fill"}.items():
        [problem] = problems_of(admin.submit(FORM, number=typed))
        assert problem.startswith("Mobile number:")
        assert why in problem
    assert twilio.requests == 0


@on_sqlite
def test_log_has_no_trial(service, admin):
    service.run("provider", "connect", "log")
    assert "trial" not in admin.read("channels")
    assert "sends nothing" in words_of(admin.get("provider/log/try"))


@on_sqlite
def test_a_trial_that_nobody_watches_is_ended_by_the_check(service, admin, twilio):
    started(admin)
    service.report(twilio, twilio.received[0], "delivered")
    assert "A trial is under way" in admin.read("channels")

    service.run("check")

    assert service.run("provider", "list")[0]["last_passed_at"]


@on_sqlite
def test_channels_shows_the_last_pass_and_what_has_happened_since(service, admin, twilio):
    assert "Last passed a trial Never" in admin.read("channels")
    passed(service, twilio)
    page = admin.read("channels")
    assert not any(each in page for each in ("Never", "changed since", "trial failed"))

    service.run("provider", "connect", "twilio", "--set", "auth_token=mistyped")
    tried(service, "twilio")

    assert "Settings changed since The latest trial failed" in admin.read("channels")


@on_sqlite
def test_its_pages_are_accessible_and_a_providers_words_stay_text(service, admin, twilio, tab):
    twilio._reply, usual = lambda *_: twilio._error(400, MARKUP + "long" * 80), twilio._reply
    pages = {"failed": admin.get(started(admin))}
    twilio._reply = usual
    pages |= {"waiting": admin.get(started(admin)), "form": admin.get(FORM)}
    pages["channels"] = admin.get("channels")

    assert MARKUP in words_of(pages["failed"])
    assert MARKUP not in pages["failed"].text
    assert faults_wide_and_narrow(tab, pages) == []
