"""Tables of running sums, such as usage by day."""

from collections.abc import Mapping
from typing import Any

from sqlalchemy import bindparam, inspect

from nuntius.database.prepared import Prepared, bindparams, upsert
from nuntius.database.schema import Base


class Sums:
    """Adds to a table in which every column outside the primary key is a sum."""

    def __init__(self, model: type[Base]) -> None:
        columns = inspect(model).columns
        summed = [column for column in columns if not column.primary_key]
        self._key = [column.name for column in columns if column.primary_key]
        self._zeros = {column.name: 0 for column in summed}
        self._add = Prepared(
            upsert(model)
            .values(bindparams(*columns.keys()))
            .on_conflict_do_update(
                index_elements=self._key, set_={it.name: it + bindparam(it.name) for it in summed}
            )
        )

    def add(self, amounts: Mapping[Any, Mapping[str, int]]) -> None:
        """By primary key, and then by column. Rows are locked in the order of their keys."""
        for key in sorted(amounts):
            if any(amounts[key].values()):
                row = dict(zip(self._key, key, strict=True))
                self._add.run({**row, **self._zeros, **amounts[key]})
