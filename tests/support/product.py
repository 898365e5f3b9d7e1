"""A product's server, calling the API for one organisation."""

from dataclasses import dataclass, replace

from tests.support.waiting import eventually

NUMBER = "+233244123456"


def numbers(count, start=0):
    return [f"+2332441{n:05}" for n in range(start, start + count)]


def created(response):
    assert response.status_code == 201, response.text
    return response.json()


def errors_of(response):
    assert (response.status_code, response.json()["code"]) == (422, "invalid"), response.text
    assert response.headers["content-type"] == "application/problem+json"
    return response.json()["errors"]


@dataclass(frozen=True)
class Product:
    service: object
    server: str
    key: str
    organisation: str

    def acting_for(self, other):
        return replace(self, organisation=other.organisation)

    @property
    def headers(self):
        return {"Authorization": f"Bearer {self.key}", "X-Organisation": self.organisation}

    def request(self, method, path, *, key=None, headers=(), **options):
        """A path with no leading slash is under /v1/notify."""
        headers = self.headers | dict(headers) | ({"Idempotency-Key": key} if key else {})
        url = path if path.startswith("/") else f"/v1/notify/{path}"
        return self.service.http.request(method, url, headers=headers, **options)

    def get(self, path, **query):
        response = self.request("GET", path, params=query)
        assert response.status_code == 200, response.text
        return response.json()

    def post(self, path, body=None, **options):
        return self.request("POST", path, json=body, **options)

    def delete(self, path):
        return self.request("DELETE", path)

    def every(self, path, **query):
        page = self.get(path, **query)
        rest = page["next_cursor"] and self.every(path, **query | {"cursor": page["next_cursor"]})
        return page["data"] + (rest or [])

    def try_text(self, text="Hello", to=NUMBER, *, key=None, **fields):
        return self.post("sms", {"to": to, "text": text, "title": "A test", **fields}, key=key)

    def text(self, *arguments, **fields):
        return created(self.try_text(*arguments, **fields))

    def try_code(self, code="482913", to=NUMBER, *, key=None, **values):
        values = {"code": code, "minutes": "10", "host": "odumase.school.example", **values}
        return self.post("sms", {"to": to, "template": "sign_in_code", "values": values}, key=key)

    def try_bulk(self, to, text="Hello", *, key=None, **fields):
        recipients = [each if isinstance(each, dict) else {"to": each} for each in to]
        body = {"text": text, "title": "A test", "recipients": recipients, **fields}
        return self.post("batch", body, key=key)

    def bulk(self, *arguments, **fields):
        return created(self.try_bulk(*arguments, **fields))

    def path_of(self, record):
        kind = {"msg": "message", "bat": "batch"}[record["public_id"][:3]]
        return f"{kind}/{record['public_id']}"

    def read(self, record):
        return self.get(self.path_of(record))

    def cancel(self, record):
        return self.delete(self.path_of(record))

    def until(self, record, state):
        """The record, once it is in that state."""
        eventually(lambda: self.read(record)["state"] == state)
        return self.read(record)

    def credit(self):
        return self.get("balance")["credit"]

    def listen(self, receiver, *events):
        return created(self.post("/v1/webhook", {"url": receiver.url, "events": events}))
