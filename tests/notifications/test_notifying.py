"""One call, and what each person gets."""

from datetime import timedelta

import pytest
from sqlalchemy.exc import IntegrityError

from nuntius.dispatch.retries import RetryPolicy
from nuntius.notifications.driven_channel import DrivenChannel
from tests.standins.server import Reply
from tests.standins.whatsapp import LOST
from tests.support.marks import on_both_databases
from tests.support.notifications import (
    AMA,
    EVENT,
    EVERY_CHANNEL,
    finished,
    notify,
    outcomes,
    put,
    read,
    try_notify,
)
from tests.support.product import NUMBER, created, errors_of, numbers
from tests.support.waiting import eventually, together


@on_both_databases
def test_each_person_is_told_once_on_each_channel_that_reaches_them(
    service, school, twilio, smtp, receiver
):
    service.give_credit(school, 5)
    school.listen(receiver, "notify.notification_finished")
    put(school, "person/7", **AMA)
    put(school, f"wording/{EVENT}/sms", body="{name}, order {order} has left {organisation_name}.")
    put(school, f"wording/{EVENT}/email", subject="Order {order}", body="It is on its way.")
    to = [7, "7", {"email": "Kofi@Example.com", "values": {"order": 43}, "via": ["email", "inbox"]}]
    about = {"values": {"order": "42"}, "content": {}, "reference": "o-42", "correlation_id": "c-1"}

    sent = notify(school, to, ["email", "sms", "inbox"], **about)

    assert (sent["state"], sent["counts"]["queued"]) == ("queued", 5)
    assert outcomes(school, sent) == {
        ("7", "email"): "sent",
        ("7", "sms"): "sent",
        ("7", "inbox"): "sent",
        ("kofi@example.com", "email"): "sent",
        ("kofi@example.com", "inbox"): "skipped no_contact",
    }
    email, text, item, *_ = deliveries = read(school, sent)["deliveries"]
    assert [each["attempts"] for each in deliveries] == [1, 1, 1, 1, 0]
    assert school.get(f"message/{text['message']}")["text"] == (
        "Ama Owusu, order 42 has left Odumase Hill School."
    )
    assert (len(twilio.received), school.credit()) == (1, 4)
    assert school.get(f"email/{email['email']}")["subject"] == "Order 42"
    [kept] = school.get("person/7/inbox")["data"]
    assert (kept["id"], kept["kind"], kept["data"]) == (item["uid"], EVENT, {"order": "42"})
    assert service.sql("SELECT correlation_id FROM messages") == [("c-1",)]
    [told] = [each.json["data"] for each in eventually(lambda: receiver.received)]
    assert (told["notification"], told["reference"]) == (sent["public_id"], "o-42")
    assert {state: n for state, n in told["counts"].items() if n} == {
        "total": 5,
        "sent": 4,
        "skipped": 1,
    }
    keys = {each.message["Message-ID"].strip("<>").partition("@")[0] for each in smtp.received}
    assert keys == {each["uid"] for each in deliveries}


@on_both_databases
def test_one_leg_failing_and_retrying_repeats_no_other(
    service, school, twilio, smtp, slack, whatsapp, later
):
    put(school, "person/7", **AMA, slack=slack.hook())
    smtp.script("RCPT", "451 Try later")
    twilio.script("throttle")
    slack.script(Reply(429, b"rate_limited", {"Retry-After": "0.1"}))
    whatsapp.stop()
    sent = notify(school, ["7"], EVERY_CHANNEL)

    def attempts():
        return [each["attempts"] for each in read(school, sent)["deliveries"]]

    service.start_sending()
    eventually(lambda: all(attempts()))
    whatsapp.start()
    later(minutes=2)

    assert set(outcomes(school, sent).values()) == {"sent"}
    arrived = (smtp.received, twilio.received, whatsapp.sent, slack.posted)
    assert [len(each) for each in (*arrived, school.every("person/7/inbox"))] == [1] * 5
    logs = [each["attempt_log"] for each in read(school, sent)["deliveries"]]
    assert [log[0]["outcome"] for log in logs[1:]] == [
        "throttled",
        "unreachable",
        "throttled",
        "sent",
    ]
    assert [log[-1]["outcome"] for log in logs] == ["sent"] * 5
    assert attempts()[0] == 2


