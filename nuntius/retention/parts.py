from collections.abc import Sequence
from typing import TypeVar

ItemT = TypeVar("ItemT")

PART = 200


def in_parts(items: Sequence[ItemT]) -> list[Sequence[ItemT]]:
    """A statement can name only so many rows, and a transaction should hold few."""
    return [items[first : first + PART] for first in range(0, len(items), PART)]
