"""One person who cannot be told is no reason for the rest not to be."""

from tests.support.marks import on_both_databases
from tests.support.notifications import (
    AMA,
    finished,
    notify,
    outcomes,
    put,
    try_notify,
)
from tests.support.product import errors_of

LANDLINE = "030 222 1234"
BAD = "failed bad_contact"


@on_both_databases
def test_a_bad_contact_fails_only_the_deliveries_that_need_it(service, school, twilio, smtp):
    put(school, "person/stored", phone="0201234567")
    to = [
        AMA | {"id": "ama"},
        {"id": "short", "phone": "024 412", "email": "short@example.com"},
        {"id": "landline", "phone": LANDLINE, "email": "office@example.com", "via": ["email"]},
        {"id": "mistyped", "phone": "0551234567", "email": "kofi@"},
        {"id": "stored", "phone": "2.33244E+11", "via": ["sms"]},
        {"id": "hookless", "slack": "#general", "via": ["slack", "inbox"]},
    ]

    sent = finished(school, notify(school, to, ["sms", "email"]))

    expected = {
        ("ama", "sms"): "sent",
        ("ama", "email"): "sent",
        ("short", "sms"): BAD,
        ("short", "email"): "sent",
        ("landline", "email"): "sent",
        ("mistyped", "sms"): "sent",
        ("mistyped", "email"): BAD,
        ("stored", "sms"): BAD,
        ("hookless", "slack"): BAD,
        ("hookless", "inbox"): "sent",
    }
    assert outcomes(school, sent) == expected
    causes = [each["detail"] for each in sent["deliveries"] if each["state"] == "failed"]
    refused = school.request("PUT", "person/7", json={"phone": "024 412", "email": "kofi@"})
    assert errors_of(refused) == {"phone": [causes[0]], "email": [causes[1]]}
    service.attempt("notification", "retry", sent["public_id"])
    assert outcomes(school, sent) == expected
    assert (len(twilio.received), len(smtp.received)) == (2, 3)


def test_it_is_a_422_only_if_bad_contacts_leave_nothing_to_send(school):
    to = [{"phone": LANDLINE}, {"email": "kofi@"}, {"name": "Has no contact"}]

    refused = try_notify(school, to, ["sms", "email"])

    assert list(errors_of(refused)) == ["to.0.phone", "to.1.email"]
    assert school.every("notification") == []
    lenient = {"headers": {"Prefer": "handling=lenient"}, "key": "once"}
    kept = notify(school, to, ["sms", "email"], **lenient)
    assert notify(school, to, ["sms", "email"], **lenient)["public_id"] == kept["public_id"]
    counts = finished(school, kept)["counts"]
    assert (counts["failed"], counts["skipped"]) == (2, 4)


def test_people_who_differ_only_in_a_bad_contact_are_each_accounted_for(school):
    to = [AMA, {"phone": "024 1"}, {"phone": "024 2"}, {"phone": "024 2"}]

    assert notify(school, to, ["sms"])["counts"]["failed"] == 2
