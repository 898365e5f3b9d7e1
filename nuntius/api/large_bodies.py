"""Reading a JSON body that is large because of its attachments, a piece at a time.

Each file is decoded as it is read, and a random key takes its place. What is left is a body of the
usual size, for the usual parser. Reading stops as soon as either is past its limit.
"""

import json
import re
import secrets
from typing import IO

from werkzeug.exceptions import RequestEntityTooLarge

from nuntius.client.checks import attachments
from nuntius.client.limits import MOST_BODY_BYTES
from nuntius.errors import Invalid

READ_AT_ONCE = 512 * 1024

_UP_TO_PUNCTUATION = re.compile(rb'(?:[^"[\]{},]++|"(?:[^"\\]++|\\.)*+")*+[\[\]{},]', re.DOTALL)
_OPENING_A_FILE = re.compile(rb'\s*+"content"\s*+:\s*+"')
# It stops before an escape that the end of a read has cut short.
_INSIDE_A_STRING = re.compile(rb'(?:[^"\\]++|\\u....|\\[^u])*+', re.DOTALL)
_AN_ATTACHMENT = re.compile(r"(to\.\d+\.)?attachments\.\d+")
_DEEPEST_ATTACHMENT = 5  # containers, from the body itself to an attachment of a recipient's


class LargeBody:
    """It does not check that the body is JSON: whatever it does not understand, it leaves."""

    def __init__(self, stream: IO[bytes], most_other_bytes: int, most_values: int) -> None:
        self.without_files = bytearray()
        self.files = attachments.Decoded()
        self._stream, self._bytes_read = stream, 0
        self._unread, self._at = b"", 0
        self._most_other_bytes, self._most_values = most_other_bytes, most_values
        self._open: list[str | int] = []  # for each container: the key or index now being read
        self._list_and_size = ("", 0)  # of the attachments that were read last

    def read(self) -> None:
        """Stop parsing after three steps for each allowed value, as such a body will be refused."""
        for _ in range(3 * self._most_values):
            if not self._step():
                break
        while self._read_more():
            pass
        self.without_files += self._unread[self._at :]

    def _step(self) -> bool:
        """To the end of a file, or to the next bracket or comma. False if there is none."""
        while True:
            if (opening := _OPENING_A_FILE.match(self._unread, self._at)) and self._place():
                self._keep(opening)
                self._take_file(self._place())
                return True
            if step := _UP_TO_PUNCTUATION.match(self._unread, self._at):
                self._keep(step)
                self._follow(step[0])
                return True
            if not self._read_more():
                return False

    def _place(self) -> str:
        """The place of the attachment being read, such as `to.3.attachments.0`, or empty if none
        is."""
        if len(self._open) > _DEEPEST_ATTACHMENT:
            return ""
        place = ".".join(map(str, self._open[:-1]))
        return place if _AN_ATTACHMENT.fullmatch(place) else ""

    def _follow(self, step: bytes) -> None:
        punctuation, inner = step[-1:], self._open[-1] if self._open else None
        if punctuation in b"[{":
            if isinstance(inner, str):
                self._open[-1] = step[:-1].strip(b' \t\r\n:"')[:20].decode(errors="replace")
            self._open.append(0 if punctuation == b"[" else "")
        elif punctuation != b",":
            del self._open[-1:]
        elif isinstance(inner, int):
            self._open[-1] = inner + 1

    def _take_file(self, place: str) -> None:
        in_list = place.rpartition(".")[0]
        size = self._list_and_size[1] if self._list_and_size[0] == in_list else 0
        pieces, undecoded = [], b""
        try:
            while True:
                text, has_ended = self._more_of_the_string()
                undecoded += attachments.compact(text.encode(errors="replace"))
                # The last few characters wait, so that padding is taken only at the very end.
                ready = len(undecoded) if has_ended else max(0, len(undecoded) - 1) // 4 * 4
                if not has_ended and b"=" in undecoded[:ready]:
                    raise ValueError(attachments.NOT_BASE64)
                pieces.append(attachments.decoded(undecoded[:ready]))
                undecoded, size = undecoded[ready:], size + len(pieces[-1])
                if size > attachments.MOST_BYTES:
                    raise Invalid((in_list, f"{attachments.TOO_LARGE}."))
                if has_ended:
                    break
        except ValueError:
            raise Invalid((f"{place}.content", f"{attachments.NOT_BASE64}.")) from None
        key = secrets.token_urlsafe(9)
        self.files[key], self._list_and_size = b"".join(pieces), (in_list, size)
        self.without_files += f'{key}"'.encode()

    def _more_of_the_string(self) -> tuple[str, bool]:
        """The next piece of the string, and whether it is the last. Raises ValueError."""
        inside = _INSIDE_A_STRING.match(self._unread, self._at)
        assert inside  # it may be empty
        has_ended = self._unread.startswith(b'"', inside.end())
        self._at = inside.end() + has_ended
        if not (has_ended or self._read_more()):
            raise ValueError("The body ends in the middle of it.")
        return json.loads(b'"%s"' % inside[0]), has_ended

    def _keep(self, match: re.Match[bytes]) -> None:
        self.without_files += match[0]
        self._at = match.end()
        self._require_room_for(0)

    def _read_more(self) -> bool:
        self._require_room_for(len(self._unread) - self._at)
        more = self._stream.read(READ_AT_ONCE)
        self._unread, self._at = self._unread[self._at :] + more, 0
        self._bytes_read += len(more)
        if self._bytes_read > MOST_BODY_BYTES:
            raise too_large(self._most_other_bytes)
        return bool(more)

    def _require_room_for(self, more: int) -> None:
        if len(self.without_files) + more > self._most_other_bytes:
            raise too_large(self._most_other_bytes)


def too_large(most_other_bytes: int) -> RequestEntityTooLarge:
    return RequestEntityTooLarge(
        f"The body may be {MOST_BODY_BYTES // 1024**2} MiB at most, of which"
        f" {most_other_bytes // 1024:,} KiB may be other than attachments' content."
    )
