"""The entry in each attendee's calendar follows the appointment."""

import json
from types import SimpleNamespace

from icalendar import Calendar

from tests.support.appointments import DAY, HOUR, MINUTE, START, Diary
from tests.support.marks import on_both_databases
from tests.support.notifications import AMA, put

DOCTOR = {"id": "12", "name": "Dr Boateng", "email": "boateng@clinic.example"}
NURSE = {"id": "13", "name": "Efua Mensah", "email": "efua@clinic.example"}


def arrived(diary, smtp):
    """Each e-mail since the last call, by address."""
    diary.send()
    letters = {each.to[0]: each for each in smtp.received}
    assert len(letters) == len(smtp.received)
    smtp.received.clear()
    return letters


def entry_in(letter):
    """The method and the event, or None."""
    if (part := next(letter.message.iter_attachments(), None)) is None:
        return None
    calendar = Calendar.from_ical(file := part.get_payload(decode=True))
    assert b"TZID" not in file  # which would need a VTIMEZONE
    assert max(map(len, file.split(b"\r\n"))) <= 75
    # Outlook acts only on one that is an alternative to the words.
    *_, alternative = letter.message.get_payload(0).iter_parts()
    assert alternative.get_content_type() == "text/calendar"
    assert alternative.get_param("method") == calendar["method"]
    assert (part.get_filename(), alternative.get_payload(decode=True)) == ("invite.ics", file)
    [event] = calendar.events
    return calendar["method"], event


@on_both_databases
def test_the_entry_follows_each_change_under_one_uid(diary, smtp):
    seen = []
    for change, expected in [
        ({"status": "pending", "starts_at": START, "ends_at": START + 30 * MINUTE}, None),
        ({"status": "confirmed"}, ("REQUEST", "CONFIRMED", START)),
        ({"starts_at": "2037-06-15T11:00+01:00"}, ("REQUEST", "CONFIRMED", START + HOUR)),
        ({"status": "pending"}, ("REQUEST", "CONFIRMED", START + HOUR)),
        ({"starts_at": START + DAY}, ("REQUEST", "TENTATIVE", START + DAY)),
        ({"status": "cancelled"}, ("CANCEL", "CANCELLED", START + DAY)),
        ({"status": "confirmed"}, ("REQUEST", "CONFIRMED", START + DAY)),
    ]:
        diary.put(customer=AMA, **change)
        found = entry_in(arrived(diary, smtp)[AMA["email"]])
        assert (found and (found[0], found[1]["status"], found[1].start)) == expected
        seen += [found[1]] if found else []
    diary.product.post("appointment/a1/notify", {"channel": "email"})
    seen.append(entry_in(arrived(diary, smtp)[AMA["email"]])[1])

    sequences = [event["sequence"] for event in seen]
    assert sequences == sorted(set(sequences))
    assert {(event["uid"], event.duration) for event in seen} == {(seen[0]["uid"], 30 * MINUTE)}
    diary.remind("email", [60])
    assert diary.queued_at(START + DAY - HOUR) == 1
    assert entry_in(arrived(diary, smtp)[AMA["email"]]) is None


def test_someone_who_is_added_gets_the_entry_with_their_first_email(diary, smtp):
    diary.book(), arrived(diary, smtp)

    diary.put(staff=[DOCTOR], status="pending")
    assert entry_in(arrived(diary, smtp)[DOCTOR["email"]])[1].start == START

    diary.put(staff=[DOCTOR, NURSE])
    diary.product.post("appointment/a1/notify", {"channel": "email", "class": "internal"})
    assert entry_in(arrived(diary, smtp)[NURSE["email"]])[1].start == START


def test_the_sequence_still_rises_after_a_restore(diary, smtp, back_up):
    diary.book(), arrived(diary, smtp)
    restore = back_up()
    diary.put(starts_at=START + HOUR)
    _, lost = entry_in(arrived(diary, smtp)[AMA["email"]])
    restore()
    diary.go_to(START - 4 * DAY)

    diary.put(starts_at=START + DAY)

    assert entry_in(arrived(diary, smtp)[AMA["email"]])[1]["sequence"] > lost["sequence"]


