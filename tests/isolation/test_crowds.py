"""However many organisations wait on slow servers, they use a bounded share of the process."""

import threading

import pytest
from sqlalchemy import event

from nuntius.database import db
from nuntius.outbox import scheduler
from nuntius.outbox.pool import Pool
from tests.isolation.channels import OWN, Texts, on
from tests.support.product import numbers
from tests.support.waiting import eventually

POOL = 16  # threads for calls, for each kind of account that organisations have
FEW = 25  # for everything else that a process does
[NEIGHBOUR] = numbers(1, start=1000)


@pytest.fixture(autouse=True)
def _small_pools(monkeypatch):
    """Filling pools of their real size is left to the benchmark."""

    def small(size, **options):
        return Pool(size._replace(threads=min(size.threads, POOL)), **options)

    monkeypatch.setattr(scheduler, "Pool", small)


def threads_but_the_stand_ins():
    return sum("process_request_thread" not in each.name for each in threading.enumerate())


def watch_connections(service):
    """A list of how many were in use, each time that one was taken."""
    with service.app.app_context():
        pool, in_use = db.engine.pool, []
    event.listen(pool, "checkout", lambda *_: in_use.append(pool.checkedout()))
    return in_use


@on(Texts)
def test_threads_and_connections_do_not_grow_with_the_number_of_slow_accounts(
    service, stack, channel, school
):
    slow, people = [kind(service, stack) for kind in OWN], numbers(POOL + 6)
    for person in people:
        client = service.add_client(f"The school of {person}")
        for each in slow:
            each.provider.hang()
            each.join(client)
            each.send(client, [person])
    threads_before, connections = threads_but_the_stand_ins(), watch_connections(service)

    service.start_sending()
    for each in slow:
        eventually(lambda it=each: len(it.provider.hanging) >= POOL)
    channel.send_urgent(school, NEIGHBOUR)
    eventually(lambda: channel.provider.taken == [NEIGHBOUR])

    assert [len(each.provider.hanging) for each in slow] == [POOL] * len(slow)
    assert threads_but_the_stand_ins() - threads_before <= POOL * len(slow) + FEW
    for each in slow:
        each.provider.mend()
    eventually(lambda: all(sorted(each.provider.taken) == people for each in slow))
    assert max(connections) <= FEW


@on(*OWN)
def test_hung_accounts_cannot_take_every_thread(service, channel, school):
    people = numbers(POOL)
    channel.provider.hang(people)
    for first in range(0, POOL, channel.in_flight):
        client = service.add_client(f"School {first}")
        channel.join(client)
        channel.send(client, people[first : first + channel.in_flight])
    service.start_sending()
    eventually(lambda: len(channel.provider.hanging) >= POOL * 7 / 8)

    channel.send(school, [NEIGHBOUR])

    assert channel.until_settled(school) == {NEIGHBOUR: "sent"}
    assert len(channel.provider.hanging) < POOL
