"""Names that a reader could take for one another."""

import html
import re

from tests.support.crawling import crawl, pages_among
from tests.support.marks import on_sqlite
from tests.support.members import add_member
from tests.support.staff import problems_of

pytestmark = on_sqlite


def test_a_new_name_must_differ_in_more_than_capitals(service, school, admin):
    service.run("template", "set", "news", "Hello")
    service.run("mailer", "connect", "log", "main")

    assert problems_of(admin.submit("products/new", code="School", name="Another")) == [
        "Code: There is already school, which differs only in capitals."
    ]
    assert "already news" in service.refusal("template", "set", "News", "Goodbye")
    assert "already main" in service.refusal("mailer", "connect", "log", "MAIN")

    service.run("subscription", "set", school.organisation, "SCHOOL", "--texts-a-month", 7)
    assert service.sql("SELECT texts_a_month FROM subscriptions") == [(7,)]


def test_no_picker_shows_two_clients_alike(service, school, admin):
    twin = service.add_client("odumase  hill School")
    ends = [f"(ID …{each.organisation[-6:]})" for each in (school, twin)]
    service.add_client("Tema Clinic")

    pickers = [
        [
            " ".join(html.unescape(it).lower().split())
            for it in re.findall(r">([^<]+)</option", picker)
        ]
        for page in pages_among(crawl(service, admin)).values()
        for picker in re.findall(r"<select.*?</select>", page.text, re.DOTALL)
        if twin.organisation in picker
    ]

    assert len(pickers) >= 4
    assert all(len(set(labels)) == len(labels) for labels in pickers)
    listed = admin.read("clients")
    assert (all(end in listed for end in ends), "Tema Clinic (" in listed) == (True, False)
    assert ends[0] not in admin.read("clients", search=twin.organisation[-6:])
    assert ends[1] in admin.read(f"client/{twin.organisation}/credit")

    bursar = add_member(service, school)
    assert "(ID" not in bursar.get("texts").text
    service.run("member", "add", twin.organisation, bursar.email, "--role", "viewer")
    assert all(end in bursar.get("texts", organisation=school.organisation).text for end in ends)


def test_a_client_is_found_whatever_the_capitals_of_its_letters(service, admin):
    service.add_client("Ɔdɔ Clinic")

    assert "Ɔdɔ Clinic" in admin.read("clients", search="ɔdɔ clinic")
