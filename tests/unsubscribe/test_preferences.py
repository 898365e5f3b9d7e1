"""A page of one's own, over HTTP."""

from functools import partial

import pytest

from tests.standins.whatsapp import WhatsApp
from tests.support import mail
from tests.support.marks import on_both_databases
from tests.support.notifications import AMA, notify, put
from tests.support.product import NUMBER, created
from tests.support.recipients import MOST_BYTES, Parent, boxes_on, link_in, words_on
from tests.support.waiting import together

SENT, MUTED, OPTED_OUT = "sent", "skipped muted", "skipped opted_out"
ANNOUNCEMENTS = ["@announcement:sms", "@announcement:email"]
EVENTS = ["absent:sms", "absent:email", "fee_reminder:sms", "fee_reminder:email"]


@pytest.fixture
def database():
    return "sqlite"


def mutes_of(school, own_id="7"):
    person = school.get(f"person/{own_id}")
    return person["muted"], person["muted_by_person"]


def opt_outs_of(school):
    return sorted((it["channel"], it["kind"] or "all") for it in school.every("opt-out"))


@on_both_databases
def test_a_parent_stops_fee_reminders_and_still_hears_of_an_absence(school, parent):
    saved = parent.toggle("fee_reminder:sms")

    assert "You have stopped Fee reminder Texts" in words_on(saved)
    assert parent.hears("fee_reminder") == [MUTED, SENT]
    assert parent.hears("absent") == [SENT, SENT]
    assert mutes_of(school) == (["fee_reminder:sms"], ["fee_reminder:sms"])

    assert "You have not stopped anything" in words_on(parent.toggle("fee_reminder:sms"))
    assert parent.hears("fee_reminder") == [SENT, SENT]


def test_opening_changes_nothing_and_shows_no_address(school, parent):
    page = parent.look()

    assert boxes_on(page) == dict.fromkeys(ANNOUNCEMENTS + EVENTS, True)
    assert words_on(page).startswith("Odumase Hill School Your messages")
    assert "Texts •••456 E-mail a•••@example.com" in words_on(page)
    assert [it for it in ("244123", "ama@", "Ama", "WhatsApp") if it in page.text] == []
    assert page.headers["referrer-policy"] == "no-referrer"
    assert (page.headers["cache-control"], "set-cookie" in page.headers) == ("no-store", False)
    parent.toggle()
    assert (school.request("GET", "person/7").status_code, opt_outs_of(school)) == (404, [])


@on_both_databases
def test_announcements_stop_on_one_channel_and_resume(school, parent):
    parent.toggle("@announcement:sms")

    assert parent.hears("absent", kind="announcement") == [OPTED_OUT, SENT]
    assert "absent:sms" not in boxes_on(parent.look())  # it last came as an announcement
    assert parent.hears("fee_reminder") == [SENT, SENT]

    parent.toggle(*ANNOUNCEMENTS)
    assert parent.hears("absent", kind="announcement") == [SENT, "skipped unsubscribed"]
    assert opt_outs_of(school) == [("email", "announcement")]


def test_texts_stop_altogether_but_for_codes_and_resume_as_they_were(school, parent):
    parent.toggle("@announcement:sms")

    assert "Sign-in codes still come" in words_on(parent.press(stop=["@all:sms", "@all:email"]))
    assert parent.hears("absent") == [OPTED_OUT, SENT]
    assert school.until(created(school.try_code()), "sent")
    assert [key for key in boxes_on(parent.look()) if key.endswith(":sms")] == []

    parent.press(resume="@all:sms")
    assert parent.hears("absent") == [SENT, SENT]
    assert opt_outs_of(school) == [("sms", "announcement")]


@on_both_databases
def test_a_stale_page_changes_only_what_was_touched_on_it(school, parent):
    parent.toggle("absent:email")
    stale = parent.look()
    parent.toggle("absent:email", "fee_reminder:sms", "@announcement:sms")

    for _ in range(2):
        parent.toggle("fee_reminder:email", on=stale)

    assert mutes_of(school)[1] == ["fee_reminder:sms", "fee_reminder:email"]
    assert opt_outs_of(school) == [("sms", "announcement")]


