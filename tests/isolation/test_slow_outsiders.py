"""Requests that wait on somebody outside take only part of a web process."""

import json
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from typing import get_args

import pytest

from nuntius import waiting_room
from nuntius.notifications import reading
from nuntius.providers import http
from nuntius.waiting_room import AMONG_THE_THREADS, BESIDE_THE_THREADS
from nuntius.webhooks.endpoints import EventType
from tests.standins.sns import TOPIC, Sns
from tests.support import one_process
from tests.support.members import add_member, page_of, paystack  # noqa: F401  (a fixture)
from tests.support.notifications import notify, try_notify
from tests.support.staff import problems_of, signed_in, words_of
from tests.support.waiting import PATIENCE, eventually

SLOW_HOST = "slow.example"
SLOW_URL = f"https://{SLOW_HOST}/hook"


@pytest.fixture
def school(service):
    return service.add_client()


@pytest.fixture
def meanwhile():
    with ThreadPoolExecutor(32) as pool:
        yield pool.submit


class SilentMailServer(ExitStack):
    """Takes each call, and says nothing until it is closed."""

    def __init__(self, meanwhile):
        super().__init__()
        self._meanwhile = meanwhile
        self._listener = self.enter_context(socket.create_server(("127.0.0.1", 0)))
        self._listener.settimeout(PATIENCE)
        port = self._listener.getsockname()[1]
        self._account = {"host": "127.0.0.1", "port": str(port), "security": "none"}
        self._account["from_address"] = "office@school.example"

    def tried_by(self, client):
        return client.post("channel/email/test", {"account": self._account})

    def keep_waiting(self, client, tests):
        waiting = [self._meanwhile(self.tried_by, client) for _ in range(tests)]
        for _ in waiting:
            self.enter_context(self._listener.accept()[0])
        return waiting


def refusal_of(answer):
    assert (answer.status_code, answer.json()["code"]) == (429, "too_many"), answer.text
    assert int(answer.headers["Retry-After"]) > 0
    return answer.json()["detail"]


@pytest.mark.usefixtures("paystack")
def test_hung_connection_tests_take_their_share_and_everything_else_goes_on(
    service, school, receiver, meanwhile, monkeypatch
):
    share = BESIDE_THE_THREADS.for_a_party
    clinic, shop, farm = (service.add_client(name) for name in ("Clinic", "Shop", "Farm"))
    bursar = add_member(service, clinic)
    service.give_credit(school, 1)
    one_process.serve(service, monkeypatch)
    service.http.cookies, bursar.http = bursar.http.cookies, service.http

    with SilentMailServer(meanwhile) as silent:
        waiting = silent.keep_waiting(school, share)
        for _ in range(8):
            assert "of your uploads, tests" in refusal_of(silent.tried_by(school))
        waiting += silent.keep_waiting(school.acting_for(shop), share)
        assert "of your uploads, tests" in refusal_of(silent.tried_by(school.acting_for(farm)))

        assert clinic.post("channel/slack/test", {"account": {"url": receiver.url}}).is_success
        assert bursar.buy()

        waiting += silent.keep_waiting(clinic, share) + silent.keep_waiting(farm, share)
        assert len(waiting) == BESIDE_THE_THREADS.in_all
        assert "on other services" in refusal_of(silent.tried_by(service.add_client("Late")))
        assert service.http.get("/healthz").status_code == 200
        school.text()
        assert not any(each.done() for each in waiting)

    assert {each.result().json()["works"] for each in waiting} == {False}
    assert silent.tried_by(school).status_code == 200


def test_a_triple_click_on_buy_queues_and_every_press_reaches_the_checkout(
    service,
    school,
    paystack,  # noqa: F811
    meanwhile,
    monkeypatch,
):
    bursar, present = add_member(service, school), []
    monkeypatch.setattr(waiting_room, "LONGEST_IN_THE_QUEUE", PATIENCE)
    monkeypatch.setattr(waiting_room, "BESIDE_THE_THREADS", AMONG_THE_THREADS)
    waiting_room.enlarge(service.app, present.append)
    order = bursar.order()

    paystack.hold()
    presses = [meanwhile(bursar.post, "texts/buy", order) for _ in range(3)]
    eventually(lambda: 3 in present)
    # A fourth would take the last thread. Repeats take turns at a place, so any may be refused.
    presses.append(meanwhile(bursar.post, "texts/buy", order))
    eventually(lambda: any(each.done() for each in presses))
    paystack.release()

    assert sorted(each.result().status_code for each in presses) == [303, 303, 303, 429]
    assert (len(paystack.started), max(present), present[-1]) == (1, 3, 0)


