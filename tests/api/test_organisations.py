"""A product adds, changes and lets go of its own customers."""

import re
from dataclasses import replace
from functools import partial
from threading import Event

import pytest

from nuntius.provisioning import customers, invitations
from tests.support.mail import smtp  # noqa: F401  (a fixture)
from tests.support.marks import on_postgresql
from tests.support.members import Member, add_member
from tests.support.product import created, errors_of
from tests.support.staff import PASSWORD, admin  # noqa: F401
from tests.support.waiting import eventually, together

BURSAR = {"email": "bursar@tema.example", "role": "billing"}
GIVEN_AWAY = {"hosts": ["tema.school.example"], "texts_a_month": 200, "members": [BURSAR]}


@pytest.fixture
def product(service, school):
    return service.with_scopes(school, "notify", "provision")


def add(product, name="Tema Ridge", **fields):
    return product.post("/v1/organisation", {"name": name, **fields})


def patch(product, organisation=None, **fields):
    path = f"/v1/organisation/{organisation or product.organisation}"
    return product.request("PATCH", path, json=fields)


def read(product, organisation=None):
    return product.get(f"/v1/organisation/{organisation or product.organisation}")


def mailed(service):
    return [each for (each,) in service.sql("SELECT address FROM email_recipients ORDER BY id")]


def test_one_call_makes_a_school_whose_bursar_can_sign_in(service, product, smtp, admin):  # noqa: F811
    service.set("mail.from", "no-reply@acme.example")
    service.start_sending()
    typed = {
        "hosts": ["Tema.School.example"],
        "members": [{**BURSAR, "email": " Bursar@Tema.example"}],
    }

    answer = add(product, country="gh", reference=4021, **GIVEN_AWAY | typed)

    added, path = created(answer), f"client/{answer.json()['public_id']}"
    assert added.items() >= (GIVEN_AWAY | {"reference": "4021", "warning": None}).items()
    tema = replace(product, organisation=added["public_id"])
    assert read(tema).items() <= added.items()
    assert [each["name"] for each in tema.every("/v1/organisation", reference="4021")] == [
        "Tema Ridge"
    ]
    assert tema.try_code(host="tema.school.example").status_code == 201
    assert tema.get("balance")["allowance"]["included"] == 200

    [letter] = eventually(lambda: smtp.received)
    link, bursar = re.search(r"Choose a password: (\S+)", letter.text)[1], Member(service)
    bursar.do(link, password=PASSWORD)
    assert "Tema Ridge" in bursar.read("texts")
    assert (letter.to, link.rpartition("/")[2] in answer.text) == ([BURSAR["email"]], False)

    assert {each["actor"] for each in service.run("audit", added["public_id"])} == {product.server}
    assert "Its reference: 4021" in admin.read(path)
    assert "Tema Ridge" in admin.read("clients", search="4021")


def test_a_key_has_provision_only_if_it_was_asked_for(service, school, product, admin):  # noqa: F811
    for name, value in GIVEN_AWAY.items():
        refused = add(school, **{name: value})
        assert (refused.status_code, "provision" in refused.json()["detail"]) == (403, True)
    assert patch(school, name="Mine").status_code == 403
    assert school.delete(f"/v1/organisation/{school.organisation}").status_code == 403
    assert (read(school)["members"], read(product)["members"]) == (None, [])
    assert created(add(school, reference="7"))["reference"] == "7"

    own = service.add_server(school.organisation, "--organisation", school.organisation)
    assert "product's server" in service.refusal("key", "add", own.server, "--scope", "provision")
    assert (read(own)["hosts"], own.every("/v1/organisation", reference="7")) == (None, [])
    admin.submit(f"server/{school.server}/keys/new", scope="all")
    admin.submit(f"server/{school.server}/keys/new", scope="provision")
    keys = service.run("key", "list", school.server)
    assert ["provision" in each["scopes"] for each in keys] == [False, True, False, True]


def test_a_reference_is_used_once_in_each_product(service, product):
    answers = together(*[partial(add, product, reference="tema")] * 4)

    first, *others = sorted(answers, key=lambda each: each.status_code)
    others.append(patch(product, reference="tema", name="Renamed"))
    named = created(first)["public_id"]
    assert {(each.status_code, named in each.json()["detail"]) for each in others} == {(409, True)}
    names = [each["name"] for each in product.every("/v1/organisation")]
    assert names == ["Odumase Hill School", "Tema Ridge"]

    clinic = service.with_scopes(service.add_client("A clinic", "clinic"), "provision")
    assert clinic.every("/v1/organisation", reference="tema") == []
    assert add(clinic, reference="tema").status_code == 201
    for method in ("GET", "PATCH", "DELETE"):
        real, made_up = (
            clinic.request(method, f"/v1/organisation/{each}", json={}) for each in (named, "org_0")
        )
        assert (real.status_code, real.text) == (404, made_up.text)


