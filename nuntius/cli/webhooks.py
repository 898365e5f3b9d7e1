"""Webhooks, their attempts, and replay."""

from typing import get_args

import click

from nuntius.cli.common import (
    Answer,
    actor,
    confirm,
    count_option,
    fields,
    in_app,
    test_option,
    yes_option,
)
from nuntius.fields import checked
from nuntius.identity import servers
from nuntius.webhooks import attempts, endpoints
from nuntius.webhooks.endpoints import Endpoint, EventType, NewEndpoint

webhook = click.Group("webhook", help="Events on their way to servers.")


@webhook.command("add")
@click.argument("public_id", metavar="SERVER")
@click.argument("url")
@click.option(
    "--event",
    "events",
    type=click.Choice(get_args(EventType)),
    multiple=True,
    required=True,
    help="An event to send. Repeat it for more.",
)
@in_app
def add_webhook(public_id: str, url: str, events: tuple[EventType, ...]) -> Answer:
    """Give a server a webhook, and show its secret this once."""
    new = checked(NewEndpoint, url=url, events=events)
    added, secret = endpoints.add(servers.find(public_id).id, new, actor())
    return _described(added) | {"secret": secret}


@webhook.command("list")
@click.argument("public_id", metavar="SERVER")
@in_app
def list_webhooks(public_id: str) -> Answer:
    """List a server's webhooks."""
    return [_described(each) for each in endpoints.of_server_and_twin(servers.find(public_id))]


@webhook.command("off")
@click.argument("public_id", metavar="WEBHOOK")
@in_app
def switch_off(public_id: str) -> Answer:
    """Send a webhook no events until it is switched on."""
    endpoint = endpoints.find_for_staff(public_id)
    endpoints.switch_off(endpoint, actor())
    return _described(endpoint)


@webhook.command("on")
@click.argument("public_id", metavar="WEBHOOK")
@in_app
def switch_on(public_id: str) -> Answer:
    """Send a webhook new events again."""
    endpoint = endpoints.find_for_staff(public_id)
    endpoints.switch_on(endpoint, actor())
    return _described(endpoint)


@webhook.command("remove")
@click.argument("public_id", metavar="WEBHOOK")
@yes_option
@in_app
def remove_webhook(public_id: str, yes: bool) -> Answer:
    """Remove a webhook for good, and drop the events that are waiting for it."""
    endpoint = endpoints.find_for_staff(public_id)
    confirm(f"Remove {endpoint.shown_url} from {endpoint.server.name}?", yes)
    endpoints.remove(endpoint, actor())
    return f"{public_id} is removed."


def _described(endpoint: Endpoint) -> dict[str, object]:
    is_listening = endpoint.active and bool(endpoint.server.working_keys)
    shown = {"url": endpoint.shown_url, "events": endpoint.events, "active": is_listening}
    return fields(endpoint, "public_id") | shown | {"is_test": endpoint.server.is_twin}


@webhook.command("attempts")
@click.argument("public_id", metavar="SERVER")
@count_option
@test_option
@in_app
def list_attempts(public_id: str, count: int, is_test: bool) -> Answer:
    """Show the latest attempts to reach a server's webhooks."""
    live = servers.find(public_id)
    server = servers.twin_of(live) if is_test else live
    return [
        {"event": each.delivery.public_id, "type": each.delivery.type}
        | fields(each, "at", "status", "error")
        for each in (attempts.latest(server, count) if server else ())
    ]


@webhook.command("replay")
@click.argument("public_id", metavar="EVENT")
@in_app
def replay(public_id: str) -> Answer:
    """Send an event again now. A webhook that failures switched off is switched back on."""
    attempts.replay(public_id, actor())
    return f"{public_id} is on its way."