def test_what_runs_out_of_tries_or_credit_can_be_retried_by_staff_alone(
    service, school, twilio, slack, whatsapp, later, monkeypatch
):
    monkeypatch.setattr("nuntius.dispatch.health.RESTS", (0,))  # an address rests in real time
    monkeypatch.setattr(DrivenChannel, "retries", RetryPolicy((1800,), timedelta(hours=3)))
    service.give_credit(school, 1)
    slack.stop()
    whatsapp.script(LOST)
    to = [{"phone": NUMBER, "slack": slack.hook()}, {"phone": "0201234567", "via": ["sms"]}]
    sent = notify(school, to, ["sms", "slack", "whatsapp"])
    service.start_sending()
    for tries in range(1, 7):
        eventually(lambda n=tries: read(school, sent)["deliveries"][1]["attempts"] >= n)
        if tries == 1:
            eventually(lambda: read(school, sent)["counts"]["queued"] == 1)
        later(minutes=31)
    before = ["sent", "failed unreachable", "unknown no_answer", "failed no_credit"]
    assert list(outcomes(school, sent).values()) == before
    assert read(school, sent)["deliveries"][1]["attempts"] == 7

    slack.start()
    service.give_credit(school, 1)
    assert service.run("notification", "retry", sent["public_id"]) == {"retried": 2}

    assert list(outcomes(school, sent).values()) == ["sent", "sent", "unknown no_answer", "sent"]
    assert (len(twilio.received), len(slack.posted), len(whatsapp.sent)) == (2, 1, 1)
    assert "nothing to retry" in service.refusal("notification", "retry", sent["public_id"])
    assert service.run("notification", "show", sent["public_id"])["sent"] == 3


def test_a_fault_anywhere_refuses_the_whole_call_and_names_its_place(service, school):
    put(school, f"wording/{EVENT}/sms", body="Order {order} for {name}")
    ama, named = {"phone": NUMBER}, {"phone": "0201234567", "name": "Kofi"}
    deep = {"a": [[[[[[[[[[[[1]]]]]]]]]]]]}
    faults = {
        "via.1": ([ama], ["sms", "pigeon"], {}),
        "to.1.via.0": ([ama, {"via": ["pigeon"]}], ["sms"], {}),
        "via": ([ama, named | {"via": []}], None, {}),
        "kind": ([ama | {"via": ["email"]}], ["sms"], {"kind": None}),
        "to.1.phone": ([ama, {"phone": ["0244123456"]}], ["sms"], {}),
        "to.0.email": ([{"email": "ama@"}], ["email"], {}),
        "to.0.locale": ([{"locale": "French"}], ["sms"], {}),
        "to.0.id": (["a/b"], ["inbox"], {}),
        "values.order": ([named], ["sms"], {"content": {}}),
        "to.1.values.name": ([named, ama], ["sms"], {"content": {}, "values": {"order": 1}}),
        "to.0.values.order": ([named | {"values": {"order": [1]}}], ["sms"], {"content": {}}),
        "to.1.values.pupil": (
            [ama | {"values": {"pupil": "Esi"}}, named],
            ["sms"],
            {"content": {"sms": "For {pupil}"}},
        ),
        "content.slack": ([ama], ["slack"], {"content": {}}),
        "content.pigeon": ([ama], ["sms"], {"content": {"pigeon": "Coo"}}),
        "content.email.subject": ([ama], ["sms"], {"content": {"email": "No subject"}}),
        "content.sms": ([ama], ["sms"], {"content": {"sms": "Long. " * 300}}),
        "values": ([ama], ["sms"], {"values": deep}),
        "to.0.values": ([{"values": {"on": {"$date": "Monday"}}}], ["sms"], {}),
        "to": ([ama] * 10_001, ["sms"], {}),
    }

    for place, (to, via, fields) in faults.items():
        assert list(errors_of(try_notify(school, to, via, **fields))) == [place]
    service.run("finished-text", school.server, "--off")
    assert try_notify(school, [ama], ["sms"]).status_code == 403
    assert school.request("PUT", f"wording/{EVENT}/sms", json={"body": "x"}).status_code == 403
    assert school.every("notification") == []

    assert notify(school, [ama], [], content={})["state"] == "finished"
    service.set("notify.suspended", "true", school)
    refused = try_notify(school, [named], ["sms"], content={}, values={"order": 1})
    assert (refused.status_code, refused.json()["reason"]) == (422, "suspended")
    assert read(school, refused.json())["counts"]["failed"] == 1


