"""The drivers by name, in the order that a buyer is offered them."""

from nuntius.providers.payments.contract import PaymentDriver
from nuntius.providers.registry import Registry

DRIVERS: Registry[PaymentDriver] = Registry(
    "gateway",
    "nuntius.payment_drivers",
    {
        "paystack": "payments.paystack:Paystack",
        "pretend": "payments.pretend:Pretend",
        "manual": "payments.manual:Manual",
    },
)
