"""Nuntius's own mail to staff and members. It is urgent, and uses only the shared mailers."""

from collections.abc import Sequence

from pydantic import Field

from nuntius import settings
from nuntius.client.checks.emails import Action, Body, Subject
from nuntius.content.addresses import mailbox
from nuntius.database import transaction
from nuntius.fields import Input, checked
from nuntius.identity import audit
from nuntius.mail import accepting, rendering, routes
from nuntius.mail.emails import Email
from nuntius.mail.requests import Addressee
from nuntius.outbox.lines import URGENT
from nuntius.reasons import Reason
from nuntius.vault import vault

USUAL_NAME = "Nuntius"
NO_ADDRESS: tuple[Reason, str] = (
    "no_sender",
    "The setting mail.from is empty, so Nuntius's own mail cannot be sent.",
)


class _OwnMail(Input):
    to: list[Addressee] = Field(min_length=1)
    subject: Subject
    body: Body


def why_not() -> str | None:
    """A sentence on what stops Nuntius's own mail, or None if it can go."""
    if not routes.can_send():
        return routes.NONE_CONNECTED.detail
    return None if settings.current().mail_from else NO_ADDRESS[1]


@transaction()
def send(
    to: Sequence[str], subject: str, body: str, action: Action | None = None, *, actor: str
) -> Email:
    """Queue it, within the caller's transaction if there is one.

    The action's link is treated as a secret: it is kept encrypted, and only until it has gone.
    Pass names and other people's words in the body through `markup.literal`.
    """
    mail = checked(_OwnMail, to=[{"email": each} for each in to], subject=subject, body=body)
    mail_from = settings.current().mail_from
    sender = mailbox(mail_from) if mail_from else None
    name = (sender and sender.name) or USUAL_NAME
    words = rendering.render(name, mail.subject, mail.body, action, link_is_secret=True)
    columns = {
        "kind": "transactional",
        "from_name": name,
        "from_address": sender and sender.address,
        "subject": mail.subject,
        **vars(words),
    }
    secret = vault().seal(action.url) if action else None
    email = accepting.accept(
        accepting.Draft(columns, mail.to, URGENT, secret, None if sender else NO_ADDRESS)
    )
    audit.record(actor, "email.queued", email.public_id, after={"recipients": len(mail.to)})
    return email
