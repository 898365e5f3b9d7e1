"""The `nuntius` command. Each one needs no server running, and takes effect in one that is."""

from flask_migrate.cli import db

from nuntius.cli import (
    accounts,
    credit,
    demo,
    mail,
    members,
    notifications,
    payments,
    providers,
    reminders,
    running,
    settings,
    staff,
    texts,
    upkeep,
    webhooks,
)
from nuntius.cli.common import main

for module in (
    running,
    upkeep,
    demo,
    staff,
    accounts,
    settings,
    providers,
    texts,
    credit,
    mail,
    notifications,
    reminders,
    webhooks,
):
    for command in module.COMMANDS:
        main.add_command(command)
for command in (*members.COMMANDS, *payments.COMMANDS, db):
    main.add_command(command)

__all__ = ["main"]
