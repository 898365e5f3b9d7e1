"""The `nuntius` command. Each one needs no server running, and takes effect in one that is.

Nothing heavier than Click is imported until a command has been chosen.
"""

from typing import Any

import click

from nuntius.cli.contents import CONTENTS
from nuntius.cli.lazy import LazyCommands


class _Main(click.Group):
    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        listed = [click.Command(name, help=entry.summary) for name, entry in CONTENTS.items()]
        click.Group(commands=listed).format_commands(ctx, formatter)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if any("\ud800" <= character <= "\udfff" for each in args for character in each):
            raise click.UsageError("An argument is not valid UTF-8.")
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except click.ClickException:
            raise
        except Exception as error:
            if sentence := _sentence_for(error):
                raise click.ClickException(sentence) from None
            raise


def _sentence_for(error: Exception) -> str | None:
    """None for an error that is a bug, whose traceback is wanted."""
    from nuntius.database import OUTAGES, engine
    from nuntius.errors import Refusal

    if isinstance(error, OUTAGES):
        return f"The database did not answer: {engine.cause_of(error)}"
    if engine.lacks_privilege(error):
        cause = engine.cause_of(error)
        return f"PostgreSQL refused: {cause}. Connect as the role that owns the database."
    return str(error) if isinstance(error, Refusal) else None


@click.group(cls=_Main, commands=LazyCommands({name: it.place for name, it in CONTENTS.items()}))
@click.version_option(package_name="nuntius")
def main() -> None:
    """Nuntius: sent at most once, never silently lost, and paid for exactly once."""
