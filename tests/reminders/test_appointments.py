"""What a PUT keeps, and whom it tells of what."""

from datetime import UTC, datetime
from functools import partial
from typing import get_args

import pytest
from sqlalchemy.exc import IntegrityError

from nuntius.client.checks import segments
from nuntius.client.checks.bookings import Event
from tests.support.appointments import DAY, HOUR, MINUTE, START
from tests.support.marks import on_both_databases
from tests.support.notifications import AMA, put
from tests.support.product import created, errors_of
from tests.support.waiting import eventually, together

LATER = START + DAY
CHANNELS = ["email", "sms", "whatsapp", "slack", "inbox"]
# Each step is a status, a start, or both.
STORIES = {
    "same": ([{}, {}, "confirmed", START], ["confirmed"]),
    "approved": (["pending", "confirmed", "completed"], ["pending", "confirmed"]),
    "walk-in": (["pending", "completed"], ["pending"]),
    "wavering": (["confirmed", "pending", "confirmed"], ["confirmed", "pending"]),
    "moved": (["confirmed", LATER, "completed"], ["confirmed", "rescheduled"]),
    "asked": (["pending", LATER, "confirmed"], ["pending", "rescheduled", "confirmed"]),
    "at-once": (["pending", ("confirmed", LATER)], ["pending", "confirmed"]),
    "there-and-back": (
        ["confirmed", ("pending", LATER), ("confirmed", START)],
        ["confirmed", "pending", "rescheduled"],
    ),
    "off": (["confirmed", ("cancelled", LATER), START], ["confirmed", "cancelled"]),
    "back-on": (["confirmed", "cancelled", "confirmed"], ["confirmed", "cancelled", "confirmed"]),
    "missed": (["confirmed", "no_show", "completed"], ["confirmed", "no_show"]),
}


def as_fields(step):
    parts = step if isinstance(step, tuple) else [step] if step else []
    return {"status" if isinstance(part, str) else "starts_at": part for part in parts}


def test_each_change_is_one_event_or_none(service, diary):
    for own_id, ((first, *steps), _) in STORIES.items():
        diary.book(own_id, **as_fields(first))
        for step in steps:
            diary.put(own_id, **as_fields(step))

    assert {name: diary.events(name) for name in STORIES} == {
        name: events for name, (_, events) in STORIES.items()
    }
    assert diary.read("moved")["ends_at"] == "2037-06-16T09:30:00Z"
    service.set("booking.default_appointment_status", "pending", diary.product)
    assert [diary.book(own_id)["status"] for own_id in ("new", "same")] == ["pending", "confirmed"]


def test_nothing_goes_about_one_that_is_over_or_is_changed_in_silence(diary, clinic):
    diary.remind("inbox", [60])
    for status in ("completed", "confirmed", "pending", "cancelled", "no_show"):
        imported = diary.book(status, START - 30 * DAY, status=status)
        assert (imported["notifications"], imported["reminders"]) == ([], [])
        refused = clinic.post(f"appointment/{status}/notify", {"channel": "sms"})
        assert (refused.status_code, "is over" in refused.text) == (409, True)
    diary.book("just-missed", START - 6 * DAY, status="no_show")
    diary.book("quiet", silent=True)
    quiet = diary.put("quiet", starts_at=LATER, silent=True)
    assert (quiet["starts_at"], len(quiet["reminders"])) == ("2037-06-16T09:00:00Z", 1)
    diary.book("quiet", LATER)
    assert diary.events("quiet") == diary.events("just-missed") == []

    changes = {"missed": "no_show", "tidied": "cancelled", "forgotten": "no_show"}
    for own_id in changes:
        diary.book(own_id, silent=True)
    for (own_id, status), days in zip(changes.items(), (1, 1, 8), strict=True):
        diary.go_to(START + days * DAY)
        diary.put(own_id, status=status)
    assert [diary.events(own_id) for own_id in changes] == [["no_show"], [], []]


