"""What a caller may ask for. Most of the fields are in `client/checks/notifications.py`."""

from typing import Annotated

from pydantic import AfterValidator, Field

from nuntius.client.checks.fields import MOST_RECIPIENTS
from nuntius.client.checks.notifications import (
    MOST_CHANNELS,
    DetailFields,
    NotificationFields,
    OrBad,
    OrBlank,
    RecipientFields,
)
from nuntius.content.addresses import Address
from nuntius.fields import Code, Input, checked
from nuntius.notifications import channels


def _known_channel(name: str) -> str:
    if name not in channels.every():
        raise ValueError(channels.no_such())
    return name


ChannelName = Annotated[str, AfterValidator(_known_channel)]
Via = Annotated[list[ChannelName], Field(max_length=MOST_CHANNELS)]


class _Named(Input):
    event: Code


def event_named(typed: str) -> str:
    """For a name that comes in a path or a command. Raises Invalid."""
    return checked(_Named, event=typed).event


class Details(DetailFields):
    """A blank detail is the same as none."""

    email: Annotated[Address | None, OrBad, OrBlank] = None


class NotificationRecipient(RecipientFields, Details):
    via: Via | None = Field(None, description="In place of the shared one. It may be empty.")


class NotificationRequest(NotificationFields):
    to: list[NotificationRecipient] = Field(min_length=1, max_length=MOST_RECIPIENTS)
    via: Via | None = Field(None, description="For each recipient who has none of their own.")
