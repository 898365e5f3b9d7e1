"""Following a notification's deliveries, one report at a time."""

from sqlalchemy import select

from nuntius import clock
from nuntius.database import run
from nuntius.outbox.tasks import Task
from tests.support.notifications import AMA, notify, read
from tests.support.waiting import eventually

STANDING_BY, NOT_NEEDED = "queued standing_by", "skipped not_needed"
UNDELIVERED = "undelivered not_delivered"


def first_of(school, via, to=(AMA,), **fields):
    sent = notify(school, to, via, mode="first", **fields)
    school.service.start_sending()
    return sent


def story(school, sent):
    deliveries = read(school, sent)["deliveries"]
    return tuple(" ".join(filter(None, (it["state"], it["reason"]))) for it in deliveries)


def comes_to(school, sent, *expected):
    try:
        eventually(lambda: story(school, sent) == expected)
    except AssertionError:
        assert story(school, sent) == expected


def meta_says(service, whatsapp, word, *places):
    report = whatsapp.report(*((place, word) for place in places or [0]))
    assert service.http.post(whatsapp.report_url, **report).is_success


def timers_have_run(service):
    due = select(Task.id).where(Task.lane == "legs", Task.run_at <= clock.now())

    def is_none_due():
        with service.app.app_context():
            return run(due).first() is None

    eventually(is_none_due)
