"""The token in an announcement's link: who it is for and from whom, encrypted.

AES-SIV gives the same token every time, so a letter that is asked about again has the same bytes.
"""

import base64
import json
from contextlib import suppress
from dataclasses import dataclass, field

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESSIV
from pydantic import HttpUrl
from sqlalchemy import select

from nuntius import retired_keys
from nuntius.blocklist import opt_outs
from nuntius.blocklist.entries import Blocked, Cause
from nuntius.config import config
from nuntius.database import db
from nuntius.errors import NotFound
from nuntius.identity.organisations import Organisation
from nuntius.mail.emails import Email
from nuntius.vault import vault

_PURPOSE: retired_keys.Lasting = "unsubscribe"


@dataclass(frozen=True)
class Reader:
    """Whoever holds a token."""

    organisation: Organisation
    email_id: int
    address: str = field(repr=False)


class Links:
    """Makes unsubscribe links. Once built, it works on threads that have no Flask app."""

    def __init__(self) -> None:
        self._cipher = AESSIV(vault().keys_for(_PURPOSE)[0])
        self._base_url = str(HttpUrl(config().base_url)).rstrip("/")  # ASCII, for a header

    def to(self, organisation_id: int, email_id: int, address: str) -> str:
        sealed = self._cipher.encrypt(f"{organisation_id} {email_id} {address}".encode(), None)
        token = base64.urlsafe_b64encode(sealed).decode().rstrip("=")
        return f"{self._base_url}/unsubscribe/{token}"


def reader_of(token: str) -> Reader:
    for key in retired_keys.every_key_for(_PURPOSE):
        with suppress(InvalidTag, ValueError):
            opened = AESSIV(key).decrypt(base64.urlsafe_b64decode(token + "=="), None)
            organisation_id, email_id, address = opened.decode().split(" ")
            if organisation := db.session.get(Organisation, int(organisation_id)):
                return Reader(organisation, int(email_id), address)
    raise NotFound("The link is damaged.")


def locale_of(reader: Reader) -> str | None:
    """The reader's locale, which only a notification's e-mail records."""
    filling = db.session.scalar(select(Email.filling).filter_by(id=reader.email_id))
    return json.loads(filling)["locale"] if filling else None


def opt_out_causes(reader: Reader) -> set[Cause]:
    return {each.cause for each in opt_outs.at(reader.organisation.id, reader.address)}


def is_blocked(reader: Reader) -> bool:
    """Whether all mail to the reader is blocked, which subscribing again does not undo."""
    blocked = Blocked("email", [reader.address])
    return blocked.cause(reader.address, reader.organisation.id) is not None


def unsubscribe(reader: Reader) -> None:
    email = db.session.scalar(select(Email.public_id).filter_by(id=reader.email_id))
    opt_outs.add_own(
        reader.organisation.id, "email", reader.address, "announcement", "link", email=email
    )


def resubscribe(reader: Reader) -> None:
    opt_outs.undo_own(reader.organisation.id, "email", reader.address)
