from datetime import UTC, datetime, timedelta

from tests.support.marks import on_sqlite
from tests.support.members import add_member
from tests.support.product import numbers
from tests.support.staff import signed_in, words_of
from tests.support.waiting import eventually, together


def ask(school, batch, action):
    return school.post(f"{school.path_of(batch)}/{action}")


def rows_in_play(service):
    return len(service.sql("SELECT 1 FROM outbox WHERE lane = 'sms' AND dormant_since IS NULL"))


def test_a_paused_send_waits_for_as_long_as_it_takes_and_then_each_gets_one(
    service, school, twilio, receiver, later
):
    school.listen(receiver, "notify.batch_paused", "notify.batch_resumed")
    service.give_credit(school, 21)
    service.connect(twilio, "--in-flight", 1)
    twilio.script("throttle")  # so the one in flight comes back after the pause
    twilio.hold()
    service.start_sending()
    batch = school.bulk(numbers(20))
    eventually(lambda: twilio.requests)

    for _ in range(2):
        paused = ask(school, batch, "pause").json()
        assert (paused["state"], paused["pause_reason"]) == ("paused", None)
    twilio.release()
    school.until(school.text("Not held up"), "sent")
    later(minutes=2)
    eventually(lambda: service.run("check") and not rows_in_play(service))
    service.stop_sending()
    later(days=800)
    service.run("check")
    service.run("purge")

    assert (school.read(batch)["counts"]["queued"], school.credit()) == (20, 0)
    assert [sent.body for sent in twilio.received] == ["Not held up"]
    assert "“A test” is paused for Odumase" in signed_in(service).read("")

    service.start_sending()
    for _ in range(2):
        assert ask(school, batch, "resume").status_code == 200
    assert school.until(batch, "finished")["counts"]["sent"] == 20
    assert sorted(sent.to for sent in twilio.received[1:]) == numbers(20)
    eventually(lambda: len(receiver.received) == 2)
    assert [(it.json["type"], it.json["data"]["state"]) for it in receiver.received] == [
        ("notify.batch_paused", "paused"),
        ("notify.batch_resumed", "sending"),
    ]
    assert ask(school, batch, "pause").status_code == 409


def test_pauses_and_resumes_that_race_the_sender_lose_and_repeat_nothing(service, school, twilio):
    batch = school.bulk(numbers(150))
    service.start_sending()

    for _ in range(3):
        answers = together(
            *(lambda action=it: ask(school, batch, action) for it in ["pause", "resume"] * 2)
        )
        assert {answer.status_code for answer in answers} <= {200, 409}
    ask(school, batch, "resume")

    school.until(batch, "finished")
    assert sorted(sent.to for sent in twilio.received) == numbers(150)


@on_sqlite
def test_only_staff_lift_their_own_pause_and_a_scheduled_send_keeps_its_time(service, school):
    admin, owner = signed_in(service), add_member(service, school)
    service.give_credit(school, 3)
    batch = school.bulk(numbers(3), send_at=(datetime.now(UTC) + timedelta(days=2)).isoformat())
    page = f"bulk/{batch['public_id']}"

    assert "3 of 3 waiting · Staff paused it." in words_of(admin.press(f"{page}/pause"))

    assert "“A test” is paused" in admin.read("")
    assert "Paused, with 3 texts waiting" in owner.read(f"texts/{page}")
    assert ask(school, batch, "pause").json()["pause_reason"] == "Staff paused it."
    assert "Only staff" in ask(school, batch, "resume").json()["detail"]
    admin.do(f"{page}/resume")
    assert (school.read(batch)["state"], rows_in_play(service)) == ("scheduled", 0)

    admin.press(f"{page}/pause")
    assert (school.cancel(batch).json()["state"], school.credit()) == ("cancelled", 3)
    assert ask(school, batch, "resume").status_code == 409
    assert "is paused" not in admin.read("")


@on_sqlite
def test_whoever_is_erased_or_blocked_during_a_pause_gets_nothing(service, school, twilio):
    service.give_credit(school, 3)
    erased, blocked, wanted = numbers(3)
    batch = school.bulk([erased, blocked, wanted])
    ask(school, batch, "pause")
    service.run("erase", erased)
    service.run("block", "add", blocked)

    ask(school, batch, "resume")
    service.start_sending()

    school.until(batch, "finished")
    assert ([sent.to for sent in twilio.received], school.credit()) == ([wanted], 2)
