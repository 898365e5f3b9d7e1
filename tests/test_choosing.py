"""The default run leaves out repeats on PostgreSQL, and never a test's only run."""

from pathlib import Path
from types import SimpleNamespace

from tests.support.choosing import ABOUT_THE_DATABASE, repeats_on_postgresql
from tests.support.waiting import together

BOTH = ("sqlite", "postgresql")


def runs_of(name, databases=BOTH, function=lambda: None):
    return [
        SimpleNamespace(
            nodeid=f"{name}[{database}-1]",
            callspec=SimpleNamespace(params={"database": database}),
            function=function,
        )
        for database in databases
    ]


def test_only_a_repeat_that_is_not_about_the_database_is_left_out():
    tests = [
        *runs_of("tests/sms/test_a.py::test_ordinary"),
        *runs_of("tests/sms/test_a.py::test_on_one_database", ["postgresql"]),
        *runs_of("tests/sms/test_a.py::test_a_race", function=lambda: together()),
        *runs_of("tests/outbox/test_b.py::test_a_crash"),
    ]

    left_out = [test.nodeid for test in repeats_on_postgresql(tests)]

    assert left_out == ["tests/sms/test_a.py::test_ordinary[postgresql-1]"]


def test_no_listed_path_has_been_renamed():
    root = Path(__file__).parent.parent

    assert [path for path in ABOUT_THE_DATABASE if not any(root.glob(f"{path}*"))] == []
