"""Someone using the console over HTTP, with cookies and CSRF tokens as a browser would."""

import html
import re

import httpx
import pytest

PASSWORD = "correct horse battery"

_HIDDEN = re.compile(r'<input (?=[^>]*type="hidden")[^>]*?name="([^"]+)"[^>]*?value="([^"]*)"')


def add_staff(service, role="admin", email=None):
    email = email or f"{role}@example.com"
    result = service.attempt("staff", "add", email, "--role", role, input=f"{PASSWORD}\n")
    assert result.exit_code == 0, result.output
    return email


def signed_in(service, role="admin", email=None):
    visitor = Visitor(service)
    response = visitor.sign_in(add_staff(service, role, email))
    assert response.status_code == 303, words_of(response)
    return visitor


def words_of(response):
    """What a page says, without its markup."""
    main = response.text.partition("<main")[2].partition(">")[2] or response.text
    inline = re.sub(r"</?(a|code|mark|strong|time)\b[^>]*>", "", main)
    return " ".join(html.unescape(re.sub(r"<[^>]+>", " ", inline)).split())


def problems_of(response):
    """What the error summary says."""
    assert response.status_code in {422, 429}, (response.status_code, words_of(response))
    summary = response.text.partition('id="problems"')[2].partition("</div>")[0]
    lines = re.findall(r"<p>(.*?)</p>", summary, re.DOTALL)
    return [html.unescape(re.sub(r"<[^>]+>", "", line)) for line in lines]


def hidden_fields(response):
    return {name: html.unescape(value) for name, value in _HIDDEN.findall(response.text)}


class Visitor:
    """A path with no leading slash is under the door's. Redirects are followed only by `do`."""

    def __init__(self, service, door="console"):
        self.door = door
        transport = httpx.WSGITransport(app=lambda *request: service.app(*request))
        self.http = httpx.Client(transport=transport, base_url=service.url)
        self.email = None

    def get(self, path, headers=None, **query):
        return self.http.get(self._address(path), params=query or None, headers=headers)

    def read(self, path, **query):
        """The words of a page that must open."""
        response = self.get(path, **query)
        assert response.status_code == 200, (response.status_code, words_of(response))
        return words_of(response)

    def post(self, path, data=(), *, files=None, headers=None, **fields):
        data = dict(data) | fields
        if "csrf_token" not in data:
            data["csrf_token"] = hidden_fields(self.get("sign-in"))["csrf_token"]
        return self.http.post(self._address(path), data=data, files=files, headers=headers)

    def submit(self, path, data=(), **fields):
        """Open a form's page, and post it with its hidden fields."""
        return self.post(path, hidden_fields(self.get(path)) | dict(data), **fields)

    def do(self, path, data=(), **fields):
        """Submit a form that must be accepted, and return the page that it leads to."""
        return self.press(path, hidden_fields(self.get(path)) | dict(data), **fields)

    def press(self, path, data=(), **fields):
        """A button that is a whole form, and the page that it leads to."""
        response = self.post(path, data, **fields)
        assert response.status_code == 303, (response.status_code, words_of(response))
        return self.get(response.headers["location"])

    def sign_in(self, email, password=PASSWORD):
        self.email = email
        return self.post("sign-in", email=email, password=password)

    def _address(self, path):
        return path if path.startswith(("/", "http://")) else f"/{self.door}/{path}"


@pytest.fixture
def admin(service):
    return signed_in(service, "admin")
