"""A host whose clock ran fast, and was then put right, leaves nothing stuck in the future."""

from datetime import UTC, datetime, timedelta

import time_machine

from tests.support.waiting import eventually


def test_what_a_fast_clock_timed_goes_now_and_a_scheduled_text_still_waits(service, school, twilio):
    next_week = (datetime.now(UTC) + timedelta(days=7)).isoformat()
    with time_machine.travel(datetime.now(UTC) + timedelta(days=1)):
        twilio.stop()
        service.start_sending()
        retried, scheduled = school.text("Retried"), school.text("Later", send_at=next_week)
        eventually(lambda: service.run("provider", "list")[0]["resting_since"])
        service.stop_sending()  # which leaves its lease and its timed jobs a day ahead
        service.run("provider", "resume", "twilio")
        untried = school.text("Untried")
    twilio.start()
    assert service.http.get("/readyz").json()["sending"] is False

    service.start_sending()

    for text in (retried, untried):
        school.until(text, "sent")
    assert sorted(sent.body for sent in twilio.received) == ["Retried", "Untried"]
    assert school.read(scheduled)["state"] == "queued"
