"""Making a test key, what it reads of the live organisation, and what shuts it out."""

import re
from dataclasses import replace

from tests.standins import Receiver
from tests.support import mail
from tests.support.marks import on_sqlite
from tests.support.notifications import put
from tests.support.product import NUMBER, created, errors_of
from tests.support.replies import opt_outs_of, reply, send_all, texted
from tests.support.staff import signed_in, words_of
from tests.support.waiting import eventually, together


@on_sqlite
def test_staff_make_one_and_see_it_marked(service, school, receiver):
    admin = signed_in(service)
    made = admin.submit(f"server/{school.server}/keys/new", kind="test", scope="all")
    tester = replace(school, key=re.search(r"nk_test_[\w-]{43}", made.text)[0])
    hook = tester.listen(receiver, "message.changed")

    assert [it["is_test"] for it in service.run("key", "list", school.server)] == [False, True]
    assert [it["public_id"] for it in service.run("server", "list")] == [school.server]
    assert words_of(admin.get(f"server/{school.server}")).count(" Test ") == 2
    assert "Test webhook" in admin.read(f"webhook/{hook['public_id']}")


def test_first_uses_that_race_make_one_twin(service, school, tester):
    answers = together(*[tester.try_text] * 6)

    assert {each.status_code for each in answers} == {201}
    assert (len(tester.every("message")), tester.credit()) == (6, 1_000_000)
    assert [it["public_id"] for it in tester.every("/v1/organisation")] == [school.organisation]
    [(hidden,)] = service.sql("SELECT public_id FROM organisations WHERE id < 0")
    for key in (school, tester):
        assert replace(key, organisation=hidden).try_text().status_code == 403


def test_it_reads_what_is_live_as_it_stands_now(service, school, tester, twilio, at):
    at("2027-06-01T19:00Z")
    tester.text()
    provisioner = service.with_scopes(school, "provision")
    moved = {"name": "Kisumu School", "country": "KE", "timezone": "Africa/Nairobi"}
    provisioner.request("PATCH", f"/v1/organisation/{school.organisation}", json=moved)
    service.set("notify.quiet_hours", "21:00-07:00", school)
    service.run("price", "set", "KE", 4, "--client", school.organisation)
    service.run("sender", "twilio", "Kisumu", "--client", school.organisation)
    put(school, "template/fees", text="Fees are due.")

    text = created(tester.post("sms", {"to": "0712 345678", "template": "fees"}))

    assert (text["to"], text["text"], text["credits"]) == ("+254712345678", "Fees are due.", 4)
    assert text["leaves_at"] == "2027-06-02T04:00:00Z"
    assert tester.get("sender")["sends_as"] == "Kisumu"
    assert "Kisumu School" in mail.read(tester, mail.send(tester))["words"]["text"]
    copies = service.sql("SELECT name, country, timezone FROM organisations")
    assert list(map(tuple, copies)) == [tuple(moved.values())] * 2
    service.set("notify.suspended", "true", school)
    assert tester.try_text().json()["reason"] == "suspended"
    service.run("finished-text", school.server, "--off")
    assert tester.try_text().status_code == 403


@on_sqlite
def test_it_spends_no_live_limit_and_meets_no_live_block_or_reply(service, school, tester):
    service.run("provider", "connect", "log")
    service.run("number", "add", "log", "1945")
    other = service.add_client("Another school")
    texted(other)
    texted(tester)
    reply(service, "STOP")
    assert (opt_outs_of(tester), opt_outs_of(school)) == ([], [])
    assert (len(opt_outs_of(other)), tester.every("reply")) == (1, [])

    service.run("block", "add", NUMBER)
    assert tester.read(texted(tester))["state"] == "delivered"

    assert [tester.try_code().status_code for _ in range(6)] == [201] * 5 + [429]
    for _ in range(7):
        tester.try_code(to="+254712345678")
    assert (school.try_code().status_code, service.sql("SELECT 1 FROM code_alarms")) == (201, [])
    service.set("api.requests_per_minute", 100)
    assert 429 in {tester.request("GET", "balance").status_code for _ in range(101)}
    assert tester.request("GET", "balance").status_code == 429
    service.set("api.requests_per_minute", 60_000)
    drawn = dict(service.sql("SELECT name, drawn FROM rate_windows"))
    assert drawn[f"requests:{school.server}"] == 600


@on_sqlite
def test_its_hung_webhooks_take_no_call_from_live_ones(service, school, tester, twilio, receiver):
    other = service.with_test_key(service.add_client("A clinic", product="clinic"))
    school.listen(receiver, "message.changed")
    receiver.hold()
    with Receiver() as hung:
        hung.hold()
        for key in (tester, other):
            for _ in range(4):
                key.listen(hung, "message.changed")
            for _ in range(8):
                key.text()
        service.start_sending()
        eventually(lambda: len(hung.received) >= 56)

        for _ in range(8):
            school.text()

        eventually(lambda: len(receiver.received) == 8)
        assert service.sql("SELECT 1 FROM webhook_attempts") == []  # none had to time out first
        hung.release()
        receiver.release()
        service.stop_sending()


@on_sqlite
def test_an_event_that_staff_replay_is_still_a_tests(service, tester, receiver):
    tester.listen(receiver, "message.changed")
    tester.text()
    send_all(service)

    service.run("webhook", "replay", receiver.received[0].headers["webhook-id"])

    assert [line[0] for (line,) in service.sql("SELECT line FROM outbox")] == ["-"]
    heard = len(receiver.received)
    send_all(service)
    assert len(receiver.received) == heard + 1


def test_it_is_shut_out_with_its_server(service, school, tester, receiver):
    own = service.add_server(school.organisation, "--organisation", school.organisation)
    own_tester = replace(service.with_test_key(own), organisation="")
    own_tester.listen(receiver, "message.changed")
    assert own_tester.text()["state"] == tester.text()["state"] == "queued"
    assert list(errors_of(own_tester.request("PUT", "balance", json={"credit": -1}))) == ["credit"]

    service.with_scopes(school, "provision").delete(f"/v1/organisation/{school.organisation}")
    service.run("server", "retire", own.server, "--yes")
    send_all(service)

    assert (tester.try_text().status_code, own_tester.try_text().status_code) == (403, 401)
    assert receiver.received == service.run("webhook", "list", own.server) == []
