"""Africa's Talking end to end. Its reports are believed for the secret in their address."""

import re

import pytest

from tests.standins import AfricasTalking
from tests.support.marks import on_sqlite
from tests.support.product import numbers
from tests.support.staff import signed_in, words_of
from tests.support.trials import calling_back, tried
from tests.support.waiting import eventually


@pytest.fixture
def provider(service, africastalking):
    africastalking.callback_url = address(service)
    return africastalking


def address(service, *options):
    return service.run("provider", "connect", "africastalking", *options)["callback_url"]


def secret_in(url):
    return re.fullmatch(r".*/v1/notify/report/[\w-]+\?key=([0-9a-f]{48})", url)[1]


def test_a_list_goes_in_groups_and_each_text_has_its_report_and_cost(service, school, provider):
    service.give_credit(school, 10)
    service.connect(provider, "--group-size", 10)
    provider.turned_away[numbers(4)[3]] = 406, "UserInBlacklist"
    batch = school.bulk(numbers(4))
    service.start_sending()
    school.until(batch, "finished")

    for sent, outcome in zip(provider.received, ("delivered", "undelivered", "sent"), strict=True):
        assert service.report(provider, sent, outcome).status_code == 200

    texts = school.every(f"{school.path_of(batch)}/message")
    assert [text["state"] for text in texts] == ["delivered", "undelivered", "sent", "failed"]
    assert "UserIsInactive" in texts[1]["detail"]
    assert (provider.requests, school.credit()) == (1, 7)
    costs = service.sql("SELECT cost FROM messages WHERE cost_currency = 'GHS'")
    assert costs == [(40_000,)] * 3


@on_sqlite
def test_a_report_settles_a_text_whose_answer_was_lost(service, school, provider):
    provider.script("drop")
    service.start_sending()
    text = school.until(school.text(), "unknown")

    service.report(provider, provider.received[0], "delivered")

    assert school.until(text, "delivered")
    assert provider.requests == 1


@on_sqlite
def test_an_unreported_text_is_never_asked_about(service, school, provider, later):
    service.start_sending()
    school.until(school.text(), "sent")
    service.stop_sending()
    later(minutes=6)

    assert service.run("check")["looked_up"] == 0
    assert service.sql("SELECT state, look_up_at FROM messages") == [("sent", None)]


@on_sqlite
def test_a_wrong_secret_or_a_reply_changes_nothing(service, school, provider):
    service.start_sending()
    text = school.until(school.text(), "sent")
    [sent] = provider.received
    reply = {"id": sent.id, "from": sent.to, "to": "1234", "text": "Thank you"}

    assert service.report(provider, sent, "delivered", forged=True).status_code == 401
    assert service.http.post(provider.callback_url, data=reply).status_code == 200

    assert school.read(text)["state"] == "sent"
    assert service.sql("SELECT 1 FROM sms_reports") == []


@on_sqlite
def test_the_secret_lasts_through_edits_a_new_key_and_reconnecting(service, provider):
    assert address(service, "--set", "api_key=another", "--per-second", 5) == provider.callback_url
    old = (service.data_dir / "secret_key").read_text()
    service.reconfigure(secret_key="a new key", old_secret_keys=old)
    service.run("reseal")
    service.reconfigure(old_secret_keys="")
    assert address(service) == provider.callback_url

    service.connect(provider, name="spare")
    spare = address(service, "--name", "spare")
    service.run("provider", "disconnect", "spare")
    service.connect(provider, name="spare")
    assert address(service, "--name", "spare") == spare
    assert secret_in(spare) != secret_in(provider.callback_url)


@on_sqlite
def test_the_secret_can_be_replaced_but_not_chosen(service, provider, twilio):
    chosen = ("provider", "connect", "africastalking", "--set", "callback_secret=1234")
    assert "takes username, api_key" in service.refusal(*chosen)
    assert "no secret" in service.refusal("provider", "connect", "twilio", "--new-callback-secret")

    renewed = address(service, "--new-callback-secret")

    report = {"id": "ATXid_1", "status": "Success"}
    assert service.http.post(provider.callback_url, data=report).status_code == 401
    assert service.http.post(renewed, data=report).status_code == 200


@on_sqlite
def test_only_an_admin_sees_or_replaces_the_secret_in_the_console(service):
    admin, support = signed_in(service, "admin"), signed_in(service, "support")
    with AfricasTalking() as standin:
        typed = {f"value_{name}": value for name, value in standin.credentials.items()}
        typed |= {"base_url": standin.url, "per_second": "20", "in_flight": "8"}
        new = "providers/new/africastalking"
        assert "75.2000 GHS" in words_of(admin.submit(new, typed, name="at", test="yes"))
        connected = words_of(admin.do(new, typed, name="africastalking"))
    first = address(service)
    assert "Africa's Talking is connected" in connected
    assert first in connected
    assert secret_in(first) not in support.get("channels").text

    assert first in words_of(admin.do("provider/africastalking", typed))
    renewed = words_of(admin.do("provider/africastalking", typed, new_callback_secret="y"))

    assert first not in renewed
    assert address(service) in renewed


@on_sqlite
def test_a_trial_passes_and_the_secret_is_kept_out_of_every_record(service, provider):
    service.serve()
    wrong = tried(service, provider.driver, meanwhile=calling_back(service, provider, forged=True))
    right = tried(service, provider.driver, meanwhile=calling_back(service, provider))
    assert service.http.post(provider.callback_url, content=b"broken").status_code == 422

    assert wrong.failed == ["signature"]
    assert "Copy the whole callback address" in wrong.said("signature")
    assert (right.failed, right.skipped) == ([], ["signature", "look_up"])
    printed = [service.attempt("provider", "resume", provider.driver).output, wrong.printed]
    kept = [service.everything_stored(), service.process_log, right.printed, *printed]
    assert secret_in(provider.callback_url) not in "".join(kept)


@on_sqlite
def test_an_unapproved_name_moves_the_text_and_staff_are_told(service, school, provider, twilio):
    provider.unapproved_senders.add("Acme")
    service.run("provider", "standby", "twilio")
    service.start_sending()

    school.until(school.text(), "sent")

    assert (len(provider.received), len(twilio.received)) == (0, 1)
    assert service.run("provider", "list")[0]["resting_since"] is None
    admin = signed_in(service, "admin")
    eventually(lambda: "has not approved the sender name" in admin.read("/console/"))
