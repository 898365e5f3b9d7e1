"""Encryption and keyed hashes. The newest secret key writes; every listed key can read."""

import base64
import hmac
from collections.abc import Sequence
from typing import cast

from cryptography.fernet import Fernet, InvalidToken, MultiFernet
from flask import current_app


class Unreadable(Exception):
    """Sealed under a secret key that is no longer listed."""


class Vault:
    def __init__(self, secret_keys: Sequence[str]) -> None:
        self._secret_keys = secret_keys
        self._derived: dict[str, Sequence[bytes]] = {}
        self._cipher = MultiFernet(
            [Fernet(base64.urlsafe_b64encode(key)) for key in self.keys_for("sealing")]
        )

    def keys_for(self, purpose: str) -> Sequence[bytes]:
        if purpose not in self._derived:
            self._derived[purpose] = [
                hmac.digest(key.encode(), purpose.encode(), "sha256") for key in self._secret_keys
            ]
        return self._derived[purpose]

    def seal(self, words: str) -> str:
        return self._cipher.encrypt(words.encode()).decode()

    def open(self, sealed: str) -> str:
        try:
            return self._cipher.decrypt(sealed).decode()
        except InvalidToken:
            raise Unreadable from None

    def open_if_readable(self, sealed: str | None) -> str | None:
        """None if the key is no longer listed. Use it for values that are only displayed."""
        try:
            return self.open(sealed) if sealed else None
        except Unreadable:
            return None

    def digests(self, purpose: str, content: bytes) -> list[bytes]:
        """One for each key, newest first. Keyed, since a plain hash gives a short code away."""
        return [hmac.digest(key, content, "sha256") for key in self.keys_for(purpose)]

    def link_code(self, purpose: str, content: str, length: int) -> str:
        """Letters and digits alone, since a phone leaves closing punctuation out of a link."""
        digest = self.digests(purpose, content.encode())[0]
        return base64.b64encode(digest, altchars=b"xy").decode()[:length]


def vault() -> Vault:
    return cast(Vault, current_app.extensions["vault"])
