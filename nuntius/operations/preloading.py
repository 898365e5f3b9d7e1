"""What a command imports only if it comes to need it, a server imports as it starts.

Later, the import would hold up a request or a transaction, and after an upgrade on disk it would
bring one version's code into another's process.
"""

from flask import Flask

from nuntius.content.xlsx import workbooks  # noqa: F401
from nuntius.operations import restoring  # noqa: F401  (for a restored copy)
from nuntius.providers.channels import registry as channels
from nuntius.providers.mail import registry as mail
from nuntius.providers.payments import registry as payments
from nuntius.providers.sms import registry as sms
from nuntius.reminders import topic  # noqa: F401


def preload(app: Flask) -> None:
    for drivers in (channels.DRIVERS, mail.DRIVERS, payments.DRIVERS, sms.DRIVERS):
        drivers.import_ours()
    if app.extensions["config"].redis_url:
        from nuntius.outbox.wakeups import over_redis  # noqa: F401
