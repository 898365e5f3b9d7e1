"""An e-mail's words: stored finished, or as a body that many share and one person's values.

A notification's e-mails share their body, so it is stored once however many people get it.
"""

import hashlib
import json
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

from sqlalchemy import bindparam, delete, insert, select

from nuntius.client.checks.notifications import Format
from nuntius.content import fragments
from nuntius.database import Prepared, among, bindparams, run
from nuntius.fields import MessageKind
from nuntius.mail import rendering
from nuntius.mail.emails import Body, Email
from nuntius.mail.rendering import Rendered
from nuntius.vault import vault


@dataclass(frozen=True, repr=False)
class SharedBody:
    """Wording as it was written, with the values that are the same for all who get it."""

    organisation_id: int
    wording: str
    format: Format
    values: Mapping[str, str]

    @cached_property
    def columns(self) -> dict[str, str]:
        values_json = json.dumps(self.values, ensure_ascii=False)
        whole = f"{self.organisation_id}\0{self.format}\0{self.wording}\0{values_json}"
        return {
            "digest": hashlib.sha256(whole.encode()).hexdigest(),
            "wording": self.wording,
            "format": self.format,
            "values_json": values_json,
        }

    def filling(self, values: Mapping[str, str], locale: str | None) -> str:
        """What one person's e-mail keeps: their locale, and the values that differ from these."""
        own = {
            token: text
            for token, text in values.items()
            if text != self.values.get(token, f"{{{token}}}")
        }
        return json.dumps({"locale": locale, "values": own}, ensure_ascii=False)


# The lock keeps a purge from deleting the body before the new e-mail refers to it.
_KEPT = Prepared(
    select(Body.id).filter_by(digest=bindparam("digest")).with_for_update(read=True, key_share=True)
)
_KEEP = Prepared(
    insert(Body).values(bindparams("digest", "wording", "format", "values_json")).returning(Body.id)
)


def keep(body: SharedBody) -> int:
    """Returns its ID. Call it in the transaction that adds the e-mail."""
    [(body_id,)] = _KEPT.run(body.columns) or _KEEP.run(body.columns)
    return int(body_id)


def forget_unused(body_ids: Collection[int | None]) -> None:
    """Call it in the transaction that erased or deleted their e-mails."""
    is_unused = ~select(Email.id).where(Email.body_id == Body.id).exists()
    among_them = select(Body.id).where(Body.id.in_(set(body_ids)), is_unused)
    # Locked first, so that the second statement sees any e-mail that was being added meanwhile.
    locked = run(among_them.order_by(Body.id).with_for_update()).scalars().all()
    run(delete(Body).where(Body.id.in_(locked), is_unused))


@dataclass(frozen=True, repr=False)
class Secrets:
    """The secret words that are blanked in one person's stored e-mail.

    They are kept encrypted in the outbox row, and so are deleted with it.
    """

    subject: str
    values: Mapping[str, str]

    def sealed(self) -> str:
        return vault().seal(json.dumps(vars(self)))

    @classmethod
    def opened(cls, sealed: str) -> Self:
        return cls(**json.loads(vault().open(sealed)))


@dataclass(frozen=True, repr=False)
class Words:
    """One e-mail's words as they are stored, in plain values."""

    body: tuple[str, Format, str] | None  # a shared one's wording, format and values
    from_name: str
    subject: str
    kind: MessageKind
    html: str
    text: str
    filling: str | None

    def with_secrets(self, secrets: Secrets) -> Self:
        assert self.filling
        own = json.loads(self.filling)
        own["values"] |= secrets.values
        return replace(self, subject=secrets.subject, filling=json.dumps(own))

    def finished(self) -> Rendered:
        """Call it outside any transaction. It needs no database and no app.

        Raises TooLarge for HTML past the limits, which older versions let be stored.
        """
        if self.body is None or self.filling is None:
            return Rendered(self.html, self.text)
        (wording, format_, shared), own = self.body, json.loads(self.filling)
        body = fragments.filled(wording, format_, json.loads(shared), own["values"], own["locale"])
        is_announcement = self.kind == "announcement"
        return rendering.render(
            self.from_name, self.subject, body, None, is_announcement=is_announcement
        )


_EMAILS = Prepared(
    select(Email.id, Email.body_id)
    .add_columns(Email.from_name, Email.subject, Email.kind, Email.html, Email.text, Email.filling)
    .where(among(Email.id, "ids"))
)
_BODIES = Prepared(
    select(Body.id, Body.wording, Body.format, Body.values_json).where(among(Body.id, "ids"))
)


def words_of(email_ids: Collection[int]) -> dict[int, Words]:
    """Each e-mail's stored words, by its ID. Nothing is parsed, and a shared body is read once."""
    rows = _EMAILS.run({"ids": list(email_ids)})
    body_ids = [body_id for _, body_id, *_ in rows if body_id]
    bodies = {row[0]: row[1:] for row in _BODIES.run({"ids": body_ids})} if body_ids else {}
    return {id_: Words(bodies.get(body_id), *own) for id_, body_id, *own in rows}
