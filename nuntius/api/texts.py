"""Single texts and quotes."""

from datetime import datetime
from typing import Literal

from flask import Response
from pydantic import Field

from nuntius.api.idempotency import send_once
from nuntius.api.routing import route
from nuntius.api.views import REASON, Kept, Listed, PageOf, Paging, View
from nuntius.callers import Acting
from nuntius.client.checks.texts import QuoteRequest, TextRequest
from nuntius.credit.charging import PaidFrom
from nuntius.fields import MessageKind, Reference
from nuntius.reasons import Reason
from nuntius.sms import accepting, messages
from nuntius.sms.messages import CountedAs, State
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
    text: str = Field(description="With any secret value blanked, except for a test key.")
    segments: int
    credits: int = Field(description="Its price, fixed when it was accepted. See `paid_from`.")
    paid_from: PaidFrom | None
    waived: bool = Field(False, description="Its cost was given back, though it did not fail.")
    reference: str | None
    kind: MessageKind = Field(validation_alias="purpose")
    replies: bool = Field(False, description="It goes from a number that can be replied to.")
    send_at: datetime = Field(validation_alias="due_at")
    leaves_at: datetime | None = Field(validation_alias="held_until", description=LEAVES_AT)


class TextFilter(Paging):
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
    return send_once(
        acting,
        body,
        draft=lambda: accepting.draft(acting, body),
        keep=lambda draft: Text.model_validate(accepting.accept(acting, draft)),
        find=lambda public_id: read_text(acting, public_id),
    )


@route("GET", "/notify/message", {200: PageOf[Text]})
def list_texts(acting: Acting, query: TextFilter) -> PageOf[Text]:
    """List or search this server's texts, newest first."""
    return PageOf[Text].model_validate(messages.page(acting, **query.model_dump()))


@route("GET", "/notify/message/<id:public_id>", {200: Text})
def read_text(acting: Acting, public_id: str) -> Text:
    """Read a text as it stands now."""
    return Text.model_validate(messages.find(acting, public_id))


@route("DELETE", "/notify/message/<id:public_id>", {200: Text}, keys="any")
def cancel_text(acting: Acting, public_id: str) -> Text:
    """Cancel a text that is still waiting. Its cost is given back."""
    return Text.model_validate(accepting.cancel(acting, public_id))


@route("POST", "/notify/quote", {200: Quote}, keys="any")
def quote_text(acting: Acting, body: QuoteRequest) -> Quote:
    """Count the segments and credits that some wording would take. Nothing is kept."""
    return Quote.model_validate(composing.quote(acting, body))
