"""Which reminders go, on a controlled clock."""

from datetime import UTC, datetime

import pytest

from tests.support.appointments import DAY, HOUR, MINUTE, START, THREE_DAYS_AND_AN_HOUR
from tests.support.marks import on_both_databases
from tests.support.notifications import AMA, put
from tests.support.waiting import eventually

YOURS = "Reminder: Your appointment with Adenta Family Clinic is on "
MOVED = ("cancelled", "The appointment has since been moved or reinstated.")


@pytest.fixture(autouse=True)
def _by_text(diary):
    diary.remind("sms", THREE_DAYS_AND_AN_HOUR)


def texts(twilio):
    return [each.body.removeprefix(YOURS) for each in twilio.received if YOURS in each.body]


def test_booked_a_day_ahead_only_the_last_reminder_goes(diary, twilio):
    diary.go_to(START - DAY)
    booked = diary.book()
    assert booked["reminders"] == [
        {"channel": "sms", "offset": 60}
        | dict.fromkeys(("due_at", "leaves_at"), "2037-06-15T08:00:00Z")
    ]
    assert diary.preview() == [(4320, "before_booking"), (60, "upcoming")]

    assert [diary.queued_at(START - n * MINUTE) for n in (1400, 61, 60, 59)] == [0, 0, 1, 0]
    assert not diary.read()["reminder_sent"]
    diary.send()

    assert texts(twilio) == ["Monday, 15 June 2037 at 09:00."]
    assert (diary.read()["reminder_sent"], diary.read()["reminders"]) == (True, [])


def test_what_was_missed_goes_on_return_unless_overtaken_or_begun(service, diary):
    starts = {"late": START + 2 * DAY, "overtaken": START, "begun": START - HOUR}
    for own_id, starts_at in starts.items():
        diary.book(own_id, starts_at)
    assert diary.schedule() == 0

    diary.go_to(START - 30 * MINUTE)
    assert [service.run("check")["reminders"] for _ in range(2)] == [2, 0]

    assert {own_id: diary.preview(own_id=own_id) for own_id in starts} == {
        "late": [(4320, "queued"), (60, "upcoming")],
        "overtaken": [(4320, "overtaken"), (60, "queued")],
        "begun": [(4320, "begun"), (60, "begun")],
    }
    assert diary.queued_at(starts["late"] - HOUR) == 1


def test_a_queued_reminder_never_outlives_what_it_was_about(diary, twilio):
    names = ["moved", "back", "cancelled", "reinstated", "longer", "edited"]
    for own_id in names:
        diary.book(own_id)
    assert diary.queued_at(START - 3 * DAY + MINUTE) == 6

    diary.put("moved", starts_at=START + DAY)
    for starts_at in (START + DAY, START):
        diary.put("back", starts_at=starts_at)
    diary.put("cancelled", status="cancelled")
    for status in ("cancelled", "confirmed"):
        diary.put("reinstated", status=status)
    diary.put("longer", ends_at=START + HOUR)
    diary.put("edited", status="pending", values={"location": "Room 2"}, reminder_sent=True)
    diary.send()

    assert [diary.reminders(own_id) for own_id in names] == [
        *([MOVED], [MOVED], [("cancelled", "The appointment is cancelled.")]),
        *([MOVED], [MOVED], ["sent"]),
    ]
    assert diary.queued_at(START - 2 * DAY) == 3
    diary.send()
    assert diary.reminders("back") == diary.reminders("reinstated") == [MOVED, "sent"]
    assert sorted(texts(twilio)) == [
        *["Monday, 15 June 2037 at 09:00."] * 3,
        "Tuesday, 16 June 2037 at 09:00.",
    ]
    assert diary.queued_at(START - HOUR) == 4


