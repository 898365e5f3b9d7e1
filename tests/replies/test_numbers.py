"""A text that wants replies goes from a number that receives, and keeps to it."""

import pytest

from tests.standins import AfricasTalking
from tests.support.marks import on_sqlite
from tests.support.product import NUMBER, created, errors_of, numbers
from tests.support.replies import OWN, SHARED, send_all, texted
from tests.support.staff import problems_of, signed_in, words_of


def senders(service):
    return [tuple(it) for it in service.sql("SELECT provider, sender FROM messages ORDER BY id")]


def test_its_own_number_comes_before_a_shared_one_and_anothers_is_never_used(
    service, log, school, clinic
):
    service.run("number", "add", "log", "00233 30 200 0111", "--client", clinic.organisation)
    assert "replies" in errors_of(school.try_text(replies=True))
    assert "replies" in errors_of(school.try_bulk([NUMBER], replies=True, dry_run=True))

    service.run("number", "add", "log", SHARED)
    assert school.read(texted(school))["replies"] is True
    texted(clinic)
    assert clinic.read(texted(clinic, replies=False))["replies"] is False

    assert senders(service) == [("log", SHARED), ("log", OWN), ("log", "Acme")]


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (("log", "Acme"), "Give a short code"),
        (("log", "+12"), "Give a short code"),
        (("log", "19 45"), "has 1945 already"),
        (("sailup", "1946"), "cannot take replies"),
        (("nowhere", "1946"), "not connected"),
    ],
)
@on_sqlite
def test_a_number_that_could_not_work_is_refused(service, shared, sailup, arguments, said):
    assert said in service.refusal("number", "add", *arguments)


def test_a_number_has_one_owner_and_goes_by_the_account_on_the_route(service, twilio, school):
    with AfricasTalking() as other:
        service.connect(other)
        service.run("number", "add", "africastalking", SHARED)
        mine = ("--client", school.organisation)
        assert "one owner" in service.refusal("number", "add", "twilio", SHARED, *mine)
        service.run("number", "add", "twilio", SHARED)

        texted(school)

    assert senders(service) == [("twilio", SHARED)]


def test_it_keeps_its_number_through_a_change_of_route_a_resend_and_a_follow_up(
    service, twilio, sailup, school
):
    service.run("number", "add", "twilio", OWN)
    text, batch = school.text(replies=True), school.bulk(numbers(2), replies=True)
    service.run("route", "set", "GH", "sailup")
    send_all(service)
    for sent in twilio.received:
        service.report(twilio, sent, "undelivered")
    service.run("number", "add", "twilio", "1946", "--client", school.organisation)

    service.run("resend", text["public_id"])
    created(school.post(f"{school.path_of(batch)}/retry"))
    send_all(service)

    assert senders(service) == [("twilio", OWN)] * 6


def test_a_text_fails_at_no_cost_once_its_number_has_gone(service, shared, school):
    service.give_credit(school, 5)
    text = school.text(replies=True)
    service.run("number", "remove", "log", SHARED)
    send_all(service)

    assert (school.read(text)["reason"], school.credit()) == ("no_number", 5)
    assert "no longer in use" in service.refusal("resend", text["public_id"])
    service.run("number", "add", "log", SHARED)
    assert service.run("resend", text["public_id"])["state"] == "queued"


def test_a_number_is_not_used_once_its_account_is_out_of_use(service, shared, twilio, school):
    assert "replies" in errors_of(school.try_text(replies=True))
    assert "has taken over" in service.refusal("reply", "simulate", NUMBER, "STOP")

    with AfricasTalking() as other:
        service.connect(other)
    service.run("number", "add", "africastalking", OWN)
    text = school.text(replies=True)
    service.run("provider", "disconnect", "africastalking")
    send_all(service)

    assert school.read(text)["reason"] == "no_number"
    assert "replies" in errors_of(school.try_text(replies=True))
    assert [each["can_send"] for each in service.run("number", "list")] == [False, False]


def test_an_admin_adds_and_removes_one_in_the_console(service, log, school):
    admin = signed_in(service)
    assert (
        "Give a short code"
        in problems_of(admin.submit("numbers/new", account="log", number="x"))[0]
    )

    page = admin.do("numbers/new", account="log", number=OWN, client=school.organisation)
    assert f"{OWN} Odumase Hill School Log" in words_of(page)
    assert "No numbers" in words_of(admin.do(f"provider/log/number/{OWN}/remove"))

    audited = admin.read("audit")
    assert audited.index("Number removed") < audited.index("Number added")
