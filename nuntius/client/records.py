"""What every answer is made of. A later Nuntius may add fields and states, and breaks nothing."""

from collections.abc import Callable, Iterator
from datetime import date
from typing import Annotated, Any, Generic, TypeVar

from pydantic import BaseModel, ConfigDict, SkipValidation
from pydantic_core import to_jsonable_python

from .connection import Connection

ChoiceT = TypeVar("ChoiceT")
OneOf = Annotated[ChoiceT, SkipValidation]


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, extra="allow", defer_build=True)


RecordT = TypeVar("RecordT", bound=Record)


class Pages(Generic[RecordT]):
    """`data` is the first page. Iterating goes through them all, fetching each when it is due."""

    _listed_under = "data"

    def __init__(
        self, connection: Connection, kind: type[RecordT], path: str, **query: object
    ) -> None:
        self._kind = kind
        self._fetch: Callable[[str], Any] = lambda cursor: connection.get(
            path, **query | {"cursor": cursor}
        )
        self._first = connection.get(path, **query)
        self.data = self._records(self._first)
        self.next_cursor: str | None = self._first["next_cursor"]

    def __iter__(self) -> Iterator[RecordT]:
        yield from self.data
        page = self._first
        while page["next_cursor"]:
            page = self._fetch(page["next_cursor"])
            yield from self._records(page)

    def _records(self, page: Any) -> list[RecordT]:
        return [self._kind.model_validate(each) for each in page[self._listed_under]]


def period(since: date | None, until: date | None) -> dict[str, str]:
    """For a list. Each end is a whole day, or a time with its zone."""
    ends = {"since": since, "until": until}
    return {name: to_jsonable_python(end) for name, end in ends.items() if end}
