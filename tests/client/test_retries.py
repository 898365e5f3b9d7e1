"""The client behind a gateway that loses answers, and what it raises."""

from collections import deque
from datetime import datetime
from types import SimpleNamespace

import pytest

from nuntius import client
from nuntius.client import Client, connection
from tests.standins.server import Reply, Server
from tests.support.product import NUMBER

HELLO = {"text": "Hello", "title": "A test"}
LOSE = "pass the request on, and lose the answer"


class Gateway(Server):
    def __init__(self, service):
        self.script = deque()
        self.requests = []
        self._service = service
        super().__init__()

    def answer(self, request):
        self.requests.append(request)
        scripted = self.script.popleft() if self.script else None
        if isinstance(scripted, Reply):
            return scripted
        answer = self._service.http.request(
            request.method, request.path, headers=dict(request.headers), content=request.body
        )
        headers = {name.title(): value for name, value in answer.headers.items()}
        return None if scripted == LOSE else Reply(answer.status_code, answer.content, headers)


@pytest.fixture
def gateway(service):
    with Gateway(service) as gateway:
        yield gateway


@pytest.fixture
def waits(monkeypatch):
    waits = []
    monkeypatch.setattr(connection, "time", SimpleNamespace(sleep=waits.append))
    return waits


@pytest.fixture
def nuntius(gateway, school, waits):
    # As they come out of a file of secrets, or are copied from the API's own page.
    with Client(f"{gateway.url}/v1/", f"{school.key}\n", f" {school.organisation}") as nuntius:
        yield nuntius


def test_a_send_is_repeated_and_charged_once(service, school, nuntius, gateway, waits, twilio):
    service.give_credit(school, 10)
    gateway.script += [LOSE, Reply(502, b"<h1>Bad gateway"), Reply(429, {}, {"Retry-After": "3"})]
    first = nuntius.texts.send(NUMBER, **HELLO)
    assert len({each.headers["Idempotency-Key"] for each in gateway.requests}) == 1
    assert waits[0] <= 0.25 <= waits[1] <= 0.5
    assert 3 < waits[2] <= 4

    gateway.script += [LOSE] * 4
    with pytest.raises(client.Unavailable, match="may have taken") as raised:
        nuntius.texts.send(NUMBER, **HELLO)
    second = nuntius.texts.send(NUMBER, **HELLO, idempotency_key=raised.value.idempotency_key)

    assert [each.public_id for each in nuntius.texts.list()] == [second.public_id, first.public_id]
    assert nuntius.account.balance().credit == 8


def test_a_lost_answer_makes_no_second_organisation_or_webhook(nuntius, gateway, receiver):
    gateway.script.append(LOSE)
    added = nuntius.organisations.add("Tema Clinic", reference="tema")
    assert [each.public_id for each in nuntius.organisations.list()][1:] == [added.public_id]

    gateway.script.append(LOSE)
    webhook = nuntius.webhooks.add(receiver.url, ["message.changed"])
    assert webhook.secret.startswith("whsec_")
    assert [each.public_id for each in nuntius.webhooks.list()] == [webhook.public_id]

    gateway.script.append(LOSE)
    nuntius.webhooks.delete(webhook.public_id)
    with pytest.raises(client.NotFound):
        nuntius.webhooks.delete(webhook.public_id)


def test_what_has_no_key_is_repeated_only_if_it_was_not_taken(nuntius, gateway, waits):
    gateway.script += [Reply(429), LOSE]
    with pytest.raises(client.Unavailable) as raised:
        nuntius.channels.test("slack")
    assert (raised.value.in_doubt, len(gateway.requests)) == (True, 2)

    gateway.stop()
    waits.clear()
    with Client(gateway.url, "key") as cut_off, pytest.raises(client.Unavailable, match="nothing"):
        cut_off.channels.test("slack")
    assert len(waits) == 3


def test_each_refusal_is_raised_at_once_as_what_it_is(service, school, nuntius, gateway, waits):
    with pytest.raises(client.Invalid) as invalid:
        nuntius.correlated("order-42").texts.send(
            NUMBER, **HELLO, send_at=datetime.fromisoformat("2030-01-01")
        )
    assert (list(invalid.value.errors), invalid.value.correlation_id) == (["send_at"], "order-42")

    service.set("notify.charge_texts", "true")
    with pytest.raises(client.TurnedDown) as turned_down:
        nuntius.texts.send(NUMBER, **HELLO)
    assert turned_down.value.code == "no_credit"
    assert nuntius.texts.get(turned_down.value.public_id).state == "failed"

    with pytest.raises(client.Forbidden):
        nuntius.acting_for("org_another").account.balance()
    with Client(gateway.url, "wrong") as stranger, pytest.raises(client.Unauthenticated):
        stranger.organisations.list()

    gateway.script += [Reply(429, {}, {"Retry-After": "3600"}), Reply(404, b"<h1>Not here")]
    with pytest.raises(client.TooMany) as too_many:
        nuntius.account.balance()
    assert too_many.value.retry_after == 3600
    with pytest.raises(client.Refused, match="/v1/notify/balance answered 404"):
        nuntius.account.balance()
    assert waits == []


def test_an_id_cannot_reach_another_route(nuntius, gateway):
    for awkward in ["", "..", "bat_1/message"]:
        with pytest.raises(ValueError, match="cannot be an ID"):
            nuntius.batches.get(awkward)
    with pytest.raises(client.NotFound):
        nuntius.batches.get("bat_1?x#y")
    assert [each.path for each in gateway.requests] == ["/v1/notify/batch/bat_1%3Fx%23y"]


def test_a_bad_setting_is_named_and_the_key_is_not_quoted(monkeypatch):
    monkeypatch.setenv("NUNTIUS_URL", "notify.example.com")
    with pytest.raises(ValueError, match=r"^Set NUNTIUS_KEY\.$"):
        Client.from_environment()
    monkeypatch.setenv("NUNTIUS_KEY", "top\nsecret")
    with pytest.raises(ValueError, match="must start with https://"):
        Client.from_environment()
    monkeypatch.setenv("NUNTIUS_URL", "https://notify.example.com")
    with pytest.raises(ValueError, match=r"^The key is empty, or holds a character that no key"):
        Client.from_environment()
