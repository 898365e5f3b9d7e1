from datetime import UTC, datetime, timedelta
from unittest.mock import ANY

import pytest

from nuntius.providers.sms.log import NUMBERS
from tests.support.product import NUMBER, created, errors_of
from tests.support.waiting import eventually


def in_time(**time):
    return (datetime.now(UTC) + timedelta(**time)).isoformat()


def test_a_text_is_accepted_sent_and_reported(service, school, twilio):
    service.run("template", "set", "fees", "Dear parent, {pupil} owes GHS {amount}.")
    values = {"pupil": "Ama {amount}", "amount": 450}
    body = {"to": "024 412 3456", "template": "fees", "values": values, "reference": "pupil-7"}

    text = created(school.post("sms", body))

    assert text == {
        "public_id": ANY,
        "state": "queued",
        "reason": None,
        "detail": None,
        "to": NUMBER,
        "text": "Dear parent, Ama {amount} owes GHS 450.",
        "template": "fees",
        "template_version": 1,
        "own_template": False,
        "segments": 1,
        "credits": 1,
        "paid_from": None,
        "waived": False,
        "reference": "pupil-7",
        "created_at": ANY,
        "kind": "transactional",
        "replies": False,
        "send_at": text["created_at"],
        "leaves_at": None,
        "waiting_for": "turn",
    }
    assert school.read(text) == text
    service.start_sending()
    school.until(text, "sent")
    [sent] = twilio.received
    assert (sent.to, sent.sender, sent.body) == (NUMBER, "Acme", text["text"])
    assert service.report(twilio, sent, "delivered").status_code == 200
    assert school.read(text) == text | {"state": "delivered", "waiting_for": None}


def test_the_log_driver_has_a_number_for_each_outcome(service, school):
    service.run("provider", "connect", "log")
    service.run("sender", "log", "Acme")
    expected = {
        NUMBER: ("delivered", None),
        NUMBERS["refused"]: ("failed", "refused"),
        NUMBERS["unknown"]: ("unknown", "no_answer"),
        NUMBERS["undelivered"]: ("undelivered", "not_delivered"),
        NUMBERS["expired"]: ("undelivered", "expired"),
        NUMBERS["failed"]: ("failed", "refused"),
        NUMBERS["unreported"]: ("sent", None),
    }
    service.start_sending()

    for to, (state, reason) in expected.items():
        assert school.until(school.text(to=to), state)["reason"] == reason


def test_bad_input_names_its_place_and_keeps_nothing(service, school):
    service.run("template", "set", "fees", "{pupil} owes {amount}")
    own = {"to": NUMBER, "text": "Hello", "title": "A test"}
    fees = {"to": NUMBER, "template": "fees"}
    cases = [
        (own | {"to": "0244123456 / 0201234567"}, ["to"]),
        (own | {"to": None}, ["to"]),
        (own | {"sendat": in_time(days=1)}, ["sendat"]),
        (own | {"send_at": "2031-01-15T08:00:00"}, ["send_at"]),
        (own | {"send_at": "2031"}, ["send_at"]),
        (own | {"send_at": 1900000000}, ["send_at"]),
        (own | {"send_at": in_time(days=-365)}, ["send_at"]),
        (own | {"send_at": "9999-12-31T23:59:59-12:00"}, ["send_at"]),
        (own | {"send_at": "0001-01-01T00:00:00+12:00"}, ["send_at"]),
        (own | {"text": " \n"}, ["text"]),
        (own | {"text": "a\x00b"}, ["text"]),
        (own | {"text": "a" * 1531}, ["text"]),
        (own | {"title": None}, ["title"]),
        (own | {"reference": "a\nb"}, ["reference"]),
        (own | {"values": {"pupil": "Ama"}}, ["values"]),
        (own | {"template": "fees"}, ["template"]),
        ({"to": NUMBER}, ["template"]),
        (fees | {"template": "fess"}, ["template"]),
        (fees | {"to": "024"}, ["to", "values.pupil", "values.amount"]),
        (fees | {"values": {"pupil": "Ama", "amount": None}}, ["values.amount"]),
        (fees | {"values": {"pupil": ["Ama"], "amount": "1"}}, ["values.pupil"]),
        (fees | {"values": {"pupil": "a" * 9000, "amount": "a" * 9000}}, ["values"]),
    ]

    assert [list(errors_of(school.post("sms", body))) for body, _ in cases] == [
        places for _, places in cases
    ]
    assert school.every("message") == []


def test_ten_segments_is_the_most(school):
    assert school.text("a" * 1530)["segments"] == 10
    assert errors_of(school.try_text("a" * 1531)) == {
        "text": ["The text takes 11 segments, and 10 is the most."]
    }


