"""Bank transfer or cash. There is nobody to ask, so staff say when the money has come."""

from typing import ClassVar

from nuntius.providers.contract import Field
from nuntius.providers.payments.contract import Account, Charge, Finding, Started


class Manual:
    fields: ClassVar[tuple[Field, ...]] = ()

    def __init__(self, account: Account) -> None:
        pass

    def start(self, charge: Charge) -> Started:
        return Started(checkout_url=None)

    def look_up(self, charge: Charge) -> Finding:
        return Finding(charge.reference, "pending")
