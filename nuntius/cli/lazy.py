"""Commands that are imported only when they are asked for."""

from collections import UserDict
from pkgutil import resolve_name
from typing import Any

import click


class LazyCommands(UserDict[str, Any]):
    """A group's commands. Any may be given as "module:name", where the module is in `cli`."""

    def __getitem__(self, name: str) -> click.Command:
        given = self.data[name]
        command = resolve_name(f"nuntius.cli.{given}") if isinstance(given, str) else given
        assert isinstance(command, click.Command)
        return command
