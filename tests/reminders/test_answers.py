"""A customer's Confirm or Cancel: who may give one, what is kept, and who hears of it."""

import json
import re

import pytest

from nuntius.errors import Conflict, NotFound
from nuntius.reminders import answers
from tests.support.appointments import DAY, HOUR, START
from tests.support.marks import on_both_databases
from tests.support.notifications import AMA, notify, put
from tests.support.waiting import together

KOFI = {"name": "Kofi Owusu", "phone": AMA["phone"]}
NURSE = {"name": "Efua", "phone": "020 123 4567"}


def question(diary, code):
    with diary.service.app.app_context():
        return answers.question_for(code)


def press(diary, code, choice, seen=None):
    seen = seen or question(diary, code)
    with diary.service.app.app_context():
        answers.answer_by_link(code, choice, seen.fingerprint)


def last_delivery(diary, position=0):
    latest = "SELECT max(id) FROM deliveries WHERE position = :position"
    return diary.service.sql(latest, position=position)[0][0]


def reply(diary, delivery_id, choice="confirmed"):
    with diary.service.app.app_context():
        return answers.answer_to_delivery(delivery_id, choice, "reply")


def raised(service):
    return len(service.sql("SELECT 1 FROM webhook_deliveries WHERE type = 'appointment.answered'"))


@on_both_databases
def test_only_the_customer_is_sent_a_link_and_it_answers_for_them(service, diary, twilio):
    diary.remind("sms", [60])
    for audience in ("customer", "internal"):
        words = {"body": f"{audience}: {{answer_url}}", "class": audience}
        put(diary.product, "wording/appointment_reminder/sms", **words)
    diary.book(staff=[NURSE], customer=AMA | {"locale": "fr"}, timezone="Europe/London")
    diary.queued_at(START - HOUR)
    diary.send()

    to_customer, to_staff = sorted(each.body for each in twilio.received)
    code = re.fullmatch(r"customer: http\S+/a/([A-Za-z0-9]{12})", to_customer)[1]
    assert to_staff.strip() == "internal:"
    asked = question(diary, code)
    assert (asked.organisation, asked.locale) == ("Adenta Family Clinic", "fr")
    assert (asked.starts_at, asked.zone, asked.state) == (START, "Europe/London", "open")
    assert diary.answer() is None

    press(diary, code, "cancelled")

    assert (diary.answer(), diary.read()["status"]) == (("cancelled", "link"), "confirmed")
    assert question(diary, code).answer == "cancelled"


@on_both_databases
def test_a_double_tap_is_raised_once_and_a_change_of_mind_again(service, diary, receiver):
    diary.product.listen(receiver, "appointment.answered")
    diary.book()
    [code] = diary.link_codes()

    together(*[lambda: press(diary, code, "confirmed")] * 4)
    assert reply(diary, last_delivery(diary))
    assert (diary.answer(), raised(service)) == (("confirmed", "link"), 1)

    assert reply(diary, last_delivery(diary), "cancelled")
    assert (diary.answer(), raised(service)) == (("cancelled", "reply"), 2)


def test_a_move_clears_the_answer_and_only_the_new_time_can_be_answered(diary):
    diary.book()
    [code], confirmation = diary.link_codes(), last_delivery(diary)
    before = question(diary, code)
    press(diary, code, "confirmed")
    assert diary.put(status="pending", values={"location": "Room 2"})["answer"]

    assert diary.put(starts_at=START + DAY)["answer"] is None

    with pytest.raises(Conflict, match="has moved"):
        press(diary, code, "confirmed", before)
    assert not reply(diary, confirmation)
    after = question(diary, code)
    assert (after.has_moved, after.starts_at, after.answer) == (True, START + DAY, None)
    press(diary, code, "cancelled", after)
    assert diary.answer() == ("cancelled", "link")


def test_an_appointment_that_is_off_or_has_begun_takes_no_answer(diary):
    diary.book("begun")
    deliveries = [last_delivery(diary)]
    diary.book("off", START + DAY)
    deliveries.append(last_delivery(diary))
    diary.put("off", status="cancelled")
    deliveries.append(last_delivery(diary))
    diary.go_to(START)

    for own_id, state in (("begun", "past"), ("off", "cancelled")):
        code = diary.link_codes(own_id)[0]
        assert question(diary, code).state == state
        with pytest.raises(Conflict):
            press(diary, code, "confirmed")
    assert not any(reply(diary, each) for each in deliveries)


