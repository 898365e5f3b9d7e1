"""What goes wrong. Each fault ends by putting right what it broke."""

import signal
import time

from nuntius.outbox.leases import TERM
from nuntius.providers.http import READ_TIMEOUT
from tests.standins.smtp import DROP
from tests.support.service import kill
from tests.support.waiting import eventually


def kill_a_worker(fleet):
    _replace(fleet, fleet.busiest_worker())


def kill_the_worker_that_is_bound(fleet):
    _replace(fleet, eventually(fleet.bound_worker, patience=60))


def _replace(fleet, worker):
    kill(worker)
    fleet.workers[fleet.workers.index(worker)] = fleet.service.spawn("worker")


def kill_the_web_server(fleet):
    kill(fleet.web)
    fleet.web = fleet.service.serve()


def freeze_a_worker_past_its_lease(fleet):
    worker = fleet.busiest_worker()
    worker.send_signal(signal.SIGSTOP)
    time.sleep(TERM.total_seconds() + 3)
    worker.send_signal(signal.SIGCONT)


def empty_redis(fleet):
    fleet.redis.client.flushall()


def restart_redis(fleet):
    fleet.redis.stop()
    time.sleep(1)
    fleet.redis.start()


def crash_postgresql(fleet):
    fleet.postgresql.stop(signal.SIGQUIT)
    time.sleep(1)
    fleet.postgresql.start()


def hang_the_provider_past_the_time_out(fleet):
    _hang(fleet.busiest_provider(), READ_TIMEOUT + 1)


def hang_the_provider_and_a_mailer(fleet):
    fleet.mailers[0].hold()
    _hang(fleet.busiest_provider(), 2)
    fleet.mailers[0].release()


def _hang(provider, seconds):
    provider.hold()
    time.sleep(seconds)
    provider.release()


def cut_every_connection(fleet):
    standins = (fleet.busiest_provider(), fleet.mailers[0])
    for standin in standins:
        standin.stop()
    time.sleep(1)
    for standin in standins:
        standin.start()


def drop_answers(fleet):
    fleet.busiest_provider().script(*["drop", "accept"] * 10)
    fleet.mailers[0].script("DOT", *[DROP] * 5)


def answer_with_errors(fleet):
    fleet.busiest_provider().script(*["throttle", "error", "refuse", "accept"] * 10)
    fleet.mailers[0].script("DOT", *["451 Try later"] * 5)


FOR_ANY_INSTALL = [
    kill_the_web_server,
    hang_the_provider_and_a_mailer,
    cut_every_connection,
    drop_answers,
    answer_with_errors,
]
WHEN_SCALED_OUT = [freeze_a_worker_past_its_lease, empty_redis, restart_redis, crash_postgresql]