def test_someone_with_only_a_phone_hears_of_each_change_to_the_time_they_hold(
    diary, clinic, twilio
):
    def texted(**change):
        twilio.received.clear()
        diary.put(**change)
        diary.send()
        return [each.body.partition("Clinic ")[2] for each in twilio.received]

    diary.remind("sms", [60])
    diary.remind("slack", [60], enabled=False)
    diary.remind("whatsapp", [])
    assert texted(starts_at=START, status="pending", customer={"phone": AMA["phone"]}) == []
    assert texted(starts_at=LATER) == ["has changed. It is now on Tuesday, 16 June 2037 at 09:00."]
    confirmed = ["is confirmed for Monday, 15 June 2037 at 09:00."]
    assert texted(starts_at=START, status="confirmed") == confirmed
    diary.put(starts_at=LATER, status="pending")  # it is out of date before it can go
    assert texted(status="confirmed") == ["is confirmed for Tuesday, 16 June 2037 at 09:00."]
    diary.put(starts_at=START, silent=True)
    assert texted(status="cancelled") == ["on Monday, 15 June 2037 at 09:00 is cancelled."]
    assert texted(status="confirmed") == confirmed
    holds = {name: clinic.get(f"rule/appointment_cancelled/{name}") for name in CHANNELS}
    assert [name for name, rule in holds.items() if rule["enabled"]] == ["email", "sms"]

    diary.remind("sms", [])
    put(clinic, "rule/appointment_confirmed/sms")
    assert len(texted(starts_at=LATER)) == 1
    put(clinic, "rule/appointment_cancelled/sms", enabled=False)
    assert texted(status="cancelled") == []


def test_the_customer_and_the_staff_each_get_their_own_wording(diary, clinic, smtp, twilio):
    put(clinic, "person/7", **AMA | {"name": "Mrs. Ama <b>Owusu</b>"})
    put(clinic, "person/12", email="nurse@example.com")
    put(clinic, "person/13", email="doctor@example.com", muted=["appointment_*"])
    values = {"service_name": "Check-up", "manage_url": "https://clinic.example/manage/a1"}
    diary.book(customer={"id": 7}, staff=[{"id": 12}, {"id": "12"}, {"id": 13}], values=values)
    diary.send()

    to = {each.to[0]: each for each in smtp.received}
    assert (len(smtp.received), twilio.received) == (2, [])
    assert to[AMA["email"]].text.startswith(
        "Hello Ama,\n\nYour appointment with Adenta Family Clinic is confirmed for Monday,"
        " 15 June 2037 at 09:00.\n\nService: Check-up\nhttps://clinic.example/manage/a1\n"
    )
    assert "Manage your booking</a>" in to[AMA["email"]].html
    assert "The appointment with Mrs. Ama &lt;b&gt;Owusu" in to["nurse@example.com"].html

    body = "{customer_first_name} {customer_phone}: {service_name} du {appointment_date}, annulé."
    put(clinic, "wording/appointment_cancelled/sms", body=body, locale="fr")
    put(clinic, "rule/appointment_cancelled/sms", enabled=True)
    diary.put(status="cancelled", customer={"id": 7, "locale": "fr-CA"}, staff=[])
    diary.send()
    assert [each.body for each in twilio.received] == [
        "Ama +233244123456: Check-up du lundi 15 juin 2037, annulé."
    ]


def test_built_in_wording_needs_no_value_that_may_be_missing(diary, clinic):
    diary.put(starts_at=datetime(2037, 9, 23, 9, tzinfo=UTC), customer={"id": 7}, staff=[{"id": 8}])
    created(clinic.post("appointment/a1/notify", {"channel": "inbox"}))
    diary.send()
    [item] = clinic.get("person/8/inbox")["data"]
    values = item["data"] | {"organisation_name": "Adenta Family Clinic"}
    assert values["body"].startswith("The appointment with a customer is confirmed for Wednesday")

    for event in get_args(Event):
        for audience in ("customer", "internal"):
            found = {
                channel: clinic.get(f"wording/{event}/{channel}", **{"class": audience})
                for channel in CHANNELS
            }
            assert all({*each["tokens"]} <= values.keys() for each in found.values())
            assert segments.measure(found["sms"]["body"].format(**values)).segments == 1


