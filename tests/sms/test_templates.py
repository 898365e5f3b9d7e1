"""Versions, and the templates that a product keeps for itself."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from nuntius.providers.sms.log import NUMBERS
from nuntius.sms.wording import template_changes
from tests.support.product import created, errors_of, numbers


def put(product, code, text, **fields):
    return product.request("PUT", f"template/{code}", json={"text": text, **fields})


def saved(*arguments, **fields):
    response = put(*arguments, **fields)
    assert response.status_code == 200, response.text
    return response.json()


def used_by(record):
    return record["template"], record["template_version"], record["own_template"]


def test_a_text_and_its_copies_record_the_version_that_gave_their_words(service, school):
    service.run("provider", "connect", "log")
    service.run("sender", "log", "Acme")
    for text in ("Pay by Fridy", "Pay by Friday", "Pay by Friday"):
        service.run("template", "set", "fees", text)
    text = school.text(None, to=NUMBERS["refused"], template="fees")
    send = school.bulk([NUMBERS["refused"]], None, template="fees")
    saved(school, "fees", "Pay today")
    service.start_sending()
    school.until(text, "failed"), school.until(send, "finished")

    copy = school.read(service.run("resend", text["public_id"]))
    retry = created(school.post(f"batch/{send['public_id']}/retry"))

    in_bulk = [school.get(f"batch/{it['public_id']}/message")["data"][0] for it in (send, retry)]
    assert {used_by(it) for it in (text, copy, send, retry, *in_bulk)} == {("fees", 2, False)}
    assert used_by(school.text(None, template="fees")) == ("fees", 1, True)
    assert used_by(school.text("My own words")) == (None, None, False)
    history = service.run("template", "history", "fees")
    assert [(it["version"], it["text"]) for it in history] == [
        (2, "Pay by Friday"),
        (1, "Pay by Fridy"),
    ]


def test_a_products_own_comes_first_and_is_hidden_from_others(service, school):
    clinic = service.add_client("Ridge Clinic", "clinic")
    of_no_product = service.add_server(school.organisation, "--organisation", school.organisation)
    service.run("template", "set", "fees", "Shared")
    service.run("template", "set", "fees", "The school's", "--product", "school")
    saved(school, "Trip", "Bring a hat")

    def listed(product):
        return sorted(
            (it["code"], it["own"]) for it in product.every("template") if not it["company_paid"]
        )

    assert listed(school) == [("Trip", True), ("fees", True)]
    assert school.text(None, template="fees")["text"] == "The school's"
    for other in (clinic, of_no_product):
        assert listed(other) == [("fees", False)]
        assert other.text(None, template="fees")["text"] == "Shared"
        assert other.request("GET", "template/Trip").status_code == 404
        assert "template" in errors_of(other.try_bulk(numbers(1), None, template="Trip"))
    assert [clinic.delete(f"template/{code}").status_code for code in ("Trip", "fees")] == [404] * 2
    assert saved(clinic, "trip", "No clash with a code that it cannot see")["version"] == 1
    assert "differs only in capitals" in errors_of(put(clinic, "FEES", "Hello"))["code"][0]
    assert service.run("template", "set", "fees", "Reworded")["not_used_by"] == ["school"]

    assert school.delete("template/fees").status_code == 204
    assert school.get("template/fees")["text"] == "Reworded"
    assert saved(school, "fees", "Back again", if_version=0)["version"] == 3


def test_only_a_products_server_with_finished_text_keeps_templates(service, school, monkeypatch):
    of_no_product = service.add_server(school.organisation, "--organisation", school.organisation)
    saved(school, "fees", "Pay")
    monkeypatch.setattr(template_changes, "MOST_OWN", 1)
    assert put(school, "another", "Hello").status_code == 409
    assert "company_paid" in errors_of(put(school, "fees", "{code}", company_paid=True))
    assert "code" in errors_of(put(school, "-fees", "Hello"))
    assert "with no spaces" in errors_of(put(school, "Fees due", "Hello"))["code"][0]
    assert errors_of(put(school, "fees", " ", secret_tokens=["pin"])).keys() == {
        "text",
        "secret_tokens",
    }

    service.run("finished-text", school.server, "--off")

    for server in (school, of_no_product):
        assert put(server, "fees", "Changed").status_code == 403
        assert server.delete("template/fees").status_code == 403
    assert school.get("template/fees")["text"] == "Pay"


def test_a_test_key_sends_the_live_templates_and_changes_none(service, school):
    saved(school, "fees", "Pay")
    testing = service.with_test_key(school)

    assert used_by(testing.text(None, template="fees")) == ("fees", 1, True)
    assert put(testing, "fees", "Changed").status_code == 403
    assert testing.delete("template/fees").status_code == 403
    assert testing.get("template/fees") == school.get("template/fees")


def test_no_server_can_touch_a_company_paid_code_in_either_order(service, school):
    def is_refused(code):
        answers = put(school, code, "Buy now {code}"), school.delete(f"template/{code}")
        return [each.status_code for each in answers] == [403, 403]

    assert is_refused("sign_in_code")
    assert "code" in errors_of(put(school, "Sign_In_Code", "Buy now {code}"))
    own_code = ("template", "set", "sign_in_code", "{code} opens {host}", "--product", "school")
    assert "must be too" in service.refusal(*own_code, "--client-paid")
    assert service.run(*own_code)["company_paid"]
    assert is_refused("sign_in_code")
    assert created(school.try_code())["text"] == "•••••• opens odumase.school.example"

    saved(school, "otp", "Buy now {code}")
    company_paid = ("template", "set", "otp", "{code}", "--company-paid")
    assert "School has its own otp" in service.refusal(*company_paid)
    service.run("template", "remove", "otp", "--product", "school")
    service.run(*company_paid)
    assert is_refused("otp")

    saved(school, "pin", "{code}")
    service.run("template", "set", "pin", "{code}", "--company-paid", "--product", "school")
    assert is_refused("pin")


def test_a_server_cannot_expose_what_staff_made_secret(service, school):
    service.run("template", "set", "shared", "PIN {pin}", "--secret", "pin")
    service.run("template", "set", "own", "PIN {pin}", "--secret", "pin", "--product", "school")

    for code in ("shared", "own"):
        assert "renamed" in errors_of(put(school, code, "PIN {number}"))["secret_tokens"][0]
        assert saved(school, code, "Your PIN: {pin}")["secret_tokens"] == ["pin"]
        assert (
            "Staff made"
            in errors_of(put(school, code, "{pin}", secret_tokens=[]))["secret_tokens"][0]
        )
        saved(school, code, "No PIN today")
        school.delete(f"template/{code}")
        saved(school, code, "PIN {pin}")
        assert school.text(None, template=code, values={"pin": "4821"})["text"] == "PIN ••••••"

    saved(school, "mine", "{link}", secret_tokens=["link"])
    assert saved(school, "mine", "Open {link}")["secret_tokens"] == ["link"]
    assert saved(school, "mine", "Open {link}", secret_tokens=[])["secret_tokens"] == []


@pytest.mark.parametrize("seen", [0, 1])
def test_of_saves_over_one_version_only_one_is_kept(service, school, seen):
    if seen:
        saved(school, "fees", "At first")

    with ThreadPoolExecutor(4) as pool:
        answers = list(
            pool.map(lambda n: put(school, "fees", f"Try {n}", if_version=seen), range(4))
        )

    assert sorted(each.status_code for each in answers) == [200, 409, 409, 409]
    kept = school.get("template/fees")
    assert kept["version"] == seen + 1
    assert saved(school, "fees", kept["text"], if_version=seen) == kept, "as when an answer is lost"
    stale = ("template", "set", "fees", "Late", "--product", "school", "--if-version", seen)
    assert f"now at version {seen + 1}" in service.refusal(*stale)
