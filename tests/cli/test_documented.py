"""docs/settings.md lists every variable, setting, command and flag, and no other."""

import re
from pathlib import Path

import click

from nuntius.cli import main
from nuntius.config import Config
from nuntius.settings import Settings

MANUAL = (Path(__file__).parents[2] / "docs/settings.md").read_text()


def rows_under(heading):
    """What each table row quotes, in its first cell and in its second."""
    section = MANUAL.split(f"\n## {heading}\n")[1].split("\n## ")[0]
    rows = re.findall(r"^\| (`(?!nuntius ).*?)\|(.*?)\|", section, re.MULTILINE)
    return [[re.findall("`(.*?)`", cell) for cell in row] for row in rows]


def names_under(heading):
    return {name for names, _ in rows_under(heading) for name in names}


def commands_in(group, prefix=""):
    for name, command in group.commands.items():
        if not isinstance(command, click.Group):
            given = {flag for each in command.params for flag in each.opts + each.secondary_opts}
            yield prefix + name, {flag for flag in given if flag.startswith("--")} - {"--json"}
        elif name != "db":
            yield from commands_in(command, f"{name} ")


def test_variables():
    declared = {f"NUNTIUS_{name.upper()}" for name in Config.model_fields}
    assert names_under("The environment") == declared


def test_settings():
    assert names_under("Settings") == {each.alias for each in Settings.model_fields.values()}


def test_commands_and_their_flags():
    listed = {
        re.sub(r" [A-Z\[].*", "", usage): set(flags)
        for usages, flags in rows_under("Commands")
        for usage in usages
    }
    assert listed == dict(commands_in(main))
