"""The e-mails that carry a link for choosing a password."""

from nuntius.accounts import passwords
from nuntius.accounts.people import Person
from nuntius.config import config
from nuntius.database import transaction
from nuntius.mail import own_mail
from nuntius.mail.requests import Action


def password_link(token: str) -> str:
    return f"{config().base_url}/console/password/{token}"


def send_invitation(person: Person, token: str, actor: str) -> None:
    body = (
        "You have been invited to the Nuntius console. Choose a password to get in.\n"
        "The link works once, for seven days."
    )
    own_mail.send([person.email], "Your invitation to Nuntius", body, _choose(token), actor=actor)


@transaction()
def send_reset(person: Person) -> None:
    body = (
        "Someone asked to reset your password for the Nuntius console."
        " The link works once, for an hour.\n"
        "If it was not you, do nothing: your password stays as it is."
    )
    action = _choose(passwords.issue_link(person, "reset"))
    own_mail.send([person.email], "Reset your Nuntius password", body, action, actor="sign-in page")


def _choose(token: str) -> Action:
    return Action(label="Choose a password", url=password_link(token))
