import pytest
from playwright.sync_api import expect

from nuntius.unsubscribe.pages import REQUESTS_PER_MINUTE
from tests.support.browser import PHONE
from tests.support.mail import AMA, KOFI, outcomes, send, settled
from tests.support.tabs import accessibility_faults, follow, opened, press, scrolls_sideways, served

ONE_CLICK = {"List-Unsubscribe": "One-Click"}
SENT, LEFT = ("sent", "first", None), ("blocked", None, "unsubscribed")


@pytest.fixture
def link(school, smtp):
    settled(school, send(school, kind="announcement"))
    return smtp.received[0].unsubscribe_url


def announce(client, *to):
    return outcomes(client, send(client, *to, kind="announcement"))


def test_the_link_is_in_both_footers_and_hides_the_address(service, smtp, link):
    [got] = smtp.received

    assert link.startswith(f"{service.url}/unsubscribe/")
    assert got.message["List-Unsubscribe-Post"] == "List-Unsubscribe=One-Click"
    assert f'href="{link}"' in got.html
    assert got.text.endswith(f"Unsubscribe from these announcements: {link}\n")
    assert "example.com" not in link


def test_one_click_stops_that_organisations_announcements_alone(service, school, smtp, link):
    other = service.add_client("Another School")

    as_multipart = service.http.post(link, files={"List-Unsubscribe": (None, "One-Click")})
    repeated = service.http.post(link, data=ONE_CLICK)

    assert (as_multipart.status_code, repeated.status_code) == (200, 200)
    assert announce(school, AMA, KOFI) == [LEFT, SENT]
    assert announce(other) == outcomes(school, send(school)) == [SENT]
    [line] = service.run("block", "history")
    assert (line["actor"], line["client"]) == ("recipient", school.organisation)
    assert line["email"] == smtp.received[0].message["X-Nuntius-Email"]


def test_opening_changes_nothing_the_button_does_and_it_can_be_undone(
    service, school, smtp, link, browser
):
    with served(service), opened(browser, service.url, viewport=PHONE) as tab:
        tab.goto(link)
        assert "Odumase Hill School will stop sending announcements" in tab.inner_text("main")
        assert (accessibility_faults(tab), scrolls_sideways(tab)) == ([], False)
        assert tab.locator("script, nav").count() == 0
        expect(tab.get_by_role("button")).to_have_css("animation-name", "none")  # no tap is early
        assert announce(school) == [SENT]

        button = tab.get_by_role("button", name="Unsubscribe").bounding_box()
        for _ in range(2):  # a double tap, slow enough for the answer to arrive between
            tab.mouse.click(button["x"] + button["width"] / 2, button["y"] + button["height"] / 2)
            tab.get_by_role("heading", name="You are unsubscribed").wait_for()
        assert (button["height"] >= 44, tab.get_by_role("button").count()) == (True, 0)
        assert announce(school) == [LEFT]

        follow(tab, "Change my mind")
        press(tab, "Resubscribe")
        tab.get_by_role("heading", name="You are subscribed again").wait_for()
        assert announce(school) == [SENT]
        assert tab.context.cookies() == []
    assert [line["action"] for line in service.run("block", "history")] == [
        "resubscribed",
        "blocked",
    ]


def test_long_names_and_addresses_fit_a_phone(service, school, smtp, browser):
    client, word = service.add_client("Hill" * 30), "long" * 15
    action = {"label": word, "url": "https://school.example"}
    words = {"subject": word, "body": word * 3, "action": action}
    settled(client, send(client, f"{word}@example.com", kind="announcement", **words))
    [got] = smtp.received

    with served(service), opened(browser, service.url, viewport=PHONE) as tab:
        tab.set_content(got.html)
        assert not scrolls_sideways(tab)
        tab.goto(got.unsubscribe_url)
        assert not scrolls_sideways(tab)


def test_resubscribing_lifts_no_other_block(service, school, link):
    service.run("block", "add", AMA)

    page = service.http.post(link, data={"resubscribe": "yes"})

    assert "All e-mail to this address is stopped" in page.text
    assert announce(school) == [("blocked", None, "by_hand")]


def test_a_link_outlives_a_key_rotation_and_a_damaged_one_is_explained(service, link):
    old_key = (service.data_dir / "secret_key").read_text()
    service.reconfigure(secret_key="a new key", old_secret_keys=old_key)

    for damaged in (link[:-5], link + "AAAA", f"{service.url}/unsubscribe/é/%00"):
        page = service.http.post(damaged, data=ONE_CLICK)
        assert (page.status_code, "This link does not work" in page.text) == (404, True)
    assert service.run("block", "list") == []
    assert service.http.post(link, data=ONE_CLICK).status_code == 200
    assert [each["address"] for each in service.run("block", "list")] == [AMA]


def test_a_scanner_is_limited_without_using_up_the_button(service, school, smtp):
    client = service.add_client("<b>Hill</b> School")
    settled(client, send(client, kind="announcement"))
    link = smtp.received[0].unsubscribe_url

    pages = [service.http.get(link) for _ in range(REQUESTS_PER_MINUTE + 1)]

    assert [page.status_code for page in pages] == [200] * REQUESTS_PER_MINUTE + [429]
    assert "<b>" not in pages[0].text
    assert service.http.post(link, data=ONE_CLICK).status_code == 200
