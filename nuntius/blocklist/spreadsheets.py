"""The block list as a spreadsheet, out and in. What is exported can be imported as it is."""

import csv
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TextIO, TypeVar, get_args

from nuntius.blocklist import blocking, entries
from nuntius.blocklist.blocking import Entry
from nuntius.blocklist.entries import Cause, OptOutCause, Source, Stops
from nuntius.client.checks.wording import fit_to_keep
from nuntius.content import sheets
from nuntius.content.sheets import BadSheet, Row, looks_like_a_contact
from nuntius.content.tables import OVERFLOW, PERHAPS_NUMBERS, SURELY_NUMBERS, Table
from nuntius.database import transaction
from nuntius.errors import Invalid, NotFound
from nuntius.identity import audit, organisations

MOST_ROWS = 10_000
AT_A_TIME = 500  # in one transaction, which holds up sending on SQLite while it runs

COLUMNS = ("address", "channel", "cause", "organisation", "detail", "email", "created_at", "stops")
ChoiceT = TypeVar("ChoiceT", bound=str)

_PERHAPS_ADDRESSES = re.compile(r".*email.*|mail|address(es)?")
_NOTES = ("detail", "note", "notes", "reason")
_NOT_CONTACTS = ("cause", "organisation", "createdat", *_NOTES)
_ONLY_OF_OPT_OUTS = {"whatsapp", "announcement", "announcements", "transactional"}
_STOPS_EVERYTHING = (
    "A block stops everything, even sign-in codes. To stop one channel or kind, import an opt-out,"
    " which names an organisation and has the cause unsubscribed."
)


@dataclass(frozen=True)
class LeftOut:
    row: int
    cell: str
    why: str


@dataclass(frozen=True)
class Imported:
    added: int
    already_there: int
    hidden_rows: int
    left_out: list[LeftOut]

    @property
    def summary(self) -> str:
        said = f"Added {self.added:,} {'block' if self.added == 1 else 'blocks'}."
        if self.already_there:
            said += f" Already on the list: {self.already_there:,}."
        if self.hidden_rows:
            said += f" Hidden rows left out: {self.hidden_rows:,}."
        return said


def rows() -> Iterator[tuple[str | None, ...]]:
    """Under `COLUMNS`, newest first, with one page in memory at a time."""
    page = entries.search()
    while True:
        for block in page.data:
            owner = block.organisation.public_id if block.organisation else None
            cells = (block.address, block.channel, block.cause, owner, block.detail, block.email)
            yield (*cells, block.created_at.isoformat(timespec="seconds"), block.stops)
        if page.next_cursor is None:
            return
        page = entries.search(cursor=page.next_cursor)


def export(file: TextIO) -> None:
    # All is quoted: where the separator is a semicolon, one could start a new cell.
    writer = csv.writer(file, quoting=csv.QUOTE_ALL)
    writer.writerow(COLUMNS)
    writer.writerows([sheets.marked(cell or "") for cell in row] for row in rows())


def import_file(content: bytes, actor: str) -> Imported:
    """Blocks every number and address that can be read. Importing it twice does no harm."""
    try:
        sheet = sheets.read_file(content, looks_like_a_contact)
    except BadSheet as error:
        raise Invalid(("file", str(error))) from None
    reader = _Reader(Table(sheet.rows, _names_contacts))
    found, added = reader.entries, 0
    for start in range(0, len(found), AT_A_TIME):
        added += len(blocking.add_all(found[start : start + AT_A_TIME], actor))
    with transaction():
        audit.record(actor, "blocks.imported", "service", after={"added": added})
    return Imported(added, len(found) - added, sheet.hidden_rows, reader.left_out)


def _names_contacts(key: str) -> bool:
    return any(it.fullmatch(key) for it in (SURELY_NUMBERS, PERHAPS_NUMBERS, _PERHAPS_ADDRESSES))


