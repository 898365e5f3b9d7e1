"""Requests that claim to come from SES or Resend. Only what is verified goes on to `reports`."""

from collections.abc import Mapping
from datetime import timedelta

from nuntius import rate_limits, settings
from nuntius.config import config
from nuntius.dispatch import credentials
from nuntius.errors import Forbidden, Unauthenticated
from nuntius.mail import mailers, reports
from nuntius.providers.contract import BadSignature
from nuntius.providers.mail import resend_reports, ses, sns
from nuntius.providers.mail.contract import Event


def receive_from_ses(body: bytes) -> None:
    """Raises NoAnswer if SNS cannot be reached. It is called before the database is touched."""
    oldest = timedelta(seconds=config().ses_max_age_seconds)
    try:
        envelope = sns.verified(body, config().ses_topics, oldest)
        if envelope.type == "SubscriptionConfirmation":
            sns.confirm_subscription(envelope)
    except BadSignature as error:
        raise Forbidden(str(error)) from None
    if envelope.type == "Notification":
        _take("ses", ses.read_event(envelope.id, envelope.message))
    else:
        _take("ses", Event(envelope.id, envelope.type))


def receive_from_resend(headers: Mapping[str, str], body: bytes) -> None:
    stored = [credentials.readable(each.sealed_settings) for each in mailers.in_order()]
    secrets = [each["webhook_secret"].strip() for each in stored if "webhook_secret" in each]
    try:
        event = resend_reports.read_event(headers, body, secrets)
    except BadSignature:
        raise Unauthenticated("The report's signature is missing or wrong.") from None
    _take("resend", event)


def _take(source: str, event: Event) -> None:
    rate_limits.spend("reports", settings.current().reports_per_minute)
    reports.apply(source, event)
