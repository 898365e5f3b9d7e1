"""Delivery reports and look-ups."""

import time
from dataclasses import replace
from functools import partial

import pytest

from nuntius.database import transaction
from nuntius.sms import states
from nuntius.sms.reports.matching import Matcher
from nuntius.sms.states import Change
from tests.standins import Arkesel, Sailup, Twilio
from tests.support.marks import on_postgresql, on_sqlite
from tests.support.product import NUMBER, numbers
from tests.support.waiting import eventually, together


@pytest.fixture(
    params=[Arkesel, lambda: Arkesel(signed=True), Sailup, Twilio],
    ids=["arkesel", "arkesel-signed", "sailup", "twilio"],
)
def provider(request, service):
    with request.param() as provider:
        service.connect(provider)
        service.start_sending()
        yield provider
        provider.release()
        service.stop_sending()


def reports_are_dealt_with(service):
    return not service.sql("SELECT 1 FROM outbox WHERE lane LIKE 'sms-reports%'")


def last_report_at(service):
    return service.run("provider", "list")[0]["last_report_at"]


def test_a_forged_report_sets_nothing_and_a_true_one_does(service, school, provider):
    text = school.until(school.text(), "sent")
    [sent] = provider.received

    forged = service.report(provider, sent, "undelivered", forged=True)

    is_unsigned = provider.driver == "arkesel" and "webhook_secret" not in provider.credentials
    assert forged.status_code == (200 if is_unsigned else 401)
    eventually(lambda: reports_are_dealt_with(service))
    assert school.read(text)["state"] == "sent"

    assert service.report(provider, sent, "delivered").status_code == 200
    school.until(text, "delivered")
    assert last_report_at(service)


def test_a_report_that_beats_the_answer_is_applied_after_it(service, school, provider):
    provider.hold()
    text = school.text()
    [sent] = eventually(lambda: provider.received)

    assert service.report(provider, sent, "delivered").status_code == 200
    assert school.read(text)["state"] == "queued"
    provider.release()

    school.until(text, "delivered")


def test_a_report_settles_a_text_whose_answer_was_lost(service, school, provider):
    provider.reports_name_the_number = False
    provider.script("drop")
    text = school.until(school.text(), "unknown")

    service.report(provider, provider.received[0], "delivered")

    school.until(text, "delivered")
    assert [day["texts"] for day in school.get("usage")["days"]] == [1]


@on_postgresql
def test_a_late_answer_that_is_recorded_while_its_report_is_matched_loses_nothing(
    service, school, twilio, monkeypatch
):
    twilio.script("drop")
    service.start_sending()
    text = school.until(school.text(), "unknown")
    [sent], look = twilio.received, Matcher._unknown_texts

    def record_the_answer():
        with service.app.app_context(), transaction():
            states.apply([Change(text["public_id"], "sent", provider_id=sent.id)])

    def look_just_after_the_answer(matcher, report):
        together(record_the_answer)
        return look(matcher, report)

    monkeypatch.setattr(Matcher, "_unknown_texts", look_just_after_the_answer)
    service.report(twilio, sent, "delivered")

    eventually(lambda: reports_are_dealt_with(service))
    assert school.read(text)["state"] == "delivered"


def test_repeated_and_late_reports_change_nothing(service, school, twilio, receiver):
    school.listen(receiver, "message.changed")
    service.start_sending()
    text = school.until(school.text(), "sent")

    for outcome in ("delivered", "sent", "delivered", "undelivered", "failed"):
        assert service.report(twilio, twilio.received[0], outcome).status_code == 200
        assert school.read(text)["state"] == "delivered"

    eventually(lambda: not service.sql("SELECT 1 FROM outbox"))
    assert sorted(each.json["data"]["state"] for each in receiver.received) == ["delivered", "sent"]


def test_a_text_that_a_report_says_never_left_is_given_back_once(service, school, twilio):
    service.give_credit(school, 5)
    service.start_sending()
    text = school.until(school.text("a" * 200), "sent")
    assert school.credit() == 3

    answers = together(*[lambda: service.report(twilio, twilio.received[0], "failed")] * 6)

    assert [answer.status_code for answer in answers] == [200] * 6
    assert (school.read(text)["state"], school.credit()) == ("failed", 5)


def test_reports_that_come_together_each_settle_their_own_text(service, school, twilio):
    service.give_credit(school, 9)
    service.start_sending()
    batch = school.until(school.bulk(numbers(9)), "finished")
    outcomes = dict(zip(numbers(9), ["delivered", "undelivered", "failed"] * 3, strict=True))

    together(*(partial(service.report, twilio, it, outcomes[it.to]) for it in twilio.received * 2))

    assert {text["to"]: text["state"] for text in school.every("message")} == outcomes
    assert (school.read(batch)["counts"]["delivered"], school.credit()) == (3, 3)


