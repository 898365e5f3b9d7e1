"""docs/settings.md lists every variable, setting and command, and no other."""

import re
from pathlib import Path

import click

from nuntius.cli import main
from nuntius.config import Config
from nuntius.settings import Settings

MANUAL = (Path(__file__).parents[2] / "docs/settings.md").read_text()


def names_under(heading, column=1):
    """What a column of that section's table quotes."""
    section = MANUAL.split(f"\n## {heading}\n")[1].split("\n## ")[0]
    cells = [row.split("|")[column] for row in section.splitlines() if row.startswith("|")]
    return {name for cell in cells for name in re.findall("`(.*?)`", cell)}


def commands_in(group):
    for command in group.commands.values():
        yield command
        if isinstance(command, click.Group):
            yield from commands_in(command)


def test_variables():
    declared = {f"NUNTIUS_{name.upper()}" for name in Config.model_fields}
    assert names_under("The environment") == declared


def test_settings():
    assert names_under("Settings") == {each.alias for each in Settings.model_fields.values()}


def test_commands():
    assert names_under("Commands", column=2) == set(main.commands)


def test_every_command_has_the_help_that_the_page_promises():
    assert [command.name for command in commands_in(main) if not command.help] == []


def test_every_option_has_help_too():
    options = [(it.name, each) for it in commands_in(main) for each in it.params]
    silent = [
        (name, it.name) for name, it in options if isinstance(it, click.Option) and not it.help
    ]
    assert silent == []
