"""E-mail, as the fake takes it."""

from datetime import datetime

from pydantic import Field

from ..checks import timing
from ..checks.attachments import require_each_message_to_fit
from ..checks.emails import MOST_ADDRESSEES, AddresseeFields, EmailFields
from ..emails import Email, EmailRecipient
from ..notifications import Recipient
from .attachments import carried, described
from .calls import CANCELLED, Call
from .contacts import Address


class Addressee(AddresseeFields):
    email: Address


class EmailRequest(EmailFields):
    to: list[Addressee] = Field(min_length=1, max_length=MOST_ADDRESSEES)
    reply_to: Address | None = None


def send(call: Call) -> Email:
    request = call.body(EmailRequest)
    require_each_message_to_fit(request, request.to)
    due_at = timing.due_at(request.send_at, call.now)
    firsts: dict[object, int] = {}  # an address is written to once, unless its own files differ
    for position, each in enumerate(request.to):
        firsts.setdefault((each.email, *each.attachments), position)
    to = {position: request.to[position] for position in firsts.values()}
    email = Email(
        **call.accepted("eml"),
        **request.model_dump(include={"kind", "subject", "reference"}),
        status="queued",
        state="queued",
        send_at=due_at,
        attachments=described(request),
        recipients=[_waiting(call, each, due_at) for each in to.values()],
    )
    call.keep("e-mail", email.public_id, email)
    for position, each in to.items():
        call.note(
            email,
            call="email",
            position=position,
            person=call.json["to"][position]["email"],
            recipient=Recipient(name=each.name, email=each.email),
            via=["email"],
            attachments=carried(request, each),
            **request.model_dump(include={"kind", "subject", "body", "reference", "send_at"}),
        )
    return email


def _waiting(call: Call, to: Addressee, due_at: datetime) -> EmailRecipient:
    return EmailRecipient(
        email=to.email,
        state="queued",
        waiting_for=call.waiting_for(due_at),
        mailer=None,
        reason=None,
        detail=None,
        at=call.now,
        attachments=described(to),
    )


def cancel(call: Call, public_id: str) -> Email:
    found: Email = call.find("e-mail", public_id)
    call.require_waiting(found.send_at, "e-mail")
    failed = [each.model_copy(update={"state": "failed", **CANCELLED}) for each in found.recipients]
    cancelled = found.model_copy(
        update={"status": "failed", "state": "failed", "recipients": failed}
    )
    call.keep("e-mail", public_id, cancelled)
    return cancelled
