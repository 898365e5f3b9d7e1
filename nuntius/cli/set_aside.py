"""Work that raised an error, and was set aside so that the rest could go."""

import click

from nuntius.cli.common import Answer, actor, count_option, fields, in_app, test_option
from nuntius.outbox import set_aside

group = click.Group("set-aside", help="Work that raised an error, and was set aside.")


@group.command("list")
@count_option
@test_option
@in_app
def list_rows(count: int, is_test: bool) -> Answer:
    """Show what is set aside, oldest first."""
    shown = ("id", "lane", "subject", "set_aside_at", "last_error", "correlation_id")
    return [fields(row, *shown) for row in set_aside.oldest(count, of_tests=is_test)]


@group.command("retry")
@click.argument("row", type=click.IntRange(1, 2**63 - 1), required=False)
@in_app
def retry(row: int | None) -> Answer:
    """Put one row back, or all of them. What may have been sent is never sent again."""
    retried = set_aside.retry(actor(), row)
    if row and not retried:
        raise click.ClickException(f"Row {row} is not set aside.")
    return {"retried": retried}
