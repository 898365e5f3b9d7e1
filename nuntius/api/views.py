"""Shapes that several routes share."""

from typing import Generic, TypeVar

from pydantic import BaseModel, ConfigDict, Field

from nuntius.fields import Input, Reference


class View(BaseModel):
    model_config = ConfigDict(from_attributes=True)


class Kept(View):
    """The record of a send. One with a reason as it is made has been turned down."""

    public_id: str
    state: str
    reason: str | None = Field(description="A stable code.")
    detail: str | None = Field(description="The reason, as a sentence.")


ViewT = TypeVar("ViewT", bound=View)


class PageOf(View, Generic[ViewT]):
    data: list[ViewT]
    next_cursor: str | None


class Paging(Input):
    cursor: Reference | None = Field(None, description="The `next_cursor` of the page before.")