@on_both_databases
def test_tabs_and_the_product_saving_at_once_lose_nothing(school, parent):
    saves = [partial(parent.toggle, key, ANNOUNCEMENTS[0], on=parent.look()) for key in EVENTS]

    together(*saves, lambda: put(school, "person/7", muted=["news"]))

    assert [set(each) for each in mutes_of(school)] == [{*EVENTS, "news"}, set(EVENTS)]
    assert opt_outs_of(school) == [("sms", "announcement")]


def test_each_side_lifts_only_its_own_mutes(school, parent):
    parent.toggle("fee_reminder:sms")

    assert put(school, "person/7", muted=None)["muted"] == ["fee_reminder:sms"]
    many = ["absent:sms", *(f"event_{n}" for n in range(199))]
    put(school, "person/7", muted=put(school, "person/7", muted=many)["muted"])  # as it was read
    assert "Absent Texts Stopped by the sender" in words_on(parent.look())

    parent.press(resume=["absent:sms", "fee_reminder:sms"])
    assert mutes_of(school) == (many, [])


def test_what_a_product_or_staff_stopped_is_shown_and_stays(service, school, parent):
    created(school.post("opt-out", {"channel": "sms", "to": NUMBER}))
    service.run("block", "add", AMA["email"])

    parent.press(resume=["@all:sms", *ANNOUNCEMENTS])

    page = parent.look()
    assert "All texts to •••456 have been stopped." in words_on(page)
    assert "All e-mail to a•••@example.com has been stopped." in words_on(page)
    assert "Contact Odumase Hill School" in words_on(page)
    assert "<button" not in page.text
    assert parent.hears("absent") == [OPTED_OUT, "failed by_hand"]


@pytest.mark.parametrize(
    ("source", "heard_at", "number"),
    [("reply", "+233200000001", "+233200000001"), ("provider", None, "the number that")],
)
def test_a_stop_that_the_provider_heard_may_need_a_start(school, parent, source, heard_at, number):
    parent.has_said_stop("sms", source, heard_at)

    assert f"text START to {number}" in words_on(parent.look())
    assert "text START" in words_on(parent.press(resume="@all:sms"))
    assert opt_outs_of(school) == []


def test_whatsapp_is_offered_once_the_organisation_uses_it(school, parent):
    parent.press(stop="@all:whatsapp")
    assert opt_outs_of(school) == []

    with WhatsApp() as whatsapp:
        put(school, "channel/whatsapp", account=whatsapp.account)
    parent.toggle("@announcement:whatsapp")
    parent.press(stop="@all:whatsapp")

    assert opt_outs_of(school) == [("whatsapp", "all"), ("whatsapp", "announcement")]


@on_both_databases
def test_only_events_for_people_like_them_are_listed(service, school, parent):
    other = service.add_client("Another School")
    service.subscribe(
        school.organisation, service.run("product", "add", "shop", "--name", "Shop")["code"]
    )
    shop = service.add_server(school.organisation, "--product", "shop")
    put(other, "wording/other_schools/sms", body="Hello")
    put(shop, "wording/other_products/sms", body="Hello")
    notify(shop, [{"id": "7", **AMA}], ["inbox", "sms"], event="sent_by_the_shop")
    put(school, "wording/payroll/sms", body="Hello", **{"class": "internal"})
    put(school, "rule/payroll/sms", enabled=True)
    put(school, "rule/absent/email", enabled=False)
    put(school, "rule/appointment_reminder/sms", offsets=[60])
    parent.hears("busDelayed", ["sms"], content={"sms": "The bus is late."})
    parent.hears("reset", ["sms"], content={"sms": "{pin}"}, values={"pin": "1"}, secret=["pin"])

    page = parent.look()
    parent.press(stop=["payroll:sms", "*:sms", "sms"])

    listed = {*EVENTS, "appointment_reminder:sms", "busDelayed:sms"} - {"absent:email"}
    assert boxes_on(page).keys() == {*ANNOUNCEMENTS, *listed}
    assert "Appointment reminders Texts Bus delayed Texts" in words_on(page)
    assert school.request("GET", "person/7").status_code == 404


def test_what_they_muted_can_be_resumed_after_it_is_switched_off(school, parent):
    parent.toggle("absent:sms")
    put(school, "channel/sms", active=False)

    boxes = boxes_on(parent.look())

    assert (boxes["absent:sms"], "fee_reminder:sms" in boxes) == (False, False)


