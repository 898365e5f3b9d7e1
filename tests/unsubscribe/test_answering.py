"""The page that answers an appointment, over HTTP."""

import re

import pytest

from tests.support.appointments import DAY, HOUR, START
from tests.support.notifications import AMA
from tests.support.recipients import answer_link, words_on


@pytest.fixture
def link(diary, twilio):
    return answer_link(diary, twilio)


def press(service, link, choice, page):
    seen = re.search(r'name="seen" value="([^"]*)"', page.text)[1]
    return service.http.post(link, data={"answer": choice, "seen": seen}, follow_redirects=True)


def answers(service):
    return [it for (it,) in service.sql("SELECT choice FROM appointment_answers ORDER BY id")]


def test_an_answer_is_kept_once_shown_and_can_be_changed(service, diary, link):
    page = service.http.get(link + ").")
    assert "Monday, 15 June 2037 09:00 Will you come? Confirm Cancel" in words_on(page)
    assert (answers(service), "Ama" in page.text) == ([], False)

    outcomes = [press(service, link, "confirmed", page) for _ in range(2)]
    assert "You have confirmed" in words_on(outcomes[1])
    assert "<button" not in outcomes[0].text

    changed = press(service, link, "cancelled", service.http.get(link))
    assert "Adenta Family Clinic has been told that you will not come" in words_on(changed)
    service.http.get(outcomes[0].url)  # the first tab is reloaded
    assert answers(service) == ["confirmed", "cancelled"]
    assert diary.read()["status"] == "confirmed"


def test_an_answer_to_the_old_time_is_refused_and_the_new_one_shown(service, diary, link):
    stale = service.http.get(link)
    diary.book(starts_at=START + DAY + HOUR)

    refused = press(service, link, "confirmed", stale)

    assert "was not kept. This is the new time. Tuesday, 16 June 2037 10:00" in words_on(refused)
    assert ("<button" in refused.text, answers(service)) == (False, [])
    fresh = service.http.get(link)
    assert "The time has changed" in words_on(fresh)
    assert "You have confirmed" in words_on(press(service, link, "confirmed", fresh))


@pytest.mark.parametrize("heading", ["is cancelled", "has passed"])
def test_one_that_is_over_says_so_and_takes_no_answer(service, diary, link, heading):
    stale = service.http.get(link)
    if heading == "is cancelled":
        diary.put(status="cancelled")
    else:
        diary.go_to(START + HOUR)

    refused = press(service, link, "confirmed", stale)

    assert f"This appointment {heading} Your answer was not kept" in words_on(refused)
    assert ("<button" in service.http.get(link).text, answers(service)) == (False, [])


def test_the_time_is_in_the_appointments_zone_and_the_customers_language(service, diary, twilio):
    link = answer_link(diary, twilio, timezone="Africa/Lagos", customer=AMA | {"locale": "fr-CI"})

    page = service.http.get(link, headers={"Accept-Language": "en"})

    assert '<html lang="fr">' in page.text
    assert "lundi 15 juin 2037 10:00" in words_on(page)


def test_a_post_that_is_no_answer_changes_nothing(service, link):
    page = service.http.get(link)

    assert press(service, link, "maybe", page).status_code == 400
    assert answers(service) == []
