"""Lets pip install into a new virtual environment with no network.

While pip runs, it can see this environment's packages, apart from Nuntius. Afterwards, those that
it found it needed are linked into the new environment, in place of being downloaded.
"""

import re
import sysconfig
from contextlib import contextmanager
from importlib.metadata import distribution
from pathlib import Path


@contextmanager
def offline_pip(folder):
    """Gives the variables to run pip with. It may install into any environment in `folder`."""
    index, log = folder / "index", folder / "pip.log"
    if not index.exists():
        index.mkdir()
        for package in Path(sysconfig.get_path("purelib")).iterdir():
            if "nuntius" not in package.name:
                (index / package.name).symlink_to(package)
    log.write_text("")
    yield {
        "PYTHONPATH": str(index),
        "PIP_CONFIG_FILE": "/dev/null",
        "PIP_DISABLE_PIP_VERSION_CHECK": "1",
        "PIP_LOG": str(log),
        "PIP_NO_BUILD_ISOLATION": "0",  # pip reads this variable backwards
        "PIP_NO_INDEX": "1",
    }
    needed = set(re.findall(r"Requirement already satisfied: ([\w.-]+)", log.read_text()))
    for installed in folder.glob("**/site-packages/nuntius-*.dist-info"):
        for name in needed:
            _link(distribution(name), installed.parent)


def _link(found, site):
    for top in {file.parts[0] for file in found.files} - {"..", "__pycache__"}:
        if not (site / top).exists():
            (site / top).symlink_to(found.locate_file(top))
    bin_folder = site.parents[2] / "bin"
    for script in found.entry_points.select(group="console_scripts"):
        start = f"from {script.module} import {script.attr}\nraise SystemExit({script.attr}())"
        (bin_folder / script.name).write_text(f"#!{bin_folder / 'python'}\n{start}\n")
        (bin_folder / script.name).chmod(0o755)
