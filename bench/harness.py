"""Fresh installs on disks that sync, and the shape of a result."""

import secrets
import tempfile
import time
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from tests.support import servers
from tests.support.product import created
from tests.support.service import Service, keep_requests_out_of_the_output
from tests.support.waiting import eventually

CODE_GAP = 0.087  # seconds


@dataclass(frozen=True)
class Figure:
    name: str
    value: float
    unit: str = ""
    at_least: float | None = None
    at_most: float | None = None
    note: str = ""
    rounds: tuple[float, ...] = ()  # what each round gave, if `value` is their median

    @classmethod
    def of_rounds(cls, name, rounds, unit, **others):
        rounds = tuple(rounds)
        return cls(name, median(rounds), unit, rounds=rounds, **others)

    @classmethod
    def ratio(cls, name, pairs, **others):
        """From each round's pair: our own figure, and the one that it is compared with."""
        return cls.of_rounds(name, (ours / other for ours, other in pairs), "x", **others)

    @property
    def is_missed(self):
        too_low = self.at_least is not None and self.value < self.at_least
        return too_low or (self.at_most is not None and self.value > self.at_most)

    @property
    def shown(self):
        return self._with_unit(_rounded(self.value))

    @property
    def spread(self):
        if len(self.rounds) < 2:
            return ""
        return f"({_rounded(min(self.rounds))} to {_rounded(max(self.rounds))})"

    @property
    def target(self):
        if self.at_least is not None:
            return self._with_unit(f"≥ {self.at_least:,g}")
        return "" if self.at_most is None else self._with_unit(f"≤ {self.at_most:,g}")

    def _with_unit(self, number):
        return number + {"": "", "x": "×", "/s": "/s"}.get(self.unit, f" {self.unit}")

    def __str__(self):
        verdict = self.target and f"{'MISSED' if self.is_missed else 'met'}: {self.target}"
        figures = f"{self.shown:>10} {self.spread:16} {verdict:18}"
        return f"  {self.name:60}{figures} {self.note}".rstrip()


def _rounded(number):
    return f"{number:,.2f}" if number < 10 and not isinstance(number, int) else f"{number:,.0f}"


class Installs:
    """Makes installs of one kind: embedded on SQLite, or on PostgreSQL with Redis."""

    def __init__(self, database):
        self.embedded = database == "sqlite"
        self._stack = ExitStack()

    def __enter__(self):
        keep_requests_out_of_the_output()
        if not self.embedded:
            self._postgresql = self._stack.enter_context(servers.PostgreSQL(durable=True))
            self._redis = self._stack.enter_context(servers.Redis())
        return self

    def __exit__(self, *_):
        self._stack.close()

    @contextmanager
    def empty_database(self):
        """Gives a folder and a database's address."""
        with tempfile.TemporaryDirectory(prefix="nuntius-bench-") as folder:
            if self.embedded:
                yield Path(folder), f"sqlite:///{folder}/bench.sqlite3"
                return
            name = f"bench_{secrets.token_hex(6)}"
            try:
                yield Path(folder), self._postgresql.create(name)
            finally:
                self._postgresql.drop(name)

    @contextmanager
    def service(self, proved=True):
        """Nothing is running yet. The books are proved afterwards, unless they are too large."""
        with self.empty_database() as (folder, url):
            redis = {} if self.embedded else {"redis_url": self._redis.url}
            service = Service(folder, database_url=url, **redis)
            try:
                service.attempt("db", "upgrade")
                yield service
            finally:
                service.close()
            if proved:
                service.run("verify")

    def start(self, service, workers=1):
        """`serve`, with workers beside it unless it is embedded. Gives the `serve` process."""
        server = service.serve()
        if not self.embedded:
            for _ in range(workers):
                service.spawn("worker")
            eventually(lambda: service.process_log.count("worker_started") == workers)
        return server


def paying_client(service, name="A school"):
    client = service.add_client(name)
    service.give_credit(client, 10_000_000)
    service.set("api.requests_per_minute", 10_000_000)
    return client


def post_codes(client, people, until=lambda: False, gap=CODE_GAP):
    """A code to each number in turn. Gives when each POST began, by its number."""
    posted = {}
    for to in people:
        time.sleep(gap)
        posted[to] = time.monotonic()
        created(client.try_code(to=to))
        if until():
            break
    return posted


def family_of(process):
    """Its ID and its children's."""
    children = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
    return [process.pid, *children]


def status_total(process, field):
    """Over a process and its children, for a field of Linux's /proc/PID/status."""
    return sum(
        int(line.split()[1])
        for pid in family_of(process)
        for line in Path(f"/proc/{pid}/status").read_text().splitlines()
        if line.startswith(f"{field}:")
    )


def memory(process, field):
    """In megabytes."""
    return status_total(process, field) / 1024


def seconds_for(action, rounds):
    """The median of that many runs."""

    def once():
        start = time.perf_counter()
        action()
        return time.perf_counter() - start

    return median(once() for _ in range(rounds))


def alternating(rounds, *sides):
    """Calls each side once a round. The order turns about, so no side always goes first."""
    measured = []
    for number in range(rounds):
        order = sides if number % 2 == 0 else reversed(sides)
        results = {side: side() for side in order}
        measured.append([results[side] for side in sides])
    return measured


def against(pairs, unit="a second"):
    """A ratio's note: the median of each side, with our own first."""
    ours, other = medians(pairs)
    return f"{_rounded(ours)} {unit} against {_rounded(other)}"


def medians(rounds):
    """One for each side, from rounds that each measured every side."""
    return [median(side) for side in zip(*rounds, strict=True)]


def percentile(values, share):
    return sorted(values)[min(len(values) - 1, int(len(values) * share))]
