"""STOP, START, and the one confirmation."""

from datetime import UTC, datetime, timedelta

import pytest

from tests.support.product import NUMBER, created
from tests.support.recipients import link_in
from tests.support.replies import (
    OWN,
    SHARED,
    confirmations,
    opt_outs_of,
    reply,
    send_all,
    texted,
)
from tests.support.staff import signed_in

BY_REPLY = ("sms", None, "reply")


def test_a_stop_ends_all_but_codes_and_is_confirmed_once_at_the_services_cost(
    service, shared, school
):
    service.give_credit(school, 10)
    texted(school)
    waiting = school.text()
    now = datetime.now(UTC)
    quiet = f"{now - timedelta(hours=2):%H:%M}-{now + timedelta(hours=2):%H:%M}"
    service.set("notify.quiet_hours", quiet)

    assert reply(service, "the bus stop has moved")["meaning"] is None
    assert [reply(service, words)["meaning"] for words in ("Stop.", "STOP!")] == ["stop", "stop"]
    code = created(school.try_code())
    send_all(service)

    assert (school.read(waiting)["reason"], school.read(code)["state"]) == (
        "opted_out",
        "delivered",
    )
    assert confirmations(service) == [(NUMBER, SHARED, "delivered")]
    assert (opt_outs_of(school), school.credit()) == ([BY_REPLY], 9)
    assert len(school.every("message")) == 3
    assert "Opt-out confirmations The Service pays 1 " in signed_in(service).read("margin")


def test_on_a_shared_number_it_is_for_all_who_texted_in_30_days(
    service, shared, school, clinic, later
):
    long_ago, by_name = service.add_client("Tema School"), service.add_client("Ho School")
    texted(long_ago)
    later(days=2)
    texted(school)
    later(days=29)
    texted(clinic)
    texted(by_name, replies=False)

    reply(service, "ARRÊT")
    send_all(service)

    found = [opt_outs_of(each) for each in (school, clinic, long_ago, by_name)]
    assert found == [[BY_REPLY], [BY_REPLY], [], []]
    [(words, segments)] = service.sql("SELECT text, segments FROM messages WHERE server_id IS NULL")
    assert (words[:4], segments) == ("Vous", 1)
    assert service.run("replies", "--unassigned") == []


def test_start_undoes_only_their_own_even_after_the_texts_are_purged(
    service, shared, school, later
):
    texted(school)
    reply(service, "stop")
    created(school.post("opt-out", {"channel": "sms", "to": NUMBER, "kind": "announcement"}))
    send_all(service)
    later(days=800)
    service.run("purge")

    assert reply(service, "yes")["meaning"] is None
    assert reply(service, "Start")["meaning"] == "start"

    assert opt_outs_of(school) == [("sms", "announcement", "product")]


def test_a_loop_of_stop_and_start_cannot_run_up_a_bill(service, log, school):
    service.run("number", "add", "log", OWN, "--client", school.organisation)

    for words in ["START", "STOP"] * 6:
        reply(service, words)

    assert (len(confirmations(service)), opt_outs_of(school)) == (3, [BY_REPLY])


def test_a_stop_that_is_nobodys_waits_for_staff(service, shared, school):
    kept = reply(service, "STOP")
    assert (kept["meaning"], confirmations(service)) == (None, [])

    service.run("reply", "assign", kept["public_id"], school.organisation)

    assert opt_outs_of(school) == [BY_REPLY]


def test_a_simulated_stop_to_a_sender_name_is_confirmed_under_it(service, log, school):
    texted(school, replies=False)

    reply(service, "cancel")
    send_all(service)

    assert confirmations(service) == [(NUMBER, "Acme", "delivered")]
    assert opt_outs_of(school) == [BY_REPLY]


def test_saying_that_something_is_cancelled_is_no_stop(service, shared, school):
    texted(school, "Sports day is off")

    for words in ("Cancelled?", "Ok, cancelled. Thanks"):
        reply(service, words)

    assert opt_outs_of(school) == []


@pytest.mark.parametrize(
    ("said", "kept"),
    [(["STOP", "STOP"], [BY_REPLY]), (["CANCEL"], [BY_REPLY]), (["STOP", "START"], [])],
)
def test_an_assigned_stop_holds_unless_a_start_followed(service, shared, school, later, said, kept):
    first, *_ = [reply(service, words) for words in said]
    if not kept:
        later(days=31)
        service.run("purge")

    service.run("reply", "assign", first["public_id"], school.organisation)

    assert opt_outs_of(school) == kept


def test_start_lifts_a_choice_on_a_page_only_if_it_is_plainly_for_that_organisation(
    service, shared, school, clinic, later
):
    link = link_in(school.read(texted(school, "Choose: {preferences_url}"))["text"])
    later(days=2)
    texted(clinic)
    service.http.post(link, data={"stop": "@all:sms"})

    for words in ("STOP", "START"):
        reply(service, words)
    assert (opt_outs_of(school), opt_outs_of(clinic)) == ([("sms", None, "link")], [])

    later(days=29)
    service.http.post(link, data={"resume": "@all:sms"})
    texted(school)
    later(days=5)
    service.http.post(link, data={"stop": "@all:sms"})
    reply(service, "START")
    assert opt_outs_of(school) == []
