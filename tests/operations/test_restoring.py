"""Nuntius sees by itself that its database is a copy, however that was made."""

import os
import signal
import sqlite3
import subprocess
from contextlib import closing

import psycopg
import pytest
from sqlalchemy.exc import IntegrityError

from tests.standins import Twilio
from tests.support import servers
from tests.support.backups import shell
from tests.support.marks import on_postgresql, on_sqlite
from tests.support.service import Service, kill
from tests.support.waiting import eventually

# How people back up, and how they restore. They are run in the data folder.
WAYS = {
    "the file over the old one": ("cp nuntius.sqlite3 $B", "cp $B nuntius.sqlite3"),
    "the file in its place": (
        "cp nuntius.sqlite3 $B",
        "rm nuntius.sqlite3*; cp $B nuntius.sqlite3",
    ),
    "the folder over the old one": ("cp -a . $B", "cp -a $B/. ."),
    "the folder in its place": ("tar -cf $B .", "find . -mindepth 1 -delete; tar -xf $B"),
}


def restores_seen(service):
    service.run("check")  # a command that only reads leaves a copy as it is
    return [it["action"] for it in service.run("audit", "database")].count("database.restored")


def send_and_stop(client, text):
    client.service.start_sending()
    client.until(text, "sent")
    client.service.close()


def assert_it_is_not_sent_again(client, text, twilio):
    send_and_stop(client, client.text("New"))
    assert (client.read(text)["state"], restores_seen(client.service)) == ("unknown", 1)
    assert [sent.body for sent in twilio.received].count(text["text"]) == 1
    client.service.close()


@on_sqlite
@pytest.mark.parametrize("way", WAYS)
def test_a_copy_of_sqlite_is_seen_each_time_it_is_restored(service, school, twilio, tmp_path, way):
    back_up, restore = WAYS[way]
    text = school.text("Waiting")
    service.close()
    shell(back_up, service.data_dir, B=tmp_path / "backup")
    send_and_stop(school, text)

    for _ in range(2):
        shell(restore, service.data_dir, B=tmp_path / "backup")
        assert_it_is_not_sent_again(school, text, twilio)


@on_sqlite
def test_ordinary_upkeep_is_not_taken_for_a_restore(service, school, twilio, tmp_path):
    sender = service.spawn_sender()
    school.until(school.text(), "sent")
    kill(sender)
    text = school.text()
    service.run("backup", tmp_path / "backup")
    service.close()
    vacuum = "import sqlite3; sqlite3.connect('nuntius.sqlite3').execute('VACUUM')"
    upkeep = 'python3 -c "$VACUUM"; chown -R $(id -u) .; chmod -R go= .; find . -exec touch {} +'
    shell(upkeep, service.data_dir, VACUUM=vacuum)
    assert service.attempt("db", "upgrade").exit_code == 0

    send_and_stop(school, text)
    assert restores_seen(service) == 0


@on_sqlite
def test_an_upgrade_that_is_cut_short_is_not_taken_for_a_restore(service, school, twilio):
    text = school.text()
    service.sql("CREATE TRIGGER cut BEFORE INSERT ON home BEGIN SELECT RAISE(ABORT, 'cut'); END")
    service.sql("DELETE FROM home")  # as the migration leaves it
    service.close()
    shell("rm -r .*.witness", service.data_dir)
    with pytest.raises(IntegrityError):
        service.attempt("db", "upgrade")
    with closing(sqlite3.connect(service.data_dir / "nuntius.sqlite3")) as file:
        file.execute("DROP TRIGGER cut")

    send_and_stop(school, text)
    assert restores_seen(service) == 0


def test_processes_that_start_together_see_a_backup_once(service, school, twilio, back_up):
    text = school.text("Waiting")
    restore = back_up()
    send_and_stop(school, text)
    restore()

    for _ in range(3):
        service.spawn_sender()

    school.until(text, "unknown")
    assert_it_is_not_sent_again(school, text, twilio)
    assert service.report(twilio, twilio.received[0], "delivered").status_code == 200
    service.start_sending()
    school.until(text, "delivered")


class Cluster(servers.PostgreSQL):
    """One of its own, which Nuntius uses as an ordinary role."""

    def create_for_a_role(self):
        self._execute("CREATE ROLE plain LOGIN")
        self._execute("CREATE DATABASE live OWNER plain")
        return self.url("live").replace("nuntius@", "plain@")

    def shell(self, script):
        path = {"PATH": f"{self.programs}:{os.environ['PATH']}", "URL": self.url("postgres")}
        subprocess.run(["sh", "-ec", script], env=path, check=True, **self._options)

    def restart(self, meanwhile=":", how=None):
        self.stop(how)
        self.shell(meanwhile)
        self.start()


@on_postgresql
def test_a_copy_of_a_whole_cluster_is_seen_and_a_crash_is_not_one(postgresql, tmp_path, database):
    with (
        Cluster() as cluster,
        Twilio() as twilio,
        closing(Service(tmp_path, database_url=cluster.create_for_a_role())) as service,
    ):
        assert service.attempt("db", "upgrade").exit_code == 0
        school = service.add_client()
        service.connect(twilio)
        text = school.text("Waiting")
        cluster.shell("psql -q $URL -c '\\c live' -c 'VACUUM FULL'")
        cluster.shell("pg_basebackup -d $URL -D base --checkpoint fast --no-sync")
        cluster.restart(how=signal.SIGQUIT)  # with no checkpoint, as in a crash
        assert restores_seen(service) == 0
        cluster.restart("cp -a data cold")
        send_and_stop(school, text)
        assert restores_seen(service) == 0

        # Nothing in it has changed, so only the machine that sent can tell.
        cluster.restart("rm -r data; mv cold data")
        assert_it_is_not_sent_again(school, text, twilio)

        # A new machine has no witness. It keeps its connections as the standby is promoted.
        shell("rm -r .*.witness", tmp_path)
        cluster.restart("rm -r data; mv base data; touch data/standby.signal")
        service.start_sending()
        assert service.http.get("/readyz").json()["cause"] == "read_only"
        with psycopg.connect(cluster.url("postgres"), autocommit=True) as connection:
            connection.execute("SELECT pg_promote()")
        eventually(lambda: school.read(text)["state"] == "unknown")
        assert_it_is_not_sent_again(school, text, twilio)


@on_sqlite
def test_moving_a_copy_to_postgresql_does_not_hide_it(service, school, twilio, postgresql, back_up):
    text = school.text("Waiting")
    restore = back_up()
    send_and_stop(school, text)
    restore()

    service.reconfigure(database_url=postgresql.create("moved_copy"))
    service.run("move")

    assert_it_is_not_sent_again(school, text, twilio)
