"""Runs the benchmarks named, or all of them. Every server is started here, on loopback."""

import os
import platform
import time
import traceback
from contextlib import ExitStack
from pathlib import Path

import click

from bench import (
    accepting,
    accounts,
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
    publishing,
    recipients,
    reminders,
    routes,
    side,
    smpp,
    startup,
    stored,
    throughput,
    twins,
)
from bench.compare import compare
from bench.harness import Installs
from tests.support.servers import NotInstalled

DATABASES = {"sqlite": "SQLite", "postgresql": "PostgreSQL"}
BENCHMARKS = {
    each.__name__: each
    for each in (
        accepting.accepting,
        *(startup.startup, startup.idle),
        *(throughput.throughput, accounts.accounts),
        *(bulk.pace, bulk.codes),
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
@click.option("--database", "databases", multiple=True, type=click.Choice(list(DATABASES)))
@click.option("--quick", is_flag=True, help="Smaller sizes and fewer rounds than the names say.")
@click.option(
    "--against",
    type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path),
    help="Another checkout, to compare with in alternating rounds.",
)
@click.option("--minutes", default=20.0, show_default=True, help="For the whole of a comparison.")
@click.option("--publish", is_flag=True, help="Write the results into docs/figures.md.")
def main(names, databases, quick, against, minutes, publish):
    if publish and (databases or quick or against):
        raise click.UsageError("Published figures are taken at full size, on both databases.")
    for name in [name for name in os.environ if name.startswith("NUNTIUS_")]:
        del os.environ[name]
    click.echo(f"Python {platform.python_version()}, {os.cpu_count()} cores, {platform.machine()}")
    if quick:
        click.echo("Sizes are reduced, whatever a figure's name says.")
        side.override(side.QUICK)
    databases = databases or DATABASES
    if against:
        _compare(names, databases, against, minutes, quick)
    elif failed := _measure_all(names or BENCHMARKS, databases, publish):
        raise click.ClickException(f"These did not finish: {', '.join(failed)}.")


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


def _measure_all(names, databases, publish):
    """Gives the names of those that failed. One failure need not waste a long run."""
    failed = []
    with ExitStack() as stack:
        installs = _start(stack, databases)
        for name in names:
            try:
                figures = {title: _measure(name, title, it) for title, it in installs.items()}
            except NotInstalled as missing:
                click.echo(f"  Skipped. {missing}")
            except Exception:
                traceback.print_exc()
                failed.append(name)
            else:
                if publish:
                    publishing.publish(name, publishing.table_of_figures(name, figures))
    return failed


def _start(stack, databases):
    installs = {}
    for database in databases:
        try:
            installs[DATABASES[database]] = stack.enter_context(Installs(database))
        except NotInstalled as missing:
            click.echo(f"{DATABASES[database]} is skipped. {missing}")
    return installs


def _measure(name, title, installs):
    click.echo(f"\n{name}, on {title}")
    began, figures = time.monotonic(), []
    for figure in BENCHMARKS[name](installs):
        click.echo(figure)
        figures.append(figure)
    click.echo(f"  It took {time.monotonic() - began:.0f} s.")
    return figures


main()
