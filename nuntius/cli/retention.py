"""Deleting old records, and erasing a person."""

import sys
from collections.abc import Mapping, Sequence

import click

from nuntius.cli.common import Answer, actor, in_app, show
from nuntius.database import release_connection
from nuntius.errors import Conflict
from nuntius.retention import erasing, purging, traces
from nuntius.retention.traces import Traces


@click.command()
@in_app
def purge() -> Answer:
    """Delete records that are past their days. Money and totals stay."""
    return purging.purge()


@click.command()
@click.argument("address_or_number")
@click.option("--list", "just_list", is_flag=True, help="List who is there, and erase nothing.")
@click.option("--only", multiple=True, metavar="KEY", help="One of those listed. Repeat for more.")
@click.option("--everyone", is_flag=True, help="All who share it.")
@in_app
def erase(address_or_number: str, just_list: bool, only: tuple[str, ...], everyone: bool) -> Answer:
    """Empty a person's details and the words sent to them. It cannot be undone.

    At a terminal it asks first. If several people share the address or number, it lists them
    and erases nothing.
    """
    if only and everyone:
        raise click.UsageError("Give either --only or --everyone.")
    address = erasing.address_of(address_or_number)
    found = traces.at(address)
    labels = erasing.labels_of(found)
    if just_list:
        return _listed(found, labels)
    if not (only or everyone):
        _make_sure(address, found, labels)
    return erasing.erase(address, actor(), only or list(labels))


def _make_sure(address: str, found: Sequence[Traces], labels: Mapping[str, str]) -> None:
    """A script cannot be asked, so it goes ahead only when there is nobody to choose between."""
    people = sum(each.owner is not None for each in found)
    if people > 1 or sys.stdin.isatty():
        show(_listed(found, labels), as_json=False, err=True)
    if people > 1:
        raise Conflict(
            f"{people} people share {address}, so nothing was erased."
            " Choose with --only KEY, or give --everyone."
        )
    if sys.stdin.isatty():
        release_connection()  # the answer may be long in coming
        click.confirm(f"Erase all of this at {address}? It cannot be undone.", abort=True, err=True)


def _listed(found: Sequence[Traces], labels: Mapping[str, str]) -> Answer:
    return [{"key": each.key, "who": labels[each.key], **each.counts} for each in found]
