import re

from tests.support.staff import PASSWORD, Visitor, hidden_fields, problems_of, signed_in, words_of
from tests.support.waiting import together

NEW = "a password of his own"


def invite(admin, email="kofi@example.com", role="support"):
    return link_on(admin.submit("staff/invite", email=email, role=role, password=PASSWORD))


def link_on(page):
    return re.search(r'id="link">([^<]+)', page.text)[1]


def page_of(service, email):
    [person] = [each for each in service.run("staff", "list") if each["email"] == email]
    return f"staff/{person['public_id']}"


def test_the_command_says_what_is_wrong(service, admin):
    def refusal(email, password):
        result = service.attempt("staff", "add", email, input=password)
        assert result.exit_code == 1
        return result.stderr

    assert "@-sign" in refusal("kofi", PASSWORD)
    assert "12 to 200 characters" in refusal("kofi@example.com", "")
    assert "not UTF-8" in refusal("kofi@example.com", b"\xff" * 20)
    assert "already on the staff" in refusal(admin.email.upper(), NEW)
    assert admin.get("staff").status_code == 200


def test_an_invitation_works_once(service, admin, stranger):
    link = invite(admin)
    assert link.rpartition("/")[2] not in service.everything_stored()
    assert "kofi@example.com" in stranger.read(link)
    assert stranger.post(link, password="a" * 20).status_code == 422

    racers = [Visitor(service), Visitor(service)]
    answers = together(*(lambda each=each: each.post(link, password=NEW) for each in racers))

    assert sorted(each.status_code for each in answers) == [303, 404]
    assert "has been used or has expired" in words_of(stranger.get(link))
    assert stranger.sign_in("kofi@example.com", NEW).status_code == 303


def test_an_invitation_lasts_a_week_and_opens_nothing_by_itself(admin, stranger, later):
    link = invite(admin)
    assert stranger.sign_in("kofi@example.com", " ").status_code == 422

    later(days=7, seconds=1)

    assert stranger.post(link, password=NEW).status_code == 404


def test_inviting_needs_the_admins_password(service, admin):
    refused = admin.submit("staff/invite", email="kofi@example.com", role="admin", password="no")

    assert problems_of(refused) == ["Your password: That is not your password."]
    assert len(service.run("staff", "list")) == 1


def test_removing_someone_ends_their_sessions_and_links(service, admin, support, stranger):
    link = invite(admin)

    for email in (support.email, "kofi@example.com"):
        admin.do(f"{page_of(service, email)}/remove")

    assert support.get("clients").status_code == 303
    assert "not on the staff" in problems_of(support.sign_in(support.email))[0]
    assert stranger.get(link).status_code == 404


def test_a_new_role_holds_at_once(service, admin, support):
    assert support.get("clients/new").status_code == 403

    admin.do(page_of(service, support.email), role="admin")

    assert support.get("clients/new").status_code == 200
    assert "Role: support → admin admin@example.com" in admin.read("audit", subject=support.email)


def test_one_admin_always_remains(service, admin):
    other = signed_in(service, "admin", "esi@example.com")
    pages = [page_of(service, each.email) for each in (admin, other)]

    together(
        lambda: admin.post(pages[1], role="support"), lambda: other.post(pages[0], role="support")
    )

    [last] = [each for each in service.run("staff", "list") if each["role"] == "admin"]
    assert "is the only admin" in service.refusal("staff", "remove", last["email"])


def test_someone_locked_out_is_invited_again(service, admin, support, stranger):
    path = f"{page_of(service, support.email)}/invite"
    form = hidden_fields(admin.get(path)) | {"password": PASSWORD}

    again, _reloaded = admin.post(path, form), admin.post(path, form)

    assert support.get("clients").status_code == 303
    assert stranger.sign_in(support.email).status_code == 422
    assert "Clients" in stranger.do(link_on(again), password=NEW).text


def test_the_only_admin_is_let_back_in_by_a_command(service, admin, stranger):
    stranger.do(service.run("staff", "reset", admin.email)["link"], password=NEW)

    assert stranger.get("clients/new").status_code == 200
    assert admin.get("clients").status_code == 303
