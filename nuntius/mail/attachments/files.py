"""Attachments' bytes, stored once for each owner and encrypted.

Each file has a random key of its own, and only that key is sealed under the secret one. Resealing
therefore rewrites no file, and a deleted file's pages cannot be read once its key has gone.
"""

import hashlib
import math
import time
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import datetime
from itertools import islice
from typing import Any

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from sqlalchemy import ForeignKey, Index, select
from sqlalchemy.orm import Mapped, mapped_column

from nuntius import clock
from nuntius.callers import Client
from nuntius.database import Base, Id, Prepared, among, bindparams, transaction, upsert
from nuntius.database.transactions import checkpoint
from nuntius.identity.products import NO_PRODUCT
from nuntius.vault import vault

PIECE_BYTES = 512 * 1024  # about what a transaction writes. Stored files depend on this size.
FILES_AT_ONCE = 200
BREATH = 0.002  # seconds between transactions, so that other writers get their turn


class File(Base):
    __tablename__ = "attachment_files"
    __table_args__ = (
        Index(None, "organisation_id", "product_id", "size"),
        Index(None, "server_id", "size"),
        {"sqlite_autoincrement": True},
    )

    id: Mapped[Id]
    digest: Mapped[str] = mapped_column(unique=True)  # keyed, of its owner and its bytes
    size: Mapped[int]
    sealed_key: Mapped[str]
    given_at: Mapped[datetime]  # when a request last uploaded it
    holds: Mapped[int]  # open requests that uploaded it, and may be about to attach it
    organisation_id: Mapped[int]
    product_id: Mapped[int]
    server_id: Mapped[int | None]  # that first uploaded it; None for a generated file


class NamesAFile:
    """The columns that every table of attachments has.

    An erased attachment keeps its row, so that its message fails and is not sent without the file.
    """

    id: Mapped[Id]
    filename: Mapped[str]
    content_type: Mapped[str]
    size: Mapped[int]
    file_id: Mapped[int | None] = mapped_column(ForeignKey(File.id))


class Piece(Base):
    __tablename__ = "attachment_pieces"

    file_id: Mapped[int] = mapped_column(ForeignKey(File.id, ondelete="CASCADE"), primary_key=True)
    number: Mapped[int] = mapped_column(primary_key=True)
    encrypted: Mapped[bytes]


class Gone(Exception):
    """The file has been deleted, or what is stored is not whole."""


_held: ContextVar[list[int] | None] = ContextVar("held_files", default=None)

_NEW_FILE = upsert(File).values(
    bindparams(*(column.name for column in File.__table__.c if not column.primary_key))
)
_KEEP_FILE = Prepared(
    _NEW_FILE.on_conflict_do_update(
        index_elements=["digest"],
        set_={
            "given_at": _NEW_FILE.excluded.given_at,
            "holds": File.holds + _NEW_FILE.excluded.holds,
        },
    )
)
_FILES = Prepared(
    select(File.digest, File.id, File.sealed_key).where(among(File.digest, "digests"))
)
_PIECES_KEPT = Prepared(select(Piece.file_id, Piece.number).where(among(Piece.file_id, "ids")))
_PIECE = Prepared(select(Piece.encrypted).filter_by(**bindparams("file_id", "number")))
_KEEP_PIECE = Prepared(
    upsert(Piece).values(bindparams("file_id", "number", "encrypted")).on_conflict_do_nothing()
)


@contextmanager
def holding() -> Iterator[list[int]]:
    """Hold each file that is stored in this block, so that it is not deleted before it is attached.

    Yields the list that their IDs are added to. The caller must release them.
    """
    held: list[int] = []
    token = _held.set(held)
    try:
        yield held
    finally:
        _held.reset(token)


def bytes_to_add(owner: Client, contents: Collection[bytes]) -> int:
    """The size of those that are not stored yet."""
    sizes = {_digest(owner, content): len(content) for content in contents}
    stored = _FILES.run({"digests": list(sizes)})
    return sum(sizes.values()) - sum(sizes[digest] for digest, *_ in stored)


