"""The periodic check. Every part is safe to run at any time, beside anything else."""

from nuntius.dispatch import overdue, quiet
from nuntius.notifications import follow_ups
from nuntius.operations import lanes
from nuntius.outbox import scheduler
from nuntius.payments import following
from nuntius.reminders import scheduler as reminders
from nuntius.sms import balance_check, refunds
from nuntius.sms.bulk import batches, bulk_sends, pausing
from nuntius.sms.reports import look_ups
from nuntius.sms.senders import following as sender_names
from nuntius.sms.trials import following as trials


def check() -> dict[str, int]:
    """Returns how many messages, payments or reminders each part touched."""
    scheduler.recover_abandoned(lanes.KINDS)
    quiet.follow_the_setting()
    follow_ups.pull_back_timers()
    done = {
        "reminders": reminders.queue_due(),
        "ended": end_overdue(),
        "given_back": refunds.make_those_owed(),
        "looked_up": look_ups.queue_due(),
        "payments": following.sweep(),
    }
    balance_check.note_balances()
    sender_names.follow_all()
    trials.advance_all()
    # Run the look-ups here, so that the command works with no server running. This can be slow.
    scheduler.drain(look_ups.LANE_KIND, lanes.KINDS)
    batches.settle_those_finished(longer_ago_than=look_ups.GIVE_UP_AFTER)
    return done


def end_overdue() -> int:
    pausing.catch_stragglers()  # first, since a parked row is never overdue
    return overdue.end_overdue(lanes.every_channel()) + bulk_sends.end_those_cancelled()
