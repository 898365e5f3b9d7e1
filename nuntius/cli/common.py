"""What the commands share: the app, options, and output for people or programs."""

import functools
import getpass
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO, TypeGuard

import click
from pydantic_core import to_json

from nuntius.cli import opening
from nuntius.database import migrating
from nuntius.errors import Invalid
from nuntius.fields import whole_number
from nuntius.identity import organisations
from nuntius.identity.organisations import Organisation
from nuntius.providers.sms import contract

Record = Mapping[str, object]
Answer = Record | Sequence[Record] | str

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


class WholeNumber(click.ParamType[int]):
    """Read as the console reads it, so 1,000 will do."""

    name = "integer"

    def __init__(self, within: click.ParamType[int] = click.INT) -> None:
        self._within = within

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> int:
        try:
            return self._within.convert(whole_number(str(value)), param, ctx)
        except ValueError as error:
            self.fail(str(error), param, ctx)


def in_app(command: Callable[..., Answer], *, may_install: bool = False) -> Callable[..., None]:
    """Run a command on the database, and print what it returns: as JSON with `--json`."""

    @json_option
    @functools.wraps(command)
    def run(as_json: bool, **arguments: object) -> None:
        with opening.load_app(may_install=may_install).app_context():
            if may_install and migrating.stored_revision() is None:
                opening.install_or_upgrade()
            migrating.require_current()
            answer = command(**arguments)
        show(answer, as_json=as_json)

    return run


def as_a_first_step(command: Callable[..., Answer]) -> Callable[..., None]:
    """As `in_app`, for a command that the manual begins with. It makes an install if need be."""
    return in_app(command, may_install=True)


def show(answer: Answer, *, as_json: bool, err: bool = False) -> None:
    if as_json:
        click.echo(to_json({"done": answer} if isinstance(answer, str) else answer), err=err)
    else:
        click.echo(for_people(answer), err=err)


def for_people(answer: Answer) -> str:
    if isinstance(answer, str):
        return answer
    if isinstance(answer, Mapping):
        return _record_for_people(answer)
    if not answer:
        return "None."
    rows = [list(answer[0]), *([_cell(value) for value in record.values()] for record in answer)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def _record_for_people(record: Record) -> str:
    """A record or a table inside it is set out beside its name."""
    width, lines = max(map(len, record)), []
    for name, value in record.items():
        shown = for_people(value) if _holds_records(value) else _cell(value)
        lines.append(f"{name:{width}}  " + shown.replace("\n", "\n" + " " * (width + 2)))
    return "\n".join(lines)


def _holds_records(value: object) -> TypeGuard[Answer]:
    first = value[0] if isinstance(value, list) and value else value
    return isinstance(first, Mapping) and bool(first)


def _cell(value: object) -> str:
    if value is None:
        return "-"
    if isinstance(value, list):
        return ", ".join(map(_cell, value)) or "-"
    return printable(value if isinstance(value, str) else to_json(value).decode().strip('"'))


def printable(words: str) -> str:
    """What callers and providers wrote must not drive the terminal."""
    return "".join(each if each.isprintable() else repr(each)[1:-1] for each in words)


def fields(record: object, *names: str) -> dict[str, object]:
    return {name: getattr(record, name) for name in names}


def actor() -> str:
    try:
        return f"command:{getpass.getuser()}"
    except (KeyError, OSError):  # a container's user may have no name
        return f"command:{os.getuid()}"


def client_named(public_id: str | None) -> Organisation | None:
    return None if public_id is None else organisations.find(public_id)


def key_values(pairs: Sequence[str]) -> dict[str, str]:
    if not all("=" in pair for pair in pairs):
        raise Invalid(("--set", "Write it as KEY=VALUE."))
    return dict(pair.split("=", 1) for pair in pairs)


def ask_for(field: contract.Field) -> str:
    try:
        return str(click.prompt(field.name, hide_input=field.secret, err=True))
    except click.Abort:
        raise Invalid((field.name, f"Give it with --set {field.name}=VALUE.")) from None


@contextmanager
def csv_file(path: Path) -> Iterator[TextIO]:
    """Open a file for an export. Without the byte order mark, Excel does not read UTF-8."""
    try:
        with path.open("w", encoding="utf-8-sig", newline="") as file:
            yield file
    except OSError as error:
        raise Invalid(("file", f"It cannot be written: {error.strerror}.")) from None


def confirm(question: str, yes: bool) -> None:
    """Ask before something that cannot be undone. With nobody to answer, the command stops."""
    if not yes:
        click.confirm(question, abort=True, err=True)


FILE = click.Path(dir_okay=False, path_type=Path)
NUMBER = WholeNumber()
test_option = click.option(
    "--test", "is_test", is_flag=True, help="Test traffic, in place of live."
)
account_argument = click.argument("name")
yes_option = click.option("--yes", is_flag=True, help="Do not ask first.")
client_option = click.option("--client", metavar="ORG", help="For one organisation.")
count_option = click.option(
    "--count",
    type=WholeNumber(click.IntRange(1, 100_000)),
    default=50,
    help="How many to show, newest first.",
)