def test_bad_input_is_named_and_changes_nothing(diary, clinic):
    kept = diary.book(version=2)
    wrong = [
        ("starts_at", {"starts_at": "2037-06-16T09:00:00"}),
        ("starts_at", {"starts_at": "0001-01-01T00:00:00+14:00"}),
        ("booked_at", {"booked_at": 2037}),
        ("timezone", {"timezone": "Europe/Accra"}),
        ("ends_at", {"ends_at": START - MINUTE}),
        ("ends_at", {"starts_at": LATER, "ends_at": START}),
        ("customer.locale", {"customer": {"locale": "French"}}),
        ("staff.1.phone", {"staff": [{"id": 1}, {"phone": ["12"]}]}),
        ("staff.0.via.0", {"staff": [{"via": ["fax"]}]}),
        ("version", {"version": 2**63}),
        ("start_at", {"start_at": LATER}),
    ]
    for place, fields in wrong:
        assert list(errors_of(diary.try_put(status="cancelled", **fields))) == [place]
    assert diary.try_put(status="cancelled", version=1).status_code == 409
    assert diary.read() == kept == diary.book(version=2)

    assert list(errors_of(diary.try_put("a2"))) == ["starts_at", "customer"]
    assert clinic.request("GET", "appointment/a2").status_code == 404


def test_it_is_one_products_and_one_organisations(service, diary, clinic, receiver):
    diary.book(staff=[{"slack": f"{receiver.url}/T0/secret"}])
    service.add_client("A school")
    service.subscribe(clinic.organisation, "school")
    other_product = service.add_server(clinic.organisation, "--product", "school")

    for other in (other_product, service.add_client("Another clinic", "clinic")):
        assert other.request("GET", "appointment/a1").status_code == 404
        assert other.post("appointment/a1/notify", {"channel": "sms"}).status_code == 404
        put(other, "appointment/a1", starts_at=LATER.isoformat(), customer={}, status="cancelled")

    assert diary.events() == ["confirmed"]
    assert "T0/secret" not in f"{diary.read()} {service.everything_stored()}"


def test_the_current_event_can_be_sent_again_on_one_channel(diary, clinic, twilio):
    diary.book(status="pending", staff=[{"phone": "0201234567"}])
    diary.put(starts_at=LATER)
    again = partial(clinic.post, "appointment/a1/notify")

    first, repeat = (again({"channel": "sms", "class": "customer"}, key="k") for _ in range(2))
    diary.send()

    assert created(first)["public_id"] == created(repeat)["public_id"]
    [text] = twilio.received
    assert text.body.endswith("on Tuesday, 16 June 2037 at 09:00 is waiting to be confirmed.")
    assert list(errors_of(again({"channel": "fax"}))) == ["channel"]


def test_a_put_succeeds_with_every_transport_down_and_its_messages_go_later(
    service, diary, clinic, smtp, twilio, receiver
):
    for channel in ("sms", "slack"):
        put(clinic, f"rule/appointment_confirmed/{channel}")
    for transport in (smtp, twilio, receiver):
        transport.stop()
    service.start_sending()

    diary.book(customer=AMA | {"slack": receiver.url})
    eventually(lambda: all(it["attempts"] for it in diary.read()["notifications"][0]["deliveries"]))
    service.stop_sending()
    for transport in (smtp, twilio, receiver):
        transport.start()
    diary.go_to(datetime.now(UTC) + 10 * MINUTE)
    diary.send()

    assert [len(each.received) for each in (smtp, twilio, receiver)] == [1, 1, 1]


@on_both_databases
def test_racing_puts_tell_once_and_the_database_holds_the_rest(service, diary):
    diary.remind("email", [60])
    together(*[diary.book] * 4)
    together(*[partial(diary.put, starts_at=LATER)] * 4)
    diary.queued_at(LATER - HOUR)

    assert diary.events() == ["confirmed", "rescheduled", "reminder"]
    for statement in (
        "INSERT INTO appointment_reminders SELECT * FROM appointment_reminders",
        "UPDATE appointments SET ends_at = booked_at",
    ):
        with pytest.raises(IntegrityError):
            service.sql(statement)
