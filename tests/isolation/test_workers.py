import pytest

from nuntius.outbox import spreading
from tests.isolation.channels import SHARED, Texts, on
from tests.support.marks import on_postgresql
from tests.support.product import numbers
from tests.support.service import kill
from tests.support.waiting import PATIENCE, eventually

AMA, KOFI = numbers(2)


@pytest.fixture
def endless_offers(monkeypatch):
    """A worker that drives an account never takes one that it has left to others."""
    monkeypatch.setattr(spreading, "WAIT_FOR_EACH", 3600)
    monkeypatch.setattr(spreading, "LONGEST_WAIT", 3600)


@on_postgresql
@on(*SHARED)
def test_two_workers_drive_two_accounts_of_one_channel_at_once(service, channel, school, later):
    first, second = channel.provider, channel.connect_next()
    first.hang()
    second.hang()
    channel.send(school, [AMA])
    one = service.spawn("worker")
    eventually(lambda: first.hanging)
    one.terminate()  # it keeps its lease for its open call, and leaves new work to another
    eventually(lambda: '"stopping"' in service.process_log)

    channel.prefer_next()
    channel.send(school, [KOFI])
    other = service.spawn("worker")
    eventually(lambda: second.hanging)

    assert (first.hanging, second.hanging) == ([AMA], [KOFI])
    under_leases = "SELECT DISTINCT name FROM leases JOIN outbox ON claim_token = token"
    assert len(service.sql(under_leases)) == 2

    kill(other)  # whose call is whose shows in which one is lost
    first.mend()
    assert one.wait(PATIENCE) == 0
    later(seconds=5)
    service.start_sending()
    assert channel.until_settled(school) == {AMA: "sent", KOFI: "unknown interrupted"}


@on_postgresql
@on(Texts)
def test_a_worker_that_drives_one_account_leaves_the_next_to_another(
    service, channel, school, later, endless_offers
):
    first, second = channel.provider, channel.connect_next()
    first.hang()
    second.hang()
    channel.send(school, [AMA])
    service.start_sending()
    eventually(lambda: first.hanging)

    channel.prefer_next()
    channel.send(school, [KOFI])
    other = service.spawn("worker")
    eventually(lambda: second.hanging)

    kill(other)
    first.mend()
    school.until(school.every("message", to=AMA)[0], "sent")
    later(seconds=5)
    assert channel.until_settled(school) == {AMA: "sent", KOFI: "unknown interrupted"}


@on_postgresql
@on(Texts)
def test_a_code_never_waits_for_another_worker(service, channel, school, endless_offers):
    first, second = channel.provider, channel.connect_next()
    first.hang()
    channel.send(school, [AMA])
    service.start_sending()
    eventually(lambda: first.hanging)

    channel.prefer_next()
    channel.send_urgent(school, KOFI)

    assert eventually(lambda: second.taken) == [KOFI]
    assert channel.outcomes(school)[AMA] == "queued"  # so the first lease was held throughout
