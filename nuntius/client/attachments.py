"""Files to attach to an e-mail."""

import mimetypes
import os
from base64 import b64encode
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from .records import Record

_BESIDE_THE_CONTENT = 1400  # bytes of JSON, for the longest name and type that Nuntius takes


@dataclass(frozen=True)
class Attachment:
    """`content` is the file's bytes, or a path that is read only as its call is made."""

    filename: str
    content: bytes | os.PathLike[str] = field(repr=False)
    content_type: str | None = None  # left out, it is told by the name

    def __post_init__(self) -> None:
        if isinstance(self.content, bytearray | memoryview):
            object.__setattr__(self, "content", bytes(self.content))
        if not isinstance(self.content, bytes | os.PathLike):
            raise TypeError("An attachment's content must be bytes or a Path.")

    @property
    def length_as_json(self) -> int:
        """An upper bound on its length in a request. Raises OSError if its path leads nowhere."""
        content = self.content
        size = len(content) if isinstance(content, bytes) else Path(content).stat().st_size
        return size * 4 // 3 + _BESIDE_THE_CONTENT

    def as_json(self) -> dict[str, str]:
        content = self.content
        data = content if isinstance(content, bytes) else Path(content).read_bytes()
        guessed, packed_by = mimetypes.guess_type(self.filename)
        return {
            "filename": self.filename,
            "content_type": self.content_type
            or (guessed if guessed and not packed_by else "application/octet-stream"),
            "content": b64encode(data).decode(),
        }


Attachable = Attachment | os.PathLike[str] | str  # a path is attached under its own name
Attachments = Iterable[Attachable] | Attachable


class Attached(Record):
    """An attachment as it is read back. Its bytes never are."""

    filename: str
    content_type: str
    size: int


def listed(given: Attachments | None) -> list[Attachment]:
    if given is None:
        return []
    several = [given] if isinstance(given, Attachment | os.PathLike | str | bytes) else given
    return [_attachment(each) for each in several]


def as_json(given: Attachments | None) -> list[dict[str, str]] | None:
    return [each.as_json() for each in listed(given)] or None


def _attachment(given: object) -> Attachment:
    if isinstance(given, Attachment):
        return given
    if isinstance(given, os.PathLike | str):
        return Attachment(Path(given).name, Path(given))
    raise TypeError("Attach a path, or Attachment(filename, content).")
