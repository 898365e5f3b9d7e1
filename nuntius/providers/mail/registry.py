"""The mail drivers by name."""

from nuntius.providers.mail.contract import MailDriver
from nuntius.providers.registry import Registry

DRIVERS: Registry[MailDriver] = Registry(
    "mail driver",
    "nuntius.mail_drivers",
    {"smtp": "mail.smtp:Smtp", "resend": "mail.resend:Resend", "log": "mail.log:Log"},
)
