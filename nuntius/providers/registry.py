"""Finds a driver by name: ours first, then those that other packages register."""

from collections.abc import Iterator, Mapping
from functools import cache
from importlib.metadata import entry_points
from pkgutil import resolve_name
from typing import Any, NamedTuple, TypeVar, cast

DriverT = TypeVar("DriverT")


class NoDriver(KeyError):
    """No such driver is installed, or it cannot be imported. The message says which."""

    def __str__(self) -> str:
        return str(self.args[0])  # a KeyError would put it in quotes


class Registry(Mapping[str, type[DriverT]]):
    """The drivers of one kind that can be used. Asking for any other raises NoDriver."""

    def __init__(self, kind: str, group: str, built_in: Mapping[str, str]) -> None:
        """Ours are given as "module:Class" within this package, and imported when first used."""
        self._kind = kind
        self._group = group
        self._built_in = built_in

    def __getitem__(self, name: str) -> type[DriverT]:
        if name in self._built_in:
            return _imported(self._built_in[name])
        if driver := plug_ins(self._group).loaded.get(name):
            return driver
        raise NoDriver(self.why_missing(name))

    def __iter__(self) -> Iterator[str]:
        return iter({**self._built_in, **plug_ins(self._group).loaded})

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def import_ours(self) -> None:
        for place in self._built_in.values():
            _imported(place)

    @property
    def added(self) -> list[str]:
        """The names of those from other packages."""
        return [name for name in self if name not in self._built_in]

    @property
    def broken(self) -> Mapping[str, str]:
        """Those that are installed but cannot be imported, with what importing them raised."""
        return plug_ins(self._group).broken

    def why_missing(self, name: str) -> str:
        if error := self.broken.get(name):
            return f"The {self._kind} {name} is installed, but cannot be imported ({error})."
        return f"There is no {self._kind} {name}. There are: {', '.join(self)}."


@cache
def _imported(place: str) -> type[Any]:
    return cast(type[Any], resolve_name(f"nuntius.providers.{place}"))


class PlugIns(NamedTuple):
    loaded: dict[str, type[Any]]
    broken: dict[str, str]


@cache  # reading entry points opens a file for every installed package
def plug_ins(group: str) -> PlugIns:
    found = PlugIns({}, {})
    for entry_point in sorted(entry_points(group=group), key=lambda each: each.name):
        try:
            found.loaded[entry_point.name] = entry_point.load()
        except Exception as error:  # another package's fault must not stop the other drivers
            found.broken[entry_point.name] = f"{type(error).__name__}: {error}"
    return found
