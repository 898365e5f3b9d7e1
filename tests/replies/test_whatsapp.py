"""Replies, buttons and marketing choices on an organisation's WhatsApp."""

import time
from itertools import count

import pytest

from nuntius.retention import traces
from tests.standins.whatsapp import WhatsApp, error
from tests.support.appointments import DAY, START
from tests.support.notifications import AMA, notify, outcomes, put
from tests.support.product import NUMBER
from tests.support.replies import opt_outs_of, send_all, words_for
from tests.support.staff import signed_in

MARKETING = ("whatsapp", "announcement", "provider")


class Phone:
    _ids = count()

    def __init__(self, product, meta):
        self.meta, self._http = meta, product.service.http
        self._url = put(product, "channel/whatsapp", account=meta.account)["report_url"]

    def post(self, callback):
        return self._http.post(self._url, **callback).status_code

    def message(self, kind="text", held=None, *, ago=0, **more):
        sent = {"id": f"in.{next(self._ids)}", "timestamp": str(int(time.time()) - ago)}
        return {**sent, "from": NUMBER[1:], "type": kind, kind: held, **more}

    def send(self, *arguments, **more):
        assert self.post(self.meta.incoming(messages=[self.message(*arguments, **more)])) == 200

    def say(self, words, **more):
        self.send("text", {"body": words}, **more)

    def choose(self, value, at):
        choice = {"wa_id": NUMBER[1:], "category": "marketing_messages", "value": value}
        assert self.post(self.meta.incoming(user_preferences=[choice | {"timestamp": at}])) == 200


@pytest.fixture
def phone(service, clinic):
    with WhatsApp() as meta:
        yield Phone(clinic, meta)
        service.stop_sending()


def test_each_kind_is_kept_once_for_the_accounts_owner(service, clinic, school, phone):
    told = notify(clinic, [AMA], ["whatsapp"])
    send_all(service)
    messages = [
        phone.message("text", {"body": "Thanks \ud83d"}),
        phone.message("button", {"text": "More", "payload": "m"}),
        phone.message("interactive", {"list_reply": {"id": "2", "title": "Tuesday"}}),
        phone.message("image", {"id": "9", "caption": "STOP"}),
        phone.message("location", []),
        {"type": ["nonsense"]},
    ]

    assert phone.post(phone.meta.incoming(secret="a-guess", messages=[phone.message()])) == 401
    assert phone.post(phone.meta.incoming(number_id="42", messages=[phone.message()])) == 200
    assert [phone.post(phone.meta.incoming(messages=messages)) for _ in range(2)] == [200, 200]

    kept = clinic.every("reply")[::-1]
    assert words_for(clinic) == ["Thanks \ufffd", "More", "Tuesday", "STOP", ""]
    assert [it["content"] for it in kept] == ["text", "button", "button", "image", "location"]
    assert {it["message"] for it in kept} == {told["public_id"]}
    assert (school.every("reply"), opt_outs_of(clinic)) == ([], [])
    assert "Not kept: image" in signed_in(service).read(f"reply/{kept[0]['public_id']}")


def test_stop_is_confirmed_and_an_older_start_does_not_undo_it(service, clinic, phone):
    phone.say("Stop please")
    phone.say("STOP")
    phone.say("START", ago=60)
    send_all(service)

    assert opt_outs_of(clinic) == [("whatsapp", None, "reply")]
    assert [it["text"]["body"][:18] for it in phone.meta.sent] == ["You have opted out"]
    phone.say("START")
    assert opt_outs_of(clinic) == []


def test_marketing_choices_count_in_the_order_they_were_made(clinic, phone):
    phone.choose("stop", 1_700_000_200)
    phone.choose("resume", 1_700_000_100)
    assert opt_outs_of(clinic) == [MARKETING]

    phone.choose("resume", 1_700_000_300)
    phone.choose("stop", 1_700_000_200)
    assert opt_outs_of(clinic) == []


def test_a_choice_dated_in_the_future_does_not_outrank_a_later_one(clinic, phone, later):
    phone.choose("resume", 9_999_999_999)
    later(seconds=5)
    phone.choose("stop", int(time.time()))

    assert opt_outs_of(clinic) == [MARKETING]


def test_131050_in_a_status_stops_announcements_only(service, clinic, phone):
    told = notify(clinic, [AMA], ["whatsapp"], kind="announcement")
    send_all(service)

    phone.post(phone.meta.report((0, "failed"), code=131050))

    assert [*outcomes(clinic, told).values()] == ["failed opted_out"]
    assert opt_outs_of(clinic) == [MARKETING]
    assert [*outcomes(clinic, notify(clinic, [AMA], ["whatsapp"])).values()] == ["sent"]


def test_131050_in_an_answer_does_too(clinic, phone):
    phone.meta.script(error(400, 131050))

    told = notify(clinic, [AMA], ["whatsapp"], kind="announcement")

    assert [*outcomes(clinic, told).values()] == ["failed opted_out"]
    assert opt_outs_of(clinic) == [MARKETING]


