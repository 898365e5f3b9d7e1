"""All that runs by itself: every kind of lane, and every timed job."""

from datetime import timedelta

from flask import Flask

from nuntius.database import copies
from nuntius.dispatch import quiet
from nuntius.dispatch.sessions import close_those_adrift
from nuntius.mail.attachments.sending import free_idle_memory
from nuntius.operations import check, clock_skew
from nuntius.operations.lanes import KINDS
from nuntius.outbox.scheduler import Scheduler
from nuntius.outbox.timed import HEARTBEAT, HEARTBEAT_EVERY, Timed
from nuntius.reminders import scheduler as reminders
from nuntius.reporting import timed as reporting
from nuntius.retention import purging
from nuntius.sms import sessions

TIMED = [
    Timed(HEARTBEAT, HEARTBEAT_EVERY, check.end_overdue),
    Timed("clock_skew", timedelta(seconds=5), clock_skew.pull_back),
    Timed("quiet_hours", timedelta(seconds=30), quiet.follow_the_setting),
    Timed("check", timedelta(minutes=10), check.check),
    Timed("purge", timedelta(days=1), purging.purge),
    *reporting.TIMED,
    *reminders.TIMED,
]


class Background:
    """The sending side of a process. With Redis or without, only the waking of a lane differs."""

    def __init__(self, app: Flask) -> None:
        chores = [copies.raise_the_mark, close_those_adrift, free_idle_memory]
        redis_url = app.extensions["config"].redis_url
        self._scheduler = Scheduler(
            app, KINDS, TIMED, chores, sessions.wanted, has_peers=bool(redis_url)
        )
        self._listener = None
        if redis_url:
            from nuntius.outbox.wakeups.over_redis import Listener  # large, and needed only here

            self._listener = Listener(redis_url, self._scheduler.wake)
        else:
            app.extensions["bell"].wake = self._scheduler.wake

    def start(self) -> None:
        self._scheduler.start()
        if self._listener:
            self._listener.start()

    def stop_claiming(self) -> None:
        self._scheduler.stop_claiming()
        if self._listener:
            self._listener.stopping.set()

    def stop(self) -> None:
        """Returns once all that was in flight is recorded, so stopping makes no `unknown`."""
        self.stop_claiming()
        self._scheduler.stop()
