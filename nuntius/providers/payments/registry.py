"""The drivers by name, in the order that a buyer is offered them."""

from nuntius.providers.payments.contract import PaymentDriver
from nuntius.providers.payments.manual import Manual
from nuntius.providers.payments.paystack import Paystack
from nuntius.providers.payments.pretend import Pretend
from nuntius.providers.registry import Registry

DRIVERS: Registry[PaymentDriver] = Registry(
    "gateway",
    "nuntius.payment_drivers",
    {"paystack": Paystack, "pretend": Pretend, "manual": Manual},
)
