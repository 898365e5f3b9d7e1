"""Idempotency keys. Each is written in the transaction of the record that it stands for."""

import json
from dataclasses import dataclass

from sqlalchemy import ForeignKey, select
from sqlalchemy.orm import Mapped, mapped_column

from nuntius.callers import Acting
from nuntius.database import Base, Prepared, bindparams, upsert
from nuntius.errors import Conflict, Invalid
from nuntius.identity.organisations import Organisation
from nuntius.identity.servers import Server
from nuntius.vault import vault


class UsedKey(Base):
    __tablename__ = "idempotency_keys"

    server_id: Mapped[int] = mapped_column(ForeignKey(Server.id), primary_key=True)
    organisation_id: Mapped[int] = mapped_column(ForeignKey(Organisation.id), primary_key=True)
    key: Mapped[str] = mapped_column(primary_key=True)
    fingerprint: Mapped[str]
    record: Mapped[str] = mapped_column(index=True)  # a public ID
    turned_down: Mapped[bool]


@dataclass(frozen=True)
class FirstUse:
    record: str
    turned_down: bool


_KEY = ("server_id", "organisation_id", "key")
_FIND = Prepared(
    select(UsedKey.fingerprint, UsedKey.record, UsedKey.turned_down).filter_by(**bindparams(*_KEY))
)
_USE = Prepared(
    upsert(UsedKey)
    .values(bindparams(*_KEY, "fingerprint", "record", "turned_down"))
    .on_conflict_do_nothing(index_elements=_KEY)
    .returning(UsedKey.record)
)


class IdempotencyKey:
    def __init__(self, acting: Acting, key: str, request: object) -> None:
        self._key = {
            "server_id": acting.caller.server_id,
            "organisation_id": acting.client.id,
            "key": key,
        }
        canonical = json.dumps(request, sort_keys=True).encode()
        self._fingerprints = [each.hex() for each in vault().digests("idempotency", canonical)]

    def first_use(self) -> FirstUse | None:
        used = _FIND.run(self._key)
        if not used:
            return None
        [(fingerprint, record, turned_down)] = used
        if fingerprint not in self._fingerprints:
            raise Invalid(("Idempotency-Key", "This key was used for a different request."))
        return FirstUse(record, turned_down)

    def use(self, record: str, *, turned_down: bool) -> None:
        """Raises Conflict, and so undoes the record, if a racing request used the key first."""
        values = {
            "fingerprint": self._fingerprints[0],
            "record": record,
            "turned_down": turned_down,
        }
        if not _USE.run({**self._key, **values}):
            raise Conflict("Another request has just used this idempotency key.")
