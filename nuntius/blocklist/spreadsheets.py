"""The block list as CSV, out and in. What is exported can be imported as it is."""

import csv
import io
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import TextIO

from nuntius.blocklist import blocking, entries
from nuntius.blocklist.blocking import Entry
from nuntius.content.wording import fit_to_keep
from nuntius.database import transaction
from nuntius.errors import Invalid, NotFound, Problems
from nuntius.identity import audit, organisations

MOST_ROWS = 10_000  # one transaction, which holds up sending on SQLite while it runs

COLUMNS = ("address", "channel", "cause", "organisation", "detail", "email", "created_at")
_NAMES_FOR_ADDRESS = ("address", "emailaddress", "email", "number", "phonenumber", "phone")
_KEEPS_TEXT = "'"
_NOT_TAKEN_AS_TEXT = ("=", "+", "-", "@", "\t", "\r", "\n", " ", _KEEPS_TEXT)


@dataclass(frozen=True)
class Imported:
    added: int
    already_there: int


def rows() -> Iterator[tuple[str | None, ...]]:
    """Under `COLUMNS`, newest first, with one page in memory at a time."""
    page = entries.search()
    while True:
        for block in page.data:
            owner = block.organisation.public_id if block.organisation else None
            cells = (block.address, block.channel, block.cause, owner, block.detail, block.email)
            yield (*cells, block.created_at.isoformat(timespec="seconds"))
        if page.next_cursor is None:
            return
        page = entries.search(cursor=page.next_cursor)


def export(file: TextIO) -> None:
    # All is quoted: where the separator is a semicolon, one could start a new cell.
    writer = csv.writer(file, quoting=csv.QUOTE_ALL)
    writer.writerow(COLUMNS)
    writer.writerows(map(_kept_as_text, row) for row in rows())


def import_file(content: bytes, actor: str) -> Imported:
    """All or nothing. Problems are placed by row, as a spreadsheet numbers them."""
    found, problems = [], Problems()
    for number, row in _numbered_rows(content):
        with problems:
            found.append(_entry(f"row {number}", row))
    problems.refuse_any()
    with transaction():
        added = len(blocking.add_all(found, actor))
        audit.record(actor, "blocks.imported", "service", after={"added": added})
    return Imported(added, len(found) - added)


def _kept_as_text(cell: str | None) -> str | None:
    return _KEEPS_TEXT + cell if cell and cell.startswith(_NOT_TAKEN_AS_TEXT) else cell


def _numbered_rows(content: bytes) -> list[tuple[int, dict[str, str]]]:
    filled = [(n, cells) for n, cells in enumerate(_table(content), 1) if "".join(cells).strip()]
    if not filled:
        raise Invalid(("file", "It is empty."))
    names = ["".join(filter(str.isalpha, cell.lower())) for cell in filled[0][1]]
    if named := next((name for name in _NAMES_FOR_ADDRESS if name in names), None):
        names[names.index(named)] = "address"
        del filled[0]
    elif all(len(cells) == 1 for _, cells in filled):
        names = ["address"]
    else:
        raise Invalid(("file", "Its first row must name a column `address`."))
    if len(filled) > MOST_ROWS:
        raise Invalid(("file", f"It may have {MOST_ROWS:,} rows at most. Split it."))
    if crowded := next((n for n, cells in filled if any(cells[len(names) :])), None):
        raise Invalid((f"row {crowded}", "It has more cells than the first row has names."))
    return [(n, dict(zip(names, map(_as_typed, cells), strict=False))) for n, cells in filled]


def _table(content: bytes) -> list[list[str]]:
    try:
        text = content.decode("utf-8-sig")
        delimiter = max(",;\t", key=text.lstrip().partition("\n")[0].count)
        return list(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, strict=True))
    except UnicodeDecodeError:
        raise Invalid(("file", "It is not UTF-8. Save it as CSV UTF-8.")) from None
    except csv.Error as error:
        raise Invalid(("file", f"It cannot be read as CSV: {error}.")) from None


def _as_typed(cell: str) -> str:
    return cell.removeprefix(_KEEPS_TEXT).replace("\x00", "\ufffd").strip()


def _entry(place: str, row: Mapping[str, str]) -> Entry:
    cause, owner = row.get("cause") or "by_hand", row.get("organisation")
    try:
        channel, address = entries.recipient_of(row.get("address", ""))
        organisation_id = organisations.find(owner).id if owner else None
    except Invalid as error:
        raise Invalid((place, error.problems[0][1])) from None
    except NotFound as error:
        raise Invalid((place, str(error))) from None
    known = next((each for each in entries.EXPLAINED if each == cause), None)
    if known is None:
        raise Invalid((place, f"The cause must be one of: {', '.join(entries.EXPLAINED)}."))
    if (known == "unsubscribed") != bool(owner):
        raise Invalid((place, "An unsubscribe names an organisation, and nothing else may."))
    if channel == "sms" and known != "by_hand":
        raise Invalid((place, "A number can only be blocked by_hand."))
    detail = fit_to_keep(row.get("detail", "")) or None
    return Entry(channel, address, known, organisation_id, detail)
