"""`make drill`. Every server is started here, on loopback."""

import os
import time

import click

from tests.drill import fleet
from tests.drill.running import drill
from tests.support.servers import NotInstalled
from tests.support.service import keep_requests_out_of_the_output

INSTALLS = [
    ("PostgreSQL, Redis and three workers", True, 1, 4),
    ("Embedded", False, 0.2, 2),
]  # each with its share of the messages, and its rounds of faults


@click.command()
@click.option("--messages", type=click.IntRange(1000, 100_000), default=50_000, show_default=True)
@click.option("--seed", default=1, show_default=True, help="For the traffic and the faults' order.")
def main(messages, seed):
    for name in [name for name in os.environ if name.startswith("NUNTIUS_")]:
        del os.environ[name]
    keep_requests_out_of_the_output()
    try:
        kept = [_run(messages, seed, *install) for install in INSTALLS]
    except NotInstalled as missing:
        raise click.ClickException(str(missing)) from None
    raise SystemExit(0 if all(kept) else 1)


def _run(messages, seed, title, scaled_out, share, rounds):
    click.echo(f"\n{title}")
    began = time.monotonic()

    def say(sentence):
        click.echo(f"  {time.monotonic() - began:4.0f} s  {sentence}")

    with fleet.started(scaled_out) as running:
        verdict = drill(running, int(messages * share), rounds, seed, say)
        if verdict.broken_promises:
            say(running.errors_logged())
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
    return not verdict.broken_promises


main()