class _Reader:
    def __init__(self, table: Table) -> None:
        if not table.rows:
            raise Invalid(("file", "It holds no mobile numbers or e-mail addresses."))
        if len(table.rows) > MOST_ROWS:
            raise Invalid(("file", f"It may have {MOST_ROWS:,} rows at most. Split it."))
        self._table, self._countries = table, organisations.countries()
        self._columns = self._contact_columns()
        self.entries: list[Entry] = []
        self.left_out: list[LeftOut] = []
        for row in table.above:
            self.left_out += [
                LeftOut(row.number, cell, "It stands above the headings.")
                for column, cell in enumerate(row.cells)
                if self._is_contact(row, column)
            ]
        for row in table.rows:
            self._read(row)

    def _contact_columns(self) -> list[int]:
        """Judge columns by their cells as well as their headings: `Address` may be a postal one."""
        table = self._table
        keys = dict(enumerate(table.keys))
        holding = [
            column
            for column in range(max((row.width for row in table.rows), default=0))
            if keys.get(column) not in _NOT_CONTACTS
            and any(self._is_contact(row, column) for row in table.rows)
        ]
        named = [
            column
            for column, key in keys.items()
            if SURELY_NUMBERS.fullmatch(key) or (_names_contacts(key) and column in holding)
        ]
        if not named and len(holding) == 1:
            return holding
        if doubtful := [column for column in holding if column not in named]:
            sentence = (
                f"Column {table.label_of(doubtful[0])} holds numbers or addresses, and no heading"
                " says so. Head it “Phone” or “Email” to block them, or remove it."
            )
            raise Invalid(("file", sentence))
        named = named or [column for column, key in keys.items() if _names_contacts(key)]
        if not named:
            raise Invalid(("file", "No column holds mobile numbers or e-mail addresses."))
        return named

    def _is_contact(self, row: Row, column: int) -> bool:
        if not looks_like_a_contact(row.cell(column)) or self._table.overflows(row):
            return False
        try:
            return bool(entries.recipient_of(row.cell(column), self._countries))
        except Invalid:
            return False

    def _read(self, row: Row) -> None:
        cells = [row.cell(column) for column in self._columns if row.cell(column)]
        if self._table.overflows(row):
            self.left_out.append(LeftOut(row.number, ", ".join(cells), OVERFLOW))
            return
        if not cells:
            self.left_out.append(LeftOut(row.number, "", "It has no number or address."))
        for cell in cells:
            try:
                self.entries.append(self._entry(cell, row))
            except Invalid as error:
                self.left_out.append(LeftOut(row.number, cell, error.problems[0][1]))
            except NotFound:
                self.left_out.append(LeftOut(row.number, cell, "There is no such organisation."))

    def _entry(self, cell: str, row: Row) -> Entry:
        said = dict(zip(self._table.keys, row.cells, strict=False))
        channel, address = entries.recipient_of(cell, self._countries)
        cause: Cause = _one_of("cause", said.get("cause") or "by_hand", get_args(Cause))
        owner = said.get("organisation")
        if (cause in get_args(OptOutCause)) != bool(owner):
            raise Invalid(("cause", "An opt-out names an organisation, and nothing else may."))
        note = next((fit_to_keep(said[key]) for key in _NOTES if said.get(key)), None)
        if not owner:
            if channel == "sms" and cause != "by_hand":
                raise Invalid(("cause", "A number can only be blocked by_hand."))
            if {said.get(key, "").lower() for key in ("channel", "stops")} & _ONLY_OF_OPT_OUTS:
                raise Invalid(("organisation", _STOPS_EVERYTHING))
            return Entry(channel, address, cause, None, note)
        stops: Stops = "announcement"  # all that can be stopped of e-mail
        if channel == "sms":
            channel = _one_of("channel", said.get("channel") or "sms", ("sms", "whatsapp"))
            stops = _one_of("stops", said.get("stops") or "all", get_args(Stops))
        source: Source = "product" if cause == "by_product" else "import"
        owner_id = organisations.find(owner).id
        return Entry(channel, address, cause, owner_id, note, stops=stops, source=source)


def _one_of(column: str, typed: str, choices: Sequence[ChoiceT]) -> ChoiceT:
    for choice in choices:
        if choice == typed.lower().replace(" ", "_"):
            return choice
    raise Invalid((column, f"The {column} must be one of: {', '.join(choices)}."))
