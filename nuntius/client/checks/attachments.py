"""What may be attached to an e-mail."""

import binascii
import hashlib
import re
from collections.abc import Iterator, Sequence
from typing import Annotated, Self

from pydantic import (
    AfterValidator,
    Field,
    PlainSerializer,
    PlainValidator,
    StringConstraints,
    ValidationInfo,
    WithJsonSchema,
    model_validator,
)

from . import programs
from .fields import Input, fit_for_a_header
from .problems import refuse_any

MOST_ATTACHMENTS = 10
MOST_BYTES = 7_000_000  # of one message. In base64 that is under the 10 MB that most servers take.

TOO_LARGE = f"One message's attachments may be 7 MB ({MOST_BYTES:,} bytes) in all"
NOT_BASE64 = "It must be the file's bytes in base64, with nothing before or after them"

_NO_PROGRAMS = "Programs and scripts cannot be attached"
_WHITE_SPACE = b" \t\r\n"
_FROM_URL_SAFE = bytes.maketrans(b"-_", b"+/")
# Each makes a name show as something that it is not: reversed, or decoded once more by the reader.
_DISGUISE = re.compile(r"[\u202d\u202e]|=\?.*\?=")
_TOKEN = r"[A-Za-z0-9!#$&^_.+-]+"
_CONTENT_TYPE = re.compile(rf'{_TOKEN}/{_TOKEN}( *; *{_TOKEN}=({_TOKEN}|"{_TOKEN}"))* *;?')
_NAMES_THE_FILE = re.compile(r"; *(file)?name=", re.IGNORECASE)


class Decoded(dict[str, bytes]):
    """For a validation's context: files decoded already, by the keys that stand in their place."""


def compact(base64: bytes) -> bytes:
    """Base64 without its line breaks, and in the standard alphabet."""
    return base64.translate(_FROM_URL_SAFE, _WHITE_SPACE)


def decoded(compacted: bytes) -> bytes:
    """Its padding may be left out. Raises ValueError."""
    try:
        return binascii.a2b_base64(compacted + b"=" * (-len(compacted) % 4), strict_mode=True)
    except binascii.Error:
        raise ValueError(NOT_BASE64) from None


def _content(given: object, info: ValidationInfo) -> bytes:
    if not isinstance(given, str):
        raise ValueError(NOT_BASE64)
    content = info.context.pop(given, None) if isinstance(info.context, Decoded) else None
    if content is None:
        content = decoded(compact(given.encode(errors="replace")))
    if not content:
        raise ValueError("It is empty")
    return content


def _filename(given: str) -> str:
    name = fit_for_a_header(given)
    if "/" in name or "\\" in name or not name.strip(". "):
        raise ValueError("It must be a file's name and not a path, so it cannot hold / or \\")
    if programs.by_name(name):
        raise ValueError(f"{_NO_PROGRAMS}, and this is the name of one")
    if _DISGUISE.search(name):
        raise ValueError("It must be plain text, with no direction override and no =?…?= encoding")
    return name


def _content_type(given: str) -> str:
    if not _CONTENT_TYPE.fullmatch(given) or _NAMES_THE_FILE.search(given):
        raise ValueError("It must be a content type alone, such as application/pdf")
    media_type, *parameters = (part.strip() for part in given.rstrip(";").split(";"))
    content_type = "; ".join([media_type.lower(), *parameters])
    if programs.by_type(content_type):
        raise ValueError(f"{_NO_PROGRAMS}, and this is the type of one")
    if content_type.startswith(("multipart/", "message/")):  # MIME forbids base64 for these
        return "application/octet-stream"
    return content_type


_Short = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=255)]


class AttachmentRequest(Input):
    filename: Annotated[_Short, AfterValidator(_filename)] = Field(repr=False)
    content_type: Annotated[_Short, AfterValidator(_content_type)]
    content: Annotated[
        bytes,
        PlainValidator(_content),
        # For the request's idempotency fingerprint, which then costs no second copy.
        PlainSerializer(lambda content: hashlib.sha256(content).hexdigest(), when_used="json"),
        WithJsonSchema({"type": "string", "contentEncoding": "base64"}),
    ] = Field(repr=False, description="In base64, whose lines may be wrapped.")

    @model_validator(mode="after")
    def _is_no_program(self) -> Self:
        if programs.by_content(self.content):
            raise ValueError(f"{_NO_PROGRAMS}, and this file begins as one does")
        return self


class WithAttachments(Input):
    attachments: list[AttachmentRequest] = Field(
        default_factory=list,
        max_length=MOST_ATTACHMENTS,
        description="For e-mail. Each message carries the call's and then its recipient's own:"
        " 10 files and 7 MB in all. They need the finished-text permission.",
    )


def require_each_message_to_fit(request: WithAttachments, to: Sequence[WithAttachments]) -> None:
    refuse_any(_excess("attachments", request.attachments))
    refuse_any(
        problem
        for position, each in enumerate(to)
        if each.attachments
        for problem in _excess(f"to.{position}.attachments", request.attachments + each.attachments)
    )


def _excess(place: str, carried: Sequence[AttachmentRequest]) -> Iterator[tuple[str, str]]:
    if (count := len(carried)) > MOST_ATTACHMENTS:
        yield place, f"One message may have {MOST_ATTACHMENTS} attachments, and this has {count}."
    if (size := sum(len(each.content) for each in carried)) > MOST_BYTES:
        yield place, f"{TOO_LARGE}, and these are {size:,}."
