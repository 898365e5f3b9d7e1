from tests.support import notifications
from tests.support.marks import on_sqlite
from tests.support.product import NUMBER, created, numbers
from tests.support.staff import problems_of, signed_in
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


def test_resend_and_retry_leave_out_whom_a_first_try_would(service, school, twilio):
    admin = signed_in(service)
    service.give_credit(school, 10)
    twilio.always("refuse")
    blocked, erased, wanted = numbers(3)
    service.start_sending()
    batch = school.until(school.bulk([blocked, erased, "+2348031234567", wanted]), "finished")
    service.stop_sending()
    texts = school.every(f"{school.path_of(batch)}/message")
    service.run("block", "add", blocked)
    service.run("erase", erased)
    service.set("notify.countries", "GH")
    page = f"bulk/{batch['public_id']}/retry"

    quote = admin.read(page)

    assert "A new send of 1 text" in quote
    assert "It costs Odumase Hill School 1 credit" in quote
    for text, why in zip(texts, ["block list", "erased", "NG are not allowed"], strict=False):
        assert why in quote
        assert why in service.refusal("resend", text["public_id"])
        assert why in admin.read(f"message/{text['public_id']}")

    def both_say(why):
        assert why in service.refusal("resend", texts[3]["public_id"])
        assert why in problems_of(admin.submit(page))[0]

    service.set("notify.suspended", "true", school)
    both_say("suspended")
    service.set("notify.suspended", "false", school)
    admin.do(f"client/{school.organisation}/subscription/school/end")
    both_say("no longer subscribes")
    service.subscribe(school.organisation, "school")

    again = created(school.post(f"{school.path_of(batch)}/retry"))
    assert (again["counts"]["total"], school.credit()) == (1, 9)
    assert again["left_out"] == {"blocked": 1, "erased": 1, "number_refused": 1}
    assert "block list" in school.post(f"{school.path_of(batch)}/retry").json()["detail"]


def test_resending_a_text_that_was_turned_down_charges_it_as_a_first_try(service, school):
    service.set("notify.charge_texts", "true")
    resend = ("resend", school.try_text().json()["public_id"])

    assert "credit left is 0" in service.refusal(*resend)
    service.give_credit(school, 2)
    service.set("notify.texts_limit", 0)
    assert "monthly limit" in service.refusal(*resend)
    service.set("notify.texts_limit", 1)

    assert (school.read(service.run(*resend))["paid_from"], school.credit()) == ("credit", 1)


@on_sqlite
def test_a_notifications_text_goes_again_only_while_it_still_holds(service, school, twilio):
    twilio.script("drop")
    notifications.put(school, "person/7", phone=NUMBER)
    notifications.finished(school, notifications.notify(school, ["7"], ["sms"]))
    service.stop_sending()
    [text] = school.every("message")
    copy = service.run("resend", text["public_id"], "--may-arrive-twice")

    notifications.put(school, "person/7", muted=["sms"])
    service.start_sending()

    assert "muted" in school.until(copy, "failed")["detail"]
    assert "muted" in service.refusal("resend", copy["public_id"])
    assert twilio.requests == 1
