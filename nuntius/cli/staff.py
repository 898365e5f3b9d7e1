"""Console accounts."""

import sys
from typing import get_args

import click

from nuntius.cli.common import Answer, actor, as_a_first_step, fields, in_app
from nuntius.errors import Invalid
from nuntius.fields import checked
from nuntius.identity import staff
from nuntius.identity.passwords import NewPassword
from nuntius.identity.people import StaffRole
from nuntius.identity.staff import NewStaff
from nuntius.web.letters import password_link

group = click.Group("staff", help="The people who use the console.")
role_option = click.option(
    "--role",
    type=click.Choice(get_args(StaffRole)),
    default="admin",
    show_default=True,
    help="Support may only look, resend a failed text and assign a reply.",
)


@group.command("add")
@click.argument("email")
@role_option
@as_a_first_step
def add_staff(email: str, role: StaffRole) -> Answer:
    """Add a console account. Asks for its password, or reads it from standard input."""
    new = checked(NewStaff, email=email, role=role)
    person = staff.add(new, checked(NewPassword, password=_password()), actor())
    return fields(person, "public_id", "email") | {"role": role}


@group.command("invite")
@click.argument("email")
@role_option
@in_app
def invite_staff(email: str, role: StaffRole) -> Answer:
    """Add a console account, and print a link at which its owner chooses a password."""
    person, token = staff.invite(checked(NewStaff, email=email, role=role), actor())
    link = password_link(token, "console")
    return fields(person, "public_id", "email") | {"role": role, "link": link}


def _password() -> str:
    if sys.stdin.isatty():
        return str(click.prompt("Password", hide_input=True, confirmation_prompt=True, err=True))
    try:
        return sys.stdin.buffer.readline().decode().rstrip("\r\n")
    except UnicodeDecodeError:
        raise Invalid(("password", "It is not UTF-8.")) from None


@group.command("list")
@in_app
def list_staff() -> Answer:
    """List the staff."""
    return [
        fields(person, "public_id", "email", "signed_in_at")
        | {"role": person.staff_role, "second_factor": has_second_factor}
        for person, has_second_factor in staff.every()
    ]


@group.command("reset")
@click.argument("email")
@in_app
def reset_staff(email: str) -> Answer:
    """Clear a password and second factor, and print a link for choosing a new password."""
    token = staff.invite_again(staff.with_email(email), actor())
    return {"link": password_link(token, "console")}


@group.command("remove")
@click.argument("email")
@in_app
def remove_staff(email: str) -> Answer:
    """Take someone off the staff, and end their sessions."""
    staff.remove(staff.with_email(email), actor())
    return f"{email} is no longer on the staff."
