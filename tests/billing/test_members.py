"""Who gets in, what each role may do, and that organisations stay apart."""

import re
from functools import partial

import pyotp

from tests.standins.smtp import SmtpServer
from tests.support.mail import connect
from tests.support.marks import on_both_databases, on_postgresql
from tests.support.members import Member, add_member, page_of, removal_of
from tests.support.product import numbers
from tests.support.staff import PASSWORD, hidden_fields, problems_of, words_of
from tests.support.waiting import eventually, together

NEW = "a password of her own"


def routes(service):
    return [
        (method, rule.rule)
        for rule in service.app.url_map.iter_rules()
        for method in rule.methods - {"HEAD"}
        if re.match("/billing/(?!sign-|password)", rule.rule)
    ]


def test_each_role_may_do_only_its_own_part(service, school, paystack, bursar, admin):
    viewer = add_member(service, school, "viewer")
    order = bursar.order()
    del order["csrf_token"]

    def allowed(visitor):
        posts = {re.sub("<.*>", "1", path) for method, path in routes(service) if method == "POST"}
        found = {path for path in posts if visitor.post(path, order).status_code != 403}
        return {path.split("/")[2] for path in found}

    assert allowed(viewer) == {"account"}
    assert viewer.get("texts/buy").status_code == 403
    assert "Buy credit" not in viewer.get("texts").text
    assert paystack.started == {}
    assert allowed(bursar) == {"account", "texts", "payment", "sender-name"}
    assert allowed(admin) == set()
    assert "not a member" in problems_of(Member(service).sign_in(admin.email))[0]
    assert bursar.http.post("/billing/texts/buy", data=order).status_code == 400


def test_no_member_reaches_another_organisation(service, school, paystack, bursar):
    service.set("billing.how_to_pay", "At the bank")
    reference = bursar.buy("manual")
    service.run("payment", "confirm", reference, "--note", "In")
    theirs = {
        "payment": page_of(service, reference).partition("/")[2],
        "texts": school.bulk(numbers(2))["public_id"],
    }
    theirs["member"] = removal_of(add_member(service, school).get("members"), bursar.email).split(
        "/"
    )[3]
    other = add_member(service, service.add_client("Adenta Clinic"), email="esi@clinic.example")

    for method, rule in routes(service):
        path = re.sub("<.*>", lambda _, rule=rule: theirs[rule.split("/")[2]], rule)
        ask = other.post if method == "POST" else other.get
        assert ask(f"{path}?organisation={school.organisation}").status_code == 404, rule
        if path != rule:
            assert ask(path).status_code == 404, rule
        elif method == "GET":
            assert not re.search(f"Odumase|{reference}|{bursar.email}", ask(path).text), rule


def test_a_form_acts_on_the_organisation_that_it_showed(service, school, paystack, bursar):
    service.set("billing.how_to_pay", "At the bank")
    service.run("provider", "connect", "log")
    owner = add_member(service, school)
    tabs = [
        (*owner.form_at("texts/buy"), owner.order()),
        (*owner.form_at("members"), {"email": "new@example.com", "role": "owner"}),
        (*owner.form_at("sender-name"), {"name": "Odumase"}),
        (*owner.form_at(f"{page_of(service, owner.buy('manual'))}/cancel"), {}),
        (*owner.form_at(removal_of(owner.get("members"), bursar.email).partition("?")[0]), {}),
    ]
    clinic = service.add_client("Adenta Clinic")  # its name sorts first
    for email in (bursar.email, owner.email):
        added = service.run("member", "add", clinic.organisation, email, "--role", "owner")
    assert owner.read("texts").startswith("Odumase Hill School")

    for action, hidden, typed in tabs:
        assert owner.read(added["link"]).startswith("Adenta Clinic")
        unnamed = owner.post(action.partition("?")[0], hidden | typed)
        assert "does not say which organisation" in words_of(unnamed)
        assert owner.post(action, hidden | typed).status_code == 303, action

    def members_of(client):
        return {each["email"] for each in service.run("member", "list", client.organisation)}

    assert [(each["client"], each["state"]) for each in service.run("payment", "list")] == [
        (school.organisation, "open"),
        (school.organisation, "cancelled"),
    ]
    assert members_of(school) == {owner.email, "new@example.com"}
    assert members_of(clinic) == {owner.email, bursar.email}
    assert "Odumase" in owner.read("sender-name", organisation=school.organisation)[20:]
    assert "Odumase" not in owner.read("sender-name", organisation=clinic.organisation)
    service.run("member", "remove", school.organisation, owner.email)
    assert owner.post(tabs[1][0], email="late@example.com", role="owner").status_code == 404


