"""A workbook's XML parts. Sizes are checked before parsing, as a small zip can unpack hugely."""

import io
import posixpath
import zipfile
from collections.abc import Iterator
from typing import NamedTuple
from xml.parsers import expat

from nuntius.content.sheets import BadSheet

MOST_UNPACKED = 40 * 1024 * 1024
MOST_ELEMENTS = 1_000_000  # about 10,000 rows of 35 columns
MOST_DEPTH = 50
TOO_LARGE = (
    "The workbook is too large once unpacked. Copy only the columns that you need into a new one,"
    " with 10,000 rows at most."
)

_CHUNK = 512 * 1024  # expat parses an unfinished tag again with each chunk, so they must be few


class Element(NamedTuple):
    name: str  # with no prefix
    parent: str
    attributes: dict[str, str]
    text: str

    def says(self, attribute: str) -> bool:
        return self.attributes.get(attribute) in {"1", "true"}


class Link(NamedTuple):
    kind: str  # such as "worksheet"
    path: str


class Parts:
    def __init__(self, content: bytes) -> None:
        self._archive = zipfile.ZipFile(io.BytesIO(content))
        self._by_path = {
            each.filename.lower().replace("\\", "/"): each for each in self._archive.infolist()
        }
        self._unpacked = self._elements = 0

    def __contains__(self, path: str) -> bool:
        return path.lower() in self._by_path

    def links_from(self, path: str) -> dict[str, Link]:
        """By ID. The empty path is the file itself."""
        folder, name = posixpath.split(path)
        return {
            each.attributes["Id"]: Link(
                posixpath.basename(each.attributes["Type"]),
                posixpath.normpath(posixpath.join(folder, each.attributes["Target"])).lstrip("/"),
            )
            for each in self.elements(posixpath.join(folder, "_rels", f"{name}.rels"))
            if each.name == "Relationship"
        }

    def elements(self, path: str) -> Iterator[Element]:
        """Each as it closes, so that an element comes after all that it holds."""
        xml, parser = self._unpack(self._by_path[path.lower()]), _Parser()
        for start in range(0, len(xml), _CHUNK):
            yield from parser.feed(xml[start : start + _CHUNK])
        yield from parser.feed(b"")

    def _unpack(self, part: zipfile.ZipInfo) -> bytes:
        self._unpacked += part.file_size
        if self._unpacked > MOST_UNPACKED:
            raise BadSheet(TOO_LARGE)
        if part.compress_type not in {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}:
            raise zipfile.BadZipFile("The other methods unpack with no limit.")
        with self._archive.open(part) as packed:
            xml = packed.read(part.file_size)  # the limit stops a part that understates its size
        self._elements += xml.count(b"<") - xml.count(b"</")
        if self._elements > MOST_ELEMENTS:
            raise BadSheet(TOO_LARGE)
        return xml


class _Parser:
    """Keeps no tree, which would take many times the part's size in memory."""

    def __init__(self) -> None:
        self._open: list[tuple[str, dict[str, str]]] = [("", {})]
        self._text: list[str] = []
        self._closed: list[Element] = []
        self._expat = expat.ParserCreate()
        self._expat.StartElementHandler, self._expat.EndElementHandler = self._start, self._end
        self._expat.CharacterDataHandler = self._text.append
        self._expat.StartDoctypeDeclHandler = self._refuse  # its entities can grow without end

    def feed(self, chunk: bytes) -> list[Element]:
        """An empty chunk ends the part."""
        self._closed = []
        self._expat.Parse(chunk, not chunk)
        return self._closed

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        self._open.append((tag.rpartition(":")[2], attributes))
        self._text.clear()
        if len(self._open) > MOST_DEPTH:
            self._refuse()

    def _end(self, _: str) -> None:
        name, attributes = self._open.pop()
        self._closed.append(Element(name, self._open[-1][0], attributes, "".join(self._text)))
        self._text.clear()

    def _refuse(self, *_: object) -> None:
        raise BadSheet(TOO_LARGE)
