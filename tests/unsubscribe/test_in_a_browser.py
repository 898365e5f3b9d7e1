"""Both pages on a small phone, with JavaScript off."""

import pytest

from tests.support.appointments import DAY, START
from tests.support.notifications import AMA, put
from tests.support.product import created
from tests.support.recipients import MOST_BYTES, Parent, answer_link
from tests.support.tabs import faults_wide_and_narrow, follow, press, scrolls_sideways

SMALL_PHONE = {"width": 320, "height": 568}
FRENCH = {"Accept-Language": "fr"}


@pytest.fixture
def database():
    return "sqlite"


@pytest.fixture
def phone(open_tab):
    return lambda **options: open_tab(javascript=False, viewport=SMALL_PHONE, **options)


def open_and_weigh(tab, link):
    loaded = []
    tab.on("response", lambda response: loaded.append(response))
    tab.goto(link)
    assert sum(len(each.body()) for each in loaded) < MOST_BYTES
    assert [each.request.all_headers().get("referer") or None for each in loaded] == [None, None]
    assert not scrolls_sideways(tab)
    assert min(it.bounding_box()["height"] for it in tab.locator("label, button").all()) >= 48


def double_tap(tab, target, heading):
    """Slow enough for the next page to arrive between the taps."""
    target.scroll_into_view_if_needed()
    box = target.bounding_box()
    for _ in range(2):
        tab.mouse.click(box["x"] + box["width"] - 8, box["y"] + box["height"] / 2)
        tab.get_by_role("heading", name=heading).wait_for()


def box(tab, group, channel):
    return tab.get_by_role("group", name=group).get_by_label(channel)


@pytest.mark.parametrize(
    ("locale", "texts", "save", "saved", "change", "stop", "resume"),
    [
        (
            "en-US",
            "Texts",
            "Save",
            "are saved",
            "Change my choices",
            "Stop all texts",
            "Get texts again",
        ),
        (
            "fr-FR",
            "SMS",
            "Enregistrer",
            "sont enregistrés",
            "Modifier mes choix",
            "Arrêter tous les SMS",
            "Recevoir à nouveau les SMS",
        ),
    ],
)
def test_a_parent_chooses(parent, phone, locale, texts, save, saved, change, stop, resume):
    tab = phone(locale=locale)
    open_and_weigh(tab, parent.link + ".")
    assert tab.locator("html").get_attribute("lang") == locale[:2]
    button = tab.get_by_role("button", name=save)
    assert button.bounding_box()["y"] < SMALL_PHONE["height"] - 48  # without scrolling

    box(tab, "Fee reminder", texts).uncheck()
    double_tap(tab, button, saved)
    assert parent.hears("fee_reminder", ["sms"]) == ["skipped muted"]

    follow(tab, change)
    assert not box(tab, "Fee reminder", texts).is_checked()
    press(tab, stop)
    tab.get_by_role("heading", name=saved).wait_for()
    assert parent.hears("absent", ["sms"]) == ["skipped opted_out"]

    follow(tab, change)
    press(tab, resume)
    tab.get_by_role("heading", name=saved).wait_for()
    assert parent.hears("absent", ["sms"]) == ["sent"]
    assert tab.context.cookies() == []


def test_a_second_tab_and_a_reload_undo_nothing(school, parent, phone):
    first, second = phone(), phone()
    for tab in (first, second):
        tab.goto(parent.link)

    for tab, event in ((first, "Fee reminder"), (second, "Absent")):
        box(tab, event, "E-mail").uncheck()
        press(tab, "Save")
        tab.get_by_role("heading", name="are saved").wait_for()
    assert school.get("person/7")["muted"] == ["fee_reminder:email", "absent:email"]

    parent.toggle("fee_reminder:email")
    first.reload()
    assert school.get("person/7")["muted"] == ["absent:email"]


@pytest.mark.parametrize(
    ("locale", "day", "confirm", "confirmed", "change", "cancel", "cancelled"),
    [
        (
            "en-US",
            "Monday, 15 June",
            "Confirm",
            "have confirmed",
            "Change my answer",
            "Cancel after all",
            "asked to cancel",
        ),
        (
            "fr-FR",
            "lundi 15 juin",
            "Confirmer",
            "avez confirmé",
            "Modifier ma réponse",
            "Finalement, annuler",
            "l’annulation",
        ),
    ],
)
def test_a_patient_answers(
    diary, twilio, phone, locale, day, confirm, confirmed, change, cancel, cancelled
):
    tab = phone(locale=locale)
    open_and_weigh(tab, answer_link(diary, twilio))
    assert day in tab.inner_text("time")

    double_tap(tab, tab.get_by_role("button", name=confirm), confirmed)
    assert diary.service.sql("SELECT choice FROM appointment_answers") == [("confirmed",)]

    follow(tab, change)
    press(tab, cancel)
    tab.get_by_role("heading", name=cancelled).wait_for()
    assert diary.service.sql("SELECT choice FROM appointment_answers WHERE stands") == [
        ("cancelled",)
    ]
    assert tab.context.cookies() == []


def test_the_second_tap_on_a_link_back_reaches_no_button(parent, open_tab):
    tab = open_tab(viewport=SMALL_PHONE)
    tab.goto(str(parent.press(stop="@all:sms").url))
    follow(tab, "Change my choices")
    button = tab.get_by_role("button", name="Get texts again")

    at_first = button.evaluate("""button => {
        button.form.style.display = "none";  // which starts its animation afresh
        button.form.offsetWidth;
        button.form.style.display = "";
        return getComputedStyle(button).pointerEvents;
    }""")

    assert at_first == "none"


def test_axe_finds_nothing_in_any_state(service, twilio, smtp, parent, diary, open_tab):
    pages = {}

    def note(name, link):
        pages[name] = service.http.get(link)
        pages[f"{name}, in French"] = service.http.get(link, headers=FRENCH)

    note("choices", parent.link)
    note("saved", parent.toggle("fee_reminder:sms", "@announcement:email").url)
    parent.has_said_stop("sms", "reply", "+233200000001")
    put(parent.school, "person/7", muted=["absent:email"])
    note("stopped", parent.link)
    note("resumed", parent.press(resume="@all:sms").url)
    long = service.add_client("Hill" * 30)
    put(long, "wording/fee_reminder/sms", body="{preferences_url}")
    for event in ("fee_reminder", "long" * 16):
        put(long, f"wording/{event}/email", subject="Fees", body="Fees")
    other = Parent(long, twilio, email=f"a@{'long' * 15}.com")
    other.hears("fee_reminder", kind="announcement")
    created(long.post("opt-out", {"channel": "sms", "to": AMA["phone"]}))
    note("long names", other.link)
    note("unsubscribe", smtp.received[-1].unsubscribe_url)
    note("wrong", "/p/wrong")
    service.stop_sending()
    link = answer_link(diary, twilio)
    note("ask", link)
    seen = pages["ask"].text.split('name="seen" value="')[1].partition('"')[0]
    for choice in ("confirmed", "cancelled"):
        pressed = service.http.post(link, data={"answer": choice, "seen": seen})
        note(f"just {choice}", pressed.headers["location"])
        note(choice, link)
    diary.book(starts_at=START + DAY)
    note("moved", link)
    note("refused", service.http.post(link, data={"answer": "confirmed"}).headers["location"])
    diary.put(status="cancelled")
    note("over", link)

    assert {page.status_code for page in pages.values()} == {200, 404}
    tab = open_tab()
    tab.goto("/p/wrong")
    assert faults_wide_and_narrow(tab, pages) == []