def test_any_number_of_events_keeps_each_page_light(service, school, parent):
    with WhatsApp() as whatsapp:
        put(school, "channel/whatsapp", account=whatsapp.account)
    for event in (f"a{n:02}".ljust(64, "x") for n in range(22)):
        put(school, f"wording/{event}/sms", body="Hello")
        for channel in ("whatsapp", "email"):
            put(school, f"rule/{event}/{channel}", enabled=True)
    stylesheet = service.http.get("/static/recipients.css")

    first, second = parent.look(), parent.look(params={"from": 20})
    parent.toggle("fee_reminder:sms", on=second)
    saved = parent.toggle(*boxes_on(first), on=first)

    assert max(len(it.content) for it in (first, saved)) + len(stylesheet.content) < MOST_BYTES
    assert ("More kinds" in first.text, "More kinds" in second.text) == (True, False)
    assert len(mutes_of(school)[1]) == 20 * 3 + 1


@on_both_databases
def test_a_second_organisation_is_untouched(service, school, twilio, parent):
    other = service.add_client("Another School")
    put(other, "wording/fee_reminder/sms", body="{preferences_url}")
    put(other, "wording/fee_reminder/email", subject="Fees", body="Fees")
    there = Parent(other, twilio)

    parent.toggle("fee_reminder:email", "@announcement:email")
    parent.press(stop="@all:sms")

    assert there.link != parent.link
    assert words_on(there.look()).startswith("Another School")
    assert there.hears("fee_reminder", kind="announcement") == [SENT, SENT]
    there.press(resume="@all:sms")
    assert parent.hears("fee_reminder") == [OPTED_OUT, MUTED]


@on_both_databases
@pytest.mark.parametrize("how", ["deleted", "erased"])
def test_the_link_of_someone_who_is_gone_does_nothing(service, school, parent, how):
    page = parent.look()
    if how == "deleted":
        assert school.delete("person/7").status_code == 204
    else:
        service.run("erase", NUMBER)

    assert parent.toggle("absent:sms", "@announcement:sms", on=page).status_code == 404
    assert (school.request("GET", "person/7").status_code, opt_outs_of(school)) == (404, [])


def test_a_link_to_an_old_number_cannot_silence_the_new_one(school, twilio, parent):
    page = parent.look()
    moved = Parent(school, twilio, phone="0244 999 888")

    parent.toggle("absent:sms", "@announcement:sms", on=page)

    assert "use the link in a newer message" in words_on(parent.look())
    assert moved.hears("absent", kind="announcement") == [SENT, SENT]
    assert "absent:sms" in boxes_on(moved.look())


def test_a_plain_text_gives_a_page_for_its_number_alone(service, school, twilio):
    service.start_sending()
    school.until(school.text("Choose at {preferences_url}."), "sent")

    page = service.http.get(link_in(twilio.received[0].body))

    assert boxes_on(page) == {"@announcement:sms": True}
    assert "Stop all texts" in page.text


@on_both_databases
def test_each_recipient_of_an_email_gets_their_own_link(service, school, smtp):
    body = "x" * 120 + " Choose at {preferences_url}.\nOr [here]({{ preferences_url }})."
    mail.settled(school, mail.send(school, mail.AMA, mail.KOFI, body=body))

    links = {got.to[0]: link_in(got.text) for got in smtp.received}
    for got in smtp.received:
        link = links[got.to[0]]
        assert f"Choose at {link}.\n\nOr here ({link})." in got.text
        assert (got.html.count(f'<a href="{link}"'), "\x01" in got.html) == (2, False)
    service.http.post(links[mail.KOFI], data={"ticked": "@announcement:email"})

    announced = mail.outcomes(school, mail.send(school, mail.AMA, mail.KOFI, kind="announcement"))
    assert [state for state, *_ in announced] == ["sent", "blocked"]


def test_an_emails_link_works_though_the_key_changed_while_it_waited(service, school, smtp):
    email = mail.send(school, body="{preferences_url}")
    old_key = (service.data_dir / "secret_key").read_text()
    service.reconfigure(secret_key="a new key", old_secret_keys=old_key)

    mail.settled(school, email)

    assert service.http.get(link_in(smtp.received[0].text)).status_code == 200
