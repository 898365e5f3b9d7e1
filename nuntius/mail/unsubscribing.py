"""The token in an announcement's link: who it is for and from whom, encrypted.

AES-SIV gives the same token every time, so a letter that is asked about again has the same bytes.
"""

import base64
from contextlib import suppress
from dataclasses import dataclass, field

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESSIV
from pydantic import HttpUrl
from sqlalchemy import select

from nuntius import rate_limits, retired_keys
from nuntius.blocklist import opt_outs
from nuntius.blocklist.entries import Blocked
from nuntius.config import config
from nuntius.database import db
from nuntius.errors import NotFound
from nuntius.identity.organisations import Organisation
from nuntius.mail.emails import Email
from nuntius.vault import vault

REQUESTS_PER_MINUTE = 20

_PURPOSE: retired_keys.Lasting = "unsubscribe"


@dataclass(frozen=True)
class Reader:
    """Whoever holds a token."""

    organisation: Organisation
    email_id: int
    address: str = field(repr=False)


class Links:
    """Needs no app once it is made."""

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


def count_request(reader: Reader, *, acts: bool) -> None:
    """Raises TooMany. Looks are counted apart, so that a scanner cannot use up the button."""
    # A short digest keeps addresses out of the counters, and bounds how many counters there are.
    bucket = vault().digests("unsubscribe-limit", reader.address.encode())[0][:2].hex()
    rate_limits.spend(f"unsubscribe:{'act' if acts else 'look'}:{bucket}", REQUESTS_PER_MINUTE)


def is_unsubscribed(reader: Reader) -> bool:
    found = opt_outs.at(reader.organisation.id, reader.address)
    return any(each.cause == "unsubscribed" for each in found)


def is_blocked(reader: Reader) -> bool:
    """For every kind of mail, which no button here undoes."""
    return Blocked("email", [reader.address]).cause(reader.address) is not None


def unsubscribe(reader: Reader) -> None:
    email = db.session.scalar(select(Email.public_id).filter_by(id=reader.email_id))
    opt_outs.add_own(
        reader.organisation.id, "email", reader.address, "announcement", "link", email=email
    )


def resubscribe(reader: Reader) -> None:
    opt_outs.undo_own(reader.organisation.id, "email", reader.address)
