"""Each command imports a different part of Nuntius, so nothing may depend on what came before.

The suite's own processes have imported everything, so these tests read the source and the models.
"""

import ast
import graphlib
import sys
from importlib.util import resolve_name

import pytest

from nuntius.database import Base
from tests.support.source import source_files


@pytest.fixture(scope="module")
def modules():
    return {name: ast.parse(path.read_text()) for name, path in source_files().items()}


def imported_by(name, modules):
    """Those of ours that it imports at its top, and so not in a function or only for mypy."""
    found = set()
    package = name if source_files()[name].stem == "__init__" else name.rpartition(".")[0]
    for node in modules[name].body:
        if isinstance(node, ast.ImportFrom):
            source = resolve_name("." * node.level + (node.module or ""), package)
            named = (f"{source}.{each.name}" for each in node.names)
            found |= {each if each in modules else source for each in named}
        elif isinstance(node, ast.Import):
            found |= {each.name for each in node.names}
    return found & modules.keys()


def test_no_modules_import_each_other_in_a_circle(modules):
    """A circle works or fails according to which of its modules is imported first."""
    graphlib.TopologicalSorter({name: imported_by(name, modules) for name in modules}).prepare()


def test_a_model_imports_every_model_that_it_refers_to():
    """A table that is only named may be missing. A column that refers to it then has no type."""
    models = {mapper.local_table: mapper.class_ for mapper in Base.registry.mappers}
    not_imported = set()
    for table, model in models.items():
        referred_to = {models[key.column.table] for key in table.foreign_keys}
        referred_to |= {each.mapper.class_ for each in model.__mapper__.relationships}
        homes = [sys.modules[each.__module__] for each in model.__mro__]
        not_imported |= {
            (model.__name__, other.__name__)
            for other in referred_to
            if not any(getattr(home, other.__name__, None) is other for home in homes)
        }

    assert len(models) > 50
    assert not_imported == set()


def test_a_listener_is_declared_beside_the_model_that_it_listens_to(modules):
    """Anywhere else, a command could change the model without having imported the listener."""
    is_beside = {
        (name, target): any(getattr(each, "name", None) == target for each in tree.body)
        for name, tree in modules.items()
        for node in tree.body
        for call in [*getattr(node, "decorator_list", ()), getattr(node, "value", None)]
        if isinstance(call, ast.Call) and ast.unparse(call.func).endswith(("listens_for", "listen"))
        for target in [ast.unparse(call.args[0])]
    }

    assert is_beside[("nuntius.notifications.people", "Person")]
    assert all(is_beside.values()), is_beside
