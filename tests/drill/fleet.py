"""One install with real processes, and the outside world that it sends to."""

import json
import os
import tempfile
import time
from collections import Counter
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path

from tests.drill.neighbours import Neighbours
from tests.drill.release import ReleasedService
from tests.drill.smpp import SmppAccount
from tests.drill.staff import Staff
from tests.drill.testers import Testers
from tests.isolation.providers import Twilio
from tests.standins.smtp import SmtpServer
from tests.support import mail, servers
from tests.support.service import Service
from tests.support.waiting import eventually

CREDIT = 1_000_000
WORKERS = 3
ACCOUNTS = ("one", "two", "three")


@contextmanager
def started(kind, scaled_out, **options):
    with ExitStack() as stack:
        fleet = kind(stack, scaled_out, **options)
        try:
            yield fleet
        except Exception as error:
            error.add_note(fleet.errors_logged())
            raise


class Fleet:
    """The install and its organisations. Each kind of fleet connects its providers, and starts."""

    smpp = neighbours = testers = None

    def __init__(self, stack, scaled_out, release=None):
        """With `release`, the folder of an earlier version, it begins on that version's code."""
        self.scaled_out, config = scaled_out, {}
        if scaled_out:
            self.postgresql = stack.enter_context(servers.PostgreSQL(durable=True))
            self.redis = stack.enter_context(servers.Redis())
            config = {"database_url": self.postgresql.create("drill"), "redis_url": self.redis.url}
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="nuntius-drill-")))
        make_service = partial(ReleasedService, release) if release else Service
        self.service = service = make_service(folder, **config)
        stack.callback(service.close)
        assert service.attempt("db", "upgrade").exit_code == 0
        service.run("product", "add", "school", "--name", "School", "--domain", "school.example")
        self.payers = []  # every organisation that was given credit
        self.clients = [self.add_client(f"School {n}") for n in range(3)]
        service.set("notify.codes_per_hour", 1_000_000)

    def start(self):
        workers = WORKERS if self.scaled_out else 0
        self.workers = [self.service.spawn("worker") for _ in range(workers)]
        self.web = self.service.serve()

    def add_client(self, name):
        client = self.service.add_client(name, texts_a_month=100)
        self.service.give_credit(client, CREDIT)
        self.payers.append(client)
        return client

    def errors_logged(self):
        """The log goes with its folder, so this gives each kind of error in it, and how often."""
        entries = [line for line in self.service.process_log.splitlines() if "raised_at" in line]
        kinds = Counter(
            f"{each['event']}, {each['error']}: {' < '.join(each['raised_at'][:-7:-1])}"
            for each in map(json.loads, entries)
        )
        return "\n".join(["Logged:", *(f"{count:6} {kind}" for kind, count in kinds.items())])

    def requests(self):
        return sum(provider.requests for provider in self.providers.values())

    def wait_until_drained(self):
        """What has been set aside will not go, and the judge will find it still queued."""
        waiting = "SELECT 1 FROM outbox WHERE lane <> 'rerouting' AND set_aside_at IS NULL LIMIT 1"
        eventually(lambda: time.sleep(0.2) or not self.service.sql(waiting), patience=600)

    def take_the_last_receipts(self):
        self.smpp.deliver_the_last_receipts()
        self.wait_until_drained()


class TroubledFleet(Fleet):
    """It has accounts to fail over between, bad neighbours, test keys and busy staff."""

    def __init__(self, stack, scaled_out):
        super().__init__(stack, scaled_out)
        service = self.service
        self.providers = {name: stack.enter_context(Twilio(name)) for name in ACCOUNTS}
        self.mailers = [stack.enter_context(SmtpServer()) for _ in range(2)]
        for name, provider in self.providers.items():
            provider.delay = 0.05
            service.connect(provider, name=name, per_second=200)
            service.run("provider", "cost", name, "any", "--price", "0.03", "--currency", "GHS")
        for place, mailer in enumerate(self.mailers):
            mail.connect(service, mailer, f"mailer{place}")
        self.neighbours = Neighbours(self, stack)
        self.smpp = SmppAccount(self, stack)
        self.testers = Testers(self)
        self.staff = Staff(service, ACCOUNTS, self.clients, for_clients_only=[self.smpp.name])
        self.start()

    def busiest_provider(self):
        """The others stay well meanwhile, so that texts can move to them."""
        before = {provider: provider.requests for provider in self.providers.values()}
        time.sleep(0.3)
        return max(
            before, key=lambda provider: (provider.requests - before[provider], before[provider])
        )

    def busiest_worker(self):
        """The one most likely to hold a lease."""
        before = {worker: _processor_time(worker) for worker in self.workers}
        time.sleep(0.3)
        return max(self.workers, key=lambda worker: _processor_time(worker) - before[worker])

    def bound_worker(self):
        """The one that has the link to the SMSC, if any does."""
        table = map(str.split, Path("/proc/net/tcp").read_text().splitlines())
        port = f":{self.smpp.smsc.port:04X}"
        links = {f"socket:[{row[9]}]" for row in table if row[2].endswith(port)}
        return next((it for it in self.workers if links.intersection(_open_files(it))), None)

    def largest_worker(self):
        """In megabytes."""
        pages = max(int(_stat(worker)[21]) for worker in self.workers)
        return pages * os.sysconf("SC_PAGE_SIZE") / 2**20


def _processor_time(process):
    return sum(map(int, _stat(process)[11:13]))


def _open_files(process):
    for descriptor in Path(f"/proc/{process.pid}/fd").iterdir():
        with suppress(FileNotFoundError):  # it was closed meanwhile
            yield str(descriptor.readlink())


def _stat(process):
    return Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()
