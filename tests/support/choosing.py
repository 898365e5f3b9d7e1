"""Which tests run on PostgreSQL as well as on SQLite.

With `--all-databases`, every test that takes the `database` fixture does. Without it, only those
about what the two do differently: SQL, locks, races, migrations, restores and worker processes.
"""

ABOUT_THE_DATABASE = (
    "tests/database/",
    "tests/deployment/",
    "tests/isolation/test_workers.py",
    "tests/operations/test_restoring.py",
    "tests/operations/test_upgrading",
    "tests/outbox/",
    "tests/sms/test_group_commit.py",
)
# A test anywhere else is about races or workers if its own code uses one of these.
CONCURRENT = {"together", "at_once", "spawn_sender", "Thread", "ThreadPoolExecutor"}


def repeats_on_postgresql(tests):
    """Those that only repeat a run on SQLite, so leaving them out still runs every test once."""
    chosen = {test.nodeid for test in tests}
    return [
        test
        for test in tests
        if _database_of(test) == "postgresql"
        and _same_on_sqlite(test) in chosen
        and not _is_about_the_database(test)
    ]


def _database_of(test):
    return test.callspec.params.get("database") if hasattr(test, "callspec") else None


def _same_on_sqlite(test):
    name, _, parameters = test.nodeid.partition("[")
    return f"{name}[{parameters.replace('postgresql', 'sqlite')}"


def _is_about_the_database(test):
    names_used = test.function.__code__.co_names
    return test.nodeid.startswith(ABOUT_THE_DATABASE) or not CONCURRENT.isdisjoint(names_used)