def test_a_file_names_nobody_else_and_users_words_stay_text(diary, smtp):
    place = "Room 4; Block B, Adenta\r\nATTENDEE:mailto:x@evil.example\nEND:VEVENT"
    customer = {**AMA, "name": 'Ama "Ɛ"; ROLE=CHAIR:Owusu'}
    values = {"service_name": "Check-up, eyes\x07", "location": place}
    diary.book(customer=customer, staff=[DOCTOR], values=values)

    letters = arrived(diary, smtp)

    _, hers = entry_in(letters[AMA["email"]])
    assert (hers["attendee"], hers["attendee"].name) == ("mailto:ama@example.com", customer["name"])
    assert hers["organizer"] == f"mailto:{letters[AMA['email']].sender}"
    assert hers["summary"] == "Check-up, eyes – Adenta Family Clinic"
    assert hers["location"] == " ".join(place.split())
    assert hers["description"].endswith(place.replace("\r", ""))
    assert b"oateng" not in hers.to_ical()
    assert b"Owusu" not in entry_in(letters[DOCTOR["email"]])[1].to_ical()


@on_both_databases
def test_whoever_is_taken_off_gets_a_cancellation_and_learns_nothing_new(diary, smtp, admin):
    put(diary.product, "person/13", email=NURSE["email"])
    diary.book(customer={"email": AMA["email"]}, staff=[{"id": "13"}, DOCTOR])
    _, booked = entry_in(arrived(diary, smtp)[NURSE["email"]])

    diary.put(customer={"email": "kofi@example.com"}, staff=[DOCTOR], starts_at=START + DAY)

    letters = arrived(diary, smtp)
    entries = {address: entry_in(letter) for address, letter in letters.items()}
    assert {address: (method, it.start) for address, (method, it) in entries.items()} == {
        AMA["email"]: ("CANCEL", START),
        NURSE["email"]: ("CANCEL", START),
        DOCTOR["email"]: ("REQUEST", START + DAY),
        "kofi@example.com": ("REQUEST", START + DAY),
    }
    for _, event in entries.values():
        assert event["uid"] == booked["uid"]
        assert event["sequence"] > booked["sequence"]
    assert "15 June 2037 at 09:00 is cancelled" in letters[AMA["email"]].text
    assert "no longer on the appointment on Monday" in letters[NURSE["email"]].text
    page = f"client/{diary.product.organisation}/notifications/clinic/appointment/a1"
    assert "Someone was taken off it" in admin.read(page)


def test_a_correction_or_a_silent_change_cancels_nobodys_entry(diary, smtp):
    diary.book(staff=[DOCTOR, NURSE]), arrived(diary, smtp)

    diary.put(customer={**AMA, "name": "Ama Owusu-Ansah"}, staff=[NURSE, DOCTOR])
    diary.put(staff=[{**DOCTOR, "email": "kwame@clinic.example"}, NURSE])
    diary.put(staff=[], silent=True)

    assert arrived(diary, smtp) == {}


def test_the_uid_differs_between_organisations_products_and_test_keys(service, diary, smtp):
    clinic = diary.product
    service.run("product", "add", "dental", "--name", "Dental", "--domain", "dental.example")
    service.subscribe(clinic.organisation, "dental")
    dental = service.add_server(clinic.organisation, "--product", "dental")
    testing = service.with_test_key(clinic)

    for product in (clinic, dental, testing, service.add_client("Another Clinic", "clinic")):
        Diary(product, SimpleNamespace(move_to=None)).book()

    stored = service.sql("SELECT calendar_entry FROM notifications")
    assert len({json.loads(entry)["uid"] for (entry,) in stored}) == 4
    diary.send()
    assert len(smtp.received) == 3


def test_the_files_can_be_turned_off_and_go_when_the_person_is_erased(service, diary, smtp):
    diary.book(values={"location": "Room 4"}), arrived(diary, smtp)
    service.run("erase", AMA["email"])
    assert "Room 4" not in service.everything_stored()

    service.set("booking.calendar_files", "false", diary.product)
    diary.book("a2")

    assert entry_in(arrived(diary, smtp)[AMA["email"]]) is None
