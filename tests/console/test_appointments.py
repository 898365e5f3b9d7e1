"""Staff's view of a client's appointments."""

import html
import re

import pytest

from nuntius import paging
from nuntius.reminders import answers
from tests.support.appointments import DAY, HOUR, START, THREE_DAYS_AND_AN_HOUR
from tests.support.staff import signed_in, words_of


@pytest.fixture
def database():
    return "sqlite"


@pytest.fixture
def theirs(clinic):
    return f"client/{clinic.organisation}/notifications/clinic"


def test_a_timeline_says_what_went_what_did_not_and_what_will(service, diary, twilio, theirs):
    diary.remind("sms", THREE_DAYS_AND_AN_HOUR)
    diary.book("visit 7?", timezone="Europe/London", status="pending")
    diary.queued_at(START - 3 * DAY)
    diary.send()
    diary.go_to(START - DAY)
    diary.put("visit 7?", starts_at=START + HOUR)
    diary.go_to(START - 3 * HOUR)
    diary.put("visit 7?", status="confirmed")
    support = signed_in(service, "support")

    [link] = re.findall(
        r'href="([^"]+/appointment/[^"]+)"', support.get(f"{theirs}/appointments").text
    )
    said = words_of(support.get(html.unescape(link)))

    in_order = [
        "Booked, as pending Wed 10 Jun, 10:00 BST On Mon 15 Jun, 10:00 BST",
        "Reminder, 3 days before Fri 12 Jun, 10:00 BST Sent Text to Ama Owusu",
        "Moved Sun 14 Jun, 10:00 BST Now Mon 15 Jun, 11:00 BST",
        "Skipped Text It fell due before the appointment was moved",
        "Confirmed Mon 15 Jun, 07:00 BST Waiting E-mail to Ama Owusu",
        "Reminder, 1 hour before Due Mon 15 Jun, 10:00 BST Scheduled Text",
        "The appointment Mon 15 Jun, 11:00 BST",
    ]
    assert re.search(".*".join(map(re.escape, in_order)), said), said

    diary.go_to(START + 200 * DAY)
    service.run("purge")
    aged = words_of(signed_in(service, "admin").get(html.unescape(link)))
    assert "Reminder, 3 days before Fri 12 Jun 2037, 10:00 BST What was sent is no longer" in aged


def test_answers_and_quiet_hours_show_in_the_diary_and_the_timeline(service, diary, theirs):
    service.set("notify.quiet_hours", "21:00-08:00")
    diary.remind("sms", [600, 120])
    diary.book(starts_at=START - DAY)
    for choice in ("confirmed", "cancelled"):
        with service.app.app_context():
            code = diary.link_codes()[0]
            answers.answer_by_link(code, choice, answers.question_for(code).fingerprint)
        diary.put(starts_at=START)
    support = signed_in(service, "support")

    listed = words_of(support.get(f"{theirs}/appointments?example=2037-06-15T09:00"))
    said = words_of(support.get(f"{theirs}/appointment/a1"))

    early = "It is due Mon 15 Jun, 07:00 UTC, and goes before quiet hours."
    assert "Confirmed Not coming" in listed
    assert f"Sun 14 Jun, 20:30 UTC Text, 2 hours before {early}" in listed
    in_order = [
        *("Answered: coming", "On the answer page, for Sun 14 Jun", "It no longer stands", "Moved"),
        "Answered: not coming",
        f"Reminder, 2 hours before Leaves Sun 14 Jun, 20:30 UTC Scheduled Text {early}",
        "Skipped Text Quiet hours bring it together with a later reminder",
    ]
    assert re.search(".*".join(map(re.escape, in_order)), said), said


def test_the_diary_is_paged_from_now_outwards(service, diary, theirs, monkeypatch):
    monkeypatch.setattr(paging, "PAGE_SIZE", 2)
    for own_id, days in {"v-c": 2, "v-a": 1, "v-b": 1, "v-z": -9, "v-y": -8, "v-x": -7}.items():
        diary.book(own_id, START + days * DAY)
    support = signed_in(service, "support")

    def listed(**query):
        return "".join(re.findall(r"v-(\w) ", support.read(f"{theirs}/appointments", **query)))

    def second_page(**query):
        first = support.get(f"{theirs}/appointments", **query).text
        return listed(**query, cursor=re.search(r"cursor=([\w-]+)", first)[1])

    assert [listed(), second_page(), listed(search=" v-z ")] == ["ab", "c", "z"]
    assert [listed(when="past"), second_page(when="past")] == ["xy", "z"]


def test_offsets_are_shown_as_real_times_as_the_example_is_typed(service, tab):
    added = service.run("organisation", "add", "Leeds Clinic", "--timezone", "Europe/London")
    clinic = service.add_server(added["public_id"], "--organisation", added["public_id"])
    page = f"/console/client/{clinic.organisation}/notifications/-/appointments"
    tab.goto(page)
    tab.get_by_text("Nobody is reminded").wait_for()
    clinic.request("PUT", "rule/appointment_reminder/sms", json={"offsets": [4320]})
    tab.goto(page)

    tab.get_by_label("For an appointment at").fill("2137-04-01T09:00")

    tab.locator("#offsets").get_by_text("Fri 29 Mar 2137, 08:00 GMT").wait_for()
