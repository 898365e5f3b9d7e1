"""The Service's chain of mailers."""

from collections.abc import Sequence

from nuntius.dispatch import accounts
from nuntius.dispatch.accounts import ProviderAccount
from nuntius.errors import NotFound
from nuntius.mail.routes import CHANNEL


def in_order() -> Sequence[ProviderAccount]:
    return accounts.of_service(CHANNEL)


def named(name: str) -> ProviderAccount | None:
    return accounts.named(CHANNEL, name)


def find(name: str) -> ProviderAccount:
    if mailer := named(name):
        return mailer
    raise NotFound(f"There is no mailer {name}.")
