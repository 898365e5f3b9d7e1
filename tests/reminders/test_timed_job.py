from datetime import UTC, datetime, timedelta

from tests.support.marks import on_both_databases
from tests.support.notifications import AMA, put
from tests.support.waiting import eventually


@on_both_databases
def test_reminders_go_by_themselves_under_serve_and_under_worker(service, clinic, twilio):
    service.spawn_sender()
    # Once the check at starting has had its turn, only the timed job is left to find it.
    eventually(lambda: service.sql("SELECT 1 FROM timed_runs WHERE name = 'check'"))
    put(clinic, "rule/appointment_reminder/sms", offsets=[60])
    due_at = datetime.now(UTC).replace(microsecond=0) + timedelta(seconds=2)
    times = {"starts_at": due_at + timedelta(hours=1), "booked_at": due_at - timedelta(days=1)}

    put(clinic, "appointment/a1", customer=AMA, **{k: v.isoformat() for k, v in times.items()})

    [text] = eventually(lambda: twilio.received)
    assert text.body.startswith("Reminder: Your appointment")
    reminder = clinic.get("appointment/a1")["notifications"][-1]
    assert datetime.fromisoformat(reminder["created_at"]) >= due_at
