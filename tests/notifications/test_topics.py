"""What a package above can do: queue inside its transaction, bring wording, and call one off."""

from datetime import UTC, datetime

import pytest

from nuntius import callers
from nuntius.database import transaction
from nuntius.notifications import queueing, reading, topics
from nuntius.notifications.owners import Owner
from nuntius.notifications.queueing import Order
from nuntius.notifications.requests import NotificationRecipient
from nuntius.notifications.topics import About, Slot, Topic
from nuntius.notifications.values import moment
from nuntius.providers.channels.contract import Words
from tests.support.marks import on_both_databases
from tests.support.notifications import AMA, outcomes, put, read
from tests.support.waiting import eventually

START = datetime(2027, 7, 5, 8, tzinfo=UTC)
BUILT_IN = {
    Slot("visit_due", "email"): Words("At {time}.", subject="Your visit"),
    Slot("visit_due", "sms"): Words("{day} at {time}."),
    Slot("visit_due", "sms", locale="fr"): Words("Le {day} à {time}."),
}


@pytest.fixture
def visits(service):
    """Each visit's fingerprint as it stands."""
    standing = {"v1": "first"}

    def why_outdated(visit, fingerprint):
        return None if standing[visit] == fingerprint else "The visit has moved."

    visit = Topic("visit", ["visit_due"], BUILT_IN, lambda *_: why_outdated)
    topics.register(service.app, visit)
    return standing


def remind(school, *, via=None, undo=False, **details):
    with school.service.app.app_context():
        acting = callers.act_for(school.key, school.organisation)
        person = NotificationRecipient(id="7", **AMA, **details)
        to = queueing.checked_recipients(acting.client, {"customer": person})
        zone = "Europe/London"
        values = {"day": moment("date", START, zone), "time": moment("time", START, zone)}
        with transaction():
            order = Order("visit_due", to, values, via, about=About("visit", "v1", "first"))
            public_id = queueing.queue(acting, order).public_id
            if undo:
                raise InterruptedError
        return {"public_id": public_id}


def test_a_topics_event_goes_as_the_rules_decide_in_its_own_wording(
    service, school, visits, twilio, smtp
):
    assert outcomes(school, first := remind(school)) == {("7", "email"): "sent"}
    assert school.get("rule/visit_due/sms")["enabled"] is False
    assert outcomes(school, remind(school, via=["sms"])) == {("7", "sms"): "sent"}
    put(school, "rule/visit_due/sms", enabled=True)
    put(school, "rule/visit_due/email", enabled=False)
    french = remind(school, locale="fr-CA", timezone="Asia/Tokyo")
    assert outcomes(school, french) == {("7", "sms"): "sent"}
    assert outcomes(school, remind(school, via=["whatsapp"])) == {
        ("7", "whatsapp"): "failed no_wording"
    }
    with pytest.raises(InterruptedError):
        remind(school, undo=True)

    assert [text.body for text in twilio.received] == [
        "Monday, 5 July 2027 at 09:00.",
        "Le lundi 5 juillet 2027 à 09 h 00.",
    ]
    assert school.get("wording/visit_due/email")["source"] == "built_in"
    with service.app.app_context():
        owner = Owner.of(callers.act_for(school.key, school.organisation).client)
        listed = [each.public_id for each in reading.about(owner, "visit", "v1")]
    assert (len(listed), listed[0]) == (4, first["public_id"])


def test_a_check_that_breaks_fails_its_own_deliveries_alone(school, visits, twilio):
    visits.clear()

    assert outcomes(school, remind(school, via=["sms"])) == {("7", "sms"): "failed not_checked"}
    school.until(school.text(), "sent")


@on_both_databases
def test_what_is_outdated_while_its_legs_wait_never_goes_and_is_given_back(
    service, school, visits, twilio, smtp, later
):
    service.give_credit(school, 3)
    service.run("provider", "pause", "twilio")
    smtp.script("RCPT", "451 Try later")
    waiting = remind(school, via=["sms", "email"])
    service.start_sending()
    eventually(lambda: read(school, waiting)["deliveries"][1]["attempts"])
    assert school.credit() == 2

    visits["v1"] = "moved"
    service.run("provider", "resume", "twilio")
    later(minutes=2)

    called_off = {("7", "sms"): "cancelled outdated", ("7", "email"): "cancelled outdated"}
    assert outcomes(school, waiting) == called_off
    assert outcomes(school, remind(school, via=["sms", "email"])) == called_off
    assert (twilio.received, smtp.received, school.credit()) == ([], [], 3)
