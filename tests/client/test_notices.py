"""Notifications as classes: sent for real, and caught by the fake."""

from dataclasses import dataclass
from datetime import UTC, datetime
from decimal import Decimal

import httpx
import pytest

from nuntius.client import (
    Client,
    Invalid,
    NotDelivered,
    Notice,
    Recipient,
    Unfinished,
    moment,
    notifying,
)
from nuntius.client.testing import told  # noqa: F401  (a fixture)
from tests.support.product import NUMBER
from tests.support.waiting import eventually

AMA = Recipient(7, name="Ama", email="ama@example.com", phone=NUMBER)
KOFI = Recipient(8, name="Kofi", email="kofi@example.com", locale="fr")
MONDAY = datetime(2027, 3, 29, 9, tzinfo=UTC)


@dataclass(slots=True)
class PTAMeetingCalled(Notice):
    kind = "announcement"

    day: object
    _draft: object = None

    def via(self, person):
        return {"sms", "email", "inbox"}

    def to_email(self, person):
        subject = "Réunion" if person.locale == "fr" else "Meeting"
        return {"subject": subject, "body": "{name}: {day}"}

    def to_sms(self, person):
        return "The PTA meets on {day}."


class Plain(Notice):
    event = "fees.due"

    def __init__(self, via=("inbox",), says=None):
        self._via, self._says = via, says

    def via(self, person):
        return self._via

    def to_inbox(self, person):
        return self._says


MEETING = PTAMeetingCalled(moment("date", MONDAY), _draft=object())


def test_notify_lets_every_channel_try_and_names_those_that_failed(twilio, smtp, nuntius):
    twilio.script("refuse")

    with pytest.raises(NotDelivered) as raised:
        nuntius.notify([AMA, KOFI], MEETING)

    english, french = raised.value.notifications
    assert str(raised.value) == (
        "pta_meeting_called did not get through:"
        f" by sms, {english.public_id}-0 is failed (refused)."
    )
    assert (raised.value.channels, french.counts["skipped"]) == (["sms"], 1)
    subjects = {each.to[0]: each.message["Subject"] for each in smtp.received}
    assert subjects == {"ama@example.com": "Meeting", "kofi@example.com": "Réunion"}
    assert [item.data for item in nuntius.inbox.list(8)] == [{"day": "lundi 29 mars 2027"}]

    twilio.hold()
    [queued] = nuntius.notify_later(AMA, MEETING, idempotency_key="meeting")
    assert queued.state == "queued"
    with pytest.raises(NotDelivered, match=r"by sms, \S+ is queued"):
        nuntius.notify(AMA, MEETING, idempotency_key="meeting", timeout=0)
    twilio.release()
    [done] = nuntius.notify(AMA, MEETING, idempotency_key="meeting")
    assert (done.public_id, done.counts["sent"], len(twilio.received)) == (queued.public_id, 3, 1)


def test_a_notice_that_takes_several_calls_can_be_repeated_whole(service, school, monkeypatch):
    class CutOffOnce(httpx.WSGITransport):
        requests = 0

        def handle_request(self, request):
            self.requests += 1
            if self.requests == 2:
                raise httpx.ConnectError("Refused")
            return super().handle_request(request)

    monkeypatch.setattr(notifying, "MOST_IN_A_CALL", 2)
    transport, people = CutOffOnce(service.app), [Recipient(n) for n in range(5)]
    nuntius = Client(service.url, school.key, school.organisation, retries=0, transport=transport)

    with pytest.raises(Unfinished) as raised:
        nuntius.notify_later(people, Plain())
    nuntius.notify_later(iter(people), Plain(), idempotency_key=raised.value.idempotency_key)

    assert len(raised.value.notifications) == 1
    listed = nuntius.notifications.list(event="fees.due")
    assert [each.counts["total"] for each in listed] == [1, 2, 2]
    assert nuntius.notify([], Plain()) == []


def test_an_error_after_anyone_was_accepted_says_so(service, school):
    class NoReading(httpx.WSGITransport):
        def handle_request(self, request):
            if request.method == "GET":
                raise httpx.ConnectError("Refused")
            return super().handle_request(request)

    transport = NoReading(service.app)
    nuntius = Client(service.url, school.key, school.organisation, retries=0, transport=transport)
    mistaken = Recipient("9/a", locale="fr")

    with pytest.raises(Unfinished, match="has been accepted"):
        nuntius.notify(AMA, Plain())
    with pytest.raises(Unfinished) as raised:
        nuntius.notify_later([AMA, KOFI, mistaken], MEETING)

    assert isinstance(raised.value.__cause__, Invalid)
    assert list(raised.value.__cause__.errors) == ["to.2.id"]