def test_a_button_answers_the_reminder_that_it_is_on(service, clinic, diary, phone):
    put(clinic, "wording/appointment_reminder/whatsapp", template="soon", language="en")
    diary.remind("whatsapp", [4320], enabled=True)
    for own_id, day in (("a1", 0), ("a2", 1)):
        diary.book(own_id, START + day * DAY)
    for day in (3, 2):
        diary.queued_at(START - day * DAY)
        diary.send()

    phone.send("button", {"text": "Cancel", "payload": "x"}, context={"id": "wamid.0"})
    phone.say("2", context={"id": "wamid.unknown"})
    phone.send("interactive", {"button_reply": {"id": "2", "title": "Call me"}})
    assert (diary.answer("a1"), diary.answer("a2")) == (("cancelled", "button"), None)

    now = int(time.time())  # read once, or the next second could begin between the two
    phone.say("Oui", timestamp=str(now))
    phone.say("non", timestamp=str(now - 1))
    assert diary.answer("a2") == ("confirmed", "reply")
    assert opt_outs_of(clinic) == []


def test_erasing_one_child_leaves_the_replies_about_another(service, clinic, phone):
    for name in ("Ama", "Kofi"):
        notify(clinic, [{"id": name, "phone": NUMBER}], ["whatsapp"])
        send_all(service)
        phone.say(f"{name} is ill")
    with service.app.app_context():
        [key] = [each.key for each in traces.at(NUMBER) if each.own_id == "Ama"]

    service.run("erase", NUMBER, "--only", key)

    assert words_for(clinic) == ["Kofi is ill"]


def test_erasing_what_names_nobody_leaves_the_replies_about_a_child(service, clinic, phone):
    phone.say("Hello?", ago=60)
    notify(clinic, [{"id": "Ama", "phone": NUMBER}], ["whatsapp"])
    send_all(service)
    phone.say("Ama is ill")

    service.run("erase", NUMBER, "--only", "other")

    assert words_for(clinic) == ["Ama is ill"]


def messaged(product):
    told = notify(product, [AMA], ["whatsapp"])
    send_all(product.service)
    return told["public_id"]


def test_a_number_that_two_clients_have_connected_is_a_shared_one(service, clinic, school, phone):
    to_school = Phone(school, phone.meta)  # Meta calls only one address for a number
    told = messaged(clinic)
    to_school.say("My results?")
    messaged(school)
    to_school.say("Is it serious?", context={"id": "wamid.0"})
    to_school.say("Which day?")

    assert (words_for(school), words_for(clinic)) == ([], ["My results?", "Is it serious?"])
    [waiting] = service.run("replies", "--unassigned")
    assert "Which day?" in signed_in(service).read(f"reply/{waiting['public_id']}")
    assigned = service.run("reply", "assign", waiting["public_id"], clinic.organisation)
    assert assigned["message"] == told

    stranger = service.add_client("Ho School")
    Phone(stranger, phone.meta)
    to_school.choose("stop", int(time.time()))
    to_school.say("STOP")
    assert [len(opt_outs_of(it)) for it in (clinic, school, stranger)] == [2, 2, 0]
    send_all(service)
    assert len(phone.meta.sent) == 3


def test_cancel_is_no_stop_if_it_may_be_about_an_appointment(service, clinic, school, diary, phone):
    Phone(school, phone.meta)
    put(clinic, "wording/appointment_reminder/whatsapp", template="soon", language="en")
    diary.remind("whatsapp", [4320], enabled=True)
    diary.book()
    diary.queued_at(START - 3 * DAY)
    diary.send()
    messaged(school)

    phone.say("Cancel")
    [waiting] = service.run("replies", "--unassigned")
    service.run("reply", "assign", waiting["public_id"], clinic.organisation)

    assert (opt_outs_of(clinic), opt_outs_of(school), diary.answer()) == ([], [], None)


def test_an_apps_one_address_takes_replies_to_each_of_its_numbers(clinic, school, phone):
    put(school, "channel/whatsapp", account=phone.meta.account | {"phone_number_id": "42"})

    phone.post(phone.meta.incoming("42", messages=[phone.message("text", {"body": "STOP"})]))

    assert (words_for(clinic), opt_outs_of(clinic)) == ([], [])
    assert (words_for(school), len(opt_outs_of(school))) == (["STOP"], 1)


def test_naming_anothers_number_gains_nothing_without_its_secrets(service, clinic, school, phone):
    claimed = phone.meta.account | {"app_secret": "our-own", "access_token": "our-own"}
    url = put(school, "channel/whatsapp", account=claimed)["report_url"]
    messaged(clinic)
    phone.say("STOP")

    start = phone.message("text", {"body": "START"})
    service.http.post(url, **phone.meta.incoming(secret="our-own", messages=[start]))

    assert (words_for(clinic), words_for(school)) == (["STOP"], ["START"])
    assert len(opt_outs_of(clinic)) == 1
