"""Whose a reply is. A patient's words never reach a school, nor one product's reply another."""

import pytest

from tests.support.product import NUMBER
from tests.support.replies import OWN, SHARED, reply, send_all, texted, words_for
from tests.support.staff import problems_of, signed_in, words_of
from tests.support.waiting import eventually


@pytest.fixture
def sick_bay(service, school, clinic):
    """The clinic product, as the school uses it."""
    service.subscribe(school.organisation, "clinic")
    return clinic.acting_for(school)


def test_the_one_product_that_texted_them_is_told_and_can_read_it(
    service, shared, school, clinic, sick_bay, receiver
):
    for product in (school, clinic):
        product.listen(receiver, "message.received")
    text = texted(school)

    kept = reply(service, "Yɛda wo ase", sender="024 412 3456")
    send_all(service)

    [event] = [each.json["data"] for each in receiver.received]
    named = {"reply": kept["public_id"], "message": text["public_id"]}
    assert event == {"organisation": school.organisation, **named}
    read = school.get(f"reply/{kept['public_id']}")
    assert [read[name] for name in ("from", "to", "text")] == [NUMBER, SHARED, "Yɛda wo ase"]
    assert school.every("reply", message=text["public_id"]) == [read]
    for other in (clinic, sick_bay):
        assert other.every("reply") == []
        assert other.request("GET", f"reply/{kept['public_id']}").status_code == 404


def test_on_a_shared_number_only_the_last_72_hours_count(service, shared, school, clinic, later):
    texted(school)
    later(hours=71)
    texted(clinic)
    reply(service, "Both")
    later(hours=2)
    reply(service, "The clinic's")
    later(hours=71)
    reply(service, "Neither")

    assert (words_for(school), words_for(clinic)) == ([], ["The clinic's"])
    assert [it["text"] for it in service.run("replies", "--unassigned")] == ["Neither", "Both"]


def test_a_text_whose_answer_has_not_come_counts_too(service, twilio, school, clinic):
    service.run("number", "add", "twilio", OWN)
    texted(school)
    twilio.hold()
    clinic.text(replies=True)
    service.start_sending()
    eventually(lambda: len(twilio.received) == 2)

    service.http.send(twilio.incoming(f"{service.url}/v1/notify/report/twilio", NUMBER, OWN, "Ill"))

    assert (words_for(school), len(service.run("replies", "--unassigned"))) == ([], 1)


def test_so_does_one_from_the_same_code_on_another_account(service, twilio, school, clinic):
    service.run("number", "add", "twilio", SHARED)
    texted(school)
    twilio.hold()
    clinic.text(replies=True)
    service.start_sending()
    eventually(lambda: len(twilio.received) == 2)
    service.connect(twilio, name="second")
    service.run("number", "add", "second", SHARED)

    url = f"{service.url}/v1/notify/report/second"
    service.http.send(twilio.incoming(url, NUMBER, SHARED, "Ill"))

    assert (words_for(school), len(service.run("replies", "--unassigned"))) == ([], 1)


def test_on_its_own_number_it_is_the_organisations(service, log, school, sick_bay, later):
    service.run("number", "add", "log", OWN, "--client", school.organisation)
    reply(service, "Unasked")
    texted(sick_bay)
    later(days=40)
    reply(service, "Late")
    texted(school)
    texted(sick_bay)
    reply(service, "Either")

    assert words_for(school) == ["Unasked", "Either"]
    assert words_for(sick_bay) == ["Unasked", "Late", "Either"]


def test_a_number_that_changes_hands_does_not_take_its_replies_along(service, log, school, clinic):
    service.run("number", "add", "log", OWN, "--client", clinic.organisation)
    texted(clinic)
    service.run("number", "remove", "log", OWN)
    service.run("number", "add", "log", OWN, "--client", school.organisation)

    assert reply(service, "My results?")["client"] is None


def test_staff_assign_it_once_and_the_product_is_then_told(
    service, shared, school, clinic, receiver
):
    clinic.listen(receiver, "message.received")
    text, _ = texted(clinic, "Your results are in"), texted(school, "Fees are due")
    page = f"reply/{reply(service, '<b>Which</b> results?')['public_id']}"
    staff = signed_in(service)
    assert "1 reply is unassigned" in staff.read("")
    assert "&lt;b&gt;Which" in staff.get("messages/replies", state="waiting").text
    said = staff.read(page)
    assert said.index("results are in") < said.index("Fees are due") < said.index("<b>Which</b>")

    assert "belongs to Adenta" in words_of(staff.do(page, owner=f"{clinic.organisation} clinic"))
    second_tab = staff.submit(page, owner=f"{school.organisation} school")
    send_all(service)

    assert "already" in problems_of(second_tab)[0]
    assert [each.json["data"]["message"] for each in receiver.received] == [text["public_id"]]
    assert (words_for(school), len(words_for(clinic))) == ([], 1)
    assert "<b>Which</b>" in staff.read(f"message/{text['public_id']}")
    assert "unassigned" not in staff.read("")


def test_staff_dismiss_and_assign_by_command(service, shared, school, sick_bay):
    kept = reply(service, "Win \x1b[2J a prize")["public_id"]
    assert "\x1b" not in service.attempt("replies").stdout

    service.run("reply", "dismiss", kept)
    assert service.run("replies", "--unassigned") == []
    assign = ("reply", "assign", kept, school.organisation)
    assert "several products" in service.refusal(*assign)
    service.run(*assign, "--product", "clinic")

    assert (words_for(school), len(words_for(sick_bay))) == ([], 1)


def test_a_simulated_reply_needs_no_number(service, log, school):
    text = texted(school, replies=False)

    assert reply(service, "Thanks")["message"] == text["public_id"]
    assert reply(service, "Hello?", sender="+233201234567")["client"] is None


def test_erasing_and_purging_cover_them(service, shared, school, later):
    texted(school)
    for words in ("My secret", "STOP", "START"):
        reply(service, words)
    reply(service, "Someone else", sender="+233201234567")

    service.run("erase", NUMBER, "--everyone")
    assert NUMBER not in service.everything_stored()
    assert [each["text"] for each in service.run("replies")] == ["Someone else"]

    later(days=800)
    assert service.run("purge")["replies"] == 1
