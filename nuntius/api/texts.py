"""Single texts and quotes."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any, Literal, Self

from flask import Response
from pydantic import Field

from nuntius.api.filters import PeriodFilter, wanted_number
from nuntius.api.idempotency import send_once_in_a_group
from nuntius.api.routing import route
from nuntius.api.views import REASON, Kept, Listed, PageOf, View, WhyItWaits
from nuntius.callers import Acting
from nuntius.client.checks.fields import PhoneNumber
from nuntius.client.checks.texts import QuoteRequest, TextRequest
from nuntius.credit.charging import PaidFrom
from nuntius.dispatch import waiting
from nuntius.fields import MessageKind, Reference
from nuntius.reasons import Reason
from nuntius.reporting import waiting_for
from nuntius.sms import accepting, messages
from nuntius.sms.bulk.batches import Batch
from nuntius.sms.messages import CountedAs, Message, State
from nuntius.sms.wording import composing

LEAVES_AT = "If quiet hours hold it past `send_at`, when they end."


class FromTemplate(View):
    template: str | None = Field(description="Its code. Null for your own wording.")
    template_version: int | None = Field(description="The version that gave the words.")
    own_template: bool = Field(description="It was the product's own, and not the shared one.")


class Text(FromTemplate, Kept):
    state: State
    reason: Listed[Reason | None] = Field(description=REASON)
    to: str = Field(validation_alias="recipient")
    text: str = Field(
        validation_alias="text_for_its_server",
        description="With any secret value blanked, except for a test key.",
    )
    segments: int
    credits: int = Field(description="Its price, fixed when it was accepted. See `paid_from`.")
    paid_from: PaidFrom | None
    waived: bool = Field(False, description="Its cost was given back, though it did not fail.")
    reference: str | None
    kind: MessageKind = Field(validation_alias="purpose")
    replies: bool = Field(False, description="It goes from a number that can be replied to.")
    send_at: datetime = Field(validation_alias="due_at")
    leaves_at: datetime | None = Field(validation_alias="held_until", description=LEAVES_AT)
    waiting_for: WhyItWaits = None

    @classmethod
    def of_each(cls, found: Sequence[Message]) -> list[Self]:
        causes, texts = waiting_for.of_texts(found), list(map(cls.model_validate, found))
        for text in texts:
            text.waiting_for = causes.get(text.public_id)
        return texts

    @classmethod
    def as_accepted(cls, row: Mapping[str, Any]) -> Self:
        text = cls.model_validate(row)
        if text.state == "queued":
            text.waiting_for = waiting.as_accepted(
                is_scheduled=text.send_at > text.created_at, is_held=text.leaves_at is not None
            )
        return text


class TextFilter(PeriodFilter):
    to: PhoneNumber | None = None
    state: CountedAs | None = Field(None, description="`failed` leaves out the `cancelled`.")
    reference: Reference | None = None


class Quote(View):
    to: str | None
    text: str
    encoding: Literal["gsm7", "ucs2"]
    segments: int
    credits: int = Field(description="With no `to`, for the organisation's own country.")
    forced_by: list[str] = Field(description="The characters that forced `ucs2`.")
    cheaper: None = Field(None, description="Always null: `text` has plain look-alikes already.")


@route("POST", "/notify/sms", {201: Text}, idempotent=True, keys="any")
def send_text(acting: Acting, body: TextRequest) -> Response:
    """Send one text, now or at `send_at`."""

    def keep_all(drafts: Sequence[accepting.Draft]) -> list[Text]:
        return [Text.as_accepted(row) for row in accepting.accept_together(acting, drafts)]

    return send_once_in_a_group(
        acting,
        body,
        draft=lambda: accepting.draft(acting, body),
        goes_alone=lambda draft: draft.kind == "code",  # it must not wait for the balance's lock
        keep_all=keep_all,
        find=lambda public_id: read_text(acting, public_id),
    )


@route("GET", "/notify/message", {200: PageOf[Text]})
def list_texts(acting: Acting, query: TextFilter) -> PageOf[Text]:
    """List or search this server's texts, newest first."""
    return page_of_texts(acting, query)


def page_of_texts(acting: Acting, query: TextFilter, batch: Batch | None = None) -> PageOf[Text]:
    page = messages.page(
        acting,
        query.cursor,
        query.period(acting.client),
        batch=batch,
        to=wanted_number(acting.client, query.to, "to"),
        state=query.state,
        reference=query.reference,
    )
    return PageOf[Text](data=Text.of_each(page.data), next_cursor=page.next_cursor)


@route("GET", "/notify/message/<id:public_id>", {200: Text})
def read_text(acting: Acting, public_id: str) -> Text:
    """Read a text as it stands now."""
    return Text.of_each([messages.find(acting, public_id)])[0]


@route("DELETE", "/notify/message/<id:public_id>", {200: Text}, keys="any")
def cancel_text(acting: Acting, public_id: str) -> Text:
    """Cancel a text that is still waiting. Its cost is given back."""
    return Text.model_validate(accepting.cancel(acting, public_id))


@route("POST", "/notify/quote", {200: Quote}, keys="any")
def quote_text(acting: Acting, body: QuoteRequest) -> Quote:
    """Count the segments and credits that some wording would take. Nothing is kept."""
    return Quote.model_validate(composing.quote(acting, body))
