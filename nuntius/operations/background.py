"""All that runs by itself: every kind of lane, and every timed job."""

from datetime import timedelta
from functools import partial

from flask import Flask

from nuntius.credit import notices
from nuntius.mail import reports as mail_reports
from nuntius.mail import transports
from nuntius.mail.credit_notices import CreditNoticeLane
from nuntius.mail.lane import MailLane
from nuntius.notifications import channel_lane, whatsapp_statuses
from nuntius.notifications import states as notifications
from nuntius.notifications.lane import NotificationLane
from nuntius.notifications.last_checks import NotificationHooks
from nuntius.notifications.legs import LegNewsLane
from nuntius.operations import check
from nuntius.outbox import delivery_hooks
from nuntius.outbox.runner import LaneKinds, Runner
from nuntius.outbox.timed import HEARTBEAT, Timed
from nuntius.reminders import scheduler
from nuntius.reporting import timed as oversight
from nuntius.retention import purging
from nuntius.sms import overdue, queue
from nuntius.sms.lane import TextLane
from nuntius.sms.reports import look_ups, receiving
from nuntius.sms.reports.report_lane import ReportLane
from nuntius.webhooks import events
from nuntius.webhooks.lane import WebhookLane

LANES: LaneKinds = {
    queue.LANE: partial(TextLane, NotificationHooks()),
    receiving.LANE: ReportLane,
    look_ups.LANE: look_ups.LookUpLane,
    transports.LANE_KIND: partial(MailLane, NotificationHooks()),
    mail_reports.LANE: mail_reports.EarlyReportLane,
    notices.LANE: CreditNoticeLane,
    notifications.LANE: NotificationLane,
    delivery_hooks.NEWS_LANE: LegNewsLane,
    channel_lane.LANE_KIND: channel_lane.ChannelLane,
    whatsapp_statuses.LANE: whatsapp_statuses.EarlyStatusLane,
    events.LANE_KIND: WebhookLane,
}
TIMED = [
    Timed(HEARTBEAT, timedelta(seconds=5), overdue.end_overdue),
    Timed("check", timedelta(minutes=10), check.check),
    Timed("purge", timedelta(days=1), purging.purge),
    *oversight.TIMED,
    *scheduler.TIMED,
]


class Background:
    """The sending side of a process. With Redis or without, only the waking of a lane differs."""

    def __init__(self, app: Flask) -> None:
        self._runner = Runner(app, LANES, TIMED)
        self._listener = None
        if redis_url := app.extensions["config"].redis_url:
            from nuntius.outbox.wakeups.over_redis import Listener  # large, and needed only here

            self._listener = Listener(redis_url, self._runner.wake)
        else:
            app.extensions["bell"].wake = self._runner.wake

    def start(self) -> None:
        self._runner.start()
        if self._listener:
            self._listener.start()

    def stop_claiming(self) -> None:
        self._runner.stop_claiming()
        if self._listener:
            self._listener.stopping.set()

    def stop(self) -> None:
        """Returns once all that was in flight is recorded, so stopping makes no `unknown`."""
        self.stop_claiming()
        self._runner.stop()
