"""Builds `nuntius_client` from the server's `nuntius/client`, so that there is one source."""

from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

PACKAGE = "nuntius_client"


class AddSource(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        root = Path(self.root)
        if not (root / PACKAGE).exists():  # an sdist has it already
            build_data["force_include"][str(root.parent / "nuntius" / "client")] = PACKAGE