@on_both_databases
def test_a_text_that_waits_for_its_provider_is_checked_again_and_given_back(service, diary, twilio):
    service.give_credit(diary.product, 3)
    service.run("provider", "pause", "twilio")
    starts = {"cancelled": START, "begun": START - 20 * MINUTE, "kept": START}
    for own_id, starts_at in starts.items():
        diary.book(own_id, starts_at)
    diary.go_to(START - 30 * MINUTE)
    service.start_sending()
    eventually(lambda: diary.product.credit() == 0)
    service.stop_sending()

    diary.put("cancelled", status="cancelled", silent=True)
    diary.go_to(starts["begun"])
    service.run("provider", "resume", "twilio")
    diary.send()

    assert [diary.reminders(own_id) for own_id in starts] == [
        [("cancelled", "The appointment is cancelled.")],
        [("cancelled", "The appointment had begun before it could go.")],
        ["sent"],
    ]
    assert (len(twilio.received), diary.product.credit()) == (1, 2)


@on_both_databases
def test_moved_away_and_back_only_those_who_missed_its_reminder_get_it(service, diary, twilio):
    nurse = "+233201234567"
    service.give_credit(diary.product, 5)
    diary.book(staff=[{"phone": nurse}], silent=True)
    twilio.script("accept", "throttle")
    diary.go_to(START - HOUR, tick=False)  # so the text that is put off stays waiting
    assert diary.schedule() == 1
    service.start_sending()
    eventually(lambda: len(service.sql("SELECT 1 FROM delivery_attempts")) == 2)
    eventually(lambda: service.sql("SELECT 1 FROM deliveries WHERE state = 'sent'"))
    service.stop_sending()

    for starts_at in (START + DAY, START):
        back = diary.put(starts_at=starts_at, silent=True)
    assert (len(back["reminders"]), diary.schedule()) == (1, 0)
    diary.go_to(START - 40 * MINUTE, tick=True)
    diary.send()
    diary.go_to(START - 30 * MINUTE)
    diary.schedule()
    diary.send()

    assert sorted(each.to for each in twilio.received) == [nurse, "+233244123456"]
    assert (diary.read()["reminders"], diary.product.credit()) == ([], 3)


def test_moved_away_and_back_before_a_scheduler_saw_it_fall_due_it_is_reminded(diary):
    diary.book()
    diary.book("away", START + DAY)
    diary.go_to(START - 2 * DAY - HOUR)
    for starts_at in (START + DAY, START):
        diary.put(starts_at=starts_at)
    diary.put("away", starts_at=START)

    assert [diary.preview(own_id=each)[0][1] for each in ("a1", "away")] == ["due", "before_move"]
    assert (diary.schedule(), diary.schedule()) == (1, 0)


def test_an_edit_or_a_failure_between_two_offsets_disturbs_neither(diary, twilio):
    diary.book()
    twilio.script("refuse")
    diary.queued_at(START - 3 * DAY)
    diary.send()

    diary.go_to(START - DAY)
    same_time = {"starts_at": "2037-06-15T11:00:00.250+02:00", "timezone": "Europe/Paris"}
    edited = diary.put(**same_time, customer=AMA | {"phone": "0201234567"}, reminder_sent=True)
    assert (edited["reminder_sent"], diary.schedule()) == (True, 0)
    assert diary.queued_at(START - HOUR) == 1
    diary.send()

    assert diary.events() == ["confirmed", "reminder", "reminder"]
    assert [each.to for each in twilio.received] == ["+233201234567"]
    assert texts(twilio) == ["Monday, 15 June 2037 at 11:00."]


@pytest.mark.parametrize(
    ("starts_at", "due", "said"),
    [
        (
            "2037-10-26T09:00:00Z",
            ["2037-10-23T10:00:00+01:00", "2037-10-26T08:00:00Z"],
            "Monday, 26 October 2037 at 09:00.",
        ),
        (
            "2038-03-29T08:00:00Z",
            ["2038-03-26T08:00:00Z", "2038-03-29T08:00:00+01:00"],
            "Monday, 29 March 2038 at 09:00.",
        ),
    ],
)
def test_a_clock_change_in_london_moves_nothing(diary, twilio, starts_at, due, said):
    abroad = AMA | {"timezone": "Asia/Tokyo"}
    booked = diary.put(starts_at=starts_at, timezone="Europe/London", customer=abroad)
    assert [each["due_at"] for each in booked["reminders"]] == due

    for moment in [datetime.fromisoformat(each).astimezone(UTC) for each in due]:
        assert [diary.queued_at(moment - MINUTE), diary.queued_at(moment)] == [0, 1]
        diary.send()

    assert texts(twilio) == [said, said]


