"""The `told` fake: held to the server, and asked what was sent."""

import json
import re
from operator import attrgetter

import phonenumbers
import pytest
from pydantic import TypeAdapter

from nuntius.api.routing import ROUTES
from nuntius.client import Client, Invalid, NotDelivered, NuntiusError, Recipient
from nuntius.client.records import Record
from nuntius.client.testing import (
    appointments,
    contacts,
    emails,
    notifications,
    people,
    server,
    texts,
    told,  # noqa: F401  (a fixture)
)
from nuntius.notifications import channels
from tests.client.cases import (
    AMA,
    CARD,
    CASES,
    CODE,
    LAST,
    NO_PHONE,
    TAKEN,
    TEMPLATES,
    TOMORROW,
    Says,
)
from tests.support.product import NUMBER

# What hangs on the clock, on chance, or on how far the real sending has come.
NOT_COMPARED = {
    *(
        "public_id",
        "uid",
        "retry_of",
        "correlation_id",
        "message",
        "created_at",
        "finished_at",
        "at",
        "booked_at",
    ),
    *("attempts", "attempt_log", "template_version", "reminders", "cancelled_at"),
}


def sending_only_for_those_that_wait(service):
    """Every case. Otherwise a repeat or a cancel would race the sender for what is queued."""
    service.stop_sending()
    for case in CASES:
        (method, given), _ = case
        if method == "notify" or "wait" in given:
            service.start_sending()
        yield case
        service.stop_sending()


def outcomes(nuntius, cases=CASES):
    """For each case: how it ended, and the record that it answered with."""
    last = None
    for (method, given), _ in cases:
        arguments = {name: last if it is LAST else it for name, it in given.items()}
        try:
            answer = attrgetter(method)(nuntius)(**arguments)
        except NuntiusError as error:
            places = error.errors if isinstance(error, Invalid) else getattr(error, "channels", [])
            yield " ".join([type(error).__name__, *places]), getattr(error, "status", None)
        else:
            last = getattr(answer, "public_id", last)
            yield TAKEN, comparable(answer, method) if isinstance(answer, Record) else None


def comparable(record, method):
    def without_chance(it):
        if isinstance(it, list):
            return [without_chance(each) for each in it]
        if isinstance(it, dict):
            return {name: without_chance(it[name]) for name in it.keys() - NOT_COMPARED}
        return it.replace("Odumase Hill School", texts.ORGANISATION_NAME) if type(it) is str else it

    found = without_chance(record.model_dump())
    if found.get("send_at") != TOMORROW:
        found.pop("send_at", None)
    found.get("skipped", []).sort(key=lambda each: each["place"])
    if "notifications" in found:  # their channels are for the organisation's rules to choose
        found["notifications"] = [each["event"] for each in found["notifications"]]
    if "deliveries" in found:
        kept = ("position", "channel", "state", "reason", "waiting_for", "attachments")
        found["deliveries"] = [[each[name] for name in kept] for each in found["deliveries"]]
    return found if method not in ("texts.get", "appointments.notify") else None


def test_the_fake_ends_each_case_as_the_server_does(service, nuntius, twilio, smtp, request):
    for code, text in TEMPLATES.items():
        service.run("template", "set", code, text)
    for_real = list(outcomes(nuntius, sending_only_for_those_that_wait(service)))
    request.getfixturevalue("told").templates |= TEMPLATES

    for ((method, given), ending), real, faked in zip(
        CASES, for_real, outcomes(nuntius), strict=True
    ):
        case = f"{method} {given}"[:400]
        assert sorted(real[0].split()) == sorted(ending.split()), case
        assert faked == real, case


BODIES = {
    "POST sms": texts.TextRequest,
    "POST batch": texts.BatchRequest,
    "POST email": emails.EmailRequest,
    "POST notification": notifications.NotificationRequest,
    "PUT appointment/{}": appointments.AppointmentRequest,
    "POST appointment/{}/notify": appointments.ResendRequest,
}
SENDS_NOTHING = {"POST batch/{}/pause", "POST batch/{}/resume"}


