"""What a new user does first, in a folder that starts empty."""

import json
import os
import re
import runpy
import subprocess
import time
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path
from unittest.mock import patch

import httpx
import psycopg
import pytest
from click.testing import CliRunner

from nuntius.cli import main
from nuntius.client import Client
from nuntius.errors import NotFound
from tests.support.marks import on_postgresql
from tests.support.ports import free_port
from tests.support.service import NUNTIUS, kill
from tests.support.staff import hidden_fields, words_of
from tests.support.waiting import eventually

ROOT = Path(__file__).parent.parent.parent


@pytest.fixture
def nuntius(tmp_path, monkeypatch):
    """Runs a command that finds its configuration as a new process would."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, typed=None, **environment):
        return CliRunner().invoke(main, arguments, typed, env=environment, catch_exceptions=False)

    return run


def test_the_demo_shows_a_text_delivered_and_all_that_it_suggests_works(tmp_path):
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
        _cancel_the_visit(shown)
        _stop_fee_reminders(shown.read_text())
        _stop_during_a_send(shown)
        _take_on_a_school(shown.read_text())
        assert not (tmp_path / "real.sqlite3").exists()
        demo.terminate()
        assert demo.wait(timeout=20) == 0
    finally:
        kill(demo)

    def in_the_demo(*command):
        folder = {"NUNTIUS_DATA_DIR": str(texts.parent)}
        return subprocess.check_output([NUNTIUS, *command], env=os.environ | folder, text=True)

    assert "The books hold" in in_the_demo("verify")
    last_month = datetime.now(UTC).replace(day=1) - timedelta(days=1)
    report = in_the_demo("report", "--month", f"{last_month:%Y-%m}", "--by", "account")
    assert all(said in report for said in ("accra-sms", "Converted at 1 USD", "Togo"))


def _press(link, **changes):
    """Post the first form of a recipient's page."""
    page = httpx.get(link, trust_env=False)
    assert httpx.post(link, data=hidden_fields(page) | changes, trust_env=False).status_code == 303


def _cancel_the_visit(shown):
    _press(re.search(r"\S+/a/\w+", shown.read_text())[0], answer="cancelled")
    eventually(lambda: re.search(r"It has put visit-\S+ as cancelled", shown.read_text()))


def _stop_fee_reminders(shown):
    link = re.search(r"\S+/p/\w+", shown)[0]
    eventually(lambda: time.sleep(0.5) or httpx.get(link, trust_env=False).status_code == 200)
    _press(link, ticked="fee_reminder:sms")
    loop = re.search(r"^for event.*?; done$", shown, re.MULTILINE | re.DOTALL)[0]

    answers = subprocess.check_output(loop.replace("; done", " -s --noproxy '*'; done"), shell=True)

    assert re.findall(rb'"channel":"sms","state":"(\w+)"', answers)[0] == b"skipped"
    assert answers.count(b'"reason":"muted"') == answers.count(b'"message":"msg_') == 1


def _stop_during_a_send(shown):
    said = shown.read_text()
    subprocess.check_output(
        re.search(r"^NUNTIUS_DATA_DIR=.* STOP$", said, re.MULTILINE)[0], shell=True
    )
    eventually(lambda: "A product has heard notify.opted_out" in shown.read_text())
    url, key, organisation = (
        re.search(rf"^{label} +(\S+)", said, re.MULTILINE)[1]
        for label in ("The console", "Key", "Organisation")
    )
    with Client(url.removesuffix("/console/"), key, organisation) as school:
        [text] = [it for it in school.texts.list(state="queued") if it.to == "+233200000100"]
        with _signed_in(url, "admin@example.com", said) as admin:
            batch = re.search(r"bat_\w+", admin.get(f"message/{text.public_id}").text)[0]
            resume = f"bulk/{batch}/resume"
            admin.post(resume, data=hidden_fields(admin.get(resume)))
            eventually(lambda: school.texts.get(text.public_id).reason == "opted_out")
            assert "Given back" in words_of(admin.get(f"message/{text.public_id}"))


def _take_on_a_school(shown):
    url, key, test_key = (
        re.search(rf"^{label} +(\S+)", shown, re.MULTILINE)[1]
        for label in ("The API", "Key", "Test key")
    )
    with Client(url.removesuffix("/docs"), key) as live:
        school = live.organisations.add("Tema Ridge", texts_a_month=200).public_id
    with Client(url.removesuffix("/docs"), test_key, school) as test:
        [pack, *_] = test.top_ups.packs()
        assert test.top_ups.start(pack.public_id, "pta@example.com").state == "open"


@contextmanager
def _signed_in(url, email, shown):
    credentials = {"email": email, "password": re.search(r"Password +(\S+)", shown)[1]}
    with httpx.Client(base_url=url, follow_redirects=True, trust_env=False, timeout=30) as visitor:
        visitor.post("sign-in", data=hidden_fields(visitor.get("sign-in")) | credentials)
        yield visitor


