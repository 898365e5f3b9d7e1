"""The e-mails that let someone in: invitations, and links for choosing a password."""

from nuntius.client.checks.emails import Action
from nuntius.config import config
from nuntius.content import markup
from nuntius.database import transaction
from nuntius.identity import passwords
from nuntius.identity.organisations import Organisation
from nuntius.identity.people import Person
from nuntius.mail import own_mail

_CHOOSE = "Choose a password to get in.\nThe link works once, for seven days."


def password_link(token: str, door: str) -> str:
    return f"{config().base_url}/{door}/password/{token}"


def member_link(organisation: Organisation, token: str | None) -> str:
    """Someone who has a password is given no token, and signs in as usual."""
    if token:
        return password_link(token, "billing")
    return f"{config().base_url}/billing/texts?organisation={organisation.public_id}"


def invite_staff(person: Person, token: str, actor: str) -> None:
    body = f"You have been invited to the Nuntius console. {_CHOOSE}"
    _invite(person.email, body, _choose(token, "console"), actor)


def invite_member(organisation: Organisation, email: str, token: str | None, actor: str) -> None:
    body = f"You have been invited to the text credit pages of {markup.literal(organisation.name)}."
    how = _CHOOSE if token else "Sign in with the password that you already have."
    label = "Choose a password" if token else "Sign in"
    _invite(
        email, f"{body} {how}", Action(label=label, url=member_link(organisation, token)), actor
    )


@transaction()
def send_reset(person: Person, door: str) -> None:
    body = (
        "Someone asked to reset your Nuntius password. The link works once, for an hour.\n"
        "If it was not you, do nothing: your password stays as it is."
    )
    action = _choose(passwords.issue_link(person, "reset"), door)
    own_mail.send([person.email], "Reset your Nuntius password", body, action, actor="sign-in page")


def _invite(email: str, body: str, action: Action, actor: str) -> None:
    own_mail.send([email], "Your invitation to Nuntius", body, action, actor=actor)


def _choose(token: str, door: str) -> Action:
    return Action(label="Choose a password", url=password_link(token, door))