def test_what_a_change_leaves_out_stays(service, product):
    service.run("mailer", "connect", "log", "log")
    head = {"email": "head@tema.example", "role": "owner"}
    added = created(add(product, country="GH", reference="tema", **GIVEN_AWAY))
    assert "cannot send e-mail" in added["warning"]
    service.set("mail.from", "no-reply@acme.example")
    tema = replace(product, organisation=added["public_id"])

    changed = patch(tema, name="Tema Hills", members=[head]).json()
    assert changed == added | {"name": "Tema Hills", "members": [BURSAR, head], "warning": None}
    lines = len(service.run("audit", tema.organisation))
    everything = {name: changed[name] for name in [*GIVEN_AWAY, "name", "country", "reference"]}
    assert patch(tema, **everything).json() == patch(tema).json() == changed
    assert (len(service.run("audit", tema.organisation)), mailed(service)) == (
        lines,
        [head["email"]],
    )

    people = [
        BURSAR | {"role": None},
        head | {"role": "viewer"},
        {"email": "x@y.example", "role": None},
    ]
    cleared = {"country": None, "reference": None, "hosts": [], "texts_a_month": 0}
    assert patch(tema, members=people, **cleared).json() == changed | cleared | {
        "members": [people[1]]
    }

    bad = {
        "texts_a_month": -1,
        "hosts": ["https://a.example/"],
        "name": " ",
        "members": [head, people[1]],
    }
    assert list(errors_of(patch(tema, **bad))) == ["texts_a_month", "hosts.0", "name", "members"]


def test_a_shared_organisation_keeps_its_details_and_members(service, product):
    add_member(service, product, "owner")
    service.run("product", "add", "clinic", "--name", "Clinic")
    service.subscribe(product.organisation, "clinic", 50)
    owner = {"email": "owner@school.example", "role": "owner"}
    theirs = [{"name": "Mine"}, {"country": None}, {"timezone": "Asia/Tokyo"}]

    for change in [*theirs, {"members": [BURSAR]}, {"members": [owner]}]:
        assert patch(product, texts_a_month=9, **change).status_code == 409
    assert (read(product)["texts_a_month"], read(product)["members"]) == (0, None)
    assert patch(product, name="Odumase Hill School", texts_a_month=9).json()["texts_a_month"] == 9

    clinic = service.add_server(product.organisation, "--product", "clinic")
    service.give_credit(clinic, 30)
    path = f"/v1/organisation/{product.organisation}"
    deletions = together(*[partial(product.delete, path)] * 3)
    assert sorted(each.status_code for each in deletions) == [204, 404, 404]
    assert (product.try_text().status_code, patch(product, texts_a_month=9).status_code) == (
        403,
        404,
    )
    assert (clinic.credit(), read(clinic)["texts_a_month"]) == (30, 50)


@on_postgresql  # SQLite has one writer at a time
def test_a_second_product_waits_for_a_change_that_has_been_allowed(service, product, monkeypatch):
    service.run("product", "add", "clinic", "--name", "Clinic")
    allowed, is_shared = Event(), customers.is_shared
    blocked = "SELECT 1 FROM pg_stat_activity WHERE wait_event_type = 'Lock'"

    def until_the_other_waits(organisation):
        answer = is_shared(organisation)
        allowed.set()
        return answer if is_released.wait(30) else None

    def subscribe():
        allowed.wait(30)
        service.subscribe(product.organisation, "clinic")

    def release():
        try:
            eventually(lambda: service.sql(blocked))
        finally:
            is_released.set()

    is_released = Event()
    monkeypatch.setattr(customers, "is_shared", until_the_other_waits)
    changed, *_ = together(partial(patch, product, name="Renamed"), subscribe, release)

    assert changed.status_code == 200
    latest = [each["action"] for each in service.run("audit", product.organisation)[:2]]
    assert latest == ["subscription.set", "organisation.changed"]


def test_naming_a_known_address_reveals_and_takes_nothing(service, product, admin):  # noqa: F811
    service.run("mailer", "connect", "log", "log")
    service.set("mail.from", "no-reply@acme.example")
    elsewhere = add_member(service, service.add_client("A clinic", "clinic"))
    addresses = [admin.email, elsewhere.email, "stranger@example.com"]

    for email in addresses:
        member = {"email": email, "role": "viewer"}
        added = created(add(product, members=[member]))
        assert (added["members"], added["warning"]) == ([member], None)
        patch(product, added["public_id"], members=[member | {"role": None}])

    assert mailed(service) == addresses
    assert service.sql("SELECT * FROM password_links") == []
    assert admin.get("clients").status_code == elsewhere.get("texts").status_code == 200


def test_invitations_are_bounded(service, product, monkeypatch, later):
    def people(first, last):
        return [{"email": f"p{n}@tema.example", "role": "viewer"} for n in range(first, last)]

    monkeypatch.setattr(invitations, "INVITATIONS_A_MINUTE", 3)
    monkeypatch.setattr(invitations, "MOST_MEMBERS", 4)
    assert list(errors_of(add(product, members=people(0, 21)))) == ["members"]
    assert [patch(product, members=people(0, 3)).status_code for _ in range(2)] == [200, 200]
    refused = add(product, members=people(3, 4))
    assert (refused.status_code, "Retry-After" in refused.headers) == (429, True)
    assert len(product.every("/v1/organisation")) == 1

    later(minutes=1)
    assert list(errors_of(patch(product, members=people(3, 5)))) == ["members"]
    assert len(read(product)["members"]) == 3
