from datetime import UTC, datetime, timedelta

from tests.support.marks import on_both_databases
from tests.support.product import NUMBER, created, errors_of, numbers
from tests.support.waiting import eventually

NONE = dict.fromkeys(
    ["total", "queued", "sent", "delivered", "undelivered", "failed", "unknown", "cancelled"], 0
)
EVENTS = ("notify.batch_finished", "notify.batch_settled", "message.changed")


def texts_of(school, batch, **query):
    return school.every(f"{school.path_of(batch)}/message", **query)


def told(receiver, count):
    eventually(lambda: len(receiver.received) >= count)
    return [(each.json["type"], each.json["data"]["state"]) for each in receiver.received]


def test_each_recipient_gets_their_own_words_and_twins_get_one(service, school, twilio):
    service.run("template", "set", "fees", "{pupil} owes GHS {amount}")
    recipients = [
        {"to": "0244123456", "values": {"pupil": "Ama"}, "reference": "7"},
        {"to": "+233 24 412 3456", "values": {"pupil": "Ama", "unused": "x"}},
        {"to": "0244123456", "values": {"pupil": "Kofi", "amount": "90"}},
    ]
    body = {"template": "fees", "values": {"amount": "450"}, "recipients": recipients}

    batch = created(school.post("batch", body))

    assert (batch["state"], batch["reason"], batch["duplicates"]) == ("sending", None, 1)
    assert batch["counts"] == NONE | {"total": 2, "queued": 2}
    assert [(text["text"], text["reference"]) for text in texts_of(school, batch)] == [
        ("Ama owes GHS 450", "7"),
        ("Kofi owes GHS 90", None),
    ]
    service.start_sending()
    assert school.until(batch, "finished")["counts"] == NONE | {"total": 2, "sent": 2}
    assert sorted(sent.body for sent in twilio.received) == ["Ama owes GHS 450", "Kofi owes GHS 90"]


@on_both_databases
def test_a_large_send_keeps_each_text_as_it_was_written_and_in_order(service, school):
    service.give_credit(school, 100)
    said = ["007", "null", "1e3", '["a"]', 'A "quoted" \\n', "two\nlines", "Ɛte sɛn 🎉", "%s ?"] * 2
    given = [
        {"to": to, "values": {"words": words}, "reference": f"0{n}" if n % 2 else None}
        for n, (to, words) in enumerate(zip(numbers(len(said)), said, strict=True))
    ]

    kept = texts_of(school, school.bulk(given, "{words}"))

    assert [(it["to"], it["text"], it["reference"]) for it in kept] == [
        (it["to"], it["values"]["words"], it["reference"]) for it in given
    ]


def test_bad_recipients_refuse_the_whole_send_by_their_places(service, school):
    service.give_credit(school, 100)
    good = {"to": NUMBER, "values": {"pupil": "Ama"}}
    recipients = [
        good,
        good | {"to": "2.33244E+11"},
        {"to": "N/A"},
        good | {"values": {"pupil": ""}},
    ]

    assert list(errors_of(school.try_bulk(recipients, "{pupil}"))) == [
        *("recipients.1.to", "recipients.2.to", "recipients.2.values.pupil", "recipients.3.values")
    ]
    assert len(errors_of(school.try_bulk(["024"] * 500))) == 20
    assert list(errors_of(school.try_bulk([]))) == ["recipients"]
    assert list(errors_of(school.try_bulk(numbers(10_001)))) == ["recipients"]
    assert sorted(errors_of(school.try_bulk([{"number": NUMBER}]))) == [
        *("recipients.0.number", "recipients.0.to")
    ]
    assert (service.sql("SELECT * FROM batches"), school.credit()) == ([], 100)


def test_codes_and_secrets_cannot_go_in_bulk(service, school):
    service.run("template", "set", "pin", "{pin}", "--secret", "pin")

    for template in ("pin", "sign_in_code"):
        body = {"template": template, "recipients": [{"to": NUMBER}]}
        assert list(errors_of(school.post("batch", body))) == ["template"]


