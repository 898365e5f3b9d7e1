"""A notice whose channels are tried in order, or that waits for quiet hours."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

import pytest

from nuntius.client import NotDelivered, Notice, Recipient
from nuntius.client.notifications import Notifications
from nuntius.client.testing import told  # noqa: F401  (a fixture)
from tests.standins.whatsapp import WhatsApp
from tests.support.notifications import CONTENT
from tests.support.product import NUMBER
from tests.support.waiting import eventually

AMA = Recipient(7, phone=NUMBER)
STRANGER = Recipient(phone="+233244000001")


class Absent(Notice):
    mode = "first"

    def via(self, person):
        return ["sms", "inbox"]

    def to_sms(self, person):
        return "Kofi is not in school today."


def states_of(sent):
    return [each.state for each in sent[0].deliveries]


def test_it_raises_only_for_someone_whom_no_channel_reached(nuntius, twilio):
    twilio.script("refuse", "refuse", "refuse")
    assert states_of(nuntius.notify(AMA, Absent())) == ["failed", "sent"]

    with pytest.raises(NotDelivered) as raised:
        nuntius.notify([AMA, STRANGER], Absent())
    assert [(it.position, it.channel) for it in raised.value.deliveries] == [(1, "sms")]


@pytest.mark.parametrize(("answer", "state"), [("accept", "sent"), ("drop", "unknown")])
@pytest.mark.parametrize(("minutes", "second"), [(None, "skipped"), (60, "queued")])
def test_it_does_not_wait_for_a_report(nuntius, twilio, answer, state, minutes, second):
    twilio.script(answer)
    notice = type("Absent", (Absent,), {"fallback_after": minutes})()
    assert states_of(nuntius.notify(AMA, notice, timeout=600)) == [state, second]


def test_it_raises_if_nothing_has_left_when_its_time_is_up(service, nuntius, twilio):
    service.run("provider", "pause", "twilio")
    with pytest.raises(NotDelivered) as raised:
        nuntius.notify(AMA, Absent(), timeout=0)
    assert raised.value.channels == ["sms"]


@pytest.mark.parametrize("mode", ["all", "first"])
def test_what_quiet_hours_hold_has_not_failed(service, nuntius, twilio, mode):
    start, end = (datetime.now(UTC) + timedelta(hours=hours) for hours in (-2, 2))
    service.set("notify.quiet_hours", f"{start:%H:%M}-{end:%H:%M}")
    in_ghana = Recipient(7, phone=NUMBER, timezone="Africa/Accra")

    [held] = nuntius.notify(in_ghana, type("Absent", (Absent,), {"mode": mode})(), timeout=600)
    urgent = nuntius.notify(in_ghana, type("Fire", (Absent,), {"urgent": True})())

    assert held.leaves_at == held.deliveries[0].leaves_at == end.replace(second=0, microsecond=0)
    assert states_of(urgent) == ["sent", "skipped"]


def test_a_field_named_mode_is_an_option_only_if_it_can_be_one(nuntius, told):  # noqa: F811
    @dataclass
    class Paid(Absent):
        mode: str

    for mode in ("cash", "first"):
        nuntius.notify_later(AMA, Paid(mode))
    assert [(it.mode, it.values["mode"]) for it in told] == [(None, "cash"), ("first", "first")]


@pytest.mark.parametrize(
    ("given", "said"),
    [
        ({"mode": "frist"}, 'mode must be "all" or "first"'),
        ({"fallback_after": timedelta(minutes=5)}, "whole number of minutes"),
        ({"via": lambda *_: {"sms", "inbox"}}, "a set has no order"),
    ],
)
def test_a_notice_that_cannot_be_followed_is_refused(nuntius, given, said):
    with pytest.raises(TypeError, match=said):
        nuntius.notify_later(AMA, type("Absent", (Absent,), given)())


def test_a_fallback_that_begins_as_the_outcome_is_read_is_waited_for(
    service, nuntius, twilio, monkeypatch
):
    class Patient(Absent):
        fallback_after = 60

        def via(self, person):
            return ["sms", "whatsapp"]

        def to_whatsapp(self, person):
            return CONTENT["whatsapp"]

    def after_a_report(notifications, public_id):
        monkeypatch.undo()
        service.report(twilio, twilio.received[0], "undelivered")
        eventually(lambda: notifications.get(public_id).counts["undelivered"])
        yield from list(notifications.deliveries(public_id))
        whatsapp.release()

    with WhatsApp() as whatsapp:
        nuntius.channels.put("whatsapp", account=whatsapp.account)
        whatsapp.hold()
        monkeypatch.setattr(Notifications, "deliveries", after_a_report)

        assert states_of(nuntius.notify(AMA, Patient())) == ["undelivered", "sent"]
