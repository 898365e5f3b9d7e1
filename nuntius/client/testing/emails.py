"""E-mail, as the fake takes it."""

from pydantic import Field

from ..checks.emails import MOST_ADDRESSEES, AddresseeFields, EmailFields
from ..emails import Email, EmailRecipient
from ..notifications import Recipient
from .calls import Call
from .contacts import Address


class Addressee(AddresseeFields):
    email: Address


class EmailRequest(EmailFields):
    to: list[Addressee] = Field(min_length=1, max_length=MOST_ADDRESSEES)
    reply_to: Address | None = None


def send(call: Call) -> Email:
    request = call.body(EmailRequest)
    positions: dict[str, int] = {}
    for position, each in enumerate(request.to):
        positions.setdefault(each.email, position)
    email = Email(
        **call.accepted("eml"),
        **request.model_dump(include={"kind", "subject", "reference"}),
        status="queued",
        state="queued",
        recipients=[
            EmailRecipient(
                email=it, state="queued", mailer=None, reason=None, detail=None, at=call.now
            )
            for it in positions
        ],
    )
    call.keep("e-mail", email.public_id, email)
    for address, position in positions.items():
        call.note(
            email,
            call="email",
            position=position,
            person=call.json["to"][position]["email"],
            recipient=Recipient(name=request.to[position].name, email=address),
            via=["email"],
            **request.model_dump(include={"kind", "subject", "body", "reference"}),
        )
    return email
