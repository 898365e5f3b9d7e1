"""Finding things again: lists, their filters and their pages."""

from functools import partial

import pytest

from nuntius import paging
from tests.support.appointments import DAY, START, clinic, diary  # noqa: F401
from tests.support.notifications import AMA, put
from tests.support.product import NUMBER, errors_of
from tests.support.statements import reads_during


@pytest.fixture(autouse=True)
def _short_pages(monkeypatch):
    monkeypatch.setattr(paging, "PAGE_SIZE", 3)


def as_typed(product, address):
    """With nothing escaped, as from a terminal."""
    return product.request("GET", address)


def strangers_to(service, product):
    """The same server at another organisation, and another product at this one."""
    other = service.add_client("Tema Clinic", "clinic")
    service.run("product", "add", "shop", "--name", "Shop")
    service.subscribe(product.organisation, "shop")
    return product.acting_for(other), service.add_server(product.organisation, "--product", "shop")


def test_people_are_listed_by_id_and_found_by_contact(service, clinic):  # noqa: F811
    ids = ["a", "b", "c" * 255, "d", "e"]
    for own_id in reversed(ids):
        put(clinic, f"person/{own_id}", name="Somebody")
    kept = put(clinic, "person/d", phone="024 412 3456", email="Ama+fees@example.com")

    assert [each["id"] for each in clinic.every("person")] == ids
    for typed in (f"phone={NUMBER}", "phone=024 412 3456", "email=AMA+fees@example.com"):
        assert as_typed(clinic, f"person?{typed}").json()["data"] == [kept]
    assert list(errors_of(as_typed(clinic, "person?phone=024"))) == ["phone"]
    assert [each.every("person") for each in strangers_to(service, clinic)] == [[], []]
    another_lists = clinic.get("person")["next_cursor"]
    for path in ("appointment", "notification"):
        assert list(errors_of(as_typed(clinic, f"{path}?cursor={another_lists}"))) == ["cursor"]


def test_appointments_are_listed_by_their_start(service, clinic, diary):  # noqa: F811
    def listed(**query):
        return "".join(each["id"] for each in clinic.every("appointment", **query))

    diary.book("e", START + 2 * DAY, status="cancelled")
    reads_for_one = reads_during(partial(clinic.get, "appointment"))
    diary.book("a", START - DAY, customer={"id": "7", **AMA}, reminder_sent=True)
    diary.book("b", staff=[{"id": "7"}])
    diary.book("c")
    diary.book("d")

    assert listed() == "abcde"
    assert listed(since=START.isoformat(), until=(START + 2 * DAY).isoformat()) == "bcd"
    assert listed(since=START.date(), until=START.date()) == "bcd"
    assert (listed(status="cancelled"), listed(person="7")) == ("e", "ab")
    for each in clinic.get("appointment")["data"]:
        assert each.items() <= diary.read(each["id"]).items()
    assert reads_during(partial(clinic.get, "appointment")) == reads_for_one
    assert [each.every("appointment") for each in strangers_to(service, clinic)] == [[], []]


def test_bulk_sends_are_listed_by_state_reference_and_time(service, clinic, at):  # noqa: F811
    def listed(**query):
        return [each["state"] for each in clinic.every("batch", **query)]

    at("2027-06-01T10:00Z")
    cancelled = clinic.cancel(clinic.bulk([NUMBER], reference="term-2")).json()
    reads_for_one = reads_during(partial(clinic.get, "batch"))
    at("2027-06-02T10:00Z")
    clinic.post(f"{clinic.path_of(cancelled)}/finish")
    clinic.post(f"{clinic.path_of(clinic.bulk([NUMBER]))}/pause")
    clinic.bulk([NUMBER], send_at="2027-07-01T10:00Z")
    service.set("notify.charge_texts", "true")
    clinic.try_bulk([NUMBER])

    states = ["refused", "scheduled", "paused", "sending", "cancelled"]
    assert listed() == states
    assert [listed(state=each) for each in states] == [[each] for each in states]
    assert listed(reference="term-2") == ["sending", "cancelled"]
    assert (listed(until="2027-06-01"), listed(since="2027-06-02")) == (states[4:], states[:4])
    assert reads_during(partial(clinic.get, "batch")) == reads_for_one
    colleague = service.add_server(clinic.organisation, "--product", "clinic")
    assert [it.every("batch") for it in (colleague, *strangers_to(service, clinic))] == [[]] * 3
