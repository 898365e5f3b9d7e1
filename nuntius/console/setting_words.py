"""How each setting is put to staff. One that is not named here is still shown, by its key."""

from typing import NamedTuple


class Words(NamedTuple):
    group: str
    label: str
    hint: str = ""
    when_empty: str = "None"


_REASONS_HINT = "Put a comma or a new line between them."

WORDS = {
    "notify.charge_texts": Words(
        "Credit and limits",
        "Charge for texts",
        "Each segment costs its destination’s price in credits.",
    ),
    "notify.credit_low": Words(
        "Credit and limits", "Low-credit mark", "A warning is raised once credit falls below this."
    ),
    "notify.texts_limit": Words(
        "Credit and limits", "Most texts in a month", "Counted in texts, not segments.", "No limit"
    ),
    "notify.countries": Words(
        "Credit and limits",
        "Countries that may be texted",
        "Such as GH, NG.",
        "Any",
    ),
    "notify.suspended": Words(
        "Credit and limits", "Suspend every client", "Refuses new sends and holds what is waiting."
    ),
    "notify.sender_fallback": Words(
        "Texts", "Fall back on the company’s name", "While a client has no sender name registered."
    ),
    "notify.short_links": Words("Texts", "Shorten links", "A shorter text can cost less."),
    "notify.quiet_hours": Words(
        "Texts", "Quiet hours", "Such as 21:00-07:00. Texts and WhatsApp messages wait for the end."
    ),
    "notify.strict_numbers": Words(
        "Texts", "Take only international numbers", "Written bare, such as +233244123456."
    ),
    "mail.from": Words("E-mail", "From address", "For invitations, password resets and alerts."),
    "alerts.to": Words(
        "E-mail", "Send alerts to", "Who hears when something needs a person.", "Nobody"
    ),
    "notify.codes_per_hour": Words(
        "Rate limits", "Codes an hour from one server", "Its last fifth is kept for quiet clients."
    ),
    "notify.foreign_codes_per_hour": Words(
        "Rate limits", "Codes an hour to other countries", "From one client, outside its own."
    ),
    "notify.codes_per_number_hour": Words("Rate limits", "Codes an hour to one number"),
    "api.requests_per_minute": Words("Rate limits", "API requests a minute from one server"),
    "notify.reports_per_minute": Words("Rate limits", "Provider reports a minute"),
    "billing.seller": Words("Billing", "Seller", "Name, address and tax number, for receipts."),
    "billing.taxes": Words(
        "Billing",
        "Taxes that prices include",
        "Such as VAT 15%, NHIL 2.5%. New receipts show each one, and no price changes.",
    ),
    "billing.how_to_pay": Words("Billing", "How to pay", "Bank or mobile-money details."),
    "reasons.credit": Words("Reasons that staff choose from", "For changing credit", _REASONS_HINT),
    "reasons.block_lift": Words(
        "Reasons that staff choose from", "For lifting a block", _REASONS_HINT
    ),
    "log.message_days": Words("Keeping records", "Days to keep texts"),
    "log.product_email_days": Words("Keeping records", "Days to keep e-mails"),
    "log.notification_days": Words("Keeping records", "Days to keep notifications"),
    "mail.attachments_mb": Words(
        "Attachments", "Megabytes stored for one client", "For each of its products."
    ),
    "mail.server_attachments_mb": Words(
        "Attachments", "Megabytes stored by one server", "For all its clients together."
    ),
    "booking.default_appointment_status": Words(
        "Appointments", "Status of a new appointment", "When it names none."
    ),
    "booking.calendar_files": Words(
        "Appointments", "Attach calendar files", "To confirmations, changes and cancellations."
    ),
}
SEVERAL_LINES = {
    "billing.seller",
    "billing.taxes",
    "billing.how_to_pay",
    "reasons.credit",
    "reasons.block_lift",
}
