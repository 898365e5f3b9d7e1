"""Which way an e-mail leaves: an own account, else the chain, else the development catcher."""

from collections.abc import Collection, Sequence
from datetime import UTC, datetime, timedelta

from nuntius.config import config
from nuntius.dispatch import accounts, quotas
from nuntius.dispatch.accounts import OwnAccounts, ProviderAccount
from nuntius.dispatch.channel import Stop
from nuntius.identity import twins
from nuntius.identity.products import NO_PRODUCT

LANE = CHANNEL = "mail"
LONGEST_WAIT = timedelta(days=1)
NONE_CONNECTED = Stop("no_mailer", "No mailer is connected, so no e-mail can be sent.")
FEW_CONNECTIONS = 2  # an ordinary mailbox's server allows very few

CATCHER = ProviderAccount(
    id=-1,
    channel=CHANNEL,
    name="local catcher",
    driver="smtp",
    settings_changed_at=datetime.fromtimestamp(0, UTC),
    in_flight=FEW_CONNECTIONS,
    group_size=1,
)


class Routes:
    """The accounts as they stand, for some organisations' mail."""

    def __init__(self, organisation_ids: Collection[int]) -> None:
        self._own = OwnAccounts(CHANNEL, organisation_ids)
        chain = in_use(accounts.shared_snapshots(CHANNEL))
        self._chain = sorted(chain, key=lambda mailer: quotas.left(mailer) == 0)
        if not chain and config().env == "development":
            self._chain = [CATCHER]

    def of(self, organisation_id: int, product_id: int) -> Sequence[ProviderAccount]:
        """An organisation of 0 is Nuntius itself. An own account never falls back on the chain."""
        own = self._own.of(organisation_id, product_id)
        return [own] if own else self._chain


def in_use(mailers: Sequence[ProviderAccount]) -> Sequence[ProviderAccount]:
    """The real mailers, if there are any. Failing over to `log` would silently lose e-mail."""
    return [mailer for mailer in mailers if mailer.is_real] or mailers


def can_send(organisation_id: int | None = None, product_id: int | None = None) -> bool:
    """Whether any account would carry an organisation's mail."""
    if twins.is_twin(organisation_id):  # the pretend account is always there
        return True
    organisation_id = organisation_id or 0
    return bool(Routes([organisation_id]).of(organisation_id, product_id or NO_PRODUCT))


def own_address(organisation_id: int, product_id: int | None) -> str | None:
    """The address that the organisation's own SMTP account sends from, if it has one.

    A test key's twin uses its live organisation's account.
    """
    owners = {organisation_id, twins.live_organisation(organisation_id)}
    own = OwnAccounts(CHANNEL, owners)
    found = (own.of(owner, product_id or NO_PRODUCT) for owner in sorted(owners))
    return next((account.from_address for account in found if account), None)
