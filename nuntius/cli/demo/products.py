"""The demo's two products, which hear Nuntius's webhooks and act as real ones would."""

import os
from collections.abc import Sequence
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, HTTPServer

import click

from nuntius.client import Client, NuntiusError, verify_webhook
from nuntius.client.webhooks import Event

EVENTS = (
    "appointment.answered",
    "message.received",
    "notify.delivery_changed",
    "notify.opted_out",
    "notify.opted_in",
    "notify.top_up_changed",
)

_PATH = "/demo-product/"


class Products(HTTPServer):
    timeout = 0.5  # between looks at whether the demo has stopped

    def __init__(self, clients: Sequence[Client]) -> None:
        super().__init__(("127.0.0.1", 0), _Receiver)
        self._demo = os.getppid()
        self.by_path: dict[str, tuple[Client, str]] = {}
        for place, client in enumerate(clients):
            for earlier in [it for it in client.webhooks.list() if _PATH in it.url]:
                client.webhooks.delete(earlier.public_id)
            path = f"{_PATH}{place}"
            added = client.webhooks.add(f"http://127.0.0.1:{self.server_port}{path}", EVENTS)
            self.by_path[path] = client, added.secret

    def listen_while_the_demo_runs(self) -> None:
        with self, suppress(KeyboardInterrupt):
            while os.getppid() == self._demo:
                self.handle_request()


class _Receiver(BaseHTTPRequestHandler):
    server: Products
    timeout = 5

    def do_POST(self) -> None:
        try:
            client, secret = self.server.by_path[self.path]
            body = self.rfile.read(int(self.headers["Content-Length"]))
            _act_on(verify_webhook(body, self.headers, secret), client)
        except (KeyError, NuntiusError):
            self.send_response(400)
        else:
            self.send_response(204)
        self.end_headers()

    def log_message(self, *_: object) -> None:
        pass


def _act_on(event: Event, product: Client) -> None:
    told = {name: it for name, it in event.data.items() if it and name != "organisation"}
    said = ", ".join(f"{name} {it}" for name, it in told.items())
    click.echo(f"\nA product has heard {event.type}: {said}")
    if event.type == "appointment.answered":
        appointments = product.acting_for(event.data["organisation"]).appointments
        visit = appointments.get(event.data["appointment"])
        if visit.answer and visit.answer.choice == "cancelled":
            changed = appointments.put(visit.id, status="cancelled")
            click.echo(f"It has put {visit.id} as {changed.status}.")
