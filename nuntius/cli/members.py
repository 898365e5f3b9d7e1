"""An organisation's members."""

from typing import get_args

import click

from nuntius.cli.common import Answer, actor, fields, in_app
from nuntius.fields import checked
from nuntius.identity import members, organisations
from nuntius.web.letters import member_link

member = click.Group("member", help="An organisation's people.")


@member.command("add")
@click.argument("org")
@click.argument("email")
@click.option(
    "--role",
    required=True,
    type=click.Choice(get_args(members.Role)),
    help="What the member may do on the billing pages.",
)
@in_app
def add_member(org: str, **given: object) -> Answer:
    """Add a member, or change one's role. Prints the link that lets them in."""
    organisation, new = organisations.find(org), checked(members.NewMember, **given)
    token = members.invite(organisation, new, actor())
    return new.model_dump() | {"link": member_link(organisation, token)}


@member.command("list")
@click.argument("org")
@in_app
def list_members(org: str) -> Answer:
    """List an organisation's members."""
    return [fields(each, "email", "role") for each in members.of(organisations.find(org))]


@member.command("remove")
@click.argument("org")
@click.argument("email")
@in_app
def remove_member(org: str, email: str) -> Answer:
    """Remove a member."""
    members.remove(organisations.find(org), checked(members.Person, email=email), actor())
    return "Removed the member."


@member.command("reset")
@click.argument("org")
@click.argument("email")
@in_app
def reset_member(org: str, email: str) -> Answer:
    """Clear a password and second factor, and print a link for choosing a new password."""
    organisation = organisations.find(org)
    token = members.invite_again(organisation, checked(members.Person, email=email), actor())
    return {"link": member_link(organisation, token)}
