"""A clinic's diary, on a clock that the test moves."""

from datetime import UTC, datetime, timedelta
from unittest.mock import patch
from urllib.parse import quote

import pytest
import time_machine

from nuntius.operations import background
from nuntius.reminders import scheduler
from tests.support.notifications import AMA, put
from tests.support.waiting import eventually

MINUTE, HOUR, DAY = timedelta(minutes=1), timedelta(hours=1), timedelta(days=1)
THREE_DAYS_AND_AN_HOUR = [4320, 60]
START = datetime(2037, 6, 15, 9, tzinfo=UTC)  # a Monday


class Diary:
    def __init__(self, product, traveller):
        self.product, self.service = product, product.service
        self.go_to = traveller.move_to

    def remind(self, channel, offsets, **more):
        put(self.product, f"rule/appointment_reminder/{channel}", offsets=offsets, **more)

    def try_put(self, own_id="a1", **fields):
        body = {k: v.isoformat() if isinstance(v, datetime) else v for k, v in fields.items()}
        return self.product.request("PUT", f"appointment/{quote(own_id)}", json=body)

    def put(self, own_id="a1", **fields):
        response = self.try_put(own_id, **fields)
        assert response.status_code == 200, response.text
        return response.json()

    def book(self, own_id="a1", starts_at=START, **fields):
        usual = {"starts_at": starts_at, "ends_at": starts_at + 30 * MINUTE, "customer": AMA}
        return self.put(own_id, **usual | fields)

    def read(self, own_id="a1"):
        return self.product.get(f"appointment/{own_id}")

    def events(self, own_id="a1"):
        told = self.read(own_id)["notifications"]
        return [each["event"].removeprefix("appointment_") for each in told]

    def schedule(self):
        with self.service.app.app_context():
            return scheduler.queue_due()

    def queued_at(self, moment):
        """How many reminders the scheduler queues then."""
        self.go_to(moment)
        return self.schedule()

    def send(self):
        """Run until no delivery waits, and stop before the clock is moved again.

        Only `schedule` queues reminders. A timed job would race the deliveries that a test checks.
        """
        other_jobs = [job for job in background.TIMED if job.name not in ("reminders", "check")]
        with patch.object(background, "TIMED", other_jobs):
            self.service.start_sending()
        eventually(lambda: not self.service.sql("SELECT 1 FROM deliveries WHERE state = 'queued'"))
        self.service.stop_sending()

    def reminders(self, own_id="a1"):
        """What became of each that was queued, for the customer."""
        return [
            (delivery["state"], delivery["detail"]) if delivery["detail"] else delivery["state"]
            for each in self.read(own_id)["notifications"]
            if each["event"] == "appointment_reminder"
            for delivery in each["deliveries"][:1]
        ]

    def answer(self, own_id="a1"):
        """The choice that stands, and how it was given."""
        answer = self.read(own_id)["answer"]
        return answer and (answer["choice"], answer["source"])

    def link_codes(self, own_id="a1"):
        """Of the customer's `{answer_url}` in each notification, oldest first."""
        rows = self.service.sql(
            "SELECT code FROM appointment_answer_links JOIN notifications"
            " ON public_id = notification WHERE about_id = :own_id ORDER BY notifications.id",
            own_id=own_id,
        )
        return [code for (code,) in rows]

    def preview(self, *options, own_id="a1"):
        rows = self.service.run("reminders", "preview", self.product.organisation, own_id, *options)
        return [(row["offset"], row["reason"] or row["outcome"]) for row in rows]


@pytest.fixture
def clinic(service):
    service.run("product", "add", "clinic", "--name", "Clinic", "--domain", "clinic.example")
    return service.add_client("Adenta Family Clinic", "clinic")


@pytest.fixture
def diary(clinic):
    """It starts five days before START, and its clock goes on ticking."""
    with time_machine.travel(START - 5 * DAY, tick=True) as traveller:
        yield Diary(clinic, traveller)
        clinic.service.stop_sending()
