"""Pinned copies of htmx and axe, fetched once with npm, so no test asks a CDN for anything."""

import fcntl
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

from nuntius.web.security import HTMX_VERSION
from tests.support.servers import NotInstalled

AXE_VERSION = "4.14.1"
CACHE = Path(sys.prefix) / "browser-scripts"


def htmx():
    return _fetched("htmx.org", HTMX_VERSION, "dist/htmx.min.js")


def axe():
    return _fetched("axe-core", AXE_VERSION, "axe.min.js")


def _fetched(package, version, file):
    CACHE.mkdir(exist_ok=True)
    copy = CACHE / f"{package}-{version}.js"
    with (CACHE / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # the tests run in several processes
        if not copy.exists():
            copy.write_bytes(_from_npm(f"{package}@{version}", file))
        return copy.read_bytes()


def _from_npm(package, file):
    if shutil.which("npm") is None:
        raise NotInstalled(f"npm is needed to fetch {package}. On Debian: apt-get install npm")
    with tempfile.TemporaryDirectory() as folder:
        command = ["npm", "pack", "--silent", "--ignore-scripts", package]
        subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL, timeout=120)
        with tarfile.open(next(Path(folder).glob("*.tgz"))) as archive:
            return archive.extractfile(f"package/{file}").read()