@on_both_databases
def test_racing_repeats_make_one_notification_and_each_waits_for_it(service, school):
    service.start_sending()
    wait = {"Prefer": "respond-async, wait=25"}

    def send():
        return created(try_notify(school, ["7"], ["inbox"], key="once", headers=wait))

    answers = together(send, send)

    assert {(each["public_id"], each["state"]) for each in answers} == {
        (school.every("notification")[0]["public_id"], "finished")
    }
    assert school.get("person/7/inbox")["unread_count"] == 1


def test_a_crowd_is_paged_and_gives_way_to_codes_and_single_texts(service, school, twilio):
    service.connect(twilio, "--in-flight", 1)
    service.run("provider", "pause", "twilio")
    crowd = notify(school, [{"phone": each} for each in numbers(120)], ["sms"])
    service.start_sending()
    eventually(lambda: len(school.every("message")) == 120)
    school.text(to="+233201000002")
    created(school.try_code(to="+233201000001"))
    few = notify(school, [{"phone": "+233201000003"}], ["sms"])
    eventually(lambda: read(school, few)["deliveries"][0]["message"])

    service.run("provider", "resume", "twilio")

    first = finished(school, crowd)
    assert [text.to for text in twilio.received] == [
        f"+23320100000{n}" for n in (1, 2, 3)
    ] + numbers(120)
    rest = read(school, crowd, cursor=first["next_cursor"])
    assert [each["position"] for each in first["deliveries"] + rest["deliveries"]] == [*range(120)]
    assert (first["counts"]["sent"], rest["next_cursor"]) == (120, None)
    assert read(school, crowd, state="failed")["deliveries"] == []


def test_a_crowd_cut_off_for_an_hour_fails_and_is_given_back(service, school, twilio, later):
    service.give_credit(school, 20)
    twilio.always("bad_key")
    crowd = notify(school, [{"phone": each} for each in numbers(12)], ["sms"])
    service.start_sending()
    eventually(lambda: read(school, crowd)["deliveries"][0]["attempts"])
    service.stop_sending()
    later(minutes=61)

    def has_ended():
        later(seconds=5)
        return read(school, crowd)["state"] == "finished"

    service.start_sending()
    eventually(has_ended)
    assert (set(outcomes(school, crowd).values()), school.credit()) == ({"failed unreachable"}, 20)


@on_both_databases
def test_the_database_lets_no_delivery_go_twice(service, school):
    finished(school, notify(school, ["7"], ["inbox"]))

    for statement in (
        "UPDATE deliveries SET state = 'queued'",
        "UPDATE deliveries SET state = 'skipped'",
        "INSERT INTO deliveries (notification_id, position, channel, state, begun)"
        " SELECT notification_id, position, channel, 'queued', false FROM deliveries",
        "UPDATE inboxes SET unread = -1",
    ):
        with pytest.raises(IntegrityError):
            service.sql(statement)


def test_after_a_restore_nothing_that_may_have_gone_goes_again(service, school, twilio, smtp):
    service.run("provider", "pause", "twilio")
    begun = notify(school, [AMA], ["sms"])
    service.start_sending()
    eventually(lambda: read(school, begun)["deliveries"][0]["message"])
    service.stop_sending()
    waiting = notify(school, [AMA | {"id": "7"}], ["email", "sms", "inbox"])
    service.run("provider", "resume", "twilio")

    service.run("restored", "--yes")

    assert list(outcomes(school, waiting).values()) == ["unknown interrupted"] * 2 + ["sent"]
    assert list(outcomes(school, begun).values()) == ["unknown interrupted"]
    assert read(school, begun)["deliveries"][0]["attempts"] == 1
    assert (twilio.received, smtp.received) == ([], [])


@on_both_databases
def test_the_books_hold_while_a_legs_news_is_waiting(service, school, twilio):
    service.run("provider", "pause", "twilio")
    sent = notify(school, [AMA], ["sms"])
    service.start_sending()
    text = eventually(lambda: read(school, sent)["deliveries"][0]["message"])
    service.stop_sending()

    school.delete(f"message/{text}")

    assert read(school, sent)["deliveries"][0]["state"] == "queued"
    assert service.run("verify") == {"done": "The books hold."}
