"""Whether accounts have the sender names that they need to take others' place."""

from collections.abc import Iterable, Sequence

from sqlalchemy import select

from nuntius.database import db, run
from nuntius.dispatch.accounts import ProviderAccount
from nuntius.errors import Conflict
from nuntius.identity.organisations import Organisation
from nuntius.outbox.lines import Line
from nuntius.sms import providers
from nuntius.sms.destinations.rerouting import Waiting
from nuntius.sms.destinations.routes import Routes
from nuntius.sms.senders.sender_names import Names, SenderName

_MOST_CLIENTS_NAMED = 5

Accounts = Sequence[ProviderAccount]


def name_lacking(accounts: Accounts, replaced: Accounts = ()) -> str | None:
    """Which sender name is missing, if `accounts` were to send in place of `replaced`."""
    owners = _with_a_name_at(accounts)
    if not owners:
        return "a sender name"
    if None in _with_a_name_at(replaced) - owners:
        return "the company’s sender name"
    return None


def require_names(accounts: Accounts, replaced: Accounts = ()) -> None:
    if lacking := name_lacking(accounts, replaced):
        raise _refusal(accounts, lacking)


def require_names_for(waiting: Iterable[Waiting], old: Routes, new: Routes) -> None:
    """A change of route must not fail texts that are waiting, and could go as things are."""
    moves = {
        (old.line_for(line, number, country), new.line_for(line, number, country))
        for _, line, number, country in waiting
    }
    names = Names({line.organisation_id for line, _ in moves})
    by_id = {account.id: account for account in providers.connected().values()}

    def can_go(line: Line, routes: Routes) -> bool:
        route = (by_id[id_] for id_ in routes.followed_by(line) if id_ in by_id)
        return any(names.for_line(account.name, line) for account in route)

    failing = [
        after
        for before, after in moves
        if new.followed_by(after) and can_go(before, old) and not can_go(after, new)
    ]
    if failing:
        ids = {line.organisation_id for line in failing}
        clients = sorted(db.session.get_one(Organisation, id_).name for id_ in ids)
        others = " and others" if clients[_MOST_CLIENTS_NAMED:] else ""
        named = ", ".join(clients[:_MOST_CLIENTS_NAMED])
        lacking = f"a sender name for {named}{others}, whose texts are waiting"
        raise _refusal(providers.with_ids(new.followed_by(min(failing))), lacking)


def _refusal(accounts: Accounts, lacking: str) -> Conflict:
    lacks, has = ("lack", "they have") if accounts[1:] else ("lacks", "it has")
    return Conflict(
        f"{' and '.join(account.title for account in accounts)} {lacks} {lacking},"
        f" so texts would fail. Record what {has} registered first."
    )


def resume_if_named(name: str) -> None:
    """Call it in the transaction that records what a provider said of a name."""
    connected = providers.connected()
    account, logs = connected.get(name), [it for it in connected.values() if not it.is_real]
    if account and account.awaits_sender_name and not name_lacking([account], logs):
        account.paused = account.awaits_sender_name = False


def _with_a_name_at(accounts: Accounts) -> set[int | None]:
    """The IDs of clients with a name registered at these accounts. None stands for the company."""
    registered = select(SenderName.organisation_id).filter_by(state="registered")
    at_them = SenderName.provider.in_([account.name for account in accounts])
    return set(run(registered.where(at_them)).scalars())
