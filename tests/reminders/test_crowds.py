"""Many reminders that fall due together are worked on as a set."""

import pytest

from tests.support.appointments import HOUR, MINUTE, START
from tests.support.marks import on_both_databases
from tests.support.product import numbers

IDS = [f"a{n}" for n in range(5)]


def whose_reminders(service):
    found = service.sql("SELECT about_id FROM notifications WHERE event = 'appointment_reminder'")
    return sorted(own_id for (own_id,) in found)


@pytest.fixture
def crowd(diary):
    diary.remind("sms", [60])
    for own_id, number in zip(IDS, numbers(len(IDS)), strict=True):
        diary.book(own_id, customer={"phone": number})
    diary.schedule()


@on_both_databases
def test_a_damaged_appointment_holds_up_no_other_and_goes_once_mended(service, diary, crowd):
    service.sql("DELETE FROM appointment_attendees WHERE phone = :to", to=numbers(4)[3])
    service.sql("UPDATE appointments SET shared_values = '7' WHERE own_id = 'a2'")

    assert diary.queued_at(START - HOUR) == 3
    assert whose_reminders(service) == ["a0", "a1", "a4"]

    service.sql("UPDATE appointments SET shared_values = '{}'")
    assert diary.queued_at(START - HOUR + 9 * MINUTE) == 0
    assert diary.queued_at(START - HOUR + 11 * MINUTE) == 1
    assert whose_reminders(service) == ["a0", "a1", "a2", "a4"]


@on_both_databases
def test_credit_for_some_of_a_crowd_pays_for_the_first(service, diary, crowd, twilio):
    service.give_credit(diary.product, 3)

    assert diary.queued_at(START - HOUR) == 5
    diary.send()

    assert len(twilio.received) == 3
    assert service.sql("SELECT reason FROM messages ORDER BY id") == [
        *[(None,)] * 3,
        *[("no_credit",)] * 2,
    ]
