"""An organisation's e-mail by month, over all its products."""

from collections import Counter
from datetime import date

from sqlalchemy import select

from nuntius import clock
from nuntius.accounts.organisations import Organisation
from nuntius.database import run
from nuntius.mail.usage import EmailUsage


def recipients_reached(organisation: Organisation, since: date) -> Counter[str]:
    query = select(EmailUsage.day, EmailUsage.recipients).where(
        EmailUsage.organisation_id == organisation.id, EmailUsage.day >= since
    )
    months: Counter[str] = Counter()
    for day, recipients in run(query):
        months[clock.month_of(day)] += recipients
    return months
