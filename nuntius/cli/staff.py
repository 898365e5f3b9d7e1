"""Console accounts."""

import click

COMMANDS: list[click.Command] = []
