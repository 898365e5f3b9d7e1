"""The timed work that keeps the console quick and its staff told."""

from datetime import timedelta

from nuntius.outbox.timed import Timed
from nuntius.reporting import alerts, spending, text_counts
from nuntius.sms.bulk import uploads


def _keep_records() -> None:
    spending.note_balances()
    uploads.forget_old()


TIMED = [
    Timed("text_totals", timedelta(seconds=30), text_counts.add_those_settled),
    Timed("alerts", timedelta(minutes=1), alerts.send_new),
    Timed("console_records", timedelta(hours=1), _keep_records),
]