def _buy_a_pack(shown):
    url, email = re.search(r"(\S+/billing/)\n.* (\S+)", shown).groups()
    with _signed_in(url, email, shown) as member:
        page = member.get("texts/buy")
        order = {"pack": re.search(r"pak_\w+", page.text)[0], "gateway": "pretend"}
        return words_of(member.post("texts/buy", data=hidden_fields(page) | order))


@pytest.mark.parametrize(
    "command", ["product add school --name School", "staff add ama@example.com", "db upgrade"]
)
def test_a_first_step_makes_an_install_says_so_and_keeps_its_key(nuntius, tmp_path, command):
    first = nuntius(*command.split(), typed="a long enough password")

    key = tmp_path / "instance" / "secret_key"
    assert (first.exit_code, key.stat().st_mode & 0o777) == (0, 0o600)
    assert f"Made a new install: {tmp_path / 'instance'}" in first.stderr
    assert nuntius("product", "add", "clinic", "--name", "Clinic").stderr == ""
    assert nuntius("db", "current").exit_code == 0

    key.unlink()  # as when a database is restored without it
    assert f"There is no secret key in {key.parent}" in nuntius(*command.split()).stderr
    assert not key.exists()


@pytest.mark.parametrize(
    ("command", "name", "value", "cause"),
    [
        ("verify", "NUNTIUS_DATABASE_URL", "mysql://user:hunter2@127.0.0.1/db", "postgresql://"),
        ("verify", "NUNTIUS_DATABASE_URL", "postgresql://user:hunter2/db", "not a database"),
        ("verify", "NUNTIUS_DATABASE_URL", "sqlite:////missing/folder.db", "holds no Nuntius"),
        ("verify", "NUNTIUS_TIMEZONE", "Accra", "NUNTIUS_TIMEZONE"),
        ("worker", "NUNTIUS_REDIS_URL", "", "A worker needs it"),
    ],
)
def test_bad_configuration_gets_a_sentence(nuntius, command, name, value, cause):
    result = nuntius(command, **{name: value})

    assert (result.exit_code, result.stderr.count("\n")) == (1, 1)
    assert cause in result.stderr
    assert "hunter2" not in result.stderr


@pytest.mark.parametrize("key", ["", "a key from the environment"])
def test_in_the_wrong_folder_a_command_names_it_makes_nothing_and_stops(nuntius, tmp_path, key):
    environment = {"NUNTIUS_SECRET_KEY": key, "NUNTIUS_REDIS_URL": "unix:///never/opened"}
    commands = [
        *("verify", "check", "purge", "backup copy", "restored --yes", "reseal", "db current"),
        *("block add ama@example.com", "key revoke key_1", "product list", "worker"),
    ]

    for command in commands:
        result = nuntius(*command.split(), **environment)
        assert result.exit_code == 1
        assert f"{tmp_path}/instance/nuntius.sqlite3 holds no Nuntius data" in result.stderr
    with patch.dict(os.environ, environment), pytest.raises(NotFound, match=str(tmp_path)):
        runpy.run_path(ROOT / "wsgi.py")
    assert list(tmp_path.iterdir()) == []


def test_an_empty_postgresql_database_is_left_empty(nuntius, tmp_path, postgresql):
    url = postgresql.create("never_installed")

    for command, said in [("verify", "never_installed on 127.0.0.1 holds no"), ("move", "no file")]:
        assert said in nuntius(command, NUNTIUS_DATABASE_URL=url, NUNTIUS_SECRET_KEY="a").stderr

    with psycopg.connect(url) as connection:
        assert connection.execute("SELECT * FROM pg_stat_user_tables").fetchall() == []
    assert list(tmp_path.iterdir()) == []


def test_a_role_that_may_not_create_tables_gets_a_sentence(nuntius, postgresql):
    url = postgresql.create("owned_by_another")
    with psycopg.connect(url) as connection:
        connection.execute("CREATE ROLE visitor LOGIN PASSWORD 'hunter2'")
        connection.execute("REVOKE CREATE ON SCHEMA public FROM PUBLIC")  # the default from 15 on
    as_visitor = re.sub("//[^@]*@", "//visitor:hunter2@", url)

    result = nuntius("db", "upgrade", NUNTIUS_DATABASE_URL=as_visitor, NUNTIUS_SECRET_KEY="a")

    assert result.stderr == (
        "Error: PostgreSQL refused: permission denied for schema public."
        " Connect as the role that owns the database.\n"
    )


@on_postgresql
def test_processes_started_before_their_database_wait_for_it(service, school, twilio, postgresql):
    text = school.text()
    postgresql.stop()
    try:
        stopped = service.spawn("worker")
        eventually(lambda: "waiting_for_database" in service.process_log)
        stopped.terminate()
        assert stopped.wait(timeout=20) == 0
        (service.data_dir / "processes.log").unlink()
        service.spawn("worker")
        eventually(lambda: "waiting_for_database" in service.process_log)
        service.spawn("serve", "--port", service.port)
    finally:
        postgresql.start()

    school.until(text, "sent")
    eventually(lambda: '"serving"' in service.process_log)
