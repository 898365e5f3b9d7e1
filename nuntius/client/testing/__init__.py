"""The fake for a product's own tests. In its conftest.py:

pytest_plugins = ["nuntius_client.testing"]
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import httpx
import pytest

from .. import notifying
from ..connection import Connection
from ..notices import Addressed
from ..notifications import Notification, Notifications
from .entries import Entries, Entry, Told
from .server import FakeServer

__all__ = ["Entries", "Entry", "Told", "told"]


@pytest.fixture
def told(monkeypatch: pytest.MonkeyPatch) -> Told:
    """What would have been sent. A call that the fake cannot answer fails the test."""
    told = Told()
    server = FakeServer(told)
    usual_try, usual_tell = Connection.try_once, notifying.tell

    def try_once(connection: Connection, request: httpx.Request) -> httpx.Response:
        return usual_try(connection, request) if told.is_limited else server.answer(request, told)

    def tell(
        notifications: Notifications, addressed: Sequence[Addressed], *options: Any
    ) -> list[Notification]:
        if not (addressed and told.catches(addressed[0].notice)):
            return usual_tell(notifications, addressed, *options)
        caught = _Caught(notifications._connection, server)
        try:
            usual_tell(caught, addressed, *options)
        finally:  # the calls before one that raises have been taken
            told.extend(caught.entries_for(addressed))
        return []

    monkeypatch.setattr(Connection, "try_once", try_once)
    monkeypatch.setattr(notifying, "tell", tell)
    return told


class _Caught(Notifications):
    """Sends one notice to the fake, and notes which entry stands for whom."""

    def __init__(self, connection: Connection, server: FakeServer) -> None:
        heard: list[Entry] = []

        class ToTheFake(Connection):
            def try_once(self, request: httpx.Request) -> httpx.Response:
                return server.answer(request, heard)

        super().__init__(ToTheFake(**vars(connection)))
        self._heard = heard
        self._by_recipient: dict[int, Entry] = {}

    def send(self, event: str, to: Any, **options: Any) -> Notification:
        self._heard.clear()
        sent = super().send(event, to, **options)
        self._by_recipient |= {id(to[each.position]): each for each in self._heard}
        return sent

    def entries_for(self, addressed: Sequence[Addressed]) -> list[Entry]:
        """In the order that the people were given, however they were shared out among calls."""
        return [
            replace(entry, person=each.person, notice=each.notice, recipient=each.recipient)
            for each in addressed
            if (entry := self._by_recipient.get(id(each.recipient)))
        ]
