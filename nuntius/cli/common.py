"""What the commands share: the app, errors as sentences, and output for people or programs."""

import functools
import getpass
import os
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import click
from flask import Flask
from flask.cli import ScriptInfo
from pydantic import ValidationError
from pydantic_core import to_json
from sqlalchemy import inspect

from nuntius.app import create_app
from nuntius.config import Config
from nuntius.database import OUTAGES, db, migrating
from nuntius.errors import Invalid, NotFound, Refusal
from nuntius.identity import organisations
from nuntius.identity.organisations import Organisation
from nuntius.providers.sms import contract

Record = Mapping[str, object]
Answer = Record | Sequence[Record] | str


class _Main(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if any("\ud800" <= character <= "\udfff" for each in args for character in each):
            raise click.UsageError("An argument is not valid UTF-8.")
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except Refusal as error:
            raise click.ClickException(str(error)) from None
        except OUTAGES as error:
            cause = str(getattr(error, "orig", error)).partition("\n")[0]
            raise click.ClickException(f"The database did not answer: {cause}") from None


@click.group(cls=_Main)
@click.version_option(package_name="nuntius")
@click.pass_context
def main(context: click.Context) -> None:
    """Nuntius: sent at most once, never silently lost, and paid for exactly once."""
    context.obj = context.obj or ScriptInfo(create_app=make_app, load_dotenv_defaults=False)


def read_config() -> Config:
    try:
        return Config()
    except ValidationError as error:
        found = Invalid.from_pydantic(error, whole="").problems
        raise Invalid(*((f"NUNTIUS_{name.upper()}", said) for name, said in found)) from None


def make_app() -> Flask:
    try:
        return create_app(read_config())
    except OSError as error:
        raise Invalid(("NUNTIUS_DATA_DIR", f"It cannot be used: {error.strerror}.")) from None


def in_app(command: Callable[..., Answer], *, may_set_up: bool = True) -> Callable[..., None]:
    """Run a command on the database, and print what it returns: as JSON with `--json`."""

    @click.option("--json", "as_json", is_flag=True, help="Print JSON.")
    @functools.wraps(command)
    def run(as_json: bool, **arguments: object) -> None:
        with click.get_current_context().ensure_object(ScriptInfo).load_app().app_context():
            if not may_set_up and not inspect(db.engine).has_table("alembic_version"):
                raise NotFound(
                    f"{db.engine.url.database} holds no Nuntius data."
                    " Check NUNTIUS_DATA_DIR and NUNTIUS_DATABASE_URL."
                )
            migrating.require_current()
            answer = command(**arguments)
        if as_json:
            click.echo(to_json({"done": answer} if isinstance(answer, str) else answer))
        else:
            click.echo(_for_people(answer))

    return run


def on_existing_data(command: Callable[..., Answer]) -> Callable[..., None]:
    """As `in_app`, for a command whose success on a new, empty database would mislead."""
    return in_app(command, may_set_up=False)


def _for_people(answer: Answer) -> str:
    if isinstance(answer, str):
        return answer
    if isinstance(answer, Mapping):
        width = max(map(len, answer))
        return "\n".join(f"{name:{width}}  {_cell(value)}" for name, value in answer.items())
    if not answer:
        return "None."
    rows = [list(answer[0]), *([_cell(value) for value in record.values()] for record in answer)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def _cell(value: object) -> str:
    if value is None:
        return "-"
    if isinstance(value, list):
        return ", ".join(map(_cell, value)) or "-"
    shown = value if isinstance(value, str) else to_json(value).decode().strip('"')
    # What callers and providers wrote must not drive the terminal.
    return "".join(each if each.isprintable() else repr(each)[1:-1] for each in shown)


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


client_option = click.option("--client", metavar="ORG", help="For one organisation.")
count_option = click.option(
    "--count", type=click.IntRange(1, 100_000), default=50, help="How many to show, newest first."
)
