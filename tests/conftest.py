"""A test that takes `service` can run embedded on SQLite, or on PostgreSQL with Redis.

`--all-databases` runs it on both. `support/choosing.py` says which tests do so without it.
"""

import gc
import os
import shutil
import tempfile
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
import time_machine
from flask import Flask
from jinja2 import FileSystemBytecodeCache

from tests.standins import AfricasTalking, Arkesel, Hubtel, MNotify, Receiver, Sailup, Smsc, Twilio
from tests.support import choosing, servers, shortcuts
from tests.support.browser import chromium
from tests.support.databases import Databases
from tests.support.forking import Forked
from tests.support.plug_ins import install  # noqa: F401  (a fixture)
from tests.support.service import Service

MEMORY = Path("/dev/shm")

for name in [name for name in os.environ if name.startswith("NUNTIUS_")]:
    del os.environ[name]  # a developer's own database must never be the one under test

gc.set_threshold(50_000)  # at the usual 700, collecting takes a tenth of the time


def pytest_addoption(parser):
    parser.addoption(
        "--all-databases",
        action="store_true",
        help="repeat the tests on PostgreSQL, and not only those about the database",
    )


@pytest.hookimpl(trylast=True)  # after `-k postgresql` has made its own choice
def pytest_collection_modifyitems(config, items):
    if not config.getoption("--all-databases"):
        repeats = set(choosing.repeats_on_postgresql(items))
        config.hook.pytest_deselected(items=list(repeats))
        items[:] = [each for each in items if each not in repeats]
    # The drill takes a minute. If it began late, the other processes would sit idle at the end.
    items.sort(key=lambda each: not each.nodeid.startswith("tests/drill/"))


@pytest.fixture(scope="session", autouse=True)
def _without_repeated_costs(tmp_path_factory):
    folder = tmp_path_factory.getbasetemp()
    templates = (folder.parent if "PYTEST_XDIST_WORKER" in os.environ else folder) / "templates"
    templates.mkdir(exist_ok=True)
    compiled = FileSystemBytecodeCache(templates)
    gc.freeze()  # or every collection walks all that the tests have imported
    with pytest.MonkeyPatch.context() as patch:
        shortcuts.take(patch.setattr)
        patch.setattr(Flask, "jinja_options", {"bytecode_cache": compiled})
        patch.setattr(Service, "start_process", Forked)
        yield
    gc.freeze()  # pytest ends with several collections of everything that is left


@pytest.fixture(scope="session")
def postgresql(tmp_path_factory):
    with servers.or_skip(servers.PostgreSQL) as server:
        _migrate(tmp_path_factory.mktemp("migrated"), database_url=server.create("migrated"))
        yield server


@pytest.fixture(scope="session")
def postgresql_databases(postgresql):
    return Databases(postgresql, like="migrated")


@pytest.fixture(scope="session")
def redis():
    with servers.or_skip(servers.Redis) as server:
        yield server


@pytest.fixture(scope="session")
def browser():
    with servers.or_skip(chromium) as browser:
        yield browser


@pytest.fixture(scope="session")
def migrated_sqlite(tmp_path_factory):
    return _migrate(tmp_path_factory.mktemp("migrated")) / "nuntius.sqlite3"


def _migrate(data_dir, **config):
    service = Service(data_dir, **config)
    assert service.attempt("db", "upgrade").exit_code == 0
    # Or every test that sends would begin with the daily purge. Its own tests run it by command.
    tomorrow = datetime.now(UTC) + timedelta(days=1)
    service.sql("INSERT INTO timed_runs VALUES ('purge', :at)", at=f"{tomorrow:%F %T.%f}")
    service.sql("DELETE FROM home")  # or each test's copy would count as a restored backup
    service.close()
    return data_dir


@contextmanager
def _data_dir():
    """In memory if there is room, since SQLite waits for the disk at every commit."""
    in_memory = MEMORY.is_dir() and shutil.disk_usage(MEMORY).free > 2**30
    with tempfile.TemporaryDirectory(prefix="nuntius-", dir=MEMORY if in_memory else None) as name:
        yield Path(name)
        for log in Path(name).glob("*.log"):
            print(log.read_text())  # pytest shows it if the test has failed


@pytest.fixture(params=["sqlite", "postgresql"])
def database(request):
    return request.param


@pytest.fixture
def make_service(database, request):
    with ExitStack() as stack:

        def make():
            data_dir, config = stack.enter_context(_data_dir()), {}
            if database == "sqlite":
                shutil.copy(request.getfixturevalue("migrated_sqlite"), data_dir)
            else:
                databases, redis = map(request.getfixturevalue, ["postgresql_databases", "redis"])
                url = stack.enter_context(databases.lend())
                config = {"database_url": url, "redis_url": redis.url}
                stack.callback(redis.reset)
            service = Service(data_dir, **config)
            stack.callback(service.close)
            return service

        yield make


@pytest.fixture
def service(make_service, request):
    """Nothing sends until a test says so. Whatever the test does, the books must hold after."""
    service = make_service()
    yield service
    service.stop()
    if not request.node.get_closest_marker("damages_the_books"):
        service.run("verify")
        assert service.unlisted_reasons() == set()


@pytest.fixture
def school(service):
    return service.add_client()


def _connected(service, standin):
    with standin:
        service.connect(standin)
        yield standin
        standin.release()
        service.stop_sending()


@pytest.fixture
def twilio(service):
    yield from _connected(service, Twilio())


@pytest.fixture
def sailup(service):
    yield from _connected(service, Sailup())


@pytest.fixture
def arkesel(service):
    yield from _connected(service, Arkesel())


@pytest.fixture
def africastalking(service):
    yield from _connected(service, AfricasTalking())


@pytest.fixture
def hubtel(service):
    yield from _connected(service, Hubtel())


@pytest.fixture
def mnotify(service):
    yield from _connected(service, MNotify())


@pytest.fixture
def make_smsc():
    """For a test that connects it in its own way, or gives it a certificate."""
    with ExitStack() as stack:
        yield lambda **options: stack.enter_context(servers.or_skip(lambda: Smsc(**options)))


@pytest.fixture
def smsc(service):
    yield from _connected(service, servers.or_skip(Smsc))


@pytest.fixture
def receiver():
    with Receiver() as receiver:
        yield receiver


@pytest.fixture
def later(request):
    """Move this process's clock on, as `later(minutes=5)`. It goes on ticking."""

    def move_on(**time):
        if "service" in request.fixturenames:
            # A turn that began before the test's last step must not end after the jump.
            service = request.getfixturevalue("service")
            for (lane,) in service.sql("SELECT lane FROM leases"):
                service.sql("UPDATE leases SET lane = lane WHERE lane = :lane", lane=lane)
        traveller.shift(timedelta(**time))

    with time_machine.travel(datetime.now(UTC), tick=True) as traveller:
        yield move_on


@pytest.fixture
def at(later):
    """Move the clock to a moment, such as "2027-06-01T22:00Z"."""

    def move_to(moment):
        wanted = datetime.fromisoformat(moment) if isinstance(moment, str) else moment
        later(seconds=(wanted - datetime.now(UTC)).total_seconds())

    return move_to


@pytest.fixture
def night(at, service):
    """An hour into quiet hours that end at 07:00 on 2 June 2027."""
    at("2027-06-01T22:00Z")
    service.set("notify.quiet_hours", "21:00-07:00")
