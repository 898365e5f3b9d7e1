"""One organisation's flood, or its hung calls, keep no other organisation waiting."""

from tests.isolation.channels import EVERY, OWN, SHARED, on
from tests.support.notifications import notify
from tests.support.product import numbers
from tests.support.waiting import eventually

FLOOD, (NEIGHBOUR, URGENT) = numbers(40), numbers(2, start=100)


@on(*EVERY)
def test_a_neighbour_goes_near_the_front_of_a_flood_that_came_first(service, channel, school):
    """The flood is many sends, and through the neighbour's own server."""
    clinic = school.acting_for(service.add_client("A clinic"))
    channel.join(clinic)
    if isinstance(channel, SHARED):
        channel.connect("--in-flight", 1)  # so no slot is kept for a neighbour
    for first in range(0, 24, 2):
        channel.send(school, FLOOD[first : first + 2])
    channel.send(clinic, [NEIGHBOUR, URGENT])
    channel.provider.hang(after=3)

    service.start_sending()

    eventually(lambda: NEIGHBOUR in channel.provider.taken)
    assert FLOOD[23] not in channel.provider.taken


def test_notifications_are_begun_by_turns(service):
    school, clinic = service.add_client(), service.add_client("A clinic")
    for person in FLOOD:
        notify(school, [person], ["inbox"])
    notify(clinic, [NEIGHBOUR], ["inbox"])

    service.start_sending()

    in_order = (
        "SELECT own_id FROM inbox_items i JOIN inboxes ON inboxes.id = inbox_id ORDER BY i.id"
    )
    eventually(lambda: len(service.sql(in_order)) == len(FLOOD) + 1)
    assert service.sql(in_order).index((NEIGHBOUR,)) < len(FLOOD) / 2


@on(*SHARED)
def test_hung_calls_leave_one_slot_for_a_neighbour_and_the_last_for_urgent_messages(
    service, channel, school, clinic
):
    provider, in_flight = channel.provider, channel.in_flight
    provider.hang()
    channel.send(school, FLOOD)
    service.start_sending()
    eventually(lambda: len(provider.hanging) >= in_flight - 2)

    channel.send(clinic, [NEIGHBOUR])
    eventually(lambda: NEIGHBOUR in provider.hanging)
    channel.send(service.add_client("A third"), numbers(1, start=200))
    channel.send_urgent(school, URGENT)
    eventually(lambda: URGENT in provider.hanging)

    assert sorted(provider.hanging) == [*FLOOD[: in_flight - 2], NEIGHBOUR, URGENT]


@on(*OWN)
def test_one_organisations_hung_account_holds_up_no_other(service, channel, school, clinic):
    channel.provider.hang(FLOOD)
    channel.send(school, FLOOD[:20])
    service.start_sending()
    eventually(lambda: len(channel.provider.hanging) >= channel.in_flight)

    channel.send(clinic, [NEIGHBOUR])

    assert channel.until_settled(clinic) == {NEIGHBOUR: "sent"}
    assert set(channel.states(school)) == {"queued"}