def test_an_undelivered_text_stays_paid_for(service, school, sailup):
    service.give_credit(school, 5)
    service.start_sending()
    text = school.until(school.text(), "sent")

    service.report(sailup, sailup.received[0], "expired")

    assert (school.until(text, "undelivered")["reason"], school.credit()) == ("expired", 4)


def test_our_reference_picks_among_unknown_texts_to_one_number(service, school, twilio):
    twilio.script("drop", "drop")
    service.start_sending()
    older, newer = (school.until(school.text(), "unknown") for _ in range(2))

    service.report(twilio, twilio.received[1], "delivered")

    school.until(newer, "delivered")
    assert school.read(older)["state"] == "unknown"


def test_with_no_reference_the_oldest_recent_unknown_is_taken(service, school, sailup, later):
    sailup.script("drop", "drop", "drop")
    service.start_sending()
    stale = school.until(school.text(), "unknown")
    later(minutes=31)
    older, newer = (school.until(school.text(), "unknown") for _ in range(2))

    service.report(sailup, sailup.received[2], "delivered")

    school.until(older, "delivered")
    assert [school.read(text)["state"] for text in (stale, newer)] == ["unknown", "unknown"]


def test_an_early_report_is_not_taken_for_anothers_unknown_text(service, school, sailup):
    clinic = service.add_client("A clinic")
    sailup.script("drop")
    service.start_sending()
    in_doubt = school.until(school.text(to=NUMBER), "unknown")
    sailup.hold()
    in_flight = clinic.text(to=NUMBER)
    eventually(lambda: len(sailup.received) == 2)

    service.report(sailup, sailup.received[1], "delivered")
    eventually(lambda: service.sql("SELECT 1 FROM outbox WHERE attempts > 1"))
    sailup.release()

    clinic.until(in_flight, "delivered")
    assert school.read(in_doubt)["state"] == "unknown"


def test_a_report_that_matches_nothing_is_shown_to_staff(service, school, sailup):
    service.start_sending()
    text = school.until(school.text(), "sent")

    service.report(sailup, replace(sailup.received[0], id="someone-elses"), "delivered")

    eventually(lambda: reports_are_dealt_with(service))
    assert [each["provider_id"] for each in service.run("unmatched")] == ["someone-elses"]
    assert school.read(text)["state"] == "sent"


def test_a_made_up_arkesel_callback_leaves_no_trace(service, school, arkesel):
    arkesel.script("drop")
    service.start_sending()
    text = school.until(school.text(), "unknown")

    query = {"sms_id": "made-up", "status": "DELIVERED", "ref": text["public_id"]}
    assert service.http.get("/v1/notify/report/arkesel", params=query).status_code == 200

    eventually(lambda: reports_are_dealt_with(service))
    assert school.read(text)["state"] == "unknown"
    assert (service.sql("SELECT 1 FROM sms_reports"), last_report_at(service)) == ([], None)


def test_reports_are_refused_for_a_provider_that_is_not_connected(service):
    assert service.http.post("/v1/notify/report/sailup", json={}).status_code == 401
    assert service.http.post("/v1/notify/report/nobody", json={}).status_code == 404


def test_reports_past_the_rate_are_told_to_come_back(service, school, twilio):
    service.set("notify.reports_per_minute", 2)
    service.start_sending()
    school.until(school.text(), "sent")

    answers = [service.report(twilio, twilio.received[0], "sent") for _ in range(3)]

    assert [answer.status_code for answer in answers] == [200, 200, 429]


def test_a_missing_report_is_looked_up_after_five_minutes(service, school, provider, later):
    text = school.until(school.text(), "sent")
    service.stop_sending()
    provider.set_status(provider.received[0].id, "delivered")
    later(minutes=4)
    service.run("check")
    assert provider.look_ups == []

    later(minutes=2)
    service.run("check")

    assert school.read(text)["state"] == "delivered"
    assert last_report_at(service) is None


def test_look_ups_run_by_themselves_and_end_after_three_days(service, school, twilio, later):
    service.start_sending()
    text = school.until(school.text(), "sent")
    later(minutes=11)
    eventually(lambda: twilio.look_ups)
    service.stop_sending()

    later(days=3)
    assert service.run("check")["looked_up"] == 1
    later(days=1)
    assert service.run("check")["looked_up"] == 0
    assert school.read(text)["state"] == "sent"


@on_sqlite
def test_look_ups_go_no_faster_than_the_providers_pace(service, school, arkesel):
    service.start_sending()
    school.until(school.bulk(numbers(6)), "finished")
    service.connect(arkesel, per_second=5)
    started = time.monotonic()

    for sent in arkesel.received:
        service.report(arkesel, sent, "delivered")

    eventually(lambda: len(arkesel.look_ups) == 6)
    assert time.monotonic() - started >= 1
