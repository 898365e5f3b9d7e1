"""Every kind of lane, and the pool of threads that it runs in."""

from functools import partial
from typing import Any

from nuntius.credit import notices
from nuntius.dispatch import delivery_hooks, pretend_reports
from nuntius.dispatch.by_account import ByAccount
from nuntius.dispatch.channel import Channel
from nuntius.dispatch.early_reports import EarlyReportLane
from nuntius.mail import reports as mail_reports
from nuntius.mail import states as mail_states
from nuntius.mail.channel import MailChannel
from nuntius.mail.credit_notices import CreditNoticeLane
from nuntius.notifications import announcing, channels, driven_channel, whatsapp_statuses
from nuntius.notifications import states as notifications
from nuntius.notifications.driven_channel import DrivenChannel
from nuntius.notifications.lane import NotificationLane
from nuntius.notifications.last_checks import NotificationHooks
from nuntius.notifications.legs import LegNewsLane
from nuntius.outbox.lanes import OneDispatcher, PoolSize
from nuntius.outbox.scheduler import Kinds
from nuntius.replies import confirming, texts
from nuntius.sms.channel import TextChannel
from nuntius.sms.destinations import rerouting
from nuntius.sms.reports import look_ups, receiving
from nuntius.sms.reports.report_lane import ReportLane
from nuntius.sms.trials import sending as trials
from nuntius.webhooks import events
from nuntius.webhooks.lane import WebhookLane

_HOOKS = NotificationHooks()
_REPORTS = PoolSize("reports", 64)
_NO_CALLS = 1  # a pool starts threads only for calls, and these lanes make none
_TEST_REPORTS = PoolSize("test reports", _NO_CALLS)

KINDS: Kinds = {
    TextChannel.lane: ByAccount(lambda _: TextChannel(_HOOKS, texts.take), _HOOKS),
    MailChannel.lane: ByAccount(lambda _: MailChannel(_HOOKS), _HOOKS),
    driven_channel.LANE_KIND: ByAccount(DrivenChannel, _HOOKS),
    notifications.LANE: OneDispatcher(NotificationLane, PoolSize("notifications", _NO_CALLS)),
    events.LANE_KIND: OneDispatcher(WebhookLane, PoolSize("webhooks", 64), events.server_of),
    events.TEST_LANE_KIND: OneDispatcher(
        WebhookLane, PoolSize("test webhooks", 64), events.server_of
    ),
    receiving.LANE_KIND: OneDispatcher(ReportLane, _REPORTS),
    look_ups.LANE_KIND: OneDispatcher(look_ups.LookUpLane, _REPORTS),
    trials.LANE_KIND: trials.WhereTheSessionIs(trials.TrialLane, PoolSize("trials", 16)),
    confirming.LANE_KIND: OneDispatcher(confirming.WhatsAppLane, PoolSize("confirmations", 8)),
    mail_reports.LANE: OneDispatcher(
        partial(EarlyReportLane, mail_reports.match_kept, mail_states.apply), _REPORTS
    ),
    whatsapp_statuses.LANE: OneDispatcher(
        partial(EarlyReportLane, whatsapp_statuses.match_kept, whatsapp_statuses.apply), _REPORTS
    ),
    pretend_reports.MAIL_LANE: OneDispatcher(
        partial(pretend_reports.lane_for, mail_states.Change, mail_states.apply), _TEST_REPORTS
    ),
    pretend_reports.WHATSAPP_LANE: OneDispatcher(
        partial(pretend_reports.lane_for, notifications.Change, notifications.apply), _TEST_REPORTS
    ),
    delivery_hooks.NEWS_LANE: OneDispatcher(LegNewsLane, PoolSize("follow-up", _NO_CALLS)),
    announcing.LANE: OneDispatcher(announcing.FinishedAgainLane, PoolSize("follow-up", _NO_CALLS)),
    rerouting.LANE: OneDispatcher(rerouting.ReroutingLane, PoolSize("follow-up", _NO_CALLS)),
    notices.LANE: OneDispatcher(CreditNoticeLane, PoolSize("follow-up", _NO_CALLS)),
}


def every_channel() -> list[Channel[Any]]:
    driven = [name for name, channel in channels.every().items() if channel.driver]
    added = (DrivenChannel(driven_channel.lane_of(name)) for name in driven)
    return [TextChannel(_HOOKS, texts.take), MailChannel(_HOOKS), *added]
