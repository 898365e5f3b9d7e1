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
from nuntius.database import run
from nuntius.outbox import set_aside, timed
from nuntius.outbox.tasks import Task

_COUNTERS = {
    "texts": "Texts that came to each state, by provider.",
    "emails": "E-mail recipients that came to each state, by mailer.",
    "requests": "HTTP requests, by route and status.",
}
_HISTOGRAMS = {
    "answer_seconds": "How long a provider or mailer took to answer.",
    "request_seconds": "How long an HTTP request took, by route.",
}


def exposition() -> bytes:
    metrics.save()
    return generate_latest(_Install())


class _Install(Collector):
    def collect(self) -> Iterator[Metric]:
        is_sending = timed.is_anything_sending()
        yield GaugeMetricFamily("nuntius_sending", "1 while a sender is alive.", is_sending)
        yield GaugeMetricFamily("nuntius_set_aside", "Work that raised.", set_aside.count())
        yield from _lanes()
        yield from map(_counter, _COUNTERS)
        yield from map(_histogram, _HISTOGRAMS)


def _lanes() -> Iterator[Metric]:
    waiting = GaugeMetricFamily("nuntius_waiting", "Work that is due.", labels=["lane"])
    age = GaugeMetricFamily(
        "nuntius_oldest_waiting_seconds", "How long the oldest has been due.", labels=["lane"]
    )
    now = clock.now()
    due = select(Task.lane, func.count(), func.min(Task.run_at)).where(Task.run_at <= now)
    for lane, rows, oldest in run(due.group_by(Task.lane)):
        waiting.add_metric([lane], rows)
        age.add_metric([lane], (now - oldest).total_seconds())
    yield from (waiting, age)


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
