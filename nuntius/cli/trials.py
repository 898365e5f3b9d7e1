"""`provider try`: one real text through one account, followed step by step."""

import time

import click

from nuntius import logs
from nuntius.cli.common import Answer, WholeNumber, account_argument, actor, in_app, printable, show
from nuntius.database import db, release_connection
from nuntius.sms.trials import following, records, starting
from nuntius.sms.trials.records import Trial

_BETWEEN_LOOKS = 0.2  # seconds
_INDENT = " " * len("skipped  ")


class _Printer:
    """Prints each step once, as it ends. With `--json` it leaves the output to the record."""

    def __init__(self, as_json: bool) -> None:
        self._as_json = as_json
        self._printed = 0

    def catch_up(self, trial: Trial) -> None:
        for step in trial.steps[self._printed :]:
            self._printed += 1
            self._say(f"{step.result:{len(_INDENT)}}{step.title}: {step.detail}")
            if step.fix:
                self._say(f"{_INDENT}Fix: {step.fix}")
        release_connection()

    def _say(self, line: str) -> None:
        click.echo(printable(line), err=self._as_json)


@click.command("try")
@account_argument
@click.argument("number")
@click.option(
    "--wait",
    type=WholeNumber(click.IntRange(0, starting.LONGEST_WAIT)),
    default=starting.USUAL_WAIT,
    show_default=True,
    metavar="SECONDS",
    help="How long to wait for the callback and the outcome.",
)
@in_app
@logs.without_routine()
def try_provider(name: str, number: str, wait: int) -> Answer:
    """Send one real text through this account, at the Service's cost, and follow it."""
    as_json = click.get_current_context().params["as_json"]
    printer = _Printer(as_json)
    trial = starting.start(name, number, wait, actor(), printer.catch_up)
    trial = _followed(trial, printer)
    verdict = f"The trial of {trial.account} {'passed' if trial.passed else 'failed'}."
    answer = records.for_a_maintainer(trial) if as_json else verdict
    if not trial.passed:
        show(answer, as_json=as_json)
        raise click.exceptions.Exit(1)
    return answer


def _followed(trial: Trial, printer: _Printer) -> Trial:
    public_id = trial.public_id
    try:
        printer.catch_up(trial)
        while True:
            printer.catch_up(trial := following.advance(public_id))
            if trial.finished_at:
                return trial
            time.sleep(_BETWEEN_LOOKS)
    except KeyboardInterrupt:
        db.session.remove()  # a statement that was interrupted leaves its connection unusable
        following.stop_waiting(public_id)
        raise
