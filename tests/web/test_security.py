import pytest

from tests.support.staff import Visitor, signed_in, words_of


@pytest.fixture
def database():
    return "sqlite"


def test_the_cookie_is_closed_to_scripts_and_kept_to_https(service):
    service.reconfigure(base_url="https://notify.example.com")

    cookie = Visitor(service).get("sign-in").headers["set-cookie"]

    assert {"Secure", "HttpOnly", "SameSite=Lax"} <= set(cookie.split("; "))
    assert not {"set-cookie", "vary"} & set(service.http.get("/healthz").headers)


def test_htmx_comes_with_the_package_and_can_be_served_from_elsewhere(service, monkeypatch):
    usual = Visitor(service).get("sign-in")
    assert "script-src 'self';" in usual.headers["content-security-policy"]
    monkeypatch.setenv("NUNTIUS_HTMX_URL", "https://files.example.com/htmx.js")
    service.reconfigure()

    page = signed_in(service).get("clients")

    assert 'src="https://files.example.com/htmx.js" integrity="sha384-' in page.text
    policy = page.headers["content-security-policy"]
    assert "script-src 'self' https://files.example.com/htmx.js;" in policy
    monkeypatch.setenv("NUNTIUS_HTMX_URL", "https://files.example.com/a.js; script-src *")
    with pytest.raises(ValueError, match=r"htmx_url\s.*with no query"):
        service.reconfigure()


def test_errors_are_pages_in_the_console_and_problems_in_the_api(service):
    admin = signed_in(service)
    answers = {
        "There is no page at this address.": admin.get("client/%00"),
        "There is no organisation org_1.": admin.get("client/org_1"),
        "cannot be opened that way": admin.get("sign-out"),
        "more than this page takes": admin.post("clients/new", name="x" * 300_000),
    }

    assert [each.status_code for each in answers.values()] == [404, 404, 405, 413]
    for sentence, answer in answers.items():
        assert sentence in words_of(answer)
        assert "frame-ancestors 'none'" in answer.headers["content-security-policy"]
    assert admin.get("/v1/nowhere").json()["code"] == "not_found"


def test_an_ended_session_sends_htmx_to_the_sign_in_page(service):
    answer = Visitor(service).get("clients", headers={"HX-Request": "true"})

    assert (answer.headers["hx-redirect"], answer.text) == ("/console/sign-in", "")
