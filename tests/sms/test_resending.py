from tests.support.product import created
from tests.support.waiting import together


def test_staff_resend_a_failed_text_once_at_the_companys_cost(service, school, twilio):
    service.give_credit(school, 1)
    twilio.script("refuse")
    service.start_sending()
    failed = school.until(school.text("Hello", reference="pupil-7"), "failed")
    service.set("notify.texts_limit", 0)

    copy = service.run("resend", failed["public_id"])

    assert (copy["resend_of"], copy["resent_by"][:8]) == (failed["public_id"], "command:")
    sent = school.until(copy, "sent")
    assert (sent["text"], sent["reference"], sent["paid_from"]) == ("Hello", "pupil-7", None)
    assert (school.credit(), len(twilio.received)) == (1, 1)
    assert copy["public_id"] in service.refusal("resend", failed["public_id"])
    assert "no need" in service.refusal("resend", copy["public_id"])


def test_an_unknown_text_is_resent_only_after_a_warning(service, school, twilio):
    twilio.script("drop")
    service.start_sending()
    text = school.until(school.text(), "unknown")

    assert "twice" in service.refusal("resend", text["public_id"])
    school.until(service.run("resend", text["public_id"], "--may-arrive-twice"), "sent")


def test_a_text_that_held_a_secret_is_never_resent(service, school):
    code = created(school.try_code())
    school.cancel(code)

    assert "secret" in service.refusal("resend", code["public_id"])


def test_racing_retries_give_a_text_one_successor(service, school, twilio):
    twilio.always("refuse")
    service.start_sending()
    batch = school.until(school.bulk(["0244123456", "0201234567"]), "finished")
    service.stop_sending()

    answers = together(*[lambda: school.post(f"{school.path_of(batch)}/retry")] * 5)

    assert sorted(answer.status_code for answer in answers) == [201, 409, 409, 409, 409]
    assert len(school.every("message", state="queued")) == 2
