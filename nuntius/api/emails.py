"""E-mail."""

from collections.abc import Sequence
from datetime import date, datetime
from typing import Self

from flask import Response
from pydantic import Field

from nuntius import clock
from nuntius.api.account import UsageQuery
from nuntius.api.filters import PeriodFilter, WantedAddress
from nuntius.api.idempotency import send_once
from nuntius.api.routing import KIB, route
from nuntius.api.views import (
    REASON,
    TURNED_DOWN_FOR,
    Attachment,
    Kept,
    Listed,
    PageOf,
    View,
    WhyItWaits,
)
from nuntius.callers import Acting
from nuntius.fields import MessageKind, Reference
from nuntius.mail import accepting, cancelling, emails, reading_back, usage
from nuntius.mail.emails import State, Status
from nuntius.mail.requests import EmailRequest
from nuntius.reasons import Reason, TurnedDownReason
from nuntius.reporting import waiting_for


class EmailRecipient(View):
    email: str = Field(validation_alias="address")
    state: State
    mailer: str | None = Field(description="The last one that was asked.")
    reason: Listed[Reason | None] = Field(description=REASON)
    detail: str | None = Field(description="The reason, as a sentence.")
    at: datetime = Field(description="When it came to this state.")
    waiting_for: WhyItWaits = None
    attachments: list[Attachment] = Field(description="Their own.")


class EmailWords(View):
    subject: str
    text: str
    html: str


class Email(Kept):  # type: ignore[no-redef]  # two fields are read from one attribute
    reason: Listed[TurnedDownReason | None] = Field(description=TURNED_DOWN_FOR)
    status: Status = Field(description="`failed` means that certainly nobody got it.")
    state: Status = Field(
        validation_alias="status",
        description="The same, for a 422 with a `status` of its own.",
    )
    kind: MessageKind
    subject: str
    reference: str | None
    attachments: list[Attachment] = Field(description="Those that every recipient gets.")
    send_at: datetime
    recipients: list[EmailRecipient]
    words: EmailWords | None = Field(
        None, description="When a test key reads one e-mail: what its first recipient would get."
    )

    @classmethod
    def of_each(cls, found: Sequence[emails.Email]) -> list[Self]:
        recipients = [each for email in found for each in email.recipients]
        causes, views = waiting_for.of_recipients(recipients), list(map(cls.model_validate, found))
        shown = (each for view in views for each in view.recipients)
        for recipient, view in zip(recipients, shown, strict=True):
            view.waiting_for = causes.get(recipient.public_id)
        return views


class EmailFilter(PeriodFilter):
    to: WantedAddress | None = Field(None, description="The address of any of its recipients.")
    reference: Reference | None = None


class DayOfEmail(View):
    day: date
    recipients: int


class EmailUsage(View):
    month: str
    days: list[DayOfEmail]


@route("POST", "/notify/email", {201: Email}, idempotent=True, most_bytes=256 * KIB, keys="any")
def send_email(acting: Acting, body: EmailRequest) -> Response:
    """Send an e-mail to as many as 50 people, none of whom sees another, now or at `send_at`."""
    return send_once(
        acting,
        body,
        draft=lambda: accepting.draft(acting, body),
        keep=lambda draft: Email.of_each([accepting.accept(draft)])[0],
        find=lambda public_id: read_email(acting, public_id),
    )


@route("GET", "/notify/email", {200: PageOf[Email]})
def list_emails(acting: Acting, query: EmailFilter) -> PageOf[Email]:
    """List or search this server's e-mails, newest first."""
    period = query.period(acting.client)
    page = emails.page(acting, query.cursor, period, to=query.to, reference=query.reference)
    return PageOf[Email](data=Email.of_each(page.data), next_cursor=page.next_cursor)


@route("GET", "/notify/email/<id:public_id>", {200: Email})
def read_email(acting: Acting, public_id: str) -> Email:
    """Read an e-mail and its recipients as they stand now."""
    found = emails.find(acting, public_id)
    [email] = Email.of_each([found])
    if acting.client.is_test and (words := reading_back.words_of(found)):
        email.words = EmailWords.model_validate(words)
    return email


@route("DELETE", "/notify/email/<id:public_id>", {200: Email}, keys="any")
def cancel_email(acting: Acting, public_id: str) -> Email:
    """Cancel an e-mail for each recipient who is still waiting."""
    cancelling.cancel(emails.find(acting, public_id))
    return read_email(acting, public_id)


@route("GET", "/notify/usage/email", {200: EmailUsage})
def read_email_usage(acting: Acting, query: UsageQuery) -> EmailUsage:
    """Read how many recipients this product's e-mail reached on each day of a month."""
    month = query.month or clock.month_of(clock.now())
    return EmailUsage.model_validate({"month": month, "days": usage.by_day(acting.client, month)})
