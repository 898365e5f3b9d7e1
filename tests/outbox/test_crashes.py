"""Real processes, killed, stopped and cut off. The provider's own count is the judge."""

import os
import signal

import pytest

from tests.standins import Arkesel, Sailup, Twilio
from tests.support.marks import on_postgresql
from tests.support.product import created, numbers
from tests.support.service import kill
from tests.support.waiting import eventually

IN_FLIGHT = 8


@pytest.fixture
def halfway(service, school, twilio):
    """A bulk send whose sender has every slot open, and that sender's process."""
    service.give_credit(school, 200)
    service.connect(twilio, "--in-flight", IN_FLIGHT + 2)  # two are kept for others
    twilio.delay = 0.05
    batch = school.bulk(numbers(200))
    sender = service.spawn_sender()
    eventually(lambda: len(twilio.received) >= 20)
    twilio.hold()
    eventually(lambda: twilio.held == IN_FLIGHT)
    twilio.delay = 0
    return batch, sender


def everyone_got_one(twilio):
    return sorted(sent.to for sent in twilio.received) == numbers(200)


def is_stopping(service):
    """Each process says so for itself, and only the one that sends the texts matters."""
    return any("stopping" in line and '"sms"' in line for line in service.process_log.splitlines())


def test_kill_9_doubles_nobody_and_leaves_only_those_in_flight_unknown(
    service, school, twilio, halfway
):
    batch, sender = halfway

    kill(sender)
    twilio.release()
    service.spawn_sender()

    counts = school.until(batch, "finished")["counts"]
    assert (counts["sent"], counts["unknown"]) == (200 - IN_FLIGHT, IN_FLIGHT)
    assert everyone_got_one(twilio)
    assert school.credit() == 0


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGINT], ids=["SIGTERM", "Ctrl-C"])
def test_stopping_finishes_what_is_in_flight_and_claims_no_more(
    service, school, twilio, halfway, how
):
    batch, sender = halfway
    handed_over = len(twilio.received)

    os.killpg(sender.pid, how)
    eventually(lambda: is_stopping(service))
    twilio.release()

    assert sender.wait(timeout=20) == 0
    counts = school.read(batch)["counts"]
    assert (counts["sent"], counts["unknown"]) == (len(twilio.received), 0)
    assert len(twilio.received) == handed_over
    service.start_sending()
    assert school.until(batch, "finished")["counts"]["sent"] == 200
    assert everyone_got_one(twilio)


def test_a_flurry_of_signals_stops_it_as_one_does(service, school, twilio, halfway):
    batch, sender = halfway

    for _ in range(200):
        os.killpg(sender.pid, signal.SIGTERM)
    eventually(lambda: is_stopping(service))
    twilio.release()

    assert sender.wait(timeout=20) == 0
    assert school.read(batch)["counts"]["unknown"] == 0


def test_check_settles_a_dead_senders_claims_with_nothing_running(
    service, school, twilio, halfway, later
):
    batch, sender = halfway
    kill(sender)
    handed_over = len(twilio.received)
    later(seconds=5)

    service.run("check")

    assert school.read(batch)["counts"]["unknown"] == IN_FLIGHT
    assert len(twilio.received) == handed_over


def freeze_past_its_lease(service, worker, school, batch):
    def freeze_between_turns():
        worker.send_signal(signal.SIGCONT)
        worker.send_signal(signal.SIGSTOP)
        return service.sql("SELECT 1 FROM leases WHERE lane = 'sms' FOR UPDATE SKIP LOCKED")

    service.spawn("worker")
    eventually(freeze_between_turns)
    eventually(lambda: school.read(batch)["counts"]["unknown"] == IN_FLIGHT)


@on_postgresql
def test_a_frozen_worker_loses_its_lease_and_its_late_answers_count(
    service, school, twilio, halfway
):
    batch, frozen = halfway

    freeze_past_its_lease(service, frozen, school, batch)
    twilio.release()
    frozen.send_signal(signal.SIGCONT)

    eventually(lambda: school.read(batch)["counts"]["sent"] == 200)
    assert everyone_got_one(twilio)


@on_postgresql
def test_a_frozen_workers_late_refusals_give_the_credit_back(service, school, twilio):
    service.give_credit(school, IN_FLIGHT)
    service.connect(twilio, "--in-flight", IN_FLIGHT + 2)
    twilio.script(*["throttle"] * IN_FLIGHT)
    twilio.hold()
    batch, frozen = school.bulk(numbers(IN_FLIGHT)), service.spawn_sender()
    eventually(lambda: twilio.held == IN_FLIGHT)

    freeze_past_its_lease(service, frozen, school, batch)
    assert school.credit() == 0
    twilio.release()
    frozen.send_signal(signal.SIGCONT)

    eventually(lambda: school.credit() == IN_FLIGHT)
    ends = {(text["state"], text["reason"]) for text in school.every("message")}
    assert ends == {("failed", "unreachable")}
    assert (twilio.requests, twilio.received) == (IN_FLIGHT, [])


@on_postgresql
def test_a_slow_but_living_request_is_left_alone(service, school, twilio):
    twilio.delay = 6  # longer than a lease
    service.spawn("worker")
    service.start_sending()

    school.until(school.text(), "sent")

    assert len(twilio.received) == 1
    assert "claims_abandoned" not in service.process_log


@on_postgresql
def test_answers_in_hand_outlast_a_database_restart(service, school, twilio, halfway, postgresql):
    batch, _ = halfway
    postgresql.stop()
    try:
        twilio.release()
        for answer in (school.try_text(), service.http.get("/healthz")):
            assert (answer.status_code, answer.json()["code"]) == (503, "unavailable")
        eventually(lambda: any(it in service.process_log for it in ("turn_failed", "pool_failed")))
    finally:
        postgresql.start()

    assert school.until(batch, "finished")["counts"]["sent"] == 200
    assert everyone_got_one(twilio)


@on_postgresql
def test_redis_emptied_or_down_neither_loses_nor_doubles(service, school, twilio, redis):
    first = school.text("Its job is lost")
    eventually(lambda: redis.client.llen("rq:queue:nuntius"))
    redis.client.flushall()
    worker = service.spawn("worker")
    school.until(first, "sent")

    redis.stop()
    try:
        school.until(school.text("Redis is down"), "sent")
    finally:
        redis.start()

    eventually(
        lambda: any(each["cmd"] in ("blmove", "blpop") for each in redis.client.client_list())
    )
    assert [sent.body for sent in twilio.received] == ["Its job is lost", "Redis is down"]
    worker.terminate()
    assert worker.wait(timeout=20) == 0


@on_postgresql
def test_one_send_passes_through_each_provider_with_two_workers(service, school, redis):
    service.serve()
    service.spawn("worker")
    service.spawn("worker")
    eventually(lambda: service.process_log.count("worker_started") == 2)

    for standin in (Arkesel, Sailup, Twilio):
        with standin() as provider:
            service.connect(provider)
            service.run("provider", "use", provider.driver)
            texts = [created(school.try_text(to=to)) for to in numbers(10)]
            eventually(lambda provider=provider: len(provider.received) == 10)
            for sent in provider.received:
                assert service.report(provider, sent, "delivered").status_code == 200
            for text in texts:
                school.until(text, "delivered")
            assert sorted(sent.to for sent in provider.received) == numbers(10)
    workers = [redis.client.hgetall(key) for key in redis.client.smembers("rq:workers")]
    assert sum(int(each.get(b"successful_job_count", 0)) for each in workers) > 0
