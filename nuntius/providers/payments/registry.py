"""The drivers by name, in the order that a buyer is offered them."""

from nuntius.providers.payments.contract import PaymentDriver
from nuntius.providers.payments.manual import Manual
from nuntius.providers.payments.paystack import Paystack
from nuntius.providers.payments.pretend import Pretend

DRIVERS: dict[str, type[PaymentDriver]] = {
    "paystack": Paystack,
    "pretend": Pretend,
    "manual": Manual,
}
