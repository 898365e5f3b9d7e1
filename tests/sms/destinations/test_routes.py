"""Which account carries a text, and when it may move to the next."""

import threading
from datetime import UTC, datetime, timedelta

import pytest

from nuntius.sms.destinations import rerouting
from tests.support.marks import on_sqlite
from tests.support.product import created, numbers
from tests.support.routes import GHANA_20, GHANA_24, NIGERIA, NOT_ENABLED, carried_by, carriers_of
from tests.support.waiting import eventually, together


def routes(service):
    return [(it["destination"], *it["accounts"]) for it in service.run("route", "list")]


def is_resting(service, name):
    return next(it for it in service.run("provider", "list") if it["name"] == name)["resting_since"]


def test_the_closest_destination_wins(service, school, accounts):
    service.run("route", "set", "Ghana", "two")
    service.run("route", "set", "+233 24", "three")
    service.start_sending()

    sent = [school.text(to=to) for to in (GHANA_24, GHANA_20, NIGERIA)]

    assert [carried_by(school, text, accounts) for text in sent] == ["three", "two", "one"]
    assert routes(service) == [("+23324", "three"), ("GH", "two"), ("any", "one")]


def test_a_client_comes_first_then_a_kind_and_only_then_the_destination(service, school, accounts):
    clinic, own = service.add_client("A clinic"), ("--client", school.organisation)
    service.run("route", "set", GHANA_24, "two")
    service.run("route", "set", "any", "three", "--kind", "code")
    service.run("route", "set", "any", "one", *own)
    service.run("route", "set", "any", "two", *own, "--kind", "bulk")
    service.start_sending()

    assert carried_by(clinic, clinic.text(), accounts) == "two"
    assert carried_by(clinic, created(clinic.try_code()), accounts) == "three"
    assert carried_by(school, school.text(), accounts) == "one"
    assert carried_by(school, created(school.try_code()), accounts) == "one"
    school.until(school.bulk([GHANA_20]), "finished")
    assert [text.to for text in accounts["two"].received] == [GHANA_24, GHANA_20]


def test_a_paused_account_holds_only_its_own_share_of_a_bulk_send(service, school, accounts):
    service.run("route", "set", "NG", "two")
    service.run("provider", "pause", "one")
    service.start_sending()

    batch = school.bulk([*numbers(5), NIGERIA])

    eventually(lambda: school.read(batch)["counts"]["sent"] == 1)
    service.run("provider", "resume", "one")
    school.until(batch, "finished")
    assert [len(it.received) for it in accounts.values()] == [5, 1, 0]


def test_a_bulk_send_gets_no_more_turns_for_having_more_routes(service, school, accounts):
    service.run("provider", "connect", "one", "--in-flight", 1)
    service.run("route", "set", "+23324410000", "one", "two")
    service.run("route", "set", "+23324410001", "one", "three")
    of_three_routes, of_one = numbers(30)[::2], numbers(15, start=100)
    batches = [school.bulk(each) for each in (of_three_routes, of_one)]
    service.start_sending()

    for batch in batches:
        school.until(batch, "finished")

    assert len({*accounts["one"].taken[:12]} & {*of_one}) in (5, 6, 7)


def test_a_text_moves_on_only_when_it_was_certainly_not_taken(service, school, accounts):
    one, two, _ = accounts.values()
    service.run("route", "set", "GH", "one", "two", "three")
    service.start_sending()

    for doubtful in ("drop", "error"):
        one.script(doubtful)
        assert carriers_of(school.until(school.text(), "unknown"), accounts) == ["one"]
    one.script("refuse")
    assert school.until(school.text(), "failed")["reason"] == "refused"
    assert two.requests == 0

    one.refuse(NOT_ENABLED)
    two.always("bad_key")
    assert carried_by(school, school.text(), accounts) == "three"


def test_a_text_that_no_account_can_reach_is_given_back(service, school, accounts):
    service.give_credit(school, 10)
    service.run("price", "set", "any", 4)
    service.run("route", "set", "GH", "one", "two")
    service.run("route", "remove", "any")
    for standin in accounts.values():
        standin.refuse(NOT_ENABLED)
    service.start_sending()

    refused, unrouted = (school.until(school.text(to=to), "failed") for to in (GHANA_24, NIGERIA))

    assert (refused["reason"], unrouted["reason"]) == ("no_route", "no_route")
    assert "not enabled" in refused["detail"]
    assert unrouted["detail"] == "No route covers this number."
    assert (accounts["three"].asked, school.credit()) == ([], 10)


def test_an_account_with_no_sender_name_is_passed_over(service, school, accounts):
    clinic = service.add_client("A clinic")
    service.set("notify.sender_fallback", "false")
    service.run("sender", "three", "Odumase", "--client", school.organisation)
    service.run("route", "set", "GH", "one", "two", "three")
    service.start_sending()

    assert carried_by(school, school.text(), accounts) == "three"
    assert clinic.until(clinic.text(), "failed")["reason"] == "no_sender"
    assert school.get("sender")["sends_as"] == "Odumase"


