"""Taking sender names to the providers that have an API for them, and entering each decision.

Only names that staff have submitted are followed. A provider approves a name for the whole
account, so a client who asked for another's name would otherwise be given it unseen.
"""

from typing import NamedTuple

from nuntius.database import release_connection
from nuntius.dispatch.accounts import ProviderAccount
from nuntius.logs import log
from nuntius.providers import deadline
from nuntius.providers.sms.contract import NameStatus, NamingDriver, NoAnswer
from nuntius.providers.sms.registry import DRIVERS
from nuntius.sms import providers
from nuntius.sms.senders import sender_requests

ACTOR = "nuntius"
LONGEST_ROUND = 60.0  # seconds for all of one account's names, so a hung one cannot stall the check


class _Waiting(NamedTuple):
    record_id: int
    name: str
    purpose: str


def accounts() -> list[str]:
    """The names of those whose sender names are followed."""
    return [
        name
        for name, account in providers.connected().items()
        if account.driver in DRIVERS and issubclass(DRIVERS[account.driver], NamingDriver)
    ]


def follow_all() -> None:
    for name in accounts():
        try:
            _follow(providers.as_they_stand()[name])
        except Exception:  # one account's fault must not stop the rest of the check
            log.exception("sender_names_unread", provider=name)


def _follow(account: ProviderAccount) -> None:
    waiting = [
        _Waiting(it.id, it.name, _purpose(it.organisation.name if it.organisation else None))
        for it in sender_requests.submitted_to(account.name)
    ]
    if not waiting:
        return
    driver = providers.load_driver(account)
    assert isinstance(driver, NamingDriver)
    release_connection()  # no connection waits on a provider
    with deadline.within(LONGEST_ROUND):
        heard = {each.record_id: _ask(driver, account, each) for each in waiting}
    for record_id, status in heard.items():
        if status and status.decision:
            reason = f"The provider says “{status.word}”." if status.decision == "refused" else None
            sender_requests.enter_if_submitted(record_id, status.decision, ACTOR, reason)


def _ask(driver: NamingDriver, account: ProviderAccount, waiting: _Waiting) -> NameStatus | None:
    try:
        if (status := driver.name_status(waiting.name)) is None:
            driver.request_name(waiting.name, waiting.purpose)
    except NoAnswer as error:
        log.warning("sender_name_unread", provider=account.name, cause=str(error))
        return None
    return status


def _purpose(client: str | None) -> str:
    return f"Notices, reminders and sign-in codes from {client or 'the account holder'}"
