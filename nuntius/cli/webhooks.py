"""Webhook attempts and replay."""

import click

from nuntius.cli.common import Answer, actor, count_option, fields, in_app
from nuntius.identity import servers
from nuntius.webhooks import attempts

webhook = click.Group("webhook", help="Events on their way to servers.")


@webhook.command("attempts")
@click.argument("public_id", metavar="SERVER")
@count_option
@in_app
def list_attempts(public_id: str, count: int) -> Answer:
    """Show the latest attempts to reach a server's webhooks."""
    return [
        {"event": each.delivery.public_id, "type": each.delivery.type}
        | fields(each, "at", "status", "error")
        for each in attempts.latest(servers.find(public_id), count)
    ]


@webhook.command("replay")
@click.argument("public_id", metavar="EVENT")
@in_app
def replay(public_id: str) -> Answer:
    """Send an event again now. A disabled webhook is switched back on."""
    attempts.replay(public_id, actor())
    return f"{public_id} is on its way."


COMMANDS = [webhook]
