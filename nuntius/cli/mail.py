"""Mailers, blocks and members."""

import click

COMMANDS: list[click.Command] = []
