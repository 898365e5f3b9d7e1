from collections import Counter
from datetime import UTC, datetime

import time_machine

from tests.support.product import numbers
from tests.support.waiting import together

TWO_SEGMENTS = "a" * 161


def outcomes(answers):
    return Counter((answer.status_code, answer.json()["reason"]) for answer in answers)


def test_a_text_is_paid_whole_from_the_allowance_or_else_from_credit(service):
    school = service.add_client(texts_a_month=3)
    service.give_credit(school, 3)

    paid = [school.text(words)["paid_from"] for words in (TWO_SEGMENTS, TWO_SEGMENTS, "a")]

    assert paid == ["allowance", "credit", "allowance"]
    assert school.get("balance") == {
        "charged": True,
        "allowance": {"included": 3, "used": 3, "left": 0},
        "credit": 1,
    }


def test_with_neither_the_text_is_kept_as_failed(service, school):
    service.give_credit(school, 1)

    answer = school.try_text(TWO_SEGMENTS)

    assert (answer.status_code, answer.headers["content-type"]) == (422, "application/problem+json")
    problem = answer.json()
    assert (problem["status"], problem["state"], problem["reason"]) == (422, "failed", "no_credit")
    assert problem["detail"] == "The credit left is 1, and this needs 2."
    kept = school.read(problem)
    assert (kept["state"], kept["paid_from"], school.credit()) == ("failed", None, 1)


def test_products_share_credit_but_not_allowances(service):
    school = service.add_client(texts_a_month=1)
    service.run("product", "add", "library", "--name", "Library")
    service.subscribe(school.organisation, "library")
    library = service.add_server(school.organisation, "--product", "library")
    own = service.add_server(school.organisation, "--organisation", school.organisation)
    service.give_credit(school, 5)

    paid = [client.text()["paid_from"] for client in (library, own, school, school)]

    assert (paid, own.credit()) == (["credit", "credit", "allowance", "credit"], 2)


def test_charging_can_differ_for_one_client(service, school):
    clinic = service.add_client("A clinic")
    service.set("notify.charge_texts", "true")
    service.set("notify.charge_texts", "false", clinic)

    assert (school.try_text().status_code, clinic.text()["paid_from"]) == (422, None)
    assert clinic.get("balance")["charged"] is False


def test_an_allowance_is_given_back_to_the_month_that_paid(service):
    service.reconfigure(timezone="Pacific/Auckland")
    school = service.add_client(texts_a_month=1)
    service.set("notify.charge_texts", "true")
    service.set("notify.texts_limit", 1)
    with time_machine.travel(datetime(2031, 1, 31, 10, 59, tzinfo=UTC)):  # 23:59 there
        january = school.text()
        assert school.try_text().json()["reason"] == "over_limit"
    with time_machine.travel(datetime(2031, 1, 31, 11, 1, tzinfo=UTC)):
        school.text()

        school.cancel(january)

        assert school.get("balance")["allowance"] == {"included": 1, "used": 1, "left": 0}
        assert school.try_text().json()["reason"] == "over_limit"


def test_the_limit_counts_texts_that_have_not_failed(service, school):
    first = school.text(TWO_SEGMENTS)
    service.set("notify.texts_limit", 2, school)
    school.text(TWO_SEGMENTS)
    assert school.try_text().json()["reason"] == "over_limit"

    school.cancel(first)

    assert outcomes([school.try_text(), school.try_text()]) == {
        (201, None): 1,
        (422, "over_limit"): 1,
    }


def test_racing_sends_never_overdraw(service, twilio):
    school = service.add_client(texts_a_month=2)
    service.give_credit(school, 3)
    service.serve()

    answers = together(*[school.try_text] * 20)

    assert outcomes(answers) == {(201, None): 5, (422, "no_credit"): 15}
    assert school.credit() == 0


def test_racing_sends_never_pass_the_limit(service, school):
    service.set("notify.texts_limit", 5)

    answers = together(*[school.try_text] * 16)

    assert outcomes(answers) == {(201, None): 5, (422, "over_limit"): 11}


def test_racing_bulk_sends_cancels_and_refusals_keep_the_books(service, twilio):
    clients = [service.add_client(name, texts_a_month=30) for name in ("A school", "A clinic")]
    for client in clients:
        service.give_credit(client, 100)
    twilio.always("refuse")
    service.start_sending()

    def send_and_cancel(client):
        sent = [client.try_bulk(numbers(60)), client.try_text()]
        kept = [answer.json() for answer in sent if answer.status_code == 201]
        cancelled = [client.cancel(record) for record in kept]
        return kept, {answer.status_code for answer in sent + cancelled}

    results = together(*[lambda client=client: send_and_cancel(client) for client in clients * 5])

    assert set().union(*(statuses for _, statuses in results)) <= {200, 201, 409, 422}
    service.stop_sending()
    for client in clients:
        assert (client.credit(), client.get("balance")["allowance"]["used"]) == (100, 0)
