"""The Dockerfile and the Compose file, followed step by step. Neither runs in a container here."""

import re
import shlex
import sys
from contextlib import closing

import pytest

from nuntius.operations import gunicorn_settings
from tests.deployment import compose, dockerfile
from tests.deployment.main_job import is_serving, public_client, run_the_main_job
from tests.deployment.programs import ROOT, Daemons, output_of, program
from tests.support.service import Service
from tests.support.staff import PASSWORD

MANUAL = (ROOT / "docs/deploying.md").read_text()

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="It needs all of 127/8 on loopback")


def dot_env_of_the_manual(folder):
    program("openssl", "openssl")
    script = re.search(r"^cat > \.env .*?^END$", MANUAL, re.MULTILINE | re.DOTALL)[0]
    output_of("sh", "-c", script, cwd=folder)
    return (folder / ".env").read_text()


def files_outside_volumes(image):
    """Python does without its cache where it cannot write one."""
    volumes = tuple(str(image.path(volume)) for volume in image.volumes)
    files = map(str, image.root.rglob("*"))
    return {it for it in files if not it.startswith(volumes) and "__pycache__" not in it}


def test_the_image_and_the_compose_project_run_the_main_job(tmp_path, postgresql, redis):
    """One test, since building the image is most of the cost. `redis` says that it is installed."""
    image = dockerfile.build(ROOT, tmp_path)
    data_dir, as_built = image.environment["NUNTIUS_DATA_DIR"], files_outside_volumes(image)
    assert image.owners[data_dir] == image.user != "root"
    assert data_dir in image.volumes
    assert list(image.root.glob("opt/*/lib/*/site-packages/wsgi.py"))

    with Daemons(tmp_path / "log") as daemons:
        dot_env = dot_env_of_the_manual(tmp_path)
        project = compose.Project(ROOT / "compose.yaml", dot_env, image, daemons, postgresql)
        project.up()
        add_staff = shlex.split(re.search(r"docker compose run --rm (.*)", MANUAL)[1])
        project.run(*add_staff, input=PASSWORD)
        config = {
            name.removeprefix("NUNTIUS_").lower(): value
            for name, value in project.variables("web").items()
            if name.startswith("NUNTIUS_")
        }
        with (
            public_client(project.published("127.0.0.1:8000")) as http,
            closing(Service(image.path(data_dir), **config)) as service,
        ):
            daemons.wait_until(lambda: is_serving(http))
            run_the_main_job(service, http, staff=add_staff[-1])
        daemons.stop()

    assert files_outside_volumes(image) == as_built  # the image's user could write nowhere else
    for name in ("web", "worker"):
        seconds = int(project.services[name]["stop_grace_period"].removesuffix("s"))
        assert seconds > gunicorn_settings.graceful_timeout
