import os
import socket
from itertools import count

import psycopg
import pytest
from flask import has_request_context

from nuntius import metrics
from tests.support import mail, notifications
from tests.support.product import created, numbers

SENDS = {
    "message": lambda school, key: school.try_text(key=key),
    "batch": lambda school, key: school.try_bulk(numbers(2), key=key),
    "email": lambda school, key: mail.try_email(school, "ama@example.com", key=key),
    "notification": lambda school, key: notifications.try_notify(school, ["a"], ["inbox"], key=key),
}


class Cutter:
    """Cuts the connection under one statement, as a crash of the server would."""

    def __init__(self, monkeypatch, reconnect):
        self.statements_left, self._reconnect = 0, reconnect
        execute = psycopg.Cursor.execute

        def cutting(cursor, *arguments, **options):
            if has_request_context():
                self.statements_left -= 1
                if self.statements_left == 0:
                    with socket.socket(fileno=os.dup(cursor.connection.fileno())) as line:
                        line.shutdown(socket.SHUT_RDWR)
            return execute(cursor, *arguments, **options)

        monkeypatch.setattr(psycopg.Cursor, "execute", cutting)

    def at_each_statement(self, request):
        """The answer to each request that was cut, with the place of the cut."""
        for place in count(1):
            self._reconnect()
            self.statements_left = place
            answer = request(place)
            was_cut, self.statements_left = self.statements_left <= 0, 0
            if not was_cut:
                return
            yield place, answer


@pytest.fixture
def database():
    return "postgresql"


school = mail.school  # its product has a domain to send e-mail from


@pytest.fixture
def cutter(service, school, monkeypatch):
    service.give_credit(school, 1000)
    service.set("api.requests_per_minute", 100_000)  # so that requests make the same statements
    monkeypatch.setattr(metrics, "SAVED_EVERY", 3600)
    return Cutter(monkeypatch, reconnect=school.credit)


@pytest.mark.parametrize("kind", SENDS)
def test_a_send_cut_off_at_any_statement_is_a_503_and_can_be_repeated(
    service, school, cutter, kind
):
    send = SENDS[kind]

    for place, answer in cutter.at_each_statement(lambda place: send(school, f"key-{place}")):
        # A group that is cut off before its commit has each of its texts written again.
        assert answer.status_code in ({201, 503} if kind == "message" else {503}), place
        record = created(send(school, f"key-{place}"))
    reads = cutter.at_each_statement(
        lambda _: school.request("GET", f"{kind}/{record['public_id']}")
    )

    assert {answer.status_code for _, answer in reads} == {503}
    [(kept,)] = service.sql(f"SELECT count(*) FROM {'batches' if kind == 'batch' else kind + 's'}")
    assert kept == place + 1


def test_a_cancellation_cut_off_at_any_statement_is_a_503(school, cutter):
    sends = [school.bulk(numbers(2)) for _ in range(40)]

    cut = cutter.at_each_statement(lambda place: school.cancel(sends[place]))

    assert {answer.status_code for _, answer in cut} == {503}


def test_counts_that_cannot_be_saved_do_not_spoil_the_answer(school, cutter, monkeypatch):
    monkeypatch.setattr(metrics, "SAVED_EVERY", 0)

    cut = cutter.at_each_statement(lambda _: school.try_text())

    assert {answer.status_code for _, answer in cut} == {503, 201}
