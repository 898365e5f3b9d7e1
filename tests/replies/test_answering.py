"""Replying to a reminder by text."""

import pytest

from tests.support.appointments import DAY, START
from tests.support.product import NUMBER
from tests.support.replies import OWN, opt_outs_of, reply, texted


def remind(diary):
    diary.remind("sms", [4320], enabled=True)
    diary.book()
    diary.queued_at(START - 3 * DAY)
    diary.send()


@pytest.fixture
def reminded(log, diary):
    remind(diary)


def test_the_last_answer_stands_and_cancel_is_not_a_stop(service, clinic, diary, reminded):
    assert reply(service, "Yes, thank you")["meaning"] == "confirmed"
    assert reply(service, "I may be late, is 2 ok?")["meaning"] is None
    assert diary.answer() == ("confirmed", "reply")

    reply(service, "CANCEL")

    assert (diary.answer(), opt_outs_of(clinic)) == (("cancelled", "reply"), [])


def test_it_answers_only_the_latest_text(service, clinic, diary, reminded):
    texted(clinic, "How did we do, from 1 to 5?", replies=False)

    assert (reply(service, "2")["meaning"], diary.answer()) == (None, None)


def test_it_answers_nothing_if_it_could_be_anothers(service, school, diary, reminded):
    texted(school, "Is Kofi coming? 1 or 2", replies=False)

    assert (reply(service, "2")["client"], diary.answer()) == (None, None)


def test_a_reminder_goes_from_the_clinics_own_number_where_twilio_takes_cancel_as_both(
    service, twilio, clinic, diary
):
    service.run("number", "add", "twilio", OWN, "--client", clinic.organisation)
    remind(diary)

    url = f"{service.url}/v1/notify/report/twilio"
    service.http.send(twilio.incoming(url, NUMBER, OWN, "Cancel"))

    assert {sent.sender for sent in twilio.received} == {OWN}
    assert (diary.answer(), len(opt_outs_of(clinic))) == (("cancelled", "reply"), 1)
