"""Marks that choose a test's databases, in place of those that its `database` fixture gives."""

import pytest

on_sqlite = pytest.mark.parametrize("database", ["sqlite"])
on_postgresql = pytest.mark.parametrize("database", ["postgresql"])
on_both_databases = pytest.mark.parametrize("database", ["sqlite", "postgresql"])
