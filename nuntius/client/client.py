"""The client itself."""

import copy
import os
from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime
from typing import Self

import httpx

from . import notifying
from .account import Account
from .appointments import Appointments
from .batches import Batches
from .connection import Connection
from .emails import Emails
from .notices import Notice, PersonT, address
from .notifications import Notification, Notifications
from .opt_outs import OptOuts
from .organisations import Organisations
from .people import Inbox, People
from .replies import Replies
from .settings import Channels, DefaultRules, Rules, Wordings
from .texts import Texts
from .top_ups import TopUps
from .webhooks import Webhooks


class Client:
    """Make one and keep it: it holds its connections open, and threads may share it."""

    def __init__(
        self,
        url: str,
        key: str,
        organisation: str | None = None,
        *,
        timeout: float = 30,
        retries: int = 3,
        transport: httpx.BaseTransport | None = None,
    ) -> None:
        if not url.strip().startswith(("http://", "https://")):
            raise ValueError("Nuntius's address must start with https:// or http://.")
        # Checked here, since the HTTP library's own error would quote the key.
        if not ((key := key.strip()) and key.isascii() and key.isprintable()):
            raise ValueError("The key is empty, or holds a character that no key has.")
        http = httpx.Client(
            base_url=url.strip().rstrip("/").removesuffix("/v1") + "/v1/",
            headers={"Authorization": f"Bearer {key}", "Content-Type": "application/json"},
            timeout=timeout,
            transport=transport,
        )
        named = {"X-Organisation": organisation.strip()} if organisation else {}
        self._use(Connection(http, named, retries))

    @classmethod
    def from_environment(cls) -> Self:
        """From `NUNTIUS_URL`, `NUNTIUS_KEY` and, if it is set, `NUNTIUS_ORGANISATION`."""
        if missing := [name for name in ("NUNTIUS_URL", "NUNTIUS_KEY") if not os.getenv(name)]:
            raise ValueError(f"Set {' and '.join(missing)}.")
        organisation = os.getenv("NUNTIUS_ORGANISATION")
        return cls(os.environ["NUNTIUS_URL"], os.environ["NUNTIUS_KEY"], organisation)

    def _use(self, connection: Connection) -> None:
        self._connection = connection
        self.account = Account(connection)
        self.appointments = Appointments(connection)
        self.batches = Batches(connection)
        self.channels = Channels(connection)
        self.default_rules = DefaultRules(connection)
        self.emails = Emails(connection)
        self.inbox = Inbox(connection)
        self.notifications = Notifications(connection)
        self.opt_outs = OptOuts(connection)
        self.organisations = Organisations(connection)
        self.people = People(connection)
        self.replies = Replies(connection)
        self.rules = Rules(connection)
        self.texts = Texts(connection)
        self.top_ups = TopUps(connection)
        self.webhooks = Webhooks(connection)
        self.wording = Wordings(connection)

    def notify_later(
        self,
        people: PersonT | Iterable[PersonT],
        notice: Notice[PersonT],
        *,
        send_at: datetime | None = None,
        idempotency_key: str | None = None,
    ) -> list[Notification]:
        """Return once it is queued. People who get the same content share one notification."""
        addressed = address(people, notice, send_at)
        return notifying.tell(self.notifications, addressed, idempotency_key, None)

    def notify(
        self,
        people: PersonT | Iterable[PersonT],
        notice: Notice[PersonT],
        *,
        timeout: float = 30,
        idempotency_key: str | None = None,
    ) -> list[Notification]:
        """Wait for every channel, then raise one NotDelivered naming each that failed."""
        return notifying.tell(self.notifications, address(people, notice), idempotency_key, timeout)

    def acting_for(self, organisation: str) -> Self:
        """A client for that organisation, on the same connections."""
        return self._with_header("X-Organisation", organisation.strip())

    def correlated(self, correlation_id: str) -> Self:
        """A client whose calls Nuntius logs under your own ID, on the same connections."""
        return self._with_header("X-Correlation-Id", correlation_id)

    def _with_header(self, name: str, value: str) -> Self:
        other = copy.copy(self)
        other._use(replace(self._connection, headers={**self._connection.headers, name: value}))
        return other

    def close(self) -> None:
        self._connection.http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
