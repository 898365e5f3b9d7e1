"""The block list."""

from itertools import islice
from pathlib import Path
from typing import BinaryIO

import click

from nuntius.blocklist import blocking, entries, history, spreadsheets
from nuntius.cli.common import (
    Answer,
    Record,
    actor,
    client_named,
    client_option,
    count_option,
    csv_file,
    fields,
    in_app,
)
from nuntius.web.exports import every

block = click.Group("block", help="The addresses and numbers that are not written to.")


def _block_shown(record: entries.Block | history.HistoryLine, *more: str) -> Record:
    client = {"client": record.organisation and record.organisation.public_id}
    return fields(record, "address", "channel", "cause", "stops", *more, "detail", "email") | client


@block.command("add")
@click.argument("address")
@click.option("--note", help="Why it is blocked, for staff.")
@in_app
def add_block(address: str, note: str | None) -> Answer:
    """Stop everything to an address or a number, for every organisation."""
    return _block_shown(blocking.add_by_hand(address, note, actor()), "created_at")


@block.command("lift")
@click.argument("address")
@click.option("--reason", required=True, metavar="CODE", help="One from `reasons.block_lift`.")
@click.option("--note", help="Why it is lifted, for staff.")
@client_option
@in_app
def lift_block(address: str, reason: str, note: str | None, client: str | None) -> Answer:
    """Lift a block or, with --client, every opt-out from that client."""
    for public_id in [each.public_id for each in entries.find_for(address, client_named(client))]:
        blocking.lift(public_id, reason, note, actor())
    return "Lifted."


@block.command("list")
@click.argument("search", default="")
@count_option
@in_app
def list_blocks(search: str, count: int) -> Answer:
    """List blocks, or search them by any part of an address or number."""
    found = every(lambda cursor: entries.search(search, cursor))
    return [_block_shown(each, "created_at") for each in islice(found, count)]


@block.command("history")
@click.argument("search", default="")
@count_option
@in_app
def show_history(search: str, count: int) -> Answer:
    """Show who blocked and lifted what, and each soft bounce."""
    found = every(lambda cursor: history.search(search, cursor))
    return [_block_shown(each, "action", "actor", "reason", "at") for each in islice(found, count)]


@block.command("import")
@click.argument("file", type=click.File("rb"))
@in_app
def import_blocks(file: BinaryIO) -> Answer:
    """Block every number and address in a CSV or XLSX file. It fails if any is left out."""
    done = spreadsheets.import_file(file.read(), actor())
    if done.left_out:
        rows = (f"row {each.row}: {each.why}" for each in done.left_out)
        raise click.ClickException("\n".join((f"{done.summary} These were not blocked:", *rows)))
    hidden = {"hidden_rows": done.hidden_rows} if done.hidden_rows else {}
    return fields(done, "added", "already_there") | hidden


@block.command("export")
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@in_app
def export_blocks(file: Path) -> Answer:
    """Write the whole list to a CSV file."""
    with csv_file(file) as out:
        spreadsheets.export(out)
    return f"Wrote {file}."
