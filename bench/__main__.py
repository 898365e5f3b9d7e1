"""Runs the benchmarks named, or all of them. Every server is started here, on loopback."""

import os
import platform

import click

from bench import accepting, billing, bulk, mail, notifications, pages, reminders, stored
from bench.harness import Installs
from tests.support.servers import NotInstalled

DATABASES = ["sqlite", "postgresql"]
BENCHMARKS = {
    each.__name__: each
    for each in (
        *(accepting.accepting, accepting.idle),
        *(bulk.throughput, bulk.pace, bulk.codes, bulk.largest),
        mail.email,
        *(notifications.notification, notifications.inbox),
        pages.pages,
        billing.statement,
        *(reminders.due, reminders.reminders),
        stored.stored,
    )
}


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(list(BENCHMARKS)))
@click.option("--database", "databases", multiple=True, type=click.Choice(DATABASES))
def main(names, databases):
    for name in [name for name in os.environ if name.startswith("NUNTIUS_")]:
        del os.environ[name]
    click.echo(f"Python {platform.python_version()}, {os.cpu_count()} cores, {platform.machine()}")
    for database in databases or DATABASES:
        click.echo(f"\n{database}")
        try:
            with Installs(database) as installs:
                for name in names or BENCHMARKS:
                    _run(name, installs)
        except NotInstalled as missing:
            click.echo(f"  Skipped. {missing}")


def _run(name, installs):
    click.echo(f" {name}")
    try:
        for figure in BENCHMARKS[name](installs):
            click.echo(figure)
    except NotInstalled as missing:
        click.echo(f"  Skipped. {missing}")


main()
