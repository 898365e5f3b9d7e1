"""What holds for every page that links lead to, whoever wrote it."""

import html
import re

import pytest

from nuntius.database import db
from nuntius.web import exports
from tests.support.crawling import MARKUP, crawl, fill, pages_among
from tests.support.marks import on_postgresql, on_sqlite
from tests.support.members import add_member
from tests.support.product import numbers
from tests.support.sheets import upload
from tests.support.staff import PASSWORD, add_staff, hidden_fields
from tests.support.statements import queries_for

AWKWARD = ["", "a\x00b", "9" * 30, "[" * 2000, "'\"><i>x</i>%_\\ {} 🙂"]


@pytest.fixture
def school(service, receiver):
    return fill(service, receiver)


def test_every_link_opens_and_typed_text_stays_text(service, school, admin, support):
    for visitor in (admin, support):
        found = crawl(service, visitor)

        assert {address for address, each in found.items() if each.status_code >= 400} == set()
        assert len(pages_among(found)) > 10
        for address, page in pages_among(found).items():
            assert MARKUP not in page.text, address
            assert "default-src 'none'" in page.headers["content-security-policy"]
            assert page.headers["cache-control"] == "no-store"


@on_postgresql  # the stricter about what it stores
def test_no_input_gives_a_500(service, school, admin):
    for address, page in pages_among(crawl(service, admin)).items():
        path = address.partition("?")[0]
        main = page.text.partition("<main")[2]
        names = set(re.findall(r'<(?:input|select|textarea)[^>]* name="([^"]+)"', main))
        for value in AWKWARD:
            query = dict.fromkeys({*names, "cursor", "month"}, value[:100])
            assert admin.get(path, **query).status_code < 500, (path, value[:20])
        for action in _posted_to(main, address):
            hidden = hidden_fields(page)
            for value in AWKWARD:
                typed = dict.fromkeys(names - hidden.keys(), value)
                if "password" in names and "current" not in names:
                    typed["password"] = PASSWORD
                response = admin.post(action, hidden | typed)
                assert response.status_code < 500, (action, value[:20])
                assert MARKUP not in response.text, action
    assert admin.get("account").status_code == 200, "the later pages were tried signed out"


@on_sqlite
def test_no_export_holds_a_connection_while_it_is_read(service, school, admin, monkeypatch):
    owner = add_member(service, school)
    blocks = "address,cause,organisation\n" + "".join(
        f"{name}@example.com,unsubscribed,{school.organisation}\n" for name in ("ama", "esi")
    )
    admin.do("blocks/import", files={"file": ("blocks.csv", blocks.encode())})
    monkeypatch.setattr(exports, "ROWS_AT_A_TIME", 1)
    with service.app.app_context():
        pool = db.engine.pool

    rules = [rule for rule in service.app.url_map.iter_rules() if rule.rule.endswith(".csv")]
    assert len(rules) >= 6
    preview = upload(admin, school, "phone,pupil,amount\n1,Ama,5\n2,Yaw,5\n").headers["location"]
    for rule in rules:
        reader = owner if rule.rule.startswith("/billing") else admin
        address = re.sub("<.*>", school.organisation, rule.rule)
        if rule.endpoint == "console.export_left_out":
            address = f"{preview}/left-out.csv"
        with reader.http.stream("GET", address) as export:
            held = [pool.checkedout() for _ in export.iter_raw()]
        assert (len(held) > 2, set(held)) == (True, {0}), rule.rule


def _posted_to(main, address):
    forms = [tag for tag in re.findall(r"<form[^>]*>", main) if 'method="post"' in tag]
    actions = [re.search(r' action="([^"]+)"', tag) for tag in forms]
    return {html.unescape(action[1]) if action else address for action in actions}


@on_sqlite
def test_more_rows_take_no_more_queries(service, school, admin, receiver, monkeypatch):
    monkeypatch.setattr("nuntius.metrics.SAVED_EVERY", 3600)  # any request may save them
    school.bulk(numbers(2))  # the first send under way costs a few, however many follow
    addresses = list(pages_among(crawl(service, admin)))
    before = {address: queries_for(admin.read, address) for address in addresses}

    for n in range(3):
        other = service.add_client(f"School {n}", product=f"product{n}")
        service.subscribe(school.organisation, f"product{n}")
        service.give_credit(other, 10)
        service.add_server(other.organisation, "--organisation", other.organisation)
        service.run("template", "set", f"template{n}", "Hello {name}")
        service.run("key", "add", school.server)
        school.listen(receiver, "message.changed")
        school.cancel(school.text())
        other.bulk(numbers(2))
    add_staff(service, email="esi@example.com")

    after = {address: queries_for(admin.read, address) for address in addresses}
    assert {address for address in addresses if after[address] > before[address]} == set()
