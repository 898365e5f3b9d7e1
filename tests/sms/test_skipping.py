"""A bulk send's `reference`, and `skip_invalid`."""

import json

from tests.support.product import created, errors_of, numbers
from tests.support.staff import signed_in
from tests.support.waiting import eventually

FEES = "Fees for {pupil}"


def rows(count):
    return [{"to": to, "values": {"pupil": "Ama"}} for to in numbers(count)]


def post(school, recipients, key=None, **fields):
    body = {"text": FEES, "title": "Fees", "recipients": recipients, "skip_invalid": True}
    return school.post("batch", body | fields, key=key)


def test_the_rest_go_and_every_bad_place_is_listed(service, school, twilio, receiver, later):
    service.give_credit(school, 10)
    service.set("notify.short_links", "true")
    school.listen(receiver, "notify.batch_finished")
    first, second = rows(2)
    given = [
        first,
        first,
        {"to": "030 222 1234", "values": {"pupil": "https://school.example/Abena-Darko"}},
        {**first, "to": None},
        {**first, "to": 42},
        None,
        {**first, "Abena Darko": "0209999999"},
        {**first, "values": {"pupil": None, "Abena Darko": []}},
        {"to": "N/A"},
        *[{**first, "to": ""}] * 25,
        {**second, "to": int(second["to"])},
    ]

    dry = post(school, given, dry_run=True).json()
    sent = created(post(school, given, "k", reference="term-2"))

    assert [(it["position"], it["place"]) for it in sent["skipped"]] == [
        (2, "recipients.2.to"),
        (3, "recipients.3.to"),
        (4, "recipients.4.to"),
        (5, "recipients.5"),
        (6, "recipients.6"),
        (7, "recipients.7.values"),
        (7, "recipients.7.values.pupil"),
        (8, "recipients.8.to"),
        (8, "recipients.8.values.pupil"),
        *((n, f"recipients.{n}.to") for n in range(9, 34)),
    ]
    assert "landline" in sent["skipped"][0]["cause"]
    assert (sent["skipped_count"], sent["duplicates"], sent["counts"]["total"]) == (32, 1, 2)
    assert created(post(school, given, "k", reference="term-2")) == school.read(sent) == sent
    assert (dry["skipped"], dry["cost"], school.credit()) == (sent["skipped"], 2, 8)
    changed = [*given[:3], {**first, "to": []}, *given[4:]]
    assert list(errors_of(post(school, changed, "k", reference="term-2"))) == ["Idempotency-Key"]
    stored = service.everything_stored()
    assert [it for it in ("Abena", "2221234", "0209999999") if it in stored] == []
    page = signed_in(service, "support").read(f"/console/bulk/{sent['public_id']}")
    assert all(it in page for it in ("32 recipients were skipped", "landline", "term-2"))

    service.start_sending()
    [told] = eventually(lambda: receiver.received)
    assert json.loads(told.body)["data"]["reference"] == "term-2"
    assert sorted(it.to for it in twilio.received) == numbers(2)

    service.stop_sending()
    later(days=4000)
    service.run("purge")
    assert service.sql("SELECT * FROM skipped_recipients") == []


def test_what_skipping_cannot_save_is_still_refused(service, school):
    service.give_credit(school, 1)
    bad = [{"to": None}, {"to": "024"}]

    for fields in ({}, {"dry_run": True}):
        assert list(errors_of(post(school, bad, text="Hello", **fields))) == [
            "recipients.0.to",
            "recipients.1.to",
        ]
    assert list(errors_of(post(school, [*rows(1), bad[0]], skip_invalid=False))) == [
        "recipients.1.to"
    ]
    assert list(errors_of(post(school, [*rows(1), *bad], kind="gossip"))) == ["kind"]
    assert school.every("batch") == []

    refused = post(school, [*rows(2), bad[0]]).json()
    assert (refused["code"], [it["position"] for it in refused["skipped"]]) == ("no_credit", [2])


def test_a_repeat_is_known_whatever_the_order_of_a_bad_rows_fields(service, school, twilio):
    service.give_credit(school, 10)
    bad = {"to": None, "values": {"pupil": "Ama"}}
    first = created(post(school, [*rows(2), bad], "fees"))

    again = created(post(school, [*rows(2), dict(reversed(bad.items()))], "fees"))

    assert (again, school.credit()) == (first, 8)