def test_a_short_rest_costs_no_text_its_own_sender_name(service, school, accounts, later):
    clinic = service.add_client("A clinic")
    service.run("sender", "one", "Odumase", "--client", school.organisation)
    service.run("provider", "standby", "two")
    accounts["one"].always("bad_key")
    service.start_sending()

    text = school.text()
    eventually(lambda: is_resting(service, "one"))

    assert carried_by(school, created(school.try_code()), accounts) == "two"
    assert carried_by(clinic, clinic.text(), accounts) == "two"
    assert school.read(text)["state"] == "queued"
    service.stop_sending()
    later(minutes=5)
    service.start_sending()
    assert carried_by(school, text, accounts) == "two"
    assert accounts["two"].received[-1].sender == "Acme"


def test_a_text_moves_at_once_to_an_account_that_has_its_own_name(service, school, accounts):
    for name in ("one", "three"):
        service.run("sender", name, "Odumase", "--client", school.organisation)
    service.run("route", "set", "any", "one", "two", "three")
    accounts["one"].always("bad_key")
    service.start_sending()

    assert carried_by(school, school.text(), accounts) == "three"


def seconds_to_wait(service):
    """Of the one text that is waiting, once it has been put back."""
    query = "SELECT run_at, timed_at FROM outbox WHERE lane = 'sms' AND run_at > timed_at"
    [times] = eventually(lambda: service.sql(query))
    run_at, timed_at = (datetime.fromisoformat(str(each)) for each in times)
    return (run_at - timed_at).total_seconds()


def test_a_text_holds_out_for_its_name_for_five_minutes_and_no_more(
    service, school, accounts, later
):
    service.run("sender", "one", "Odumase", "--client", school.organisation)
    service.run("provider", "standby", "two")
    accounts["one"].always("bad_key")
    text = school.text()
    service.sql("UPDATE outbox SET attempts = 6 WHERE lane = 'sms'")  # as after 232 seconds
    service.start_sending()

    assert seconds_to_wait(service) == 68
    service.stop_sending()
    later(seconds=68)
    service.start_sending()

    assert carried_by(school, text, accounts) == "two"
    assert not is_resting(service, "one")  # so it was the text's own wait that ended


def test_going_round_a_whole_route_counts_as_one_failure(service, school, accounts):
    service.run("route", "set", "any", *accounts)
    accounts["one"].refuse(NOT_ENABLED)
    for standin in accounts.values():
        standin.always("bad_key")
    created(school.try_code())
    service.start_sending()

    assert seconds_to_wait(service) == 2
    assert all(standin.asked for standin in accounts.values())


def test_a_refusal_is_judged_by_the_route_that_stands_when_it_comes(service, school, accounts):
    let_go = threading.Event()
    accounts["one"].refuse(NOT_ENABLED, not_before=let_go)
    text = school.text()
    service.start_sending()
    eventually(lambda: service.sql("SELECT 1 FROM outbox WHERE claim_token IS NOT NULL"))

    service.run("route", "set", "GH", "two")
    let_go.set()

    assert carried_by(school, text, accounts) == "two"


def test_only_the_first_account_holds_texts_while_another_could_take_them(
    service, school, accounts
):
    service.set("notify.sender_fallback", "false")
    for name in ("two", "three"):
        service.run("sender", name, "Odumase", "--client", school.organisation)
    service.run("route", "set", "GH", *accounts)
    service.run("provider", "pause", "two")
    service.start_sending()
    assert carried_by(school, school.text(), accounts) == "three"

    service.run("provider", "pause", "three")

    outcome = service.run("route", "explain", GHANA_24, "--client", school.organisation)["outcome"]
    assert outcome == "It would wait, since two is paused."


def test_a_new_route_frees_texts_from_a_paused_account(service, school, accounts, monkeypatch):
    monkeypatch.setattr(rerouting, "STEP", 7)
    service.run("provider", "pause", "one")
    service.start_sending()
    batch, stays = school.bulk(numbers(30)), school.text(to=GHANA_20)

    service.run("route", "set", "+23324", "two")

    school.until(batch, "finished")
    assert sorted(accounts["two"].taken) == numbers(30)
    assert school.read(stays)["state"] == "queued"


@pytest.mark.parametrize("in_the_background", [True, False])
def test_removing_a_route_and_its_account_strands_no_text(
    service, school, accounts, later, in_the_background
):
    service.run("route", "set", "GH", "two")
    service.run("route", "set", "NG", "three")
    service.run("provider", "pause", "two")
    scheduled = (datetime.now(UTC) + timedelta(minutes=30)).isoformat()
    waiting = [school.text(), school.text(send_at=scheduled), school.text(to=NIGERIA)]

    for destination in ("GH", "NG"):
        service.run("route", "remove", destination)
    service.run("provider", "disconnect", "two")
    if not in_the_background:  # so each text is found out as it is claimed
        service.sql("DELETE FROM outbox WHERE lane = 'rerouting'")
    later(minutes=30)
    service.start_sending()

    assert [carried_by(school, text, accounts) for text in waiting] == ["one"] * 3


