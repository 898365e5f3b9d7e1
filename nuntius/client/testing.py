"""The fake for a product's own tests. In its conftest.py:

pytest_plugins = ["nuntius.client.testing"]
"""

from collections.abc import Sequence
from typing import Any, NoReturn

import pytest

from . import notifying
from .connection import Connection
from .notices import Addressed, Notice
from .notifications import Notification, Notifications


class Told(list[Addressed]):
    """An entry for each person and notice, in order. One with no channel has none."""

    def to(self, person: object) -> "Told":
        return Told(each for each in self if each.person == person)

    def of(self, notice: type[Notice[Any]]) -> "Told":
        return Told(each for each in self if isinstance(each.notice, notice))

    def on(self, channel: str) -> "Told":
        return Told(each for each in self if channel in each.via)

    @property
    def people(self) -> list[Any]:
        return [each.person for each in self]


@pytest.fixture
def told(monkeypatch: pytest.MonkeyPatch) -> Told:
    """What `notify` and `notify_later` would have sent. Any other call fails the test."""
    told = Told()

    def queue(_: Notifications, addressed: Sequence[Addressed], __: object) -> list[Notification]:
        told.extend(each for each in addressed if each.via)
        return []

    def refuse(_: Connection, method: str, path: str, **__: object) -> NoReturn:
        pytest.fail(f"The fake takes only notify and notify_later, not {method} /v1/{path}.")

    monkeypatch.setattr(notifying, "queue", queue)
    monkeypatch.setattr(Connection, "call", refuse)
    return told
