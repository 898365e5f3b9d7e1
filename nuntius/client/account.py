"""An organisation's balance, usage and sender name."""

from datetime import date
from typing import Literal

from .connection import Routes
from .records import OneOf, Record


class Allowance(Record):
    included: int
    used: int
    left: int


class Balance(Record):
    charged: bool
    allowance: Allowance
    credit: int


class DayOfTexts(Record):
    day: date
    company_paid: bool
    texts: int
    segments: int
    credits: int


class TextUsage(Record):
    month: str
    days: list[DayOfTexts]


class DayOfEmail(Record):
    day: date
    recipients: int


class EmailUsage(Record):
    month: str
    days: list[DayOfEmail]


class Sender(Record):
    name: str | None
    state: OneOf[Literal["none", "pending", "registered", "refused"]]
    sends_as: str | None


class Account(Routes):
    def balance(self) -> Balance:
        return Balance.model_validate(self._connection.get("notify/balance"))

    def set_balance(self, credit: int) -> Balance:
        """For a test key. From then on, this pretend credit pays for every text."""
        return Balance.model_validate(self._connection.put("notify/balance", credit=credit))

    def reset_balance(self) -> None:
        """For a test key. Go back to the opening pretend credit, and to the live terms."""
        self._connection.remove("notify/balance")

    def text_usage(self, month: str | None = None) -> TextUsage:
        """For a month such as `2027-01`, or this one."""
        return TextUsage.model_validate(self._connection.get("notify/usage", month=month))

    def email_usage(self, month: str | None = None) -> EmailUsage:
        return EmailUsage.model_validate(self._connection.get("notify/usage/email", month=month))

    def sender(self) -> Sender:
        return Sender.model_validate(self._connection.get("notify/sender"))

    def request_sender(self, name: str, *, idempotency_key: str | None = None) -> Sender:
        """Ask for the name that the organisation's texts come from."""
        asked = self._connection.send("notify/sender", {"name": name}, idempotency_key)
        return Sender.model_validate(asked)
