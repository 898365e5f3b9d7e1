"""Scheduled work that waits for a person after a restore."""

from dataclasses import asdict

import click

from nuntius import restores
from nuntius.cli.common import Answer, actor, client_named, client_option, fields, in_app

group = click.Group("held", help="Scheduled work that waits for a person after a restore.")


@group.command("list")
@in_app
def list_held() -> Answer:
    """Count what is held, for each organisation."""
    return [
        fields(it, "public_id", "name") | asdict(held) for it, held in restores.held_by_client()
    ]


@group.command("let-go")
@client_option
@in_app
def let_go(client: str | None) -> Answer:
    """Release the held work. Each message goes at its time, or at once if that has passed."""
    return asdict(restores.let_go(client_named(client), actor()))


@group.command("cancel")
@client_option
@click.confirmation_option(prompt="The held messages will not go. Go on?")
@in_app
def cancel(client: str | None) -> Answer:
    """Cancel the held messages, and give the texts' cost back. Reminders stay held."""
    return asdict(restores.cancel(client_named(client), actor()))
