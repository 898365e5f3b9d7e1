"""What a new user does first, in a folder that starts empty."""

import json
import os
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import httpx
import pytest
from click.testing import CliRunner

from nuntius.cli import main
from tests.support.servers import free_port
from tests.support.service import NUNTIUS, kill
from tests.support.staff import hidden_fields, words_of
from tests.support.waiting import eventually

ROOT = Path(__file__).parent.parent.parent


@pytest.fixture
def nuntius(tmp_path, monkeypatch):
    """Runs a command that finds its configuration as a new process would."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, **environment):
        return CliRunner().invoke(main, arguments, env=environment, catch_exceptions=False)

    return run


def test_the_demo_shows_a_text_delivered_and_its_curl_sends_another(tmp_path):
    shown = tmp_path / "shown"
    elsewhere = {"NUNTIUS_DATABASE_URL": f"sqlite:///{tmp_path}/real.sqlite3"}
    with shown.open("w") as output:
        demo = subprocess.Popen(
            [NUNTIUS, "demo", "--port", str(free_port())],
            cwd=tmp_path,
            env=os.environ | elsewhere,
            stdout=output,
            start_new_session=True,
        )
    try:
        eventually(lambda: "Ctrl-C" in shown.read_text(), patience=90)
        assert "A first text to +233244123456 is delivered" in shown.read_text()
        assert "8 delivered, 1 undelivered, 1 failed" in shown.read_text()
        curl = re.search(r"^curl .*?[^\\]$", shown.read_text(), re.MULTILINE | re.DOTALL)[0]

        answer = json.loads(subprocess.check_output(f"{curl} -s --noproxy '*'", shell=True))

        texts = tmp_path / "instance" / "demo" / "texts.jsonl"
        eventually(lambda: answer["public_id"] in texts.read_text())
        assert "View the receipt" in _buy_a_pack(shown.read_text())
        assert not (tmp_path / "real.sqlite3").exists()
        demo.terminate()
        assert demo.wait(timeout=20) == 0
    finally:
        kill(demo)


def _buy_a_pack(shown):
    url, email, password = re.search(r"(\S+/billing/)\n.* (\S+)\n.* (\S+)", shown).groups()
    with httpx.Client(base_url=url, follow_redirects=True, trust_env=False, timeout=30) as member:
        credentials = {"email": email, "password": password}
        member.post("sign-in", data=hidden_fields(member.get("sign-in")) | credentials)
        page = member.get("texts/buy")
        order = {"pack": re.search(r"pak_\w+", page.text)[0], "gateway": "pretend"}
        return words_of(member.post("texts/buy", data=hidden_fields(page) | order))


def test_a_command_sets_up_an_empty_folder_and_keeps_its_key_private(nuntius, tmp_path):
    added = nuntius("product", "add", "school", "--name", "School", "--json")

    assert json.loads(added.stdout) == {"code": "school", "name": "School", "domain": None}
    assert (tmp_path / "instance" / "secret_key").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    ("command", "name", "value", "cause"),
    [
        ("verify", "NUNTIUS_DATABASE_URL", "mysql://user:hunter2@127.0.0.1/db", "postgresql://"),
        ("verify", "NUNTIUS_DATABASE_URL", "postgresql://user:hunter2/db", "not a database"),
        ("verify", "NUNTIUS_DATABASE_URL", "sqlite:///missing/folder.db", "did not answer"),
        ("verify", "NUNTIUS_TIMEZONE", "Accra", "NUNTIUS_TIMEZONE"),
        ("worker", "NUNTIUS_REDIS_URL", "", "A worker needs it"),
    ],
)
def test_bad_configuration_gets_a_sentence(nuntius, command, name, value, cause):
    result = nuntius(command, **{name: value})

    assert (result.exit_code, result.stderr.count("\n")) == (1, 1)
    assert cause in result.stderr
    assert "hunter2" not in result.stderr


@pytest.mark.parametrize(
    "command", ["backup copy", "restored --yes", "reseal", "erase ama@example.com"]
)
def test_upkeep_in_the_wrong_folder_does_not_pass_for_done(nuntius, tmp_path, command):
    result = nuntius(*command.split())

    assert result.exit_code == 1
    assert "holds no Nuntius data. Check NUNTIUS_DATA_DIR" in result.stderr
    assert not (tmp_path / "copy").exists()


def test_the_wheel_holds_every_file_of_the_package(tmp_path):
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, ROOT]
    subprocess.run(build, check=True, capture_output=True)

    packed = set(zipfile.ZipFile(next(tmp_path.glob("*.whl"))).namelist())
    files = [path for path in (ROOT / "nuntius").rglob("*.*") if path.suffix != ".pyc"]
    assert {str(path.relative_to(ROOT)) for path in files} <= packed