def test_the_fake_knows_every_sending_route_field_and_channel():
    def shape(model):
        schema = json.dumps(TypeAdapter(model).json_schema())
        return json.loads(schema, object_hook=lambda it: it | {"description": None})

    for route in ROUTES:
        name = f"{route.method} {re.sub('<.+?>', '{}', route.path).removeprefix('/notify/')}"
        answers = {each.__name__ for each in route.answers.values() if each}
        tells = answers & {"Text", "Batch", "Email", "Notification", "Appointment"}
        if tells and route.method != "GET" and name not in SENDS_NOTHING:
            assert server.ROUTES[name].most_bytes == route.most_bytes, name
            if "body" in route.needs:
                assert shape(BODIES[name]) == shape(route.needs["body"]), name
    real = {name: (it.label, it.contact, it.takes) for name, it in channels.every().items()}
    assert real == people.BUILT_IN


def test_the_fake_reads_every_countrys_mobile_numbers():
    mobile, form = phonenumbers.PhoneNumberType.MOBILE, phonenumbers.PhoneNumberFormat
    for region in phonenumbers.SUPPORTED_REGIONS:
        if example := phonenumbers.example_number_for_type(region, mobile):
            typed = phonenumbers.format_number(example, form.INTERNATIONAL)
            assert contacts.number(typed) == phonenumbers.format_number(example, form.E164)


@pytest.fixture
def product():
    with Client("http://127.0.0.1:1", "key") as nuntius:
        yield nuntius


def test_it_answers_who_was_sent_what_and_for_whom(product, told):  # noqa: F811
    school, clinic = product.acting_for("org_school"), product.acting_for("org_clinic")
    sibling = Recipient(name="Yaw", phone=AMA.phone)

    for _ in range(2):
        text = school.texts.send(NUMBER, template="sign_in_code", values=CODE, idempotency_key="1")
    school.batches.send([{"to": "0201234567", "values": {"fee": 450}}], text="{fee}", title="Fees")
    school.texts.send("0201234567", template="not_given")
    to = [{"email": "Ama@Example.com", "attachments": CARD}]
    school.emails.send(to, subject="Fees", body="Due", kind="announcement")
    assert school.notify([sibling, AMA], Says(["sms"])) == []
    with pytest.raises(NotDelivered):
        clinic.notify([NO_PHONE, sibling], Says(["sms"]))
    for status in ("confirmed", "confirmed", "cancelled"):
        clinic.appointments.put(5, status=status, starts_at=TOMORROW, customer=AMA)

    [code] = told.of("sign_in_code").to("024 412 3456")
    assert (code.values, code.record, code.text[:6]) == (CODE, text, "482913")
    assert "482913" not in text.text
    assert [each.text for each in told.to("+233201234567")] == ["450", None]
    [email] = told.on("email").to("ama@example.com")
    assert (email.subject, email.attachments) == ("Fees", {CARD.filename: CARD.content})
    assert [each.call for each in told.to(AMA).by("org_school")] == [
        "text",
        "email",
        "notification",
    ]
    assert told.by("org_clinic").people == [sibling, AMA, AMA]
    assert [each.event for each in told[-2:]] == ["appointment_confirmed", "appointment_cancelled"]
    assert told[-1].record.starts_at == TOMORROW


def test_a_test_can_name_a_plug_ins_channel(product, told, install):  # noqa: F811
    with pytest.raises(Invalid, match=r"add it to told\.channels"):
        product.notify(AMA, Says(["telegram"]))
    told.channels.append("telegram")
    install("nuntius.channels", signal="never.imported:Signal")

    product.notify(AMA, Says(["telegram", "signal"]))

    assert told.on("telegram").on("signal").people == [AMA]


def test_limited_to_some_classes_it_lets_the_rest_go(nuntius, twilio, told):  # noqa: F811
    class Caught(Says):
        pass

    told.only(Caught)

    nuntius.notify(AMA, Caught(["sms"], "Caught"))
    [sent] = nuntius.notify(AMA, Says(["sms"], "Let through"))

    assert [each.content for each in told] == [{"sms": "Caught"}]
    assert [each.body for each in twilio.received] == ["Let through"]
    assert [each.public_id for each in nuntius.notifications.list()] == [sent.public_id]
    with pytest.raises(Invalid, match="via"):
        nuntius.notify(AMA, Caught(["smss"]))
