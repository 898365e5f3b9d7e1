"""Proving the books, backing up, and changing the key."""

from pathlib import Path

import click

from nuntius.cli.common import FILE, Answer, in_app
from nuntius.errors import Conflict
from nuntius.operations import backups, resealing, verify


@click.command("verify")
@in_app
def run_verify() -> Answer:
    """Prove the books from the rows. Names what is off, and then exits 1."""
    if faults := list(verify.faults()):
        raise Conflict("\n".join(["The books are off.", *faults]))
    return "The books hold."


@click.command()
@click.argument("file", type=FILE)
@in_app
def backup(file: Path) -> Answer:
    """Copy the SQLite database to a new file. Nuntius may be running."""
    backups.back_up(file)
    return f"Backed up to {file}. It is of no use without the secret key: keep that too."


@click.command()
@in_app
def reseal() -> Answer:
    """Put every stored secret under NUNTIUS_SECRET_KEY, after changing it."""
    return resealing.reseal()