@pytest.fixture
def fill_the_room(service, school, meanwhile, monkeypatch):
    """With requests whose host name is slow to look up. It is never looked up in earnest."""
    service.reconfigure(allow_private_urls=False, ses_topics=TOPIC)
    asked, answered, look_up = [], threading.Event(), socket.getaddrinfo

    def look_up_slowly(host, *arguments, **options):
        if host == "127.0.0.1":
            return look_up(host, *arguments, **options)
        asked.append(host)
        answered.wait(PATIENCE)
        raise socket.gaierror(socket.EAI_NONAME, "No network in this test")

    def fill():
        for n in range(AMONG_THE_THREADS.in_all):
            client = service.add_client(f"Neighbour {n}")
            meanwhile(client.request, "PUT", "person/7", json={"slack": SLOW_URL})
        eventually(lambda: len(asked) == AMONG_THE_THREADS.in_all)

    monkeypatch.setattr(socket, "getaddrinfo", look_up_slowly)
    yield fill
    answered.set()
    assert len(asked) == AMONG_THE_THREADS.in_all


def test_with_no_room_the_api_refuses_whatever_must_wait(
    service, school, fill_the_room, monkeypatch
):
    account = {"host": SLOW_HOST, "from_address": "office@school.example"}
    fill_the_room()

    for answer in (
        school.post("channel/email/test", {"account": account}),
        school.post("channel/slack/test", {"account": {"url": SLOW_URL}}),
        school.request("PUT", "channel/email", json={"account": account}),
        school.request("PUT", "channel/slack", json={"account": {"url": SLOW_URL}}),
        school.post("/v1/webhook", {"url": SLOW_URL, "events": [get_args(EventType)[0]]}),
    ):
        refusal_of(answer)

    with Sns() as sns:  # which tries again after a 5xx
        monkeypatch.setattr(http, "new_client", sns.client)
        report = service.http.post("/v1/notify/report/ses", content=json.dumps(sns.signed({})))
    assert (report.status_code, sns.asked) == (503, [])


def test_with_no_room_people_and_notifications_are_still_taken(school, fill_the_room, monkeypatch):
    fill_the_room()

    assert school.request("PUT", "person/7", json={"slack": SLOW_URL}).status_code == 200
    assert notify(school, [{"slack": SLOW_URL}], ["slack"])["state"] == "queued"
    assert try_notify(school, [{"slack": "ftp://slow.example"}], ["slack"]).status_code == 422
    monkeypatch.setattr(reading, "_LOOK_EVERY", None)  # so that any waiting would fail
    assert notify(school, ["7"], ["inbox"], headers={"Prefer": "wait=30"})["state"] == "queued"


def test_with_no_room_the_pages_say_so_and_no_provider_is_called(
    service,
    school,
    fill_the_room,
    paystack,  # noqa: F811
    twilio,
):
    admin, bursar = signed_in(service), add_member(service, school)
    payment = page_of(service, bursar.buy())
    order = bursar.order()
    mailer = {"name": "spare", "value_host": SLOW_HOST, "in_flight": 1, "month_starts_on": 1}
    fill_the_room()

    in_forms = [
        bursar.post("texts/buy", order),
        admin.submit("mailers/new/smtp", mailer, test="yes"),
    ]
    as_pages = [
        admin.post("provider/twilio/test"),
        admin.post(f"{payment}/check"),
        admin.get("audit.csv"),
    ]

    for page in in_forms:
        assert "on other services" in problems_of(page)[0]
    for page in in_forms + as_pages:
        assert (page.status_code, page.headers["Retry-After"]) == (429, "2")
        assert "Try again shortly" in words_of(page)
    assert bursar.get(payment).status_code == 200
    assert (len(service.run("payment", "list")), paystack.verified) == (1, [])
