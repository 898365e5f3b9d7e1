"""A line is the rows of one lane that go in order, oldest first. Lines take turns."""

from functools import lru_cache
from typing import Any, NamedTuple, Self

from nuntius.identity import twins

# Priorities. Sign-in codes and Nuntius's own mail are urgent.
URGENT, SINGLE, BULK = range(3)

_LARGE = -1  # in place of a bulk send's ID


class Line(NamedTuple):
    """All that decides whose turn a row has and which account it goes by."""

    organisation_id: int = 0
    product_id: int = 0
    priority: int = SINGLE
    group_id: int = 0  # a bulk send, which takes turns with its organisation's others
    refused_by: tuple[int, ...] = ()  # accounts that cannot carry it at all
    passed_over: tuple[int, ...] = ()  # accounts that have failed it since it last waited
    pinned_to: int = 0  # the account that may have it already, so no other may be asked
    route: tuple[int, ...] = ()  # the accounts for its destination, if they are not the usual ones
    has_waited: int = 0  # 1 once it has been tried for so long that a worse account will do
    number_id: int = 0  # the number that a text must go from, whose account is then its route

    @property
    def is_test(self) -> bool:
        return twins.is_twin(self.organisation_id)

    @property
    def is_large(self) -> bool:
        return self.group_id == _LARGE

    def for_large(self) -> Self:
        """Messages of megabytes have a line of their own, so that only a few go at once."""
        return self._replace(group_id=_LARGE)

    @property
    def key(self) -> str:
        """As it is stored. One organisation's lines are next to each other in the index."""
        return _key_of(self)

    @classmethod
    @lru_cache(maxsize=4096)
    def of(cls, key: str) -> Self:
        parts = zip(key.split("/"), cls._field_defaults.values(), strict=True)
        values: list[Any] = [
            tuple(map(int, part.split())) if default == () else int(part) for part, default in parts
        ]
        return cls(*values)


@lru_cache(maxsize=4096)
def _key_of(line: Line) -> str:
    return "/".join(" ".join(map(str, it)) if isinstance(it, tuple) else str(it) for it in line)


def keys_of(organisation_id: int | None) -> tuple[str, str]:
    """The bounds between which an organisation's line keys lie. With None, the bounds of all."""
    if organisation_id is None:
        return "", "~"
    return f"{organisation_id}/", f"{organisation_id}/~"
