"""Replies and opt-outs on each text provider's own wire."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.product import NUMBER
from tests.support.recipients import link_in
from tests.support.replies import (
    OWN,
    SHARED,
    confirmations,
    opt_outs_of,
    send_all,
    texted,
    words_for,
)
from tests.support.waiting import eventually

BY_PROVIDER = ("sms", None, "provider")


@pytest.fixture
def to_twilio(service, twilio, school):
    service.run("number", "add", "twilio", OWN, "--client", school.organisation)
    url = f"{service.url}/v1/notify/report/twilio"
    return lambda words, **more: service.http.send(twilio.incoming(url, NUMBER, OWN, words, **more))


@pytest.fixture
def to_africastalking(service, africastalking):
    service.run("number", "add", "africastalking", SHARED)
    [account] = service.run("provider", "list")
    address = service.run("provider", "connect", account["name"])["callback_url"]
    return lambda url=address, **form: service.http.post(url, data=form)


def test_twilios_is_checked_and_taken_once(service, school, to_twilio, caplog):
    assert to_twilio("STOP", forged=True).status_code == 401
    assert to_twilio("STOP" + " " * 70_000).status_code == 413
    to_twilio("STOP" + " " * 5_000)
    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(lambda _: to_twilio("Hel\0lo", MessageSid="SM1"), range(4)))
    to_twilio("Hel\0lo", NumMedia="1")

    assert {(it.text, it.headers["content-type"][:8]) for it in answers} == {
        ("<Response/>", "text/xml")
    }
    kept = [(it["text"], it["content"]) for it in school.every("reply")]
    assert kept == [("Hel\ufffdlo", "media"), ("Hel\ufffdlo", "text")]
    assert opt_outs_of(school) == []
    assert "Hel" not in caplog.text


def test_nuntius_confirms_only_what_twilio_has_not(service, school, to_twilio):
    for words, more in [("stop", {}), ("Gyae", {"OptOutType": "STOP"})]:
        to_twilio(words, **more)
        assert len(opt_outs_of(school)) == 1
        to_twilio("YES", OptOutType="START")
        assert opt_outs_of(school) == []
    assert confirmations(service) == []

    to_twilio("please stop")
    send_all(service)

    assert confirmations(service) == [(NUMBER, OWN, "sent")]


def test_twilios_21610_is_an_opt_out_that_start_undoes(service, twilio, school, to_twilio):
    service.give_credit(school, 5)
    twilio.opted_out.add(NUMBER)

    text = school.read(texted(school))

    assert (text["state"], text["reason"], school.credit()) == ("failed", "opted_out", 5)
    assert opt_outs_of(school) == [BY_PROVIDER]
    to_twilio("START")
    assert opt_outs_of(school) == []


def test_it_may_come_in_a_report(service, twilio, school):
    service.give_credit(school, 5)
    text = texted(school, replies=False)

    service.report(twilio, twilio.received[0], "opted_out")

    assert (school.read(text)["reason"], school.credit()) == ("opted_out", 5)
    assert opt_outs_of(school) == [BY_PROVIDER]


def test_africas_talkings_needs_the_secret_and_is_taken_once(service, school, to_africastalking):
    texted(school)
    form = {"id": "a1", "from": NUMBER, "to": SHARED, "text": "Noted"}

    bare = f"{service.url}/v1/notify/report/africastalking"
    assert to_africastalking(bare, **form | {"id": "a0"}).status_code == 401
    assert to_africastalking(**form | {"id": ""}).status_code == 422
    assert [to_africastalking(**form).status_code for _ in range(2)] == [200, 200]

    assert words_for(school) == ["Noted"]


def test_its_opt_out_is_for_those_who_texted_under_that_name(
    service, school, clinic, to_africastalking
):
    texted(school, replies=False)
    texted(clinic)

    assert to_africastalking(senderId="Acme", phoneNumber=NUMBER).status_code == 200

    assert (opt_outs_of(school), opt_outs_of(clinic)) == ([BY_PROVIDER], [])
    assert (service.run("replies"), confirmations(service)) == ([], [])


@pytest.mark.parametrize(("code", "kept"), [(406, [BY_PROVIDER]), (409, [])])
def test_only_its_blacklist_is_an_opt_out(service, africastalking, school, code, kept):
    africastalking.turned_away[NUMBER] = code, "Refused"

    texted(school, replies=False)

    assert opt_outs_of(school) == kept


def test_half_a_reply_is_no_stop_even_when_staff_assign_it(service, smsc, school):
    service.start_sending()
    [sent] = smsc.reply(NUMBER, "Stop", " by at noon", order=[1])
    eventually(lambda: sent.statuses == [0])

    service.run("reply", "assign", service.run("replies")[0]["public_id"], school.organisation)

    assert (words_for(school), opt_outs_of(school)) == (["Stop…"], [])


def test_an_smsc_may_give_national_numbers_and_parts(service, smsc, school):
    service.run("number", "add", "smpp", OWN, "--client", school.organisation)
    service.start_sending()

    def deliver(sent):
        eventually(lambda: all(each.statuses == [0] for each in sent))

    national = {"source_addr": "0244123456", "source_addr_ton": 2, "destination_addr": "0302000111"}
    deliver([smsc.deliver(b"Hello", **national)])
    to = {"to": OWN[1:]}
    deliver(smsc.reply(NUMBER, "Stop", " by at noon", order=[1], **to))
    assert (words_for(school), opt_outs_of(school)) == (["Hello"], [])
    deliver(smsc.reply(NUMBER, "Stop", " by at noon", order=[2, 1, 2], **to))
    assert (words_for(school), opt_outs_of(school)) == (["Hello", "Stop by at noon"], [])

    deliver([smsc.deliver(b"STOP", **national)])

    assert opt_outs_of(school) == [("sms", None, "reply")]
    eventually(lambda: confirmations(service) == [(NUMBER, OWN, "sent")])


def test_the_same_words_again_are_no_repeat_once_something_has_happened(service, smsc, school):
    service.run("number", "add", "smpp", OWN, "--client", school.organisation)
    service.start_sending()

    def say(words):
        [sent] = smsc.reply(NUMBER, words, to=OWN[1:])
        eventually(lambda: sent.statuses == [0])

    def ask(words):
        text = school.text(words, replies=True)
        eventually(lambda: school.read(text)["state"] != "queued")
        return school.read(text)["text"]

    for child in ("Ama", "Kofi"):
        link = link_in(ask(f"Is {child} coming? {{preferences_url}}"))
        say("Yes")
        say("Yes")
    assert words_for(school) == ["Yes", "Yes"]

    say("STOP")
    service.http.post(link, data={"resume": "@all:sms"})
    assert opt_outs_of(school) == []
    say("STOP")
    assert opt_outs_of(school) == [("sms", None, "reply")]


def test_a_start_that_africas_talking_retries_does_not_undo_a_later_stop(school, to_africastalking):
    texted(school)
    between = {"from": NUMBER, "to": SHARED}

    to_africastalking(id="a2", text="STOP", date="2026-03-19T08:35:00.445Z", **between)
    to_africastalking(id="a1", text="START", date="2026-03-19 08:34:18", **between)
    assert len(opt_outs_of(school)) == 1

    for date in ("0001-01-01T00:00:00+14:00", "9999-12-31T23:59:59-14:00", "soon"):
        assert to_africastalking(id=date, text="START", date=date, **between).status_code == 200
    assert opt_outs_of(school) == []


def test_an_opt_out_for_no_number_is_not_kept(service, school, to_africastalking):
    service.run("sender", "africastalking", "Odumase", "--client", school.organisation)

    to_africastalking(senderId="Odumase", phoneNumber="=anonymous")

    assert opt_outs_of(school) == []
