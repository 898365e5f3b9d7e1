"""E-mail to a sink on loopback, beside django-post_office with its own default settings.

Each starts from a full queue on the same kind of database, sends the same words, and records
every recipient. The rate is taken at the sink, from the first message to the last. The sink offers
PIPELINING to both, and only Nuntius uses it.
"""

import asyncio
import logging
import multiprocessing
import time
from contextlib import contextmanager
from functools import partial

from sqlalchemy import make_url

from bench.harness import Figure, against, alternating
from bench.sink import Session
from tests.support import mail
from tests.support.ports import free_port
from tests.support.waiting import eventually

RECIPIENTS = 4000
ROUNDS = 5
PATIENCE = 180

_processes = multiprocessing.get_context("spawn")


def email(installs):
    words = {}  # as Nuntius, which goes first, has rendered them
    sides = (partial(side, installs, words) for side in (_nuntius, _post_office))
    pairs = alternating(ROUNDS, *sides)
    name = "Sending e-mail, against django-post_office"
    yield Figure.ratio(name, pairs, at_least=2.5, note=against(pairs))


def _nuntius(installs, words):
    with installs.service() as service, _sink() as (port, rate):
        service.run("product", "add", "school", "--name", "School", "--domain", "school.example")
        school = service.add_client()
        sink = {"host": "127.0.0.1", "port": port, "security": "none"}
        service.run("mailer", "connect", "smtp", "sink", *mail.as_options(sink))
        everyone = mail.addresses(RECIPIENTS)
        for start in range(0, RECIPIENTS, 50):
            mail.send(school, *everyone[start : start + 50], kind="announcement")
        service.spawn_sender()
        measured = rate()
        sent = "SELECT count(*) FROM email_recipients WHERE state = 'sent'"
        eventually(lambda: service.sql(sent) == [(RECIPIENTS,)])
        [(subject, text, html)] = service.sql("SELECT subject, text, html FROM emails LIMIT 1")
        words.update(subject=subject, message=text, html_message=html)
    return measured


def _post_office(installs, words):
    with installs.empty_database() as (folder, url), _sink() as (port, rate):
        with _running(_send_with_post_office, folder, url, port, words) as process:
            measured = rate()
            process.join(PATIENCE)
            assert process.exitcode == 0
        return measured


def _send_with_post_office(folder, url, port, words):
    import django
    from django.conf import settings
    from django.core.management import call_command

    logging.disable(logging.INFO)
    url = make_url(url)
    database = {
        "ENGINE": f"django.db.backends.{url.get_backend_name().replace('sqlite', 'sqlite3')}",
        "NAME": url.database,
        "USER": url.username,
        "PASSWORD": url.password,
        "HOST": url.host or url.query.get("host"),
        "PORT": url.port or url.query.get("port"),
    }
    settings.configure(
        INSTALLED_APPS=["post_office"],
        DATABASES={"default": database},
        TEMPLATES=[{"BACKEND": "django.template.backends.django.DjangoTemplates"}],
        EMAIL_HOST="127.0.0.1",
        EMAIL_PORT=port,
    )
    django.setup()
    call_command("migrate", verbosity=0)
    from post_office import mail as post_office
    from post_office.models import STATUS, Email

    content = words | {"sender": "no-reply@notify.school.example"}
    post_office.send_many([{"recipients": [to], **content} for to in mail.addresses(RECIPIENTS)])
    post_office.send_queued_mail_until_done(lockfile=str(folder / "post_office"))
    assert Email.objects.filter(status=STATUS.sent).count() == RECIPIENTS


@contextmanager
def _running(target, *arguments):
    process = _processes.Process(target=target, args=arguments)
    process.start()
    try:
        yield process
    finally:
        process.kill()
        process.join()


@contextmanager
def _sink():
    """Gives its port, and a function that waits for every message and gives their rate."""
    port, said = free_port(), _processes.Queue()
    with _running(_listen, port, said):
        said.get(timeout=PATIENCE)
        yield port, lambda: said.get(timeout=PATIENCE)


def _listen(port, said):
    times = []

    def arrived(_address):
        times.append(time.monotonic())
        if len(times) == RECIPIENTS:
            said.put((RECIPIENTS - 1) / (times[-1] - times[0]))

    loop = asyncio.new_event_loop()
    loop.run_until_complete(loop.create_server(lambda: Session(arrived), "127.0.0.1", port))
    said.put("listening")
    loop.run_forever()
