"""Finding the install that a command is for. Only a command that says so may make a new one."""

from collections.abc import Iterator
from contextlib import contextmanager

import click
from flask import Flask
from flask.cli import ScriptInfo
from pydantic import ValidationError

from nuntius.config import Config, config
from nuntius.database import engine, migrating
from nuntius.errors import Invalid
from nuntius.operations.base_app import create_base_app


def read_config() -> Config:
    try:
        return Config()
    except ValidationError as error:
        found = Invalid.from_pydantic(error, whole="").problems
        raise Invalid(*((f"NUNTIUS_{name.upper()}", said) for name, said in found)) from None


def load_app(*, may_install: bool = False) -> Flask:
    if given := click.get_current_context().find_object(ScriptInfo):  # as Flask's tools pass one
        return given.load_app()
    wanted = read_config()
    with _using_the_data_folder():
        if not wanted.has_key:
            _make_key_if_new(wanted, may_install=may_install)
        return create_base_app(wanted)


def _make_key_if_new(wanted: Config, *, may_install: bool) -> None:
    with engine.alone(wanted.database()):
        if may_install and migrating.stored_revision() is None:
            wanted.make_key()
        elif wanted.database().get_backend_name() == "sqlite":
            migrating.require_install()  # in the wrong folder, that says more than a missing key


def install_or_upgrade(revision: str = "head") -> None:
    is_new = migrating.stored_revision() is None
    make_data_folder()
    migrating.upgrade(revision)
    if is_new:
        click.echo(f"Made a new install: {migrating.place()}", err=True)


def make_data_folder() -> None:
    with _using_the_data_folder():
        config().make_folder()


@contextmanager
def _using_the_data_folder() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise Invalid(("NUNTIUS_DATA_DIR", f"It cannot be used: {error.strerror}.")) from None
