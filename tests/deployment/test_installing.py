"""Installed from a wheel or a git URL, Nuntius runs with nothing of the checkout in reach."""

import os
import re
import shlex
import sys
import venv
from contextlib import closing

import pytest

from tests.deployment.main_job import PUBLIC_URL, is_serving, public_client, run_the_main_job
from tests.deployment.offline import offline_pip
from tests.deployment.programs import ROOT, Daemons, output_of, program
from tests.support.ports import free_port
from tests.support.service import Service


def _a_wheel(folder):
    output_of(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder, cwd=ROOT)
    [wheel] = folder.glob("*.whl")
    return wheel


def _a_git_url(folder):
    """Of the files as they stand, so that changes are tried before they are committed."""
    repository = folder / "nuntius.git"
    git = (program("git", "git"), "--git-dir", repository)
    settings = ("-c", "user.name=Test", "-c", "user.email=test@example.com")
    for command in ("init", "add --all", "commit --message Test"):
        output_of(*git, *settings, "--work-tree", ROOT, *command.split(), env={})
    return f"git+{repository.as_uri()}"


@pytest.fixture(scope="module", params=[_a_wheel, _a_git_url], ids=["wheel", "git"])
def installed(request, tmp_path_factory):
    """The virtual environment."""
    folder = tmp_path_factory.mktemp("installed")
    venv.create(folder / "venv", symlinks=True)
    pip = (folder / "venv/bin/python", "-m", "pip", "install", "--no-cache-dir", "--no-compile")
    source = request.param(folder)
    with offline_pip(folder) as variables:
        variables |= {"PATH": os.environ["PATH"]}  # for git
        output_of(*pip, source, env=variables, cwd=folder)
    return folder / "venv"


def as_the_operator(installed, home, **config):
    """Options for a process that has only the operator's variables, in an empty folder."""
    variables = {f"NUNTIUS_{name.upper()}": str(value) for name, value in config.items()}
    return {"cwd": home, "env": variables | {"HOME": str(home), "PATH": str(installed / "bin")}}


def test_every_file_of_the_package_is_installed(installed):
    [site] = installed.glob("lib/*/site-packages")
    files = [path for path in (ROOT / "nuntius").rglob("*.*") if path.suffix != ".pyc"]

    assert [path for path in files if not (site / path.relative_to(ROOT)).exists()] == []


def test_serve_runs_the_main_job(installed, tmp_path):
    port, config = free_port(), {"data_dir": tmp_path / "data", "base_url": PUBLIC_URL}
    operator = as_the_operator(installed, tmp_path, **config)

    with Daemons(tmp_path / "log") as daemons, public_client(f"http://127.0.0.1:{port}") as http:
        daemons.start("nuntius", "serve", "--port", str(port), **operator)
        daemons.wait_until(lambda: is_serving(http))
        with closing(Service(**config)) as service:
            run_the_main_job(service, http)
        daemons.stop()


def test_gunicorn_and_a_worker_run_the_main_job(installed, tmp_path, postgresql_databases, redis):
    manual = (ROOT / "docs/deploying.md").read_text()
    gunicorn = shlex.split(re.search(r"^gunicorn .*", manual, re.MULTILINE)[0])
    address = f"127.0.0.1:{free_port()}"

    with (
        postgresql_databases.lend() as database_url,
        Daemons(tmp_path / "log") as daemons,
        public_client(f"http://{address}") as http,
    ):
        config = {"data_dir": tmp_path / "data", "base_url": PUBLIC_URL, "secret_key": "a key"}
        config |= {"database_url": database_url, "redis_url": redis.url}
        operator = as_the_operator(installed, tmp_path, **config)
        daemons.start(*gunicorn, "--bind", address, **operator)
        daemons.start("nuntius", "worker", **operator)
        daemons.wait_until(lambda: is_serving(http))
        with closing(Service(**config)) as service:
            run_the_main_job(service, http)
        daemons.stop()
    redis.reset()
