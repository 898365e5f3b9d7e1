"""Settings."""

import click

from nuntius import settings
from nuntius.cli.common import Answer, actor, client_named, client_option, in_app

setting = click.Group("setting", help="Settings, for the Service or for one client.")


@setting.command("set", context_settings={"ignore_unknown_options": True})
@click.argument("key")
@click.argument("value")
@client_option
@in_app
def set_setting(key: str, value: str, client: str | None) -> Answer:
    """Change a setting. Write a list as A,B and no value as "none"."""
    return {key: settings.change(key, value, client_named(client), actor())}


@setting.command("reset")
@click.argument("key")
@client_option
@in_app
def reset_setting(key: str, client: str | None) -> Answer:
    """Go back to the default, or for a client to the Service's value."""
    organisation = client_named(client)
    settings.reset(key, organisation, actor())
    return {key: settings.listing(organisation)[key]}


@setting.command("list")
@client_option
@in_app
def list_settings(client: str | None) -> Answer:
    """Show every setting as it applies."""
    return settings.listing(client_named(client))
