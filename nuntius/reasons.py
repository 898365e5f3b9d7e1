"""Every code that a `reason` can hold. The OpenAPI document and docs/reasons.md list the same.

A code is stable once it is released. To add one, add it here and to that page.
"""

from typing import Literal

# Why a valid send was kept, but not accepted.
TurnedDownReason = Literal["no_credit", "over_limit", "suspended"]

# Why a text, an e-mail's recipient or a notification's delivery is in its state.
Reason = Literal[
    TurnedDownReason,
    # The person
    "blocked", "by_hand", "soft_bounces", "opted_out", "unsubscribed",
    "muted", "no_contact", "bad_contact", "number_refused", "address_changed",
    # What it needs to go
    "no_provider", "no_mailer", "no_account", "no_channel", "no_sender", "no_number", "no_base_url",
    "channel_off", "rule_off", "no_wording", "missing_value", "bad_wording", "secret_lost",
    "attachment_gone",
    # While it waits
    "standing_by", "not_needed", "cancelled", "outdated", "not_checked", "too_late", "error",
    # Handing it over
    "refused", "no_route", "unreachable", "throttled", "no_answer", "interrupted", "logged",
    # Reports
    "expired", "not_delivered", "soft_bounce", "bounced", "complained",
]  # fmt: skip

# Why a text is not sent again, by a resend or by a follow-up to its bulk send.
LeftOutReason = Literal[
    "sent_again", "arrived", "given_back", "erased", "secret", "confirmation",
    "blocked", "opted_out", "number_refused", "no_number",
]  # fmt: skip

# Why a reminder is not queued, so that it has no delivery.
ReminderReason = Literal[
    "before_booking", "before_move", "overtaken", "merged", "quiet_hours", "begun",
    "cancelled", "completed", "no_show", "nobody", "not_subscribed",
]  # fmt: skip

# Why a top-up has no address to pay at.
TopUpReason = Literal["not_started"]