def test_a_reply_counts_only_from_the_customer_and_about_an_appointment(diary):
    diary.remind("email", [60])
    diary.book(staff=[NURSE])
    diary.queued_at(START - HOUR)
    reminder, to_staff = last_delivery(diary), last_delivery(diary, position=1)
    notify(diary.product, [AMA], ["email"])

    assert not any(reply(diary, each) for each in (to_staff, last_delivery(diary), 10_000))
    assert diary.answer() is None
    assert reply(diary, reminder)


@pytest.mark.parametrize(
    ("first", "then", "link_works", "answer_stands"),
    [
        (AMA, KOFI, False, False),
        (AMA | {"id": "7"}, AMA | {"id": "8"}, False, False),
        ({"phone": AMA["phone"]}, {"phone": NURSE["phone"]}, False, False),
        (AMA, AMA | {"phone": NURSE["phone"]}, False, True),
        (AMA, AMA | {"name": "AMA  OWUSU", "id": "7"}, True, True),
        (AMA | {"id": "7"}, AMA | {"id": "7", "name": "Ama Mensah"}, True, True),
    ],
)
def test_what_was_sent_to_someone_else_cannot_answer(diary, first, then, link_works, answer_stands):
    diary.book(customer=first | {"via": ["inbox"]})
    [code], delivery = diary.link_codes(), last_delivery(diary)
    press(diary, code, "confirmed")

    assert bool(diary.put(customer=then)["answer"]) == answer_stands

    assert reply(diary, delivery) == link_works
    if not link_works:
        with pytest.raises(NotFound):
            question(diary, code)


def test_only_the_products_servers_hear_of_it(service, diary, receiver):
    service.run("product", "add", "pharmacy", "--name", "Pharmacy", "--domain", "pills.example")
    organisation = diary.product.organisation
    service.subscribe(organisation, "pharmacy")
    owners = (("--product", "pharmacy"), ("--organisation", organisation))
    others = [service.add_server(organisation, *owner) for owner in owners]
    for server in (diary.product, *others):
        server.listen(receiver, "appointment.answered")
    diary.book()

    press(diary, diary.link_codes()[0], "cancelled")

    [(body,)] = service.sql("SELECT body FROM webhook_deliveries")
    assert json.loads(body)["data"] == {
        "organisation": organisation,
        "appointment": "a1",
        "answer": "cancelled",
        "source": "link",
        "starts_at": "2037-06-15T09:00:00Z",
    }


def test_reminders_go_on_until_the_product_acts_on_a_cancel(diary):
    diary.remind("email", [1440, 60])
    diary.book()
    press(diary, diary.link_codes()[0], "cancelled")
    assert diary.queued_at(START - DAY) == 1

    assert diary.put(status="cancelled")["answer"]["choice"] == "cancelled"
    assert diary.queued_at(START - HOUR) == 0


@on_both_databases
def test_erasing_the_customer_takes_their_links_and_answers(service, diary):
    diary.book()
    [code], delivery = diary.link_codes(), last_delivery(diary)
    press(diary, code, "confirmed")

    service.run("erase", AMA["email"])

    assert (diary.answer(), reply(diary, delivery)) == (None, False)
    assert code not in service.everything_stored()


@on_both_databases
def test_links_are_purged_with_their_notifications_and_answers_after_their_time(
    service, diary, smtp
):
    diary.book(starts_at=START + 30 * DAY)
    [code] = diary.link_codes()
    press(diary, code, "confirmed")
    diary.send()

    diary.go_to(START + 200 * DAY)
    service.run("purge")
    assert (code in service.everything_stored(), diary.answer()) == (False, ("confirmed", "link"))

    diary.go_to(START + 211 * DAY)
    service.run("purge")
    assert diary.answer() is None


@on_both_databases
def test_a_wrong_code_is_not_found(diary):
    for code in ("", "x" * 12, "\x00" * 12, "é" * 12):
        with pytest.raises(NotFound):
            question(diary, code)
