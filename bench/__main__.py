"""Runs the benchmarks named, or all of them. Every server is started here, on loopback."""

import os
import platform
from pathlib import Path

import click

from bench import (
    accepting,
    attachments,
    billing,
    bulk,
    client,
    isolation,
    largest,
    lists,
    mail,
    margin,
    notifications,
    pages,
    recipients,
    reminders,
    routes,
    side,
    smpp,
    stored,
    twins,
)
from bench.compare import compare
from bench.harness import Installs
from tests.support.servers import NotInstalled

DATABASES = ["sqlite", "postgresql"]
BENCHMARKS = {
    each.__name__: each
    for each in (
        *(accepting.accepting, accepting.idle),
        *(bulk.throughput, bulk.pace, bulk.codes),
        largest.largest,
        smpp.smpp,
        routes.routes,
        mail.email,
        attachments.attachments,
        *(notifications.notification, notifications.inbox),
        pages.pages,
        lists.lists,
        billing.statement,
        margin.margin,
        *(reminders.due, reminders.reminders),
        *(recipients.opt_outs, recipients.morning),
        stored.stored,
        isolation.isolation,
        twins.test_keys,
        client.client,
    )
}


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(list(BENCHMARKS)))
@click.option("--database", "databases", multiple=True, type=click.Choice(DATABASES))
@click.option("--quick", is_flag=True, help="Smaller sizes and fewer rounds than the names say.")
@click.option(
    "--against",
    type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path),
    help="Another checkout, to compare with in alternating rounds.",
)
@click.option("--minutes", default=20.0, show_default=True, help="For the whole of a comparison.")
def main(names, databases, quick, against, minutes):
    for name in [name for name in os.environ if name.startswith("NUNTIUS_")]:
        del os.environ[name]
    click.echo(f"Python {platform.python_version()}, {os.cpu_count()} cores, {platform.machine()}")
    if quick:
        click.echo("Sizes are reduced, whatever a figure's name says.")
        side.override(side.QUICK)
    databases = databases or DATABASES
    if against:
        _compare(names, databases, against, minutes, quick)
        return
    for database in databases:
        click.echo(f"\n{database}")
        try:
            with Installs(database) as installs:
                for name in names or BENCHMARKS:
                    _run(name, installs)
        except NotInstalled as missing:
            click.echo(f"  Skipped. {missing}")


def _compare(names, databases, other, minutes, quick):
    chosen = [BENCHMARKS[name] for name in names or BENCHMARKS]
    in_both = [it for it in chosen if (other / f"{it.__module__.replace('.', '/')}.py").exists()]
    if not in_both:
        raise click.ClickException(f"{other} has none of these benchmarks.")
    for database in databases:
        click.echo(f"\n{database}: here, in {other}, and the first over the second")
        seconds = 60 * minutes / len(databases)
        for comparison in compare(in_both, other, database, seconds, quick=quick):
            click.echo(comparison)


def _run(name, installs):
    click.echo(f" {name}")
    try:
        for figure in BENCHMARKS[name](installs):
            click.echo(figure)
    except NotInstalled as missing:
        click.echo(f"  Skipped. {missing}")


main()