def test_a_send_that_falls_short_keeps_only_its_refusal(service):
    school = service.add_client(texts_a_month=2)
    service.give_credit(school, 2)

    for reason, limit in (("no_credit", "none"), ("over_limit", 4)):
        service.set("notify.texts_limit", limit)
        assert school.try_bulk(numbers(5), dry_run=True).json()["reason"] == reason
        answer = school.try_bulk(numbers(5))
        assert (answer.status_code, answer.json()["code"]) == (422, reason)
        refused = school.read(answer.json())
        assert (refused["state"], refused["reason"], refused["counts"]) == ("refused", reason, NONE)

    assert school.every("message") == []
    assert (school.credit(), school.get("balance")["allowance"]["used"]) == (2, 0)
    assert school.bulk(numbers(4))["counts"]["total"] == 4


def test_a_dry_run_says_what_the_send_then_costs(service):
    school = service.add_client(texts_a_month=3)
    service.give_credit(school, 10)
    words = ["a" * 200, "b" * 200, "c", "c"]
    recipients = [{"to": NUMBER, "values": {"words": each}} for each in words]

    dry = school.try_bulk(recipients, "{words}", dry_run=True, key="same")

    assert (dry.status_code, school.every("message")) == (200, [])
    assert dry.json() == {
        "count": 3,
        "duplicates": 1,
        "skipped_count": 0,
        "skipped": [],
        "opted_out": 0,
        "leaves_at": None,
        "segments": 5,
        "cost": 5,
        "reason": None,
        "detail": None,
        "from_allowance": 3,
        "from_credit": 2,
        "allowance_left": 0,
        "credit_left": 8,
    }
    batch = school.bulk(recipients, "{words}", key="same")
    paid = [text["paid_from"] for text in texts_of(school, batch)]
    assert (paid, school.credit()) == (["allowance", "credit", "allowance"], 8)


def test_a_scheduled_send_is_charged_now_and_goes_at_its_time(service, school, twilio, later):
    service.give_credit(school, 3)
    service.start_sending()
    batch = school.bulk(numbers(2), send_at=(datetime.now(UTC) + timedelta(days=2)).isoformat())
    school.until(school.text(), "sent")
    assert (school.read(batch)["state"], school.credit(), twilio.requests) == ("scheduled", 0, 1)

    later(days=2)

    school.until(batch, "finished")


def test_ten_texts_do_not_wait_behind_hundreds(service, school, twilio):
    clinic = service.add_client("A clinic")
    service.connect(twilio, "--in-flight", 1)
    school.bulk(numbers(300), "Large")
    school.bulk(numbers(300), "Large too")
    small = [
        (client, client.bulk(numbers(4), name))
        for client, name in [(school, "Own"), (clinic, "Other")]
    ]

    service.start_sending()

    for client, batch in small:
        client.until(batch, "finished")
    bodies = [sent.body for sent in twilio.received]
    assert (bodies[:8].count("Other"), bodies[:16].count("Own")) == (4, 4)


def test_cancelling_gives_back_all_that_is_not_in_flight(service, school, twilio, receiver):
    school.listen(receiver, *EVENTS)
    service.give_credit(school, 300)
    service.connect(twilio, "--in-flight", 6)  # two are kept for others
    twilio.hold()
    service.start_sending()
    batch = school.bulk(numbers(250))
    eventually(lambda: len(twilio.received) == 4)

    for _ in range(2):
        cancelled = school.cancel(batch).json()
        assert cancelled["state"] == "cancelled"
        assert cancelled["counts"] == NONE | {"total": 250, "queued": 4, "cancelled": 246}
    assert school.credit() == 296

    twilio.release()
    assert told(receiver, 1) == [("notify.batch_finished", "cancelled")]
    assert receiver.received[0].json["data"] == {
        "organisation": school.organisation,
        "batch": batch["public_id"],
        "state": "cancelled",
        "counts": NONE | {"total": 250, "sent": 4, "cancelled": 246},
        "reference": None,
    }
    assert [text["to"] for text in texts_of(school, batch, state="cancelled")] == numbers(246, 4)
    assert texts_of(school, batch, state="failed") == []
    assert (twilio.requests, twilio.most_open) == (4, 4)


def test_a_text_put_back_after_a_cancel_is_cancelled_too(service, school, twilio):
    service.connect(twilio, "--in-flight", 1)
    twilio.script("throttle")
    twilio.hold()
    service.start_sending()
    batch = school.bulk(numbers(3))
    eventually(lambda: twilio.requests)
    school.cancel(batch)

    twilio.release()

    eventually(lambda: service.run("check") and school.read(batch)["counts"]["cancelled"] == 3)
    assert twilio.received == []


