"""Nuntius's own source, for tests that hold it to a rule."""

from functools import cache
from pathlib import Path

import nuntius


@cache
def source_files():
    """Each module's file, by the name that imports it. Migrations are left out."""
    package = Path(nuntius.__file__).parent
    names = {
        ".".join(path.relative_to(package.parent).with_suffix("").parts): path
        for path in package.rglob("*.py")
    }
    return {
        name.removesuffix(".__init__"): path
        for name, path in names.items()
        if not name.startswith("nuntius.migrations.")
    }
