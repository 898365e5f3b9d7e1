"""The periodic check. Every part is safe to run at any time, beside anything else."""

import threading

from nuntius.notifications.last_checks import LegOverseer
from nuntius.outbox import dispatcher, tasks
from nuntius.payments import following
from nuntius.reminders import scheduler
from nuntius.sms import batches, give_backs, look_ups, overdue, queue, trials
from nuntius.sms.lane import TextLane


def check() -> dict[str, int]:
    """Returns how many texts, payments or reminders each part touched."""
    if tasks.claimed_in(queue.LANE):
        dispatcher.recover(queue.LANE, TextLane(LegOverseer()))
    done = {
        "reminders": scheduler.queue_due(),
        "ended": overdue.end_overdue(),
        "given_back": give_backs.make_those_owed(),
        "looked_up": look_ups.queue_due(),
        "payments": following.sweep(),
    }
    trials.note_balances()
    # Here and now, so that the command does its job with no server running. It may take long.
    dispatcher.drain(look_ups.LANE, look_ups.LookUpLane(), threading.Event(), linger=0)
    batches.settle_those_finished(longer_ago_than=look_ups.GIVE_UP_AFTER)
    return done
