"""Every route of the whole app is guarded. A new one fails here until it is, or is listed."""

import re

import pytest

PUBLIC = (
    "/healthz",
    "/readyz",
    "/static/",
    "/l/",
    "/p/",
    "/a/",
    "/pay/",
    "/unsubscribe/",
    "/v1/docs",
    "/v1/openapi.json",
    "/v1/notify/report/",  # each provider's signature is its guard
    "/v1/billing/report/",
    *(f"/{door}/{page}" for door in ("console", "billing") for page in ("sign-", "password")),
)
# They are posted, to keep the term out of the address.
SEARCHES = (
    "messages|messages/replies|emails|blocks|blocks/history|routes/explain|client/1/notifications/1"
)
SUPPORT_MAY_POST = re.compile(f"/console/(account(/.*)?|{SEARCHES}|message/1|reply/1(/dismiss)?)")


@pytest.fixture
def database():
    return "sqlite"


def requests_to(service, prefix=""):
    found = [
        (method, re.sub(r"<[^>]+>", "1", rule.rule))
        for rule in service.app.url_map.iter_rules()
        for method in sorted(rule.methods - {"HEAD", "OPTIONS"})
        if rule.rule.startswith(prefix) and not rule.rule.startswith(PUBLIC) and rule.rule != "/"
    ]
    assert len(found) > 10
    return found


def answer(visitor, method, path):
    if method == "POST":
        return visitor.post(path)
    return visitor.http.request(method, path)


def test_the_bare_address_leads_to_the_console(stranger):
    assert answer(stranger, "GET", "/").headers["location"] == "/console/"


def test_signed_out_nothing_opens(service, stranger):
    for method, path in requests_to(service):
        response = answer(stranger, method, path)

        if path.startswith(("/v1/", "/metrics")):
            assert response.status_code == 401, (method, path)
        else:
            assert response.status_code == 303, (method, path)
            door = path.split("/")[1]
            assert response.headers["location"].startswith(f"/{door}/sign-in"), (method, path)


def test_a_session_is_no_key_to_the_api(service, admin):
    for method, path in requests_to(service, "/v1/"):
        assert answer(admin, method, path).status_code == 401, (method, path)


def test_support_changes_nothing_but_their_own_account_a_resend_and_whose_a_reply_is(
    service, support
):
    for method, path in requests_to(service, "/console"):
        if method != "GET" and not SUPPORT_MAY_POST.fullmatch(path):
            assert answer(support, method, path).status_code == 403, (method, path)


def test_someone_who_is_only_a_member_is_refused_everywhere(service, school, admin):
    service.run("member", "add", school.organisation, admin.email, "--role", "owner")
    service.sql("UPDATE people SET staff_role = NULL")  # signed in, as the members' door leaves one

    for method, path in requests_to(service, "/console"):
        assert answer(admin, method, path).status_code == 403, (method, path)
    assert "not on the staff" in admin.sign_in(admin.email).text


def test_every_post_needs_the_sessions_own_token(service, admin, support):
    other = re.search(r'name="csrf_token" value="([^"]+)"', support.get("account").text)[1]
    posts = [path for method, path in requests_to(service, "/console") if method == "POST"]

    for path in [*posts, "/console/sign-in", "/console/sign-out", "/console/password/1"]:
        for data in ({}, {"csrf_token": other}):
            assert admin.http.post(path, data=data).status_code == 400, path
