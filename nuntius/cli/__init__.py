"""The `nuntius` command. Each one needs no server running, and takes effect in one that is."""

from nuntius.cli import (
    accounts,
    blocks,
    countries,
    credit,
    held,
    mail,
    margin,
    members,
    migrations,
    notifications,
    payments,
    prices,
    providers,
    reminders,
    replies,
    routes,
    running,
    set_aside,
    settings,
    staff,
    texts,
    trials,
    upkeep,
    webhooks,
)
from nuntius.cli.common import main
from nuntius.cli.demo import command as demo

for module in (
    accounts,
    blocks,
    countries,
    credit,
    demo,
    held,
    mail,
    margin,
    members,
    migrations,
    notifications,
    payments,
    prices,
    providers,
    reminders,
    replies,
    routes,
    running,
    set_aside,
    settings,
    staff,
    texts,
    trials,
    upkeep,
    webhooks,
):
    for command in module.COMMANDS:
        main.add_command(command)

__all__ = ["main"]
