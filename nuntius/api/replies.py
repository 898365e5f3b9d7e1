"""What people have sent back."""

from datetime import datetime

from pydantic import Field

from nuntius.api.routing import route
from nuntius.api.views import PageOf, Paging, View
from nuntius.callers import Acting
from nuntius.fields import Reference
from nuntius.replies import reading
from nuntius.replies.records import Channel, Meaning


class Reply(View):
    public_id: str
    channel: Channel
    sender: str = Field(serialization_alias="from", description="The person's number.")
    to: str = Field(validation_alias="recipient", description="The number that they wrote to.")
    text: str = Field(description="Their words, a button's label, or a caption. Do not trust it.")
    content: str = Field(description="`text`, `button`, or what else it held, such as `image`.")
    message: str | None = Field(
        description="The text that it answers, or on WhatsApp the notification."
    )
    meaning: Meaning | None = Field(description="Set if Nuntius has acted on it.")
    received_at: datetime


class ReplyFilter(Paging):
    channel: Channel | None = None
    message: Reference | None = Field(None, description="Only those that answer this.")


@route("GET", "/notify/reply", {200: PageOf[Reply]})
def list_replies(acting: Acting, query: ReplyFilter) -> PageOf[Reply]:
    """List the replies that belong to this product and organisation, newest first."""
    return PageOf[Reply].model_validate(reading.page(acting.client, **query.model_dump()))


@route("GET", "/notify/reply/<id:public_id>", {200: Reply})
def read_reply(acting: Acting, public_id: str) -> Reply:
    """Read a reply, such as one that `message.received` has named."""
    return Reply.model_validate(reading.find(acting.client, public_id))