def test_it_finishes_once_then_settles_once(service, school, twilio, receiver):
    school.listen(receiver, *EVENTS)
    service.start_sending()
    batch = school.until(school.bulk(numbers(2)), "finished")
    assert told(receiver, 1) == [("notify.batch_finished", "finished")]
    assert school.cancel(batch).status_code == 409

    for sent, outcome in zip(twilio.received, ["delivered", "failed"], strict=True):
        service.report(twilio, sent, outcome)

    assert told(receiver, 2)[1:] == [("notify.batch_settled", "finished")]
    assert receiver.received[1].json["data"]["counts"] == NONE | {
        "total": 2,
        "delivered": 1,
        "failed": 1,
    }


def test_it_settles_when_look_ups_end(service, school, twilio, receiver, later):
    school.listen(receiver, "notify.batch_settled")
    twilio.script("drop")
    service.start_sending()
    school.until(school.bulk(numbers(2)), "finished")

    later(days=3, minutes=1)
    assert told(receiver, 1) == [("notify.batch_settled", "finished")]
    for sent in twilio.received:
        service.report(twilio, sent, "delivered")

    eventually(lambda: not service.sql("SELECT 1 FROM outbox"))
    assert len(receiver.received) == 1


def test_after_an_outage_the_rest_get_one_each(service, school, twilio):
    service.connect(twilio, "--in-flight", 4)
    twilio.script(*["accept"] * 39)
    twilio.always("bad_key")
    service.start_sending()
    batch = school.bulk(numbers(100))
    eventually(lambda: service.run("provider", "list")[0]["resting_since"])
    eventually(lambda: school.read(batch)["counts"]["sent"] == 39)
    assert twilio.requests < 60  # it waits as a whole, and does not try each text

    twilio.always("accept")

    assert school.until(batch, "finished")["counts"]["sent"] == 100
    assert sorted(sent.to for sent in twilio.received) == numbers(100)


def test_after_the_last_wait_what_is_left_is_given_back(service, school, twilio, later):
    service.give_credit(school, 50)
    twilio.stop()
    service.start_sending()
    batch = school.bulk(numbers(50))
    eventually(lambda: service.run("provider", "list")[0]["resting_since"])
    service.stop_sending()
    later(minutes=61)
    service.run("check")
    assert school.read(batch)["counts"]["queued"] == 50  # nothing has tried it for that hour

    service.start_sending()

    assert school.until(batch, "finished")["counts"]["failed"] == 50
    assert {text["reason"] for text in texts_of(school, batch)} == {"unreachable"}
    assert school.credit() == 50


def test_a_retry_goes_only_to_those_who_were_missed(service, school, twilio):
    service.give_credit(school, 10)
    service.connect(twilio, "--in-flight", 1)
    twilio.script("accept", "accept", "refuse", "refuse", "drop")
    to = numbers(6)
    batch = school.bulk(to)
    texts = texts_of(school, batch)
    school.cancel(texts[5])
    service.start_sending()
    school.until(batch, "finished")
    service.stop_sending()
    service.report(twilio, twilio.received[0], "delivered")
    service.report(twilio, twilio.received[1], "undelivered")
    service.run("resend", texts[3]["public_id"])
    path = f"{school.path_of(batch)}/retry"

    again = created(school.post(path, key="again"))

    assert [text["to"] for text in texts_of(school, again)] == [to[1], to[2]]
    assert (again["retry_of"], school.credit()) == (batch["public_id"], 5)
    assert created(school.post(path, key="again")) == again
    assert school.post(path).status_code == 409
    assert "already" in service.refusal("resend", texts[1]["public_id"])


def test_ten_thousand_are_accepted_paused_and_cancelled_whole(service, school):
    service.give_credit(school, 10_000)

    batch = school.bulk(numbers(10_000))

    assert (batch["counts"]["queued"], school.credit()) == (10_000, 0)
    for action, state in (("pause", "paused"), ("resume", "sending")):
        assert school.post(f"{school.path_of(batch)}/{action}").json()["state"] == state
    assert (school.cancel(batch).json()["counts"]["cancelled"], school.credit()) == (10_000, 10_000)