def store(owner: Client, server_id: int | None, contents: Collection[bytes]) -> dict[bytes, int]:
    """Returns each one's ID. Call it outside any transaction, unless all that it stores is small.

    It writes only the pieces that are missing, a few in each transaction. So two requests can
    store one file at once, and what a crash cuts short is finished by the next to give that file.
    """
    by_digest = {_digest(owner, content): content for content in contents}
    digests = iter(sorted(by_digest))  # their rows are locked in this order
    whose = {
        "organisation_id": owner.id,
        "product_id": owner.product_id or NO_PRODUCT,
        "server_id": server_id,
    }
    ids: dict[bytes, int] = {}
    while some := {digest: by_digest[digest] for digest in islice(digests, FILES_AT_ONCE)}:
        ids |= _store_some(whose, some)
    return ids


def key_in(sealed_key: str) -> bytes:
    """Raises Unreadable."""
    return bytes.fromhex(vault().open(sealed_key))


def load(file_id: int, key: bytes, size: int) -> bytes:
    """Read and decrypt a file, a piece at a time to save memory. Raises Gone."""
    pieces = []
    for number in range(math.ceil(size / PIECE_BYTES)):
        if not (found := _PIECE.run({"file_id": file_id, "number": number})):
            raise Gone
        try:
            pieces.append(AESGCM(key).decrypt(_nonce(number), found[0][0], None))
        except InvalidTag:
            raise Gone from None
    return b"".join(pieces)


def _digest(owner: Client, content: bytes) -> str:
    """The digest covers the owner, so that no two owners share a file.

    Otherwise a quick upload would reveal that someone else had stored the same file.
    """
    whose = f"{owner.id}/{owner.product_id}/".encode()
    return vault().digests("attachments", whose + hashlib.sha256(content).digest())[0].hex()


def _store_some(whose: Mapping[str, Any], by_digest: Mapping[str, bytes]) -> dict[bytes, int]:
    held = _held.get()
    shared = {**whose, "holds": int(held is not None)}
    rows = [_new_file(digest, content) | shared for digest, content in by_digest.items()]
    with transaction():
        _KEEP_FILE.run_each(rows)
        files = _FILES.run({"digests": list(by_digest)})
    ids = [file_id for _, file_id, _ in files]
    if held is not None:
        held += ids
    kept = set(_PIECES_KEPT.run({"ids": ids}))
    missing = (
        piece
        for digest, file_id, sealed_key in files
        for piece in _encrypted(file_id, key_in(sealed_key), by_digest[digest], but_for=kept)
    )
    for number, pieces in enumerate(_in_transactions(missing)):
        if number:
            checkpoint()
            time.sleep(BREATH)
        with transaction():
            _KEEP_PIECE.run_each(pieces)
    return {by_digest[digest]: file_id for digest, file_id, _ in files}


def _new_file(digest: str, content: bytes) -> dict[str, Any]:
    sealed_key = vault().seal(AESGCM.generate_key(256).hex())
    return {
        "digest": digest,
        "size": len(content),
        "sealed_key": sealed_key,
        "given_at": clock.now(),
    }


def _encrypted(
    file_id: int, key: bytes, content: bytes, but_for: Collection[tuple[int, int]]
) -> Iterator[dict[str, Any]]:
    for number, start in enumerate(range(0, len(content), PIECE_BYTES)):
        if (file_id, number) not in but_for:
            piece = AESGCM(key).encrypt(_nonce(number), content[start : start + PIECE_BYTES], None)
            yield {"file_id": file_id, "number": number, "encrypted": piece}


def _nonce(number: int) -> bytes:
    """A piece's number is a safe nonce, because each key encrypts only one file."""
    return number.to_bytes(12)


def _in_transactions(pieces: Iterable[dict[str, Any]]) -> Iterator[list[dict[str, Any]]]:
    together, size = [], 0
    for piece in pieces:
        together.append(piece)
        if (size := size + len(piece["encrypted"])) >= PIECE_BYTES:
            yield together
            together, size = [], 0
    if together:
        yield together
