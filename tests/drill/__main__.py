"""`make drill`. Every server is started here, on loopback."""

import os
import tempfile
import time
from functools import partial
from pathlib import Path

import click

from bench.publishing import publish, table
from tests.drill import planned_stops, release, running
from tests.drill.fleet import TroubledFleet, started
from tests.drill.planned_stops import CalmFleet, restart, upgrade
from tests.support.servers import NotInstalled
from tests.support.service import keep_requests_out_of_the_output

INSTALLS = {True: "PostgreSQL, Redis and three workers", False: "embedded"}  # by `scaled_out`
SMALLER_SHARE = 0.2  # of the messages, for each run but the faults on PostgreSQL
STOPS = [upgrade, restart, restart]
HEADINGS = [
    *("Messages", "Faults or stops", "Arrived", "Failed and given back", "`unknown`"),
    "Duplicated, lost or otherwise wrong",
]


@click.command()
@click.option("--messages", type=click.IntRange(1000, 50_000), default=25_000, show_default=True)
@click.option("--rounds", type=click.IntRange(1, 10), default=2, help="Of every fault.")
@click.option("--seed", default=1, show_default=True, help="For the traffic and the faults' order.")
@click.option("--only", type=click.Choice(["faults", "stops"]), help="Run one half of the drill.")
@click.option("--publish", "is_published", is_flag=True, help="Put the table in docs/figures.md.")
def main(messages, rounds, seed, only, is_published):
    for name in [name for name in os.environ if name.startswith("NUNTIUS_")]:
        del os.environ[name]
    keep_requests_out_of_the_output()
    verdicts = {}
    try:
        if only != "faults":  # first, so that a clone without the release says so at once
            verdicts |= _with_planned_stops(messages, seed)
        if only != "stops":
            verdicts |= _with_faults(messages, rounds, seed)
    except NotInstalled as missing:
        raise click.ClickException(str(missing)) from None
    results = table("drill", HEADINGS, [_row(*each) for each in verdicts.items()])
    click.echo(f"\n{results}")
    if is_published:
        publish("drill", results)
    raise SystemExit(any(verdict.broken_promises for verdict in verdicts.values()))


def _with_planned_stops(messages, seed):
    drill = partial(planned_stops.drill, messages=int(messages * SMALLER_SHARE), steps=STOPS)
    with tempfile.TemporaryDirectory(prefix="nuntius-release-") as folder:
        released = release.unpack(Path(folder))
        for scaled_out, install in INSTALLS.items():
            fleet = started(CalmFleet, scaled_out, release=released)
            yield _run(f"An upgrade and two restarts, {install}", fleet, drill, seed)


def _with_faults(messages, rounds, seed):
    for scaled_out, install in INSTALLS.items():
        share = 1 if scaled_out else SMALLER_SHARE
        drill = partial(running.drill, messages=int(messages * share), rounds=rounds)
        yield _run(f"Faults, {install}", started(TroubledFleet, scaled_out), drill, seed)


def _run(title, starting, drill, seed):
    click.echo(f"\n{title}")
    began = time.monotonic()

    def say(sentence):
        click.echo(f"  {time.monotonic() - began:4.0f} s  {sentence}")

    with starting as fleet:
        verdict = drill(fleet, seed=seed, say=say)
        if verdict.broken_promises:
            say(fleet.errors_logged())
    for (kind, outcome), count in sorted(verdict.outcomes.items()):
        say(f"{count:,} {kind} {outcome}")
    say(", ".join(f"{texts:,} texts by {name}" for name, texts in verdict.carried.items()))
    say(f"By SMPP: {', '.join(f'{n:,} {state}' for state, n in sorted(verdict.by_smpp.items()))}")
    for sentence in verdict.broken_promises[:20]:
        say(sentence)
    say(
        f"BROKEN, {len(verdict.broken_promises):,} times."
        if verdict.broken_promises
        else "No duplicate, nothing lost, every failure refunded, and the books hold."
    )
    return title, verdict


def _row(title, verdict):
    outcomes = map(verdict.count, ["arrived", "failed", "unknown"])
    counts = [verdict.outcomes.total(), verdict.faults, *outcomes, len(verdict.broken_promises)]
    return [title, *(f"{count:,}" for count in counts)]


main()