def test_a_role_left_alone_is_kept_and_a_removal_asks_by_name(service, school, bursar, admin):
    owner = add_member(service, school)

    def roles():
        listed = service.run("member", "list", school.organisation)
        return {each["email"].partition("@")[0]: each["role"] for each in listed}

    doors = {owner: "members", admin: f"client/{school.organisation}/members"}
    for (visitor, page), usual in zip(doors.items(), ("viewer", "owner"), strict=True):
        [left_alone] = re.findall(r'name="role" value="(\w*)" checked', visitor.get(page).text)
        for email in (bursar.email, "ama@example.com"):
            visitor.do(page, email=email, role=left_alone)
        removal = removal_of(visitor.get(page), "ama@example.com")
        assert "Remove ama@example.com?" in visitor.read(removal)
        assert roles() == {"ama": usual, "billing": "billing", "owner": "owner"}

        visitor.do(removal)
        visitor.do(page, email="kofi@example.com", role="viewer")  # takes her row's ID on SQLite
        assert visitor.post(removal).status_code == 404
        visitor.do(removal_of(visitor.get(page), "kofi@example.com"))
        assert roles() == {"billing": "billing", "owner": "owner"}
    assert "only owner" in admin.read(removal_of(admin.get(doors[admin]), owner.email))


def test_someone_in_two_organisations_switches_and_has_each_role(service, school, paystack, bursar):
    clinic = service.add_client("Adenta Clinic")
    added = service.run("member", "add", clinic.organisation, bursar.email, "--role", "viewer")
    assert "/password/" not in added["link"]

    assert bursar.read("texts", organisation=school.organisation).startswith("Odumase Hill School")
    order = bursar.order()
    action = re.search(r'action="(/billing/texts/buy[^"]*)"', bursar.get("texts/buy").text)[1]
    assert bursar.read(added["link"]).startswith("Adenta Clinic")  # as if in a second tab
    assert bursar.get("texts/buy").status_code == 403
    assert bursar.post(action, order).status_code == 303

    [started] = service.run("payment", "list")
    assert started["client"] == school.organisation
    bursar.read(added["link"])
    assert bursar.read_payment(started["reference"]).startswith("Odumase Hill School")
    service.run("member", "remove", school.organisation, bursar.email)
    assert bursar.read("texts").startswith("Adenta Clinic")
    service.run("member", "remove", clinic.organisation, bursar.email)
    assert bursar.get("texts").status_code == 303


def test_an_owner_invites_by_e_mail_and_never_sees_the_link(service, school, admin):
    owner, ama = add_member(service, school), Member(service)
    unsent = owner.do("members", email="ama@example.com", role="billing")
    assert "No e-mail could be sent" in words_of(unsent)
    assert (
        "another owner" in problems_of(owner.post("members", email=owner.email, role="viewer"))[0]
    )
    own = removal_of(admin.get(f"client/{school.organisation}/members"), owner.email)
    assert owner.post(own.split("/", 4)[4]).status_code == 422

    with SmtpServer() as smtp:
        connect(service, smtp)
        service.set("mail.from", "no-reply@acme.example")
        service.start_sending()

        def link(number):
            eventually(lambda: len(smtp.received) == number)
            return re.search(r"Choose a password: (\S+)", smtp.received[-1].text)[1]

        page = owner.do("members", email=" Ama@Example.com", role="billing")
        assert "/password/" not in page.text + unsent.text
        assert "yet to join" in words_of(page)
        assert (words_of(page).count("· you"), page.text.count("/remove")) == (1, 1)
        assert "Buy credit" in ama.do(link(1), password=PASSWORD).text
        assert ama.get(link(1)).status_code == 404

        forgetful = Member(service)
        forgetful.do("password", email="ama@example.com")
        assert "/billing/password/" in link(2)
        forgetful.do(link(2), password=NEW)
        assert ama.get("texts").status_code == 303
        service.stop_sending()

    owner.do(removal_of(page, "ama@example.com"))
    assert forgetful.get("texts").status_code == 303


def test_staff_let_a_locked_out_member_back_in(service, school, bursar, admin):
    members = admin.get(f"client/{school.organisation}/members").text
    page = admin.submit(re.search(r'href="([^"]+/invite)"', members)[1], password=PASSWORD)
    link = re.search(r'id="link">([^<]+)', page.text)[1]

    assert bursar.get("texts").status_code == 303
    assert words_of(bursar.do(link, password=NEW)).startswith("Odumase Hill School")
    assert (
        "/billing/password/"
        in service.run("member", "reset", school.organisation, bursar.email)["link"]
    )
    service.run("member", "add", school.organisation, admin.email, "--role", "viewer")
    assert "on the staff" in service.refusal("member", "reset", school.organisation, admin.email)


