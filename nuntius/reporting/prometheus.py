"""The whole install's figures, in Prometheus's format."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import accumulate

from prometheus_client import Metric, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector
from prometheus_client.utils import floatToGoString
from sqlalchemy import func, select

from nuntius import clock, metrics
from nuntius.database import db, run
from nuntius.dispatch import quotas
from nuntius.dispatch.accounts import ProviderAccount
from nuntius.identity import twins
from nuntius.identity.organisations import Organisation
from nuntius.identity.products import Product
from nuntius.outbox import set_aside, timed
from nuntius.outbox.tasks import IS_LIVE, Task
from nuntius.reporting import account_health

_COUNTERS = {
    "texts": "Texts that came to each state, by provider.",
    "emails": "E-mail recipients that came to each state, by mailer.",
    "requests": "HTTP requests, by route and status.",
}
_HISTOGRAMS = {
    "answer_seconds": "How long a provider or mailer took to answer.",
    "request_seconds": "How long an HTTP request took, by route.",
}
_IN_USE = (
    select(ProviderAccount, Organisation.public_id, Product.code)
    .outerjoin(Organisation, Organisation.id == ProviderAccount.organisation_id)
    .outerjoin(Product, Product.id == ProviderAccount.product_id)
    .where(ProviderAccount.disconnected_at.is_(None))
    .where(ProviderAccount.organisation_id.is_(None) | ProviderAccount.position.is_not(None))
    .where(twins.is_live(ProviderAccount.organisation_id))
    .order_by(ProviderAccount.id)
)


def exposition() -> bytes:
    metrics.save()
    return generate_latest(_Install())


class _Install(Collector):
    def collect(self) -> Iterator[Metric]:
        is_sending = timed.is_anything_sending()
        yield GaugeMetricFamily("nuntius_sending", "1 while a sender is alive.", is_sending)
        yield GaugeMetricFamily("nuntius_set_aside", "Work that raised.", set_aside.count())
        yield from _lanes()
        yield from _accounts()
        yield from map(_counter, _COUNTERS)
        yield from map(_histogram, _HISTOGRAMS)


def _lanes() -> Iterator[Metric]:
    waiting = GaugeMetricFamily("nuntius_waiting", "Work that is due.", labels=["lane"])
    age = GaugeMetricFamily(
        "nuntius_oldest_waiting_seconds", "How long the oldest has been due.", labels=["lane"]
    )
    now = clock.now()
    due = select(Task.lane, func.count(), func.min(Task.run_at)).where(Task.run_at <= now)
    for lane, rows, oldest in run(due.where(IS_LIVE).group_by(Task.lane)):
        waiting.add_metric([lane], rows)
        age.add_metric([lane], (now - oldest).total_seconds())
    yield from (waiting, age)


def _accounts() -> Iterator[Metric]:
    """Accounts' figures as last stored. A scrape asks no provider."""
    health = GaugeMetricFamily(
        "nuntius_account_health",
        "1, with the state that each account is in.",
        labels=["channel", "account", "organisation", "product", "state"],
    )
    balance = GaugeMetricFamily(
        "nuntius_account_balance",
        "What a provider last said was left, or what is left of a mailer's monthly quota.",
        labels=["channel", "account", "unit"],
    )
    age = GaugeMetricFamily(
        "nuntius_account_balance_age_seconds",
        "How long ago the provider said so.",
        labels=["channel", "account"],
    )
    for account, organisation, product in db.session.execute(_IN_USE):
        named, state = [account.channel, account.name], account_health.of(account).label.lower()
        health.add_metric([*named, organisation or "", product or "", state], 1)
        if account.balance is not None and account.balance_at:
            balance.add_metric([*named, account.balance_unit or ""], float(account.balance))
            age.add_metric(named, (clock.now() - account.balance_at).total_seconds())
        elif account.is_shared and (left := quotas.left(account)) is not None:
            balance.add_metric([*named, "emails"], left)
    yield from (health, balance, age)


def _counter(name: str) -> Metric:
    metric = Metric(f"nuntius_{name}", _COUNTERS[name], "counter")
    for labels, total in metrics.saved(name):
        metric.add_sample(f"{metric.name}_total", labels, total)
    return metric


def _histogram(name: str) -> Metric:
    metric = Metric(f"nuntius_{name}", _HISTOGRAMS[name], "histogram")
    series: defaultdict[metrics.Labels, Counter[str]] = defaultdict(Counter)
    for labels, total in metrics.saved(name):
        bucket = labels.pop("le")
        series[tuple(labels.items())][bucket] = total
    for pairs, counts in series.items():
        labels = dict(pairs)
        within = list(accumulate(counts[str(most)] for most in metrics.BUCKETS))
        for most, total in zip(metrics.BUCKETS, within, strict=True):
            bound = {"le": floatToGoString(most)}  # type: ignore[no-untyped-call]
            metric.add_sample(f"{metric.name}_bucket", labels | bound, total)
        metric.add_sample(f"{metric.name}_count", labels, within[-1])
        metric.add_sample(f"{metric.name}_sum", labels, counts[metrics.MICROSECONDS] / 1e6)
    return metric
