"""How long a person's link lasts, and that nothing is left of it once they are erased."""

from datetime import UTC, datetime, timedelta

from tests.support.product import NUMBER
from tests.support.recipients import link_in
from tests.support.waiting import eventually


def test_erasure_finds_a_link_that_has_outlived_its_messages(service, parent, later):
    parent.toggle("fee_reminder:sms", "@announcement:email")
    service.stop_sending()
    later(days=200)
    service.run("purge")
    assert parent.look().status_code == 200

    service.run("erase", NUMBER)

    assert parent.look().status_code == 404
    assert NUMBER not in service.everything_stored()
    assert service.sql("SELECT own_id FROM notification_people") == []


def test_a_scheduled_texts_link_lasts_as_long_as_the_text(service, school, twilio, later):
    for kind in ("message", "notification", "product_email"):
        service.set(f"log.{kind}_days", 30)
    send_at = datetime.now(UTC) + timedelta(days=40)
    text = school.text("Choose: {preferences_url}", send_at=send_at.isoformat())
    link = link_in(school.read(text)["text"])

    def status_after(**time):
        later(**time)
        service.run("purge")
        return service.http.get(link).status_code

    assert status_after(days=40, minutes=1) == 200
    service.start_sending()
    eventually(lambda: school.read(text)["state"] == "sent")
    service.stop_sending()
    assert [status_after(days=29), status_after(days=2)] == [200, 404]
