"""Idempotency keys. Each is written in the transaction of the record that it stands for."""

import hmac
import json
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy import ForeignKey, Index, select
from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm import Mapped, mapped_column

from nuntius import clock, retired_keys
from nuntius.callers import Acting, Caller
from nuntius.database import Base, Prepared, bindparams, insert_many
from nuntius.database.schema import only_where
from nuntius.database.transactions import Values
from nuntius.errors import Conflict, Invalid
from nuntius.identity.servers import Server

NO_ORGANISATION = 0  # for what a server makes for itself, since a primary key cannot be null
# How long to keep the key of a request that only changes a state. Other keys are purged with their
# records, but these have none.
WITH_NO_LASTING_RECORD = timedelta(days=30)


class UsedKey(Base):
    __tablename__ = "idempotency_keys"
    __table_args__ = (Index(None, "expires_at", **only_where("expires_at IS NOT NULL")),)

    server_id: Mapped[int] = mapped_column(ForeignKey(Server.id), primary_key=True)
    organisation_id: Mapped[int] = mapped_column(primary_key=True)
    key: Mapped[str] = mapped_column(primary_key=True)
    fingerprint: Mapped[str]
    record: Mapped[str] = mapped_column(index=True)  # a public ID
    status: Mapped[int] = mapped_column(server_default="201")  # of the first answer
    expires_at: Mapped[datetime | None]


@dataclass(frozen=True)
class FirstUse:
    record: str
    status: int


_KEY = ("server_id", "organisation_id", "key")
_FIND = Prepared(
    select(UsedKey.fingerprint, UsedKey.record, UsedKey.status).filter_by(**bindparams(*_KEY))
)


class IdempotencyKey:
    def __init__(self, owner: Acting | Caller, key: str, request: object) -> None:
        if isinstance(owner, Acting):
            server_id, organisation_id = owner.caller.server_id, owner.client.id
        else:
            server_id, organisation_id = owner.server_id, NO_ORGANISATION
        self._key = {"server_id": server_id, "organisation_id": organisation_id, "key": key}
        self._request = json.dumps(request, sort_keys=True).encode()
        self._fingerprint = next(self._fingerprints())  # now, rather than while locks are held

    def _fingerprints(self) -> Iterator[str]:
        """Keyed hashes, newest key first. A plain hash would give a short sign-in code away."""
        for key in retired_keys.every_key_for("idempotency"):
            yield hmac.digest(key, self._request, "sha256").hex()

    def first_use(self) -> FirstUse | None:
        used = _FIND.run(self._key)
        if not used:
            return None
        [(fingerprint, record, status)] = used
        if fingerprint not in self._fingerprints():
            raise Invalid(("Idempotency-Key", "This key was used for a different request."))
        return FirstUse(record, status)

    def row_for(self, record: str, status: int, lasts: timedelta | None = None) -> Values:
        return {
            **self._key,
            "fingerprint": self._fingerprint,
            "record": record,
            "status": status,
            "expires_at": clock.now() + lasts if lasts else None,
        }


def use(*rows: Values) -> None:
    """Raises Conflict, and so undoes the records, if a racing request used any key first."""
    try:
        insert_many(UsedKey, rows)
    except IntegrityError:
        raise Conflict("Another request has just used this idempotency key.") from None
