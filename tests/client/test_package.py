"""The client as a package of its own, installed outside the checkout with nothing of the server."""

import shutil
import sys
import tomllib

import pytest

from tests.support.client_alone import PROJECT, ROOT, ClientAlone, output_of

SOURCE = ROOT / "nuntius" / "client"
A_CALL = """
import sys
from importlib.util import find_spec
from nuntius_client import Client

assert not any(map(find_spec, ["nuntius", "sqlalchemy", "flask", "standardwebhooks"]))
print(Client(*sys.argv[1:]).texts.send("024 412 3456", text="Hello", title="A test").public_id)
"""


def wheel_built_from_the_sdist(folder):
    output_of(sys.executable, "-m", "build", "--no-isolation", "--outdir", folder, PROJECT)
    return next(folder.glob("*.whl"))


def git_url(folder):
    """Of a repository that holds the files as they are now, committed or not."""
    for part in (PROJECT, SOURCE):
        shutil.copytree(part, folder / part.relative_to(ROOT))
    author = ("-c", "user.name=Test", "-c", "user.email=test@example.com")
    for command in (["init"], ["add", "."], [*author, "commit", "--no-gpg-sign", "-m", "Test"]):
        output_of("git", *command, cwd=folder)
    return f"git+{folder.as_uri()}#subdirectory=client"


def files_in(folder):
    found = (path for path in folder.rglob("*.*") if path.suffix != ".pyc")
    return {path.relative_to(folder): path.read_bytes() for path in found}


@pytest.mark.parametrize("source", [wheel_built_from_the_sdist, git_url])
def test_it_installs_alone_and_sends_a_text(source, tmp_path, service, school, twilio, serving):
    alone = ClientAlone(tmp_path, source(tmp_path / "source"))

    printed = alone.python("-c", A_CALL, service.url, school.key, school.organisation)

    school.until({"public_id": printed.strip()}, "sent")
    assert files_in(alone.site / "nuntius_client") == files_in(SOURCE)
    assert (alone.site / "nuntius_client" / "py.typed").exists()
    required = alone.metadata.get_all("Requires-Dist")
    assert [each.partition("<")[0] for each in required] == ["httpx", "pydantic"]


def test_the_server_has_the_same_version_and_does_not_depend_on_it():
    server, client = (
        tomllib.loads((folder / "pyproject.toml").read_text())["project"]
        for folder in (ROOT, PROJECT)
    )

    assert server["version"] == client["version"]
    assert not [each for each in server["dependencies"] if "nuntius" in each]
