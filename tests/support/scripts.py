"""Pinned copies of axe and smpp, fetched once with npm, so no test asks a CDN for them."""

import fcntl
import shutil
import subprocess
import sys
import tarfile
import tempfile
from contextlib import contextmanager
from pathlib import Path

from tests.support.servers import NotInstalled

AXE_VERSION = "4.14.1"
SMPP_PACKAGES = ("smpp@0.5.1", "iconv-lite@0.7.4", "safer-buffer@2.1.2")  # it, and all it needs
CACHE = Path(sys.prefix) / "npm-packages"


def axe():
    return _fetched("axe-core", AXE_VERSION, "axe.min.js")


def smpp():
    """The folder for NODE_PATH."""
    _require("node", "run the SMSC")
    installed = CACHE / "+".join(SMPP_PACKAGES)
    with _locked():
        if not installed.exists():
            with tempfile.TemporaryDirectory(dir=CACHE) as folder:
                _npm(folder, "install", "--prefix=.", "--no-audit", *SMPP_PACKAGES)
                Path(folder, "node_modules").rename(installed)
    return installed


def _fetched(package, version, file):
    copy = CACHE / f"{package}-{version}.js"
    with _locked():
        if not copy.exists():
            copy.write_bytes(_from_npm(f"{package}@{version}", file))
        return copy.read_bytes()


def _from_npm(package, file):
    with tempfile.TemporaryDirectory() as folder:
        _npm(folder, "pack", package)
        with tarfile.open(next(Path(folder).glob("*.tgz"))) as archive:
            return archive.extractfile(f"package/{file}").read()


@contextmanager
def _locked():
    CACHE.mkdir(exist_ok=True)
    with (CACHE / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # the tests run in several processes
        yield


def _npm(folder, *arguments):
    _require("npm", "fetch the tests' JavaScript")
    command = ["npm", *arguments, "--silent", "--ignore-scripts"]
    subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL, timeout=120)


def _require(program, purpose):
    if shutil.which(program) is None:
        raise NotInstalled(f"{program} is needed to {purpose}. On Debian: apt-get install npm")
