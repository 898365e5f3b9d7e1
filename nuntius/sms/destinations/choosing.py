"""Which of its route's accounts a text may go by just now."""

from collections.abc import Sequence
from datetime import timedelta

from nuntius import clock
from nuntius.dispatch.accounts import ProviderAccount
from nuntius.outbox.lines import URGENT, Line
from nuntius.sms import providers
from nuntius.sms.destinations import routes
from nuntius.sms.senders import reply_numbers
from nuntius.sms.senders.sender_names import Names

KEEPS_ITS_NAME_FOR = timedelta(minutes=5)


def accounts_for(lines: Sequence[Line]) -> dict[Line, list[ProviderAccount]]:
    """In order of preference."""
    found = on_routes(lines)
    if with_a_choice := [line for line in lines if _has_a_choice(line, found[line])]:
        names = Names({line.organisation_id for line in with_a_choice})
        found |= {line: _open_to(line, found[line], names) for line in with_a_choice}
    return found


def on_routes(lines: Sequence[Line]) -> dict[Line, list[ProviderAccount]]:
    current = routes.current()
    connected = {it.id: it for it in providers.as_they_stand().values() if it.is_connected}

    def account_ids(line: Line) -> Sequence[int]:
        if not line.number_id:
            return current.followed_by(line)
        number = reply_numbers.current().sending(line.number_id)
        return [number.account_id] if number else []

    return {line: [connected[it] for it in account_ids(line) if it in connected] for line in lines}


def sender_for(line: Line) -> str | None:
    """What a phone would show if a text left now. None means that it would fail."""
    route, names = accounts_for([line])[line], Names([line.organisation_id])
    is_held = any(account.paused for account in route[:1])
    well_first = route if is_held else sorted(route, key=lambda it: bool(it.resting_since))
    return next(filter(None, (names.for_line(it.name, line) for it in well_first)), None)


def _has_a_choice(line: Line, route: Sequence[ProviderAccount]) -> bool:
    """Sender names are read only if there is a choice, since this runs for every accepted text."""
    return len(route) > 1 and bool(not route[0].paused or line.refused_by or line.passed_over)


def _open_to(line: Line, route: list[ProviderAccount], names: Names) -> list[ProviderAccount]:
    named = [account for account in route if names.for_line(account.name, line)]
    in_play = [account for account in named if not account.paused]
    if route[0].paused or not named:  # the first account then holds the texts, or fails them
        in_play.insert(0, route[0])
    open_to: list[ProviderAccount] = []
    waits_for = None  # the client's own name, at an account that may soon take the text
    for account in in_play or named[:1]:
        own = names.own(account.name, line.organisation_id)
        if waits_for in (None, own):
            open_to.append(account)
            if own and _is_worth_waiting_for(account, line):
                waits_for = own
    return open_to


def _is_worth_waiting_for(account: ProviderAccount, line: Line) -> bool:
    if line.priority == URGENT or line.has_waited or account.id in line.refused_by:
        return False
    return not account.resting_since or clock.now() < account.resting_since + KEEPS_ITS_NAME_FOR
