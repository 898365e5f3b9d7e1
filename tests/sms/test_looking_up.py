"""Hubtel and mNotify end to end. They make no callbacks, so look-ups bring every outcome."""

import pytest

from nuntius.sms.reports import look_ups
from tests.support.marks import on_sqlite
from tests.support.product import created, numbers
from tests.support.staff import signed_in, words_of
from tests.support.trials import sent_by, tried


@pytest.fixture(params=["hubtel", "mnotify"])
def provider(service, request):
    return request.getfixturevalue(request.param)


def send(service, school, count):
    batch = school.bulk(numbers(count))
    service.start_sending()
    school.until(batch, "finished")
    service.stop_sending()
    return batch


def test_one_check_settles_a_whole_list(service, school, provider, later, monkeypatch):
    monkeypatch.setattr(look_ups, "STEP", 25)
    service.connect(provider, "--group-size", 20)
    batch = send(service, school, 60)
    fates = dict(zip(numbers(60), ("delivered", "undelivered", "sent") * 20, strict=True))
    for sent in provider.received:
        provider.set_status(sent.id, fates[sent.to])
    later(minutes=6)

    assert service.run("check")["looked_up"] == 60

    texts = school.every(f"{school.path_of(batch)}/message")
    assert [text["state"] for text in texts] == list(fates.values())
    assert (provider.requests, len(provider.received)) == (3, 60)


def test_a_look_up_records_the_cost_that_a_batch_did_not_give(service, school, hubtel, later):
    service.connect(hubtel, "--group-size", 10)
    send(service, school, 3)
    hubtel.set_status(hubtel.received[0].id, "delivered")
    costs = "SELECT cost, cost_currency FROM messages"
    assert service.sql(costs) == [(None, None)] * 3
    later(minutes=6)

    service.run("check")

    assert service.sql(costs) == [(30_900, "GHS")] * 3


@on_sqlite
def test_neither_a_code_nor_the_key_is_kept(service, school, provider, later, caplog):
    provider.script("refuse")
    service.start_sending()
    school.until(created(school.try_code("731905")), "failed")
    text = school.until(created(school.try_code("482913", to=numbers(1)[0])), "sent")
    service.stop_sending()
    provider.set_status(provider.received[0].id, "delivered")
    later(minutes=6)

    service.run("check")

    assert school.read(text)["state"] == "delivered"
    kept = service.everything_stored() + caplog.text
    *_, key = provider.credentials.values()
    assert [it for it in ("731905", "482913", key) if it in kept] == []


@on_sqlite
def test_staff_are_warned_only_while_look_ups_find_nothing(service, school, provider, later):
    admin = signed_in(service, "admin")
    send(service, school, 5)
    later(minutes=20)
    assert "reports have stopped" not in admin.read("channels")
    provider.stop()
    later(minutes=30)
    service.run("check")
    assert "Look-ups are finding nothing" in admin.read("channels")

    provider.start()
    later(minutes=20)
    service.run("check")

    assert "reports have stopped" not in admin.read("channels")


@on_sqlite
def test_there_is_no_callback_address(service, provider):
    assert service.run("provider", "connect", provider.driver)["callback_url"] is None
    assert "Callback address" not in signed_in(service, "admin").read("channels")
    report = service.http.post(f"/v1/notify/report/{provider.driver}", json={"status": "Delivered"})
    assert report.status_code == 401


@on_sqlite
def test_the_consoles_test_tries_the_credentials_and_sends_nothing(service, provider):
    admin, page = signed_in(service, "admin"), f"providers/new/{provider.driver}"
    typed = {f"value_{name}": value for name, value in provider.credentials.items()}
    rest = {"name": "second", "base_url": provider.url, "per_second": "5", "in_flight": "5"}
    wrong = dict.fromkeys(typed, "wrong")

    assert "It answered" in words_of(admin.submit(page, typed | rest, test="yes"))
    assert "The key was refused" in words_of(admin.submit(page, wrong | rest, test="yes"))
    assert provider.requests == 0


@on_sqlite
def test_a_trial_learns_the_outcome_by_asking(service, provider):
    def arrive():
        provider.set_status(sent_by(service, provider).id, "delivered")

    trial = tried(service, provider.driver, meanwhile=arrive)

    no_balance = ["balance"] if provider.driver == "hubtel" else []
    assert (trial.failed, trial.skipped) == ([], [*no_balance, "callback", "signature"])
