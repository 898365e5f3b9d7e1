"""Shapes that several routes share."""

from datetime import datetime
from typing import Annotated, Generic, TypeVar

from pydantic import BaseModel, Field, SkipValidation, model_validator

from nuntius.client.choices import WaitingFor
from nuntius.fields import Input

_ABSENT = object()

ChoicesT = TypeVar("ChoicesT")
# The document lists the choices. A stored value is not checked, so that a read never fails by it.
Listed = Annotated[ChoicesT, SkipValidation]
REASON = "Why it is in this state, as a stable code. A later release may add more."
TURNED_DOWN_FOR = "Why it was turned down, as a stable code. A later release may add more."

Cursor = Annotated[str, Field(min_length=1, max_length=2000)]  # it may hold a person's whole ID
WhyItWaits = Annotated[WaitingFor | None, Field(description="While it is `queued`, why.")]


class View(BaseModel):
    @model_validator(mode="before")
    @classmethod
    def _read_attributes(cls, source: object) -> object:
        """Not `from_attributes`, which would hide a database outage met while reading an
        attribute."""
        if isinstance(source, dict | cls):
            return source
        names = (str(field.validation_alias or name) for name, field in cls.model_fields.items())
        found = ((name, getattr(source, name, _ABSENT)) for name in names)
        return {name: value for name, value in found if value is not _ABSENT}


class Kept(View):
    """The record of a send. One with a reason as it is made has been turned down."""

    public_id: str
    state: str
    reason: str | None  # each kind of record lists its own
    detail: str | None = Field(description="The reason, as a sentence.")
    created_at: datetime


class Attachment(View):
    """Its bytes are never read back."""

    filename: str
    content_type: str
    size: int = Field(description="In bytes.")


ViewT = TypeVar("ViewT", bound=View)


class PageOf(View, Generic[ViewT]):
    data: list[ViewT]
    next_cursor: str | None


class Paging(Input):
    cursor: Cursor | None = Field(None, description="The `next_cursor` of the page before.")
