import csv
import html
import io
import re

from tests.support.product import numbers
from tests.support.staff import PASSWORD, hidden_fields, problems_of, words_of
from tests.support.waiting import together

CREDIT = {"by": "500", "reason": "purchase", "note": "Invoice 42", "password": PASSWORD}


def next_page(response):
    found = re.search(r'rel="next" href="([^"]+)"', response.text)
    return found and html.unescape(found[1])


def test_a_client_is_added_once_and_edited(service, admin):
    form = hidden_fields(admin.get("clients/new")) | {"name": "St. Mary’s", "timezone": "UTC"}
    refused = admin.post("clients/new", form, country="Ghana")
    assert problems_of(refused) == ["Country: It must be a two-letter country code, such as GH."]
    assert 'value="St. Mary’s"' in refused.text

    for _ in range(2):
        admin.post("clients/new", form, country="gh")

    [client] = service.run("organisation", "list")
    assert (client["name"], client["country"]) == ("St. Mary’s", "GH")
    admin.do(
        f"client/{client['public_id']}/edit", name="St. Mary", country="", timezone="Africa/Accra"
    )
    changed = {"name": "St. Mary", "country": None, "timezone": "Africa/Accra"}
    assert service.run("organisation", "list") == [client | changed]
    assert service.run("audit")[0]["actor"] == "staff:admin@example.com"


def test_clients_are_listed_by_name_a_page_at_a_time(service, admin):
    for n in range(102):
        service.sql(
            "INSERT INTO organisations (public_id, name, timezone, created_at)"
            " VALUES (:id, :name, 'UTC', '2026-01-01 00:00:00')",
            id=f"org_{n}",
            name="Same name" if n else "the 100% school",
        )

    first = admin.get("clients")
    second = admin.get(next_page(first))

    listed = re.findall(r'href="/console/client/(org_\d+)"', first.text + second.text)
    assert listed == [f"org_{n}" for n in [*range(1, 102), 0]]
    assert next_page(second) is None
    assert "Same name" not in admin.read("clients", search="%")
    assert "the 100% school" in admin.read("clients", search="SCHOOL")


def test_a_suspended_client_is_refused_until_it_is_resumed(school, admin):
    page = admin.do(f"client/{school.organisation}/suspend")

    assert "This client is suspended" in words_of(page)
    assert school.try_text().json()["reason"] == "suspended"
    admin.post(f"client/{school.organisation}/resume")
    assert school.try_text().status_code == 201


def test_a_subscription_is_ended_added_and_changed(school, admin):
    client = f"client/{school.organisation}"
    admin.do(f"{client}/subscription/school/end")
    assert school.try_text().status_code == 403

    admin.do(f"{client}/subscriptions/new", product="school", texts_a_month="1,000")
    assert "0 of 1,000 credits used" in admin.read(client)
    assert school.try_code().status_code == 422

    edit = f"{client}/subscription/school"
    assert problems_of(admin.submit(edit, hosts="a.example\r\nhttps://b.example")) == [
        "Live hosts: It must be a host name alone, such as school.example.com."
    ]
    admin.do(edit, texts_a_month="5", hosts="a.example\r\nOdumase.school.example")
    assert school.try_code().status_code == 201


def test_credit_needs_the_password_a_reason_and_a_note(school, admin):
    def problems(**changes):
        return problems_of(admin.submit(f"client/{school.organisation}/credit", CREDIT | changes))

    assert problems(password="wrong") == ["Your password: That is not your password."]
    assert problems(reason="", note="") == ["Reason: Fill this in.", "Note: Fill this in."]
    assert problems(reason="whim")[0].startswith("Reason: It must be one of: purchase")
    assert problems(by="1,50") == ["Credits: It must be a whole number, such as 500 or 1,000."]
    assert problems(by="0")[0].startswith("Credits: Give a number")
    assert school.credit() == 0


def test_racing_presses_add_credit_once(service, school, admin):
    path = f"client/{school.organisation}/credit"
    form = hidden_fields(admin.get(path)) | CREDIT

    answers = together(*[lambda: admin.http.post(f"/console/{path}", data=form)] * 3)

    assert [each.status_code for each in answers] == [303] * 3
    [line] = service.run("credit", "ledger", school.organisation)
    assert (line["amount"], line["actor"]) == (500, "staff:admin@example.com")
    admin.do(path, CREDIT)
    assert school.credit() == 1000


def test_taking_more_than_there_is_says_what_was_taken(service, school, admin):
    service.give_credit(school, 30)

    page = admin.do(f"client/{school.organisation}/credit", CREDIT, by="-500")

    assert "Took 30 credits, which was all there was. The balance is 0." in words_of(page)


def test_the_ledger_is_paged_filtered_and_exported_whole(service, school, admin):
    other = service.add_client("Another school")
    service.give_credit(other, 7)
    admin.do(f"client/{school.organisation}/credit", CREDIT, note="=1+1")
    school.bulk(numbers(120))
    ledger = f"client/{school.organisation}/ledger"

    assert "=1+1" not in admin.read(ledger)
    assert "=1+1" in admin.read(next_page(admin.get(ledger)))
    changes = admin.read(ledger, only="changes")
    assert "=1+1" in changes
    assert "Spent" not in changes
    assert "For a test" not in changes
    rows = list(csv.DictReader(io.StringIO(admin.get(f"{ledger}.csv").text)))
    assert (len(rows), sum(int(row["Credits"]) for row in rows)) == (121, 380)
    assert rows[-1]["Note"] == "'=1+1"


def test_usage_is_totalled_by_month(service, school, twilio, admin):
    service.start_sending()
    for text in (school.text("x" * 200), school.text(), school.try_code().json()):
        school.until(text, "sent")

    assert re.search(r"\d{4} 2 3 3 1 0$", admin.read(f"client/{school.organisation}/usage"))


def test_members_are_added_changed_and_removed(service, school, admin):
    page = f"client/{school.organisation}/members"
    assert problems_of(admin.submit(page, email="head"))[0].startswith("E-mail address: ")

    admin.do(page, email="Head@Example.com", role="owner")
    admin.do(page, email="head@example.com", role="viewer")

    listed = service.run("member", "list", school.organisation)
    assert listed == [{"email": "head@example.com", "role": "viewer"}]
    admin.do(re.search(r'href="([^"]+/remove)"', admin.get(page).text)[1])
    assert "No members yet" in admin.read(page)
