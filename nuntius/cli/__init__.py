"""The `nuntius` command. Each one needs no server running, and takes effect in one that is."""

from flask_migrate.cli import db

from nuntius.cli import (
    accounts,
    blocks,
    credit,
    mail,
    members,
    notifications,
    payments,
    providers,
    reminders,
    running,
    set_aside,
    settings,
    staff,
    texts,
    upkeep,
    webhooks,
)
from nuntius.cli.common import main
from nuntius.cli.demo import command as demo

for module in (
    accounts,
    blocks,
    credit,
    demo,
    mail,
    members,
    notifications,
    payments,
    providers,
    reminders,
    running,
    set_aside,
    settings,
    staff,
    texts,
    upkeep,
    webhooks,
):
    for command in module.COMMANDS:
        main.add_command(command)
main.add_command(db)

__all__ = ["main"]
