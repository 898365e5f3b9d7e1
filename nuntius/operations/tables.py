"""Every table, for the few commands that must miss none. Others import only the models they use."""

from importlib import import_module
from pkgutil import iter_modules, walk_packages

from sqlalchemy import Table

import nuntius
from nuntius.database import Base

_WITHOUT_MODELS = {
    *("cli", "app", "operations", "api", "billing", "console", "unsubscribe", "web"),
    *("providers", "content", "client"),
}


def import_every_model() -> None:
    for _, name, is_package in iter_modules(nuntius.__path__):
        if name not in _WITHOUT_MODELS:
            imported = import_module(f"nuntius.{name}")
            if is_package:
                for module in walk_packages(imported.__path__, f"nuntius.{name}."):
                    import_module(module.name)


def every_table() -> list[Table]:
    """Parents come first. The database's own list would not do, as it may hold others' tables."""
    import_every_model()
    return Base.metadata.sorted_tables
