"""The last month at a glance, and how far a new install has come."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any

from sqlalchemy import select

from nuntius.database import run
from nuntius.dispatch.accounts import ProviderAccount
from nuntius.identity import twins
from nuntius.identity.organisations import Organisation, Subscription
from nuntius.identity.products import Product
from nuntius.reporting import email_log, text_counts
from nuntius.reporting.scope import Scope, today
from nuntius.sms import providers
from nuntius.sms.senders.sender_names import SenderName
from nuntius.sms.usage import Usage

DAYS = 30

Days = dict[date, Counter[str]]


@dataclass(frozen=True)
class FirstSteps:
    provider: bool
    sender_name: bool
    product: bool
    client: str | None  # the first one's public ID
    subscription: bool
    text: bool


class Activity:
    def __init__(self) -> None:
        scope = Scope.of_last(DAYS)
        self.first_day = scope.first_day
        self.counts = text_counts.within(scope)
        self.texts = _every_day({})
        for count in self.counts:
            if count.day in self.texts:  # midnight may just have passed
                self.texts[count.day][count.outcome] += count.texts
        self.emails = _every_day(email_log.by_day(scope))
        self.text_totals = sum(self.texts.values(), Counter[str]())
        logs = providers.names_of_logs()
        self.real_texts = text_counts.by_outcome(
            count for count in self.counts if count.provider not in logs
        )
        self.email_totals = sum(self.emails.values(), Counter[str]())


def _every_day(days: Days) -> Days:
    return {today() - timedelta(days=back): Counter[str]() for back in range(DAYS)} | days


def first_steps() -> FirstSteps:
    clients = select(Organisation.public_id).where(twins.is_live(Organisation.id))
    evidence: Sequence[Any] = run(
        select(
            select(ProviderAccount)
            .filter_by(channel=providers.CHANNEL, disconnected_at=None)
            .exists(),
            select(SenderName).filter_by(state="registered").exists(),
            select(Product).exists(),
            clients.order_by(Organisation.id).limit(1).scalar_subquery(),
            select(Subscription).exists(),
            select(Usage).where(twins.is_live(Usage.organisation_id)).exists(),
        )
    ).one()
    return FirstSteps(*evidence)
