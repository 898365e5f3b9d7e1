"""For the demo and development: every payment is paid at once, and no money moves."""

from typing import ClassVar

from nuntius.providers.contract import Field
from nuntius.providers.payments.contract import Account, Charge, Finding, Started


class Pretend:
    fields: ClassVar[tuple[Field, ...]] = ()

    def __init__(self, account: Account) -> None:
        pass

    def start(self, charge: Charge) -> Started:
        return Started(charge.return_url)

    def look_up(self, charge: Charge) -> Finding:
        return Finding(charge.reference, "paid", charge.amount, charge.currency)
