"""Small builders that the driver tests share."""

from pathlib import Path

from nuntius.providers.sms.contract import Account, Callback, OutgoingText
from nuntius.providers.sms.registry import DRIVERS

BASE_URL = "https://nuntius.test"
TEXT = OutgoingText(
    reference="msg_1",
    to="+233241112222",
    sender="Akoma",
    body='Yɛda wo ase & "welcome":\n1+1 = 482913',
    callback_url=f"{BASE_URL}/v1/notify/report/any",
)
SIGNED_AT = 1_800_000_000  # the moment in the signature vectors


def connect(name, base_url, **credentials):
    return DRIVERS[name](Account(credentials, Path("unused"), base_url))


def driver_for(provider, base_url=None, **changed):
    return connect(provider.driver, base_url or provider.url, **provider.credentials | changed)


def as_callback(request):
    return Callback(str(request.url), dict(request.headers), request.content)