def test_own_wording_needs_the_permission(service, school):
    service.run("finished-text", school.server, "--off")

    assert school.try_text().status_code == 403
    assert school.try_bulk([NUMBER]).status_code == 403
    assert school.try_code().status_code == 201


def test_settings_narrow_the_numbers_that_are_taken(service, school):
    assert school.text(to=233244123456)["to"] == NUMBER

    service.set("notify.countries", "gh, KE", school)
    assert "NG" in errors_of(school.try_text(to="+2348031234567"))["to"][0]
    assert school.text(to="+254712345678")["to"] == "+254712345678"

    service.set("notify.strict_numbers", "true", school)
    assert list(errors_of(school.try_text(to="0244123456"))) == ["to"]
    assert school.text(to=NUMBER)["to"] == NUMBER


def test_a_scheduled_text_waits_for_its_time(service, school, twilio, later):
    scheduled = school.text("Later", send_at=in_time(hours=3))
    service.start_sending()
    school.until(school.text("Now"), "sent")
    assert [sent.body for sent in twilio.received] == ["Now"]

    later(hours=3)

    school.until(scheduled, "sent")


def test_a_text_can_be_cancelled_only_while_it_waits(service, school, twilio):
    service.give_credit(school, 5)
    waiting = school.text(send_at=in_time(hours=3))
    for _ in range(2):
        cancelled = school.cancel(waiting).json()
        assert (cancelled["state"], cancelled["reason"]) == ("failed", "cancelled")
    assert school.credit() == 5

    twilio.hold()
    service.start_sending()
    in_flight = school.text()
    eventually(lambda: twilio.received)
    assert school.cancel(in_flight).status_code == 409
    twilio.release()
    school.until(in_flight, "sent")
    assert school.credit() == 4


def test_with_no_provider_a_text_fails_and_is_given_back(service, school):
    service.give_credit(school, 1)
    service.start_sending()

    assert school.until(school.text(), "failed")["reason"] == "no_provider"
    assert school.credit() == 1


def test_a_suspended_client_is_refused_and_its_texts_are_held(service, school, twilio, later):
    clinic = service.add_client("A clinic")
    held, held_bulk = school.text("Held"), school.bulk([NUMBER], "Held too")
    service.set("notify.suspended", "true", school)

    for refused in (school.try_text(), school.try_code(), school.try_bulk([NUMBER])):
        assert (refused.status_code, refused.json()["reason"]) == (422, "suspended")
    later(hours=2)
    service.run("check")
    service.start_sending()
    clinic.until(clinic.text("Another's"), "sent")
    assert [sent.body for sent in twilio.received] == ["Another's"]

    service.set("notify.suspended", "false", school)
    school.until(held, "sent")
    school.until(held_bulk, "finished")


@pytest.mark.parametrize("outcome", ["delivered", "undelivered", "failed"])
def test_usage_counts_the_texts_that_left(service, school, twilio, outcome):
    twilio.script("accept", "refuse", "drop")
    service.start_sending()
    for state in ("sent", "failed", "unknown"):
        school.until(school.text("a" * 161), state)

    def used():
        return [(day["texts"], day["segments"]) for day in school.get("usage")["days"]]

    assert used() == [(1, 2)]
    service.report(twilio, twilio.received[0], outcome)
    assert used() == [(0, 0) if outcome == "failed" else (1, 2)]
    assert school.get("usage", month="2020-12")["days"] == []


def test_texts_can_be_found_by_reference(school):
    wanted = [school.text(reference="pupil-7"), school.text(reference="pupil-7")]
    school.text(reference="pupil-70")

    assert school.every("message", reference="pupil-7") == wanted[::-1]


def test_one_organisations_many_single_texts_do_not_hold_up_anothers(service, school, twilio):
    service.connect(twilio, "--in-flight", 1)
    clinic = service.add_client("A clinic")
    for n in range(6):
        school.text(f"School {n}")
    clinic.text("Clinic")
    service.start_sending()

    eventually(lambda: len(twilio.received) == 7)

    assert [sent.body for sent in twilio.received[:3]] == ["School 0", "Clinic", "School 1"]


def test_renaming_a_secret_token_must_say_what_is_secret_now(service):
    service.run("template", "set", "pin", "Your PIN is {pin}", "--secret", "pin")

    assert "{pin} may have been renamed" in service.refusal("template", "set", "pin", "PIN: {PIN}")
    assert service.run("template", "set", "pin", "PIN: {pin} {n}")["secret_tokens"] == ["pin"]