def test_a_text_in_flight_as_its_route_changes_is_not_left_behind(service, school, accounts, later):
    accounts["one"].script("throttle")
    accounts["one"].hold()
    service.start_sending()
    text = school.text()
    eventually(lambda: accounts["one"].held)
    service.run("provider", "pause", "one")

    service.run("route", "set", "GH", "two")
    eventually(lambda: len(service.sql("SELECT 1 FROM outbox WHERE lane = 'rerouting'")) == 1)
    accounts["one"].release()
    service.stop_sending()
    later(seconds=91)
    service.start_sending()

    assert carried_by(school, text, accounts) == "two"


def test_use_and_standby_are_the_first_two_accounts_of_any(service, accounts):
    service.run("provider", "standby", "two")
    assert routes(service) == [("any", "one", "two")]

    service.run("route", "set", "any", "three", "one", "two")
    roles = {it["name"]: it["role"] for it in service.run("provider", "list")}
    assert roles == {"three": "sending", "one": "standby", "two": None}

    service.run("provider", "use", "one")
    assert routes(service) == [("any", "one", "two")]
    service.run("provider", "standby", "two", "--off")
    assert routes(service) == [("any", "one")]


def test_a_change_that_would_fail_waiting_texts_is_refused(service, school, accounts, sailup):
    service.set("notify.sender_fallback", "false")
    service.run("sender", "one", "Odumase", "--client", school.organisation)
    school.text()

    said = service.refusal("route", "set", "GH", "two", "sailup")

    assert "two and Sailup lack a sender name for Odumase Hill School, whose texts" in said
    assert routes(service) == [("any", "one")]
    service.run("route", "set", "NG", "two")
    service.run("route", "set", "GH", "two", "one")


@on_sqlite
def test_a_bad_route_is_refused_with_its_cause_and_changes_nothing(service, accounts):
    service.run("provider", "connect", "log", "--name", "file")
    before = service.run("audit")
    refused = {
        "Start a prefix with +": ("set", "024", "two"),
        "such as GH": ("set", "MTN", "two"),
        "four is not connected": ("set", "GH", "two", "four"),
        "two is named twice": ("set", "GH", "two", "TWO"),
        "from 1 to 8": ("set", "GH", *["two"] * 9),
        "file sends nothing": ("set", "GH", "two", "file"),
        "cannot stand in": ("set", "GH", "file"),
        "'urgent' is not one of": ("set", "GH", "two", "--kind", "urgent"),
        "org_nobody": ("set", "GH", "two", "--client", "org_nobody"),
        "no route for codes to any number": ("remove", "any", "--kind", "code"),
        "too short": ("explain", "+23324"),
    }

    for cause, arguments in refused.items():
        assert cause in service.refusal("route", *arguments)
    assert (routes(service), service.run("audit")) == ([("any", "one")], before)


def test_explain_says_what_then_happens(service, school, accounts):
    own = ("--client", school.organisation)
    service.run("route", "set", "NG", "two", "three", *own)
    service.run("price", "set", "NG", 4)
    service.run("provider", "cost", "three", "+234", "--price", "0.0125", "--currency", "usd")
    service.run("sender", "three", "Odumase", *own)
    accounts["two"].credentials["auth_token"] = "changed"
    service.attempt("provider", "test", "two")
    service.sql("UPDATE provider_accounts SET resting_until = '2999-01-01' WHERE name = 'two'")

    explained = service.run("route", "explain", "+234 803 123 4567", *own)

    route = {"client": school.organisation, "kind": None, "accounts": ["two", "three"]}
    assert explained.pop("route") == {"destination": "NG", **route}
    assert [list(it.values()) for it in explained.pop("accounts")] == [
        ["two", "resting", "Acme", None, False],
        ["three", "well", "Odumase", "USD 0.0125", True],
    ]
    outcome = "It would go by three, as “Odumase”."
    assert explained == {"number": NIGERIA, "country": "NG", "credits": 4, "outcome": outcome}
    assert "USD 0.0125" in service.attempt("route", "explain", NIGERIA, *own).output
    assert service.run("route", "explain", "024 412 3456")["route"]["destination"] == "any"
    service.start_sending()
    assert carried_by(school, school.text(to=NIGERIA), accounts) == "three"


def test_an_account_is_never_both_disconnected_and_put_on_a_route(service, accounts):
    commands = [("route", "set", "GH", "two"), ("provider", "disconnect", "two")]

    processes = together(*(lambda it=it: service.spawn(*it) for it in commands))

    assert sorted(process.wait() for process in processes) == [0, 1]