def test_a_bad_contact_in_a_call_of_its_own_does_not_stop_the_calls_after_it(twilio, smtp, nuntius):
    mistyped = Recipient(email="kofi@", phone="024", locale="fr")

    with pytest.raises(NotDelivered) as raised:
        nuntius.notify([mistyped, AMA], MEETING)

    assert [each.reason for each in raised.value.deliveries] == ["bad_contact"] * 2
    assert smtp.addresses == [AMA.email]
    with pytest.raises(Invalid, match=r"to\.0\.email"):
        nuntius.notify(mistyped, MEETING)


def test_notify_raises_for_a_text_that_was_reported_undelivered(service, twilio, smtp, nuntius):
    [sent] = nuntius.notify(AMA, MEETING, idempotency_key="meeting")

    service.report(twilio, twilio.received[0], "undelivered")

    eventually(lambda: nuntius.notifications.get(sent.public_id).counts["undelivered"])
    with pytest.raises(NotDelivered, match=r"by sms, \S+ is undelivered"):
        nuntius.notify(AMA, MEETING, idempotency_key="meeting")


@pytest.fixture
def faked(told):  # noqa: F811
    with Client("http://127.0.0.1:1", "key") as nuntius:
        yield nuntius, told


def test_the_fake_answers_who_was_told_how_and_what(faked):
    nuntius, caught = faked

    nuntius.notify([AMA, KOFI], MEETING)
    nuntius.acting_for("org_1").notify_later(KOFI, Plain(says={"amount": 450}))
    nuntius.notify_later(AMA, Plain(via=[]))

    assert caught.people == [AMA, KOFI, KOFI]
    assert (caught.on("sms").people, caught.to(AMA).of(Plain)) == ([AMA, KOFI], [])
    meeting, fees = caught.to(KOFI)
    assert (meeting.via, meeting.values) == (["email", "inbox", "sms"], {"day": MEETING.day})
    assert (fees.event, fees.content) == ("fees.due", {"inbox": {"amount": 450}})
    with pytest.raises(pytest.fail.Exception, match="not GET /v1/notify/balance"):
        nuntius.account.balance()


@pytest.mark.parametrize(
    ("people", "notice", "cause"),
    [
        (AMA, PTAMeetingCalled(MONDAY), r"PTAMeetingCalled\.day cannot be JSON.*moment\(\)"),
        (AMA, PTAMeetingCalled([Decimal(1)]), r"PTAMeetingCalled\.day cannot be JSON"),
        (AMA, PTAMeetingCalled(float("nan")), r"PTAMeetingCalled\.day cannot be JSON"),
        (AMA, Plain(says={"at": {1}}), r"Plain\.to_inbox cannot be JSON"),
        (AMA, Plain(says=5), r"Plain\.to_inbox must return a str or a dict"),
        (AMA, Plain(via="inbox"), r"Plain\.via must return a list"),
        (AMA, Plain(via=None), r"Plain\.via must return a list"),
        (AMA, Plain(via=["email"]), "Plain goes by e-mail: set kind"),
        ([AMA, Recipient(9, values={"fee": b"5"})], Plain(), r"values\.fee cannot be JSON"),
        ([AMA, 8], Plain(), r"give int an as_recipient\(\)"),
    ],
)
def test_a_broken_notice_is_refused_by_name_before_anyone_is_told(faked, people, notice, cause):
    nuntius, caught = faked

    with pytest.raises(TypeError, match=cause):
        nuntius.notify_later(people, notice)

    assert caught == []


def test_secret_names_values_however_the_notice_declares_it(faked):
    nuntius, caught = faked

    @dataclass
    class Results(Notice):
        pin: str
        secret = ("pin",)

        def via(self, person):
            return ["sms"]

    @dataclass
    class Annotated(Results):
        secret: object = ("pin",)

    for notice in (Results("1"), Annotated("1"), Annotated("1", ["pin"]), Annotated("1", "Santa")):
        nuntius.notify_later(AMA, notice)

    assert [(each.secret, each.values) for each in caught] == [
        *[(["pin"], {"pin": "1"})] * 3,
        ([], {"pin": "1", "secret": "Santa"}),
    ]


def test_a_notice_must_say_where_it_goes():
    class Lost(Notice):
        pass

    with pytest.raises(TypeError, match="via"):
        Lost()
