"""Many recipients in one request, for a provider that takes them."""

import pytest

from tests.support.marks import on_sqlite
from tests.support.product import created, numbers
from tests.support.waiting import eventually


@pytest.fixture(autouse=True)
def in_tens(service, school, arkesel):
    service.give_credit(school, 100)
    service.connect(arkesel, "--group-size", 10, "--in-flight", 1)


def states_of(school, batch):
    return [text["state"] for text in school.every(f"{school.path_of(batch)}/message")]


def test_each_text_of_a_group_keeps_its_own_id_and_outcome(service, school, arkesel):
    service.run("block", "add", numbers(25)[3])
    batch = school.bulk(numbers(25))
    service.start_sending()

    assert school.until(batch, "finished")["counts"]["sent"] == 24
    assert arkesel.requests == 3
    service.report(arkesel, arkesel.received[0], "undelivered")
    service.report(arkesel, arkesel.received[1], "delivered")

    expected = ["undelivered", "delivered", "sent", "failed", *["sent"] * 21]
    eventually(lambda: states_of(school, batch) == expected)
    assert school.credit() == 76


def test_a_lost_answer_makes_only_its_group_unknown_until_reports_come(service, school, arkesel):
    arkesel.script("accept", "drop")
    batch = school.bulk(numbers(30))
    service.start_sending()

    school.until(batch, "finished")

    assert states_of(school, batch) == ["sent"] * 10 + ["unknown"] * 10 + ["sent"] * 10
    assert [sent.to for sent in arkesel.received] == numbers(30)
    assert service.run("provider", "list")[0]["resting_since"] is None
    service.report(arkesel, arkesel.received[14], "delivered")
    eventually(lambda: states_of(school, batch)[14] == "delivered")


def test_one_bad_number_fails_no_other_in_its_group(service, school, arkesel):
    arkesel.refused_numbers.add(numbers(10)[6])
    batch = school.bulk(numbers(10))
    service.start_sending()

    school.until(batch, "finished")

    assert states_of(school, batch) == ["sent"] * 6 + ["failed"] + ["sent"] * 3
    assert (len(arkesel.received), school.credit()) == (9, 91)


@on_sqlite
def test_a_throttled_group_goes_again_and_arrives_once(service, school, arkesel):
    arkesel.script("throttle")
    batch = school.bulk(numbers(20))
    service.start_sending()

    assert school.until(batch, "finished")["counts"]["sent"] == 20
    assert sorted(sent.to for sent in arkesel.received) == numbers(20)


def test_codes_single_texts_and_personal_wording_go_alone(service, school, arkesel):
    for to in numbers(2):
        created(school.try_code(to=to))
        school.text(to=to)
    recipients = [{"to": to, "values": {"n": n % 2}} for n, to in enumerate(numbers(4))]
    batch = school.bulk(recipients, "Class {n}")
    service.start_sending()

    school.until(batch, "finished")

    assert arkesel.requests == len(arkesel.received) == 8
    assert [sent.body for sent in arkesel.received[4:]] == ["Class 0", "Class 1"] * 2


@on_sqlite
def test_a_provider_that_takes_no_groups_refuses_a_group_size(service):
    said = service.refusal("provider", "connect", "log", "--group-size", 2)

    assert "takes one recipient" in said