def test_an_address_that_comes_back_does_not_bring_its_old_password(service, school, bursar):
    service.run("member", "remove", school.organisation, bursar.email)

    added = service.run("member", "add", school.organisation, bursar.email, "--role", "owner")

    assert Member(service).sign_in(bursar.email).status_code == 422
    assert words_of(Member(service).do(added["link"], password=NEW)).startswith("Odumase Hill")


def test_a_members_link_never_opens_the_console(service, school, admin):
    invited = "new@acme.example"
    admin.submit("staff/invite", email=invited, role="admin", password=PASSWORD)
    assert service.sql("SELECT 1 FROM people WHERE staff_role = 'admin' AND password_hash IS NULL")

    added = service.run("member", "add", school.organisation, invited, "--role", "viewer")

    assert "/password/" not in added["link"]


def test_staff_are_told_what_else_a_members_link_opens(service, school, bursar, admin):
    clinic = service.add_client("Adenta Clinic")
    service.run("member", "add", clinic.organisation, bursar.email, "--role", "viewer")
    members = admin.get(f"client/{clinic.organisation}/members").text

    page = admin.read(re.search(r'href="([^"]+/invite)"', members)[1])

    assert "also opens Odumase Hill School" in page


@on_both_databases
def test_owners_who_act_at_once_take_turns(service, school):
    clinic = service.add_client("Adenta Clinic")
    ama, kofi = (add_member(service, school, email=f"{it}@example.com") for it in ("ama", "kofi"))
    esi = add_member(service, clinic, email="esi@example.com")

    for email in ("one@example.com", "two@example.com", "three@example.com"):
        invitations = [
            partial(owner.post, "members", email=email, role="viewer") for owner in (ama, kofi, esi)
        ]
        assert [each.status_code for each in together(*invitations)] == [303] * 3
    together(
        partial(ama.post, removal_of(ama.get("members"), kofi.email)),
        partial(kofi.post, "members", email=ama.email, role="viewer"),
    )

    roles = [each["role"] for each in service.run("member", "list", school.organisation)]
    assert roles.count("owner") == 1


def test_a_member_asks_for_a_sender_name_and_follows_it(service, school, bursar):
    service.run("provider", "connect", "log")
    assert "have no sender name" in bursar.read("sender-name")
    assert "3 to 11 letters" in problems_of(bursar.submit("sender-name", name="1st School"))[0]

    assert "waiting for approval" in words_of(bursar.do("sender-name", name="Odumase"))

    assert service.run("senders")[0]["requested_by"] == f"member:{bursar.email}"
    service.run("sender", "log", "Odumase", "--client", school.organisation, "--refused", "Taken")
    assert "The reason given: Taken" in bursar.read("sender-name")
    service.run("sender", "log", "Odumase", "--client", school.organisation)
    assert "as from Odumase." in bursar.read("sender-name")


def test_two_step_sign_in_holds_at_this_door_too(service, bursar):
    page = bursar.get("account/two-step")
    code = pyotp.TOTP(re.search(r'id="secret">([^<]+)', page.text)[1].replace(" ", "")).now()
    codes = bursar.post("account/two-step", hidden_fields(page), code=code, password=PASSWORD)
    again = Member(service)

    assert again.sign_in(bursar.email).headers["location"] == "/billing/sign-in/code"

    assert again.get("texts").status_code == 303
    recovery = re.search(r'id="codes">(\S+)', codes.text)[1]
    assert words_of(again.do("sign-in/code", code=recovery)).startswith("Odumase Hill School")


@on_postgresql  # the stricter about what it stores
def test_no_input_gives_a_500(service, school, paystack):
    owner = add_member(service, school)
    order = owner.order()
    names = ("name", "email", "role")

    for value in ("", "a\x00b", "9" * 30, "'\"><i>x</i>%_\\ {} 🙂"):
        for name in ("pack", "gateway", "submission"):
            assert owner.post("texts/buy", order | {name: value}).status_code < 500, (name, value)
        for path in ("sender-name", "members"):
            assert owner.post(path, dict.fromkeys(names, value)).status_code == 422, (path, value)
        for path in ("texts", "payments", "texts/buy"):
            for name in ("cursor", "organisation", "credits"):
                assert owner.get(path, **{name: value}).status_code < 500, (path, name, value)
