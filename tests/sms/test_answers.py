"""A provider's four answers, and resting one that is sick."""

import time

import pytest

from tests.standins import Arkesel, Sailup, Twilio
from tests.support.product import NUMBER, numbers
from tests.support.waiting import eventually


def health(service, driver):
    return next(each for each in service.run("provider", "list") if each["driver"] == driver)


def attempts(service):
    """Of the texts that have been put back to wait."""
    put_back = (
        "SELECT sum(attempts + deferrals) FROM outbox WHERE lane = 'sms' AND claim_token IS NULL"
    )
    return service.sql(put_back)[0][0]


@pytest.mark.parametrize("behaviour", ["drop", "error"])
def test_a_lost_answer_is_unknown_and_never_sent_again(service, school, twilio, later, behaviour):
    service.give_credit(school, 5)
    twilio.script(behaviour)
    service.start_sending()
    lost = school.until(school.text("Lost"), "unknown")

    later(days=4)
    service.run("check")
    school.until(school.text("Next"), "sent")

    assert [sent.body for sent in twilio.received] == ["Lost", "Next"]
    assert school.read(lost)["state"] == "unknown"
    assert school.credit() == 3


def test_a_refused_text_fails_with_the_providers_words(service, school, twilio):
    service.give_credit(school, 5)
    twilio.script("refuse")
    service.start_sending()

    refused = school.until(school.text("Hello"), "failed")

    assert refused["reason"] == "refused"
    assert "Cannot send: Hello" in refused["detail"]
    assert school.credit() == 5


def test_a_refused_connection_is_retried_and_arrives_once(service, school, twilio):
    twilio.stop()
    service.start_sending()
    text = school.text()
    eventually(lambda: health(service, "twilio")["resting_since"])
    assert school.read(text)["state"] == "queued"

    twilio.start()

    school.until(text, "sent")
    assert len(twilio.received) == 1
    assert health(service, "twilio")["resting_since"] is None


def test_a_fault_in_our_account_holds_the_text_until_it_is_mended(service, school, twilio):
    service.run("provider", "connect", "twilio", "--set", "auth_token=wrong")
    service.start_sending()
    text = school.text()
    assert "401" in eventually(lambda: health(service, "twilio")["last_error"])

    service.connect(twilio)

    school.until(text, "sent")
    assert len(twilio.received) == 1


def test_a_429_slows_the_pace_and_rests_nobody(service, school, twilio):
    twilio.script("throttle")
    service.start_sending()
    throttled = school.text("First")
    eventually(lambda: attempts(service))
    assert health(service, "twilio")["resting_since"] is None

    school.until(throttled, "sent")
    assert [sent.body for sent in twilio.received] == ["First"]


def test_after_an_hour_out_of_reach_a_text_fails_and_is_given_back(service, school, twilio, later):
    service.give_credit(school, 5)
    twilio.stop()
    service.start_sending()
    text = school.text()
    eventually(lambda: attempts(service))

    later(minutes=59)
    service.run("check")
    assert school.read(text)["state"] == "queued"
    later(minutes=2)

    assert school.until(text, "failed")["reason"] == "unreachable"
    assert school.credit() == 5


def test_five_unknowns_rest_a_provider_and_one_text_tests_it(service, school, twilio, later):
    service.connect(twilio, "--in-flight", 1)
    twilio.always("error")
    batch = school.bulk(numbers(20))
    service.start_sending()
    eventually(lambda: health(service, "twilio")["resting_since"])
    eventually(lambda: school.read(batch)["counts"]["unknown"] == 6)  # the first test
    service.stop_sending()
    assert school.read(batch)["counts"]["queued"] == 14

    twilio.always("accept")
    later(minutes=1)
    service.start_sending()

    assert school.until(batch, "finished")["counts"]["sent"] == 14
    assert sorted(sent.to for sent in twilio.received) == numbers(20)


def test_a_text_that_alone_cannot_be_sent_holds_up_no_others(service, school):
    service.run("provider", "connect", "log")
    service.run("sender", "log", "Acme")
    service.start_sending()
    stuck = school.text(to="+233509990002")
    eventually(lambda: health(service, "log")["resting_since"])

    school.until(school.bulk(numbers(3)), "finished")
    assert school.read(stuck)["state"] == "queued"


def test_a_pause_holds_texts_for_longer_than_their_hour(service, school, twilio, later):
    service.run("provider", "pause", "twilio")
    text = school.text()
    service.start_sending()

    later(hours=3)
    assert service.run("check")["ended"] == 0
    assert twilio.requests == 0

    service.run("provider", "resume", "twilio")
    school.until(text, "sent")


def test_a_text_still_waiting_an_hour_after_it_was_due_is_ended(service, school, twilio, later):
    service.give_credit(school, 5)
    text = school.text()
    later(minutes=61)

    assert service.run("check")["ended"] == 1
    assert school.read(text)["reason"] == "too_late"
    assert school.credit() == 5


