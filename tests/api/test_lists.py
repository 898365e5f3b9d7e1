"""Finding things again: lists, their filters and their pages."""

import pytest

from nuntius import paging
from tests.support import mail
from tests.support.appointments import DAY, START, clinic, diary  # noqa: F401
from tests.support.notifications import AMA, put
from tests.support.product import NUMBER, errors_of, numbers
from tests.support.statements import queries_for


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
    reads_for_one = queries_for(clinic.get, "appointment")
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
    assert queries_for(clinic.get, "appointment") == reads_for_one
    assert [each.every("appointment") for each in strangers_to(service, clinic)] == [[], []]


def test_bulk_sends_are_listed_by_state_reference_and_time(service, clinic, at):  # noqa: F811
    def listed(**query):
        return [each["state"] for each in clinic.every("batch", **query)]

    at("2027-06-01T10:00Z")
    cancelled = clinic.cancel(clinic.bulk([NUMBER], reference="term-2")).json()
    reads_for_one = queries_for(clinic.get, "batch")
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
    assert queries_for(clinic.get, "batch") == reads_for_one
    colleague = service.add_server(clinic.organisation, "--product", "clinic")
    assert [it.every("batch") for it in (colleague, *strangers_to(service, clinic))] == [[]] * 3


def test_texts_and_emails_are_found_by_recipient_and_time(service, clinic, twilio, at, caplog):  # noqa: F811
    def found(address):
        return [each["reference"] for each in as_typed(clinic, address).json()["data"]]

    for day in "1234":
        at(f"2027-06-0{day}T10:00Z")
        clinic.text(reference=day, send_at="2027-07-01T10:00Z" if day == "4" else None)
        mail.send(clinic, "kofi@example.com", "ama+fees@example.com", reference=day)
        if day == "1":
            clinic.cancel(clinic.every("message")[0])
    at("2027-06-05T10:00Z")
    send = clinic.bulk([{"to": it, "reference": it[-1]} for it in numbers(2, start=5)])
    mail.send(clinic, "kofi@example.com", reference="5")
    for other in strangers_to(service, clinic):
        other.text(reference="theirs")
    service.set("notify.strict_numbers", "true")
    caplog.clear()

    for to in (NUMBER, "%2B233244123456", "024 412 3456", "00233-244-123456", "%20244123456"):
        assert found(f"message?to={to}&since=2027-06-02") == ["4", "3", "2"]
        assert found(f"message?to={to}&until=2027-06-01") == ["1"]
    for to in ("ama+fees@example.com", " AMA%2Bfees@Example.com", "Ama O <ama+fees@example.com>"):
        assert found(f"email?to={to}&since=2027-06-03") == ["4", "3"]
    assert found(f"{clinic.path_of(send)}/message?to={numbers(7)[6]}") == ["6"]
    for path in ("message", "email"):
        assert found(f"{path}?since=2027-06-02T11:30+02:00&until=2027-06-04T09:00Z") == ["3", "2"]
        assert [it["reference"] for it in clinic.every(path, until="2027-06-04")] == [*"4321"]
        assert clinic.every(path, since="2027-06-01") == clinic.every(path)
        for bad in ("to=", "to=Ama", "since=today", "since=2027-06-01T10:00", "until=9999-12-31"):
            assert list(errors_of(as_typed(clinic, f"{path}?{bad}"))) == [bad.partition("=")[0]]
        backwards = as_typed(clinic, f"{path}?since=2027-06-05&until=2027-06-01")
        assert list(errors_of(backwards)) == ["until"]
    assert "/v1/notify/message" in caplog.text
    assert [it for it in ("244123456", "fees") if it in caplog.text] == []