@on_both_databases
def test_each_channel_has_its_own_offsets_and_they_can_be_changed(diary):
    diary.book(staff=[{"id": "12", "via": ["inbox"]}])
    assert diary.queued_at(START - 3 * DAY) == 1

    diary.remind("inbox", [2880])
    diary.remind("slack", [2880], enabled=False)
    diary.remind("sms", [5000, 60])
    assert diary.preview() == [
        *((5000, "overtaken"), (4320, "queued")),
        *((2880, "upcoming"), (2880, "rule_off"), (60, "upcoming")),
    ]
    assert [diary.queued_at(START - 2 * DAY - MINUTE), diary.queued_at(START - 2 * DAY)] == [0, 2]

    told = [each["deliveries"] for each in diary.read()["notifications"][1:]]
    assert [[(it["recipient"], it["channel"], it["reason"]) for it in each] for each in told] == [
        [(AMA["email"], "sms", None)],
        [(AMA["email"], "inbox", None), ("12", "inbox", None)],
        [(AMA["email"], "slack", "rule_off")],
    ]


def test_a_reminder_that_may_have_gone_since_a_backup_does_not_go_again(service, diary, twilio):
    diary.book()
    diary.go_to(START - DAY)

    service.run("restored", "--yes")
    service.run("held", "let-go")
    diary.queued_at(START - HOUR)
    diary.send()

    assert [each if each == "sent" else each[0] for each in diary.reminders()] == [
        "unknown",
        "sent",
    ]
    assert len(twilio.received) == 1


def test_nobody_is_reminded_while_the_product_cannot_call_it_off(service, clinic, diary):
    diary.book()
    service.sql("DELETE FROM subscriptions")
    assert diary.queued_at(START - DAY) == 0
    assert diary.preview() == [(4320, "not_subscribed"), (60, "not_subscribed")]

    service.subscribe(clinic.organisation, "clinic")

    assert diary.queued_at(START - HOUR) == 1


def test_a_preview_sends_nothing_and_names_what_it_cannot_find(service, clinic, diary):
    diary.book(timezone="Europe/London")
    assert diary.preview("--at", "2037-06-15 08:59") == [(4320, "due"), (60, "upcoming")]
    assert diary.preview("--at", "2037-06-15T08:00Z") == [(4320, "overtaken"), (60, "due")]
    assert diary.events() == ["confirmed"]

    preview = ("reminders", "preview", clinic.organisation)
    assert "2037-06-15T09:00:00+01:00  upcoming" in service.attempt(*preview, "a1").output
    assert "no appointment a2" in service.refusal(*preview, "a2")
    assert "--at" in service.refusal(*preview, "a1", "--at", "Monday")
    own_server = service.add_server(clinic.organisation, "--organisation", clinic.organisation)
    put(own_server, "appointment/a1", starts_at=START.isoformat(), customer=AMA)
    assert "Several products" in service.refusal(*preview, "a1")
    assert [len(diary.preview("--product", code)) for code in ("clinic", "")] == [2, 0]


@on_both_databases
def test_reminders_that_go_together_keep_their_own_people_and_fates(service, clinic, diary, twilio):
    other = service.add_client("Another clinic", "clinic")
    put(other, "rule/appointment_reminder/sms", offsets=[60])
    for product, name in ((clinic, "Ama"), (other, "Kofi")):
        put(product, "person/7", name=name, phone=AMA["phone"])
        put(product, "wording/appointment_reminder/sms", body="{greeting}: {appointment_id}")
        for own_id in ("a1", "a2"):
            put(product, f"appointment/{own_id}", starts_at=START.isoformat(), customer={"id": 7})
    assert diary.queued_at(START - HOUR) == 4

    diary.put("a1", status="cancelled", silent=True)
    put(other, "appointment/a2", status="cancelled", silent=True)
    diary.send()

    assert sorted(each.body for each in twilio.received) == ["Hello Ama: a2", "Hello Kofi: a1"]