def test_the_provider_in_use_is_the_one_at_the_moment_of_sending(service, school, twilio):
    text = school.text()
    with Sailup() as sailup:
        service.connect(sailup, sender="Other")
        assert health(service, "sailup")["role"] is None
        service.run("provider", "use", "sailup")
        service.start_sending()

        school.until(text, "sent")
    assert [(sent.to, sent.sender) for sent in sailup.received] == [(NUMBER, "Other")]
    assert twilio.requests == 0


class TestStandby:
    @pytest.fixture
    def standby(self, service, twilio):
        with Arkesel() as standby:
            service.connect(standby, sender=None)
            service.run("provider", "standby", "arkesel")
            yield standby
            service.stop_sending()

    def test_it_takes_only_what_the_first_certainly_did_not(self, service, school, twilio, standby):
        service.run("sender", "arkesel", "Backup")
        service.start_sending()
        twilio.script("drop")
        school.until(school.text("In doubt"), "unknown")
        twilio.stop()

        school.until(school.text("Not taken"), "sent")
        school.until(school.bulk(numbers(5), "Bulk"), "finished")

        assert [(sent.sender, sent.body) for sent in standby.received] == [
            ("Backup", "Not taken"),
            *[("Backup", "Bulk")] * 5,
        ]
        assert school.get("sender")["sends_as"] == "Backup"

    def test_it_leaves_texts_that_it_has_no_name_for(self, service, school, twilio, standby):
        clinic = service.add_client("A clinic")
        service.run("sender", "arkesel", "Clinic", "--client", clinic.organisation)
        twilio.stop()
        service.start_sending()
        text, batch = school.text(), school.bulk(numbers(3))
        clinic.until(clinic.text(), "sent")
        assert (school.read(text)["state"], school.read(batch)["counts"]["queued"]) == ("queued", 3)

        twilio.start()
        service.run("provider", "resume", "twilio")

        school.until(text, "sent")
        assert school.until(batch, "finished")["counts"]["sent"] == 3
        assert [sent.sender for sent in standby.received] == ["Clinic"]

    def test_it_is_idle_while_the_first_is_well_or_paused(self, service, school, twilio, standby):
        service.run("sender", "arkesel", "Backup")
        service.start_sending()
        school.until(school.text(), "sent")
        service.run("provider", "pause", "twilio")
        school.text()
        time.sleep(0.5)

        assert (len(twilio.received), standby.requests) == (1, 0)


def test_a_driver_that_raises_leaves_the_text_unknown(service, school, twilio, monkeypatch):
    def send(self, text):
        raise RuntimeError(text.body)

    with monkeypatch.context() as patch:
        patch.setattr("nuntius.providers.sms.twilio.Twilio.send", send)
        service.start_sending()
        school.until(school.text(), "unknown")

    school.until(school.text(), "sent")


def test_a_driver_that_cannot_be_imported_is_a_provider_out_of_reach(
    service, school, twilio, install
):
    install("nuntius.text_drivers", acme="acme_nuntius_is_missing:Acme")
    service.sql("UPDATE provider_accounts SET driver = 'acme'")
    service.start_sending()
    school.text()

    eventually(lambda: "cannot be imported" in str(health(service, "acme")))
    assert not twilio.received


def test_check_notes_each_providers_balance(service):
    with Twilio() as twilio, Sailup() as down:
        service.connect(twilio)
        service.connect(down)
        down.stop()
        service.run("check")

    assert health(service, "twilio")["balance_unit"] == "USD"
    assert health(service, "sailup")["balance"] is None


def test_lost_answers_rest_a_provider_though_every_text_was_tried_before(service, school, twilio):
    service.connect(twilio, "--in-flight", 1)
    twilio.always("error")
    batch = school.bulk(numbers(30))
    service.sql("UPDATE outbox SET deferrals = 1")  # as a run of 429s leaves them
    service.start_sending()

    eventually(lambda: health(service, "twilio")["resting_since"])

    assert school.read(batch)["counts"]["queued"] > 20


def test_a_text_that_does_not_go_is_no_test_of_a_resting_provider(service, school, twilio):
    service.connect(twilio, "--in-flight", 1)
    twilio.script("bad_key")
    *_, last = [school.text(to=number) for number in numbers(10)]
    for blocked in numbers(8, 1):  # were each a test, the rests would add up to many minutes
        service.run("block", "add", blocked)
    service.start_sending()

    school.until(last, "sent")


def test_a_provider_that_only_throttles_is_rested_in_the_end(service, school, twilio, later):
    twilio.always("throttle")
    service.start_sending()
    school.text()
    eventually(lambda: attempts(service))
    later(minutes=3)

    school.text()

    eventually(lambda: health(service, "twilio")["resting_since"])


def test_a_text_that_stays_set_aside_fails_in_the_end(service, school, twilio, later):
    service.give_credit(school, 1)
    batch = school.bulk(numbers(1))
    service.sql(
        "UPDATE outbox SET secret = :it", it=service.app.extensions["vault"].seal("damaged")
    )
    service.start_sending()
    eventually(lambda: service.run("set-aside", "list"))
    service.stop_sending()
    later(minutes=61)

    assert service.run("check")["ended"] == 1
    assert (school.read(batch)["counts"]["failed"], school.credit()) == (1, 1)
