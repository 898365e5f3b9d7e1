"""`notify.delivery_changed`: each outcome that comes after a notification has finished."""

import json

from tests.support.fallback import NOT_NEEDED, UNDELIVERED, comes_to, first_of, meta_says
from tests.support.marks import on_both_databases
from tests.support.notifications import AMA, EVENT, finished, notify
from tests.support.product import numbers
from tests.support.waiting import eventually

CHANGED, FINISHED = "notify.delivery_changed", "notify.notification_finished"


def raised(service):
    """In the order that they were raised, which need not be the order that they arrive in."""
    events = (
        json.loads(it) for (it,) in service.sql("SELECT body FROM webhook_deliveries ORDER BY id")
    )
    return [
        "{channel} {was} {state}".format(**it["data"]) if it["type"] == CHANGED else "finished"
        for it in events
    ]


@on_both_databases
def test_a_late_failure_is_told_once_and_only_to_who_asked(service, school, whatsapp, receiver):
    school.listen(receiver, CHANGED)
    school.listen(receiver, FINISHED)
    service.add_server(school.organisation, "--product", "school").listen(receiver, CHANGED)
    sent = finished(school, notify(school, [{"id": "7", **AMA}], ["whatsapp"], reference="o-1"))
    assert raised(service) == ["finished"]

    for _ in range(2):
        meta_says(service, whatsapp, "failed")

    [delivery] = finished(school, sent)["deliveries"]
    assert raised(service) == ["finished", f"whatsapp sent {delivery['state']}"]
    eventually(lambda: len(receiver.received) == 2)
    [told] = [
        it for it in (json.loads(it.body) for it in receiver.received) if it["type"] == CHANGED
    ]
    assert told["data"] == {
        "organisation": school.organisation,
        "notification": sent["public_id"],
        "event": EVENT,
        "reference": "o-1",
        "correlation_id": sent["correlation_id"],
        "was": "sent",
        **{name: delivery[name] for name in ("position", "uid", "channel", "state", "reason")},
    }


def test_a_fallback_that_a_late_report_begins_is_followed(service, school, twilio, receiver):
    school.listen(receiver, CHANGED, FINISHED)
    sent = first_of(school, ["sms", "inbox"], [{"id": "7", **AMA}])
    comes_to(school, sent, "sent", NOT_NEEDED)

    service.report(twilio, twilio.received[0], "undelivered")

    comes_to(school, sent, UNDELIVERED, "sent")
    assert raised(service) == ["finished", "sms sent undelivered", "inbox queued sent", "finished"]


def test_a_crowds_changes_give_way_to_other_events(service, school, whatsapp, receiver):
    school.listen(receiver, CHANGED)
    finished(school, notify(school, [{"phone": it} for it in numbers(11)], ["whatsapp"]))
    one = finished(school, notify(school, [AMA], ["whatsapp"]))
    service.stop_sending()

    meta_says(service, whatsapp, "delivered", *range(11))
    meta_says(service, whatsapp, "delivered", 11)

    assert raised(service) == ["whatsapp sent delivered"] * 12
    receiver.hold()
    service.start_sending()
    eventually(lambda: any(one["public_id"].encode() in it.body for it in receiver.received))
    assert len(receiver.received) < 12
    receiver.release()
