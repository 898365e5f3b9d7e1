"""The client's own package, installed where nothing of the server can be imported."""

import os
import subprocess
import sys
from importlib.metadata import Distribution, distribution
from pathlib import Path

from packaging.requirements import Requirement

ROOT = Path(__file__).parents[2]
PROJECT = ROOT / "client"


def output_of(*command, **options):
    ran = subprocess.run(command, capture_output=True, text=True, **options)
    assert ran.returncode == 0, ran.stdout + ran.stderr
    return ran.stdout


class ClientAlone:
    """It needs no network: what the package requires is linked to this environment's copy."""

    def __init__(self, folder, source=PROJECT):
        self.folder, self.site = folder, folder / "site"
        offline = ("--no-index", "--no-deps", "--no-build-isolation", "--no-cache-dir")
        output_of(sys.executable, "-m", "pip", "install", *offline, "--target", self.site, source)
        [installed] = self.site.glob("*.dist-info")
        self.metadata = Distribution.at(installed).metadata
        self._link_requirements_of(self.metadata)

    def _link_requirements_of(self, metadata):
        for required in map(Requirement, metadata.get_all("Requires-Dist", [])):
            if required.marker is None or required.marker.evaluate({"extra": ""}):
                found = distribution(required.name)
                assert found.version in required.specifier
                for name in {file.parts[0] for file in found.files} - {"..", "__pycache__"}:
                    if not (self.site / name).exists():
                        (self.site / name).symlink_to(found.locate_file(name))
                self._link_requirements_of(found.metadata)

    def python(self, *arguments, **environment):
        """What it prints. `-S` hides this environment's own packages."""
        return self.with_tools("-S", *arguments, **environment)

    def with_tools(self, *arguments, **environment):
        """As `python`, but pytest and mypy can be run."""
        environment = os.environ | {"PYTHONPATH": str(self.site)} | environment
        return output_of(sys.executable, *arguments, cwd=self.folder, env=environment)
