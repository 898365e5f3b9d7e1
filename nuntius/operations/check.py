"""The periodic check. Every part is safe to run at any time, beside anything else."""

import threading

from nuntius.notifications.last_checks import NotificationHooks
from nuntius.outbox import dispatcher, tasks
from nuntius.payments import following
from nuntius.reminders import scheduler
from nuntius.sms import balance_check, overdue, queue, refunds
from nuntius.sms.bulk import batches
from nuntius.sms.lane import TextLane
from nuntius.sms.reports import look_ups


def check() -> dict[str, int]:
    """Returns how many texts, payments or reminders each part touched."""
    if tasks.claimed_in(queue.LANE):
        dispatcher.recover(queue.LANE, TextLane(NotificationHooks()))
    done = {
        "reminders": scheduler.queue_due(),
        "ended": overdue.end_overdue(),
        "given_back": refunds.make_those_owed(),
        "looked_up": look_ups.queue_due(),
        "payments": following.sweep(),
    }
    balance_check.note_balances()
    # Here and now, so that the command does its job with no server running. It may take long.
    dispatcher.drain(look_ups.LANE, look_ups.LookUpLane(), threading.Event(), linger=0)
    batches.settle_those_finished(longer_ago_than=look_ups.GIVE_UP_AFTER)
    return done
