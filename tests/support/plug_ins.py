"""Installing a package that registers drivers, for the length of one test."""

import pytest

from nuntius.notifications import channels
from nuntius.providers import registry


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Call it with an entry point group, and each driver's `module:Class` by its name."""
    package = tmp_path / "site" / "acme-1.0.dist-info"
    package.mkdir(parents=True)
    (package / "METADATA").write_text("Name: acme\nVersion: 1.0\n")
    monkeypatch.syspath_prepend(package.parent)

    def add(group, **drivers):
        lines = [f"[{group}]", *(f"{name} = {target}" for name, target in drivers.items())]
        with (package / "entry_points.txt").open("a") as file:
            print(*lines, sep="\n", file=file)
        _forget_plug_ins()

    yield add
    _forget_plug_ins()


def _forget_plug_ins():
    registry.plug_ins.cache_clear()
    channels.every.cache_clear()
