"""The mail drivers by name."""

from nuntius.providers.mail.contract import MailDriver
from nuntius.providers.mail.log import Log
from nuntius.providers.mail.resend import Resend
from nuntius.providers.mail.smtp import Smtp
from nuntius.providers.registry import Registry

DRIVERS: Registry[MailDriver] = Registry(
    "mail driver", "nuntius.mail_drivers", {"smtp": Smtp, "resend": Resend, "log": Log}
)
