from unittest.mock import ANY

from standardwebhooks import Webhook

from tests.standins import Receiver
from tests.support.marks import on_sqlite
from tests.support.product import NUMBER, errors_of
from tests.support.waiting import eventually


def change_a_text(client):
    return client.cancel(client.text("Private words", send_at="2099-01-01T00:00:00Z")).json()


def attempts(service, school, count):
    def logged():
        return service.run("webhook", "attempts", school.server)

    eventually(lambda: len(logged()) == count)
    return logged()[::-1]


def test_an_event_is_signed_and_goes_to_the_sending_server_alone(service, school, receiver):
    hook = school.listen(receiver, "message.changed")
    school.listen(receiver, "notify.credit_low")
    twin = service.add_server(school.organisation, "--product", "school")
    twin.listen(receiver, "message.changed")
    service.start_sending()

    text = change_a_text(school)

    eventually(lambda: receiver.received and not service.sql("SELECT 1 FROM outbox"))
    [request] = receiver.received
    assert Webhook(hook["secret"]).verify(request.body, dict(request.headers)) == {
        "type": "message.changed",
        "timestamp": ANY,
        "data": {
            "organisation": school.organisation,
            "message": text["public_id"],
            "state": "failed",
            "reason": "cancelled",
            "reference": None,
        },
    }
    assert NUMBER[1:].encode() not in request.body
    assert hook["secret"] not in service.everything_stored() + str(school.every("/v1/webhook"))


def test_a_failure_is_retried_under_the_same_id_and_signed_afresh(service, school, receiver, later):
    hook = school.listen(receiver, "message.changed")
    receiver.script(500, 302)
    service.start_sending()
    change_a_text(school)

    for count in (1, 2):
        attempts(service, school, count)
        later(minutes=6)

    assert [each["status"] for each in attempts(service, school, 3)] == [500, 302, 200]
    assert len({request.headers["webhook-id"] for request in receiver.received}) == 1
    last = receiver.received[-1]
    assert Webhook(hook["secret"]).verify(last.body, dict(last.headers))


def test_it_gives_up_after_ten_attempts_and_can_be_replayed(service, school, receiver, later):
    school.listen(receiver, "message.changed")
    receiver.stop()
    service.start_sending()
    change_a_text(school)
    for count, hours in enumerate([1, 1, 1, 3, 6, 12, 16, 23, 27], start=1):
        attempts(service, school, count)
        later(hours=hours)
    event = attempts(service, school, 10)[0]["event"]
    assert service.sql("SELECT 1 FROM outbox") == []

    receiver.start()
    service.run("webhook", "replay", event)

    assert eventually(lambda: receiver.received)[0].headers["webhook-id"] == event


def test_a_410_disables_the_webhook(service, school, receiver):
    school.listen(receiver, "message.changed")
    receiver.script(410)
    service.start_sending()
    change_a_text(school)
    attempts(service, school, 1)

    change_a_text(school)

    assert [hook["active"] for hook in school.every("/v1/webhook")] == [False]
    assert service.sql("SELECT 1 FROM outbox") == []


def test_a_removed_webhook_hears_nothing_more(service, school, receiver):
    hook = school.listen(receiver, "message.changed")
    change_a_text(school)

    assert school.delete(f"/v1/webhook/{hook['public_id']}").status_code == 204

    service.start_sending()
    eventually(lambda: not service.sql("SELECT 1 FROM outbox"))
    assert (receiver.received, school.every("/v1/webhook")) == ([], [])


def test_a_slow_receiver_delays_nobody_else(service, school, twilio, receiver):
    with Receiver() as slow:
        slow.hold()
        school.listen(slow, "message.changed")
        school.listen(receiver, "message.changed")
        service.start_sending()

        for _ in range(12):
            school.text()

        eventually(lambda: len(receiver.received) == 12 and len(slow.received) == 8)
        assert len(twilio.received) == 12


@on_sqlite
def test_a_private_address_is_refused_when_given_and_at_each_attempt(service, school, receiver):
    school.listen(receiver, "message.changed")
    service.reconfigure(allow_private_urls=False)

    for url in (receiver.url, receiver.url.replace("http", "https"), "ftp://127.0.0.1/", "x"):
        body = {"url": url, "events": ["message.changed"]}
        assert list(errors_of(school.post("/v1/webhook", body))) == ["url"]
    service.start_sending()
    change_a_text(school)

    assert "https" in attempts(service, school, 1)[0]["error"]
    assert receiver.received == []


@on_sqlite
def test_one_servers_many_hung_webhooks_hold_up_no_other_servers(service, school, twilio, receiver):
    clinic = service.add_client("A clinic", product="clinic")
    clinic.listen(receiver, "message.changed")
    with Receiver() as hung:
        hung.hold()
        for n in range(20):
            school.post("/v1/webhook", {"url": f"{hung.url}/{n}", "events": ["message.changed"]})
        for _ in range(8):
            school.text()
        service.start_sending()
        eventually(lambda: len(hung.received) >= 32)

        clinic.text()

        eventually(lambda: receiver.received)
        assert len(hung.received) < 56
        assert service.sql("SELECT 1 FROM webhook_attempts WHERE error IS NOT NULL") == []
        hung.release()
        service.stop_sending()
