"""The countries that a client texts."""

from dataclasses import asdict

import click

from nuntius.cli.common import Answer, actor, in_app
from nuntius.content.numbers import country_name
from nuntius.fields import checked
from nuntius.identity import organisations
from nuntius.reporting import pumping
from nuntius.sms.pumping import countries
from nuntius.sms.pumping.countries import NamedCountry

group = click.Group("country", help="The countries that an organisation texts.")


@group.command("list")
@click.argument("org")
@in_app
def list_countries(org: str) -> Answer:
    """List an organisation's countries, with any sign of pumped codes."""
    return [asdict(row) for row in pumping.countries_of(organisations.find(org))]


@group.command("stop")
@click.argument("org")
@click.argument("country")
@in_app
def stop_country(org: str, country: str) -> Answer:
    """Refuse an organisation's new codes and texts to a country, such as NG."""
    client, code = organisations.find(org), checked(NamedCountry, country=country).country
    countries.stop(client, code, actor())
    return f"Texts to {country_name(code)} are stopped for {client.name}."


@group.command("allow")
@click.argument("org")
@click.argument("country")
@in_app
def allow_country(org: str, country: str) -> Answer:
    """Undo `country stop`."""
    client, code = organisations.find(org), checked(NamedCountry, country=country).country
    countries.allow(client, code, actor())
    return f"Texts to {country_name(code)} are no longer stopped for {client.name}."
