"""Stand-ins on loopback for the providers, mail servers and gateways that the pages connect."""

from tests.standins import AfricasTalking, Arkesel, Hubtel, MNotify, Sailup, Smsc, Twilio
from tests.standins.paystack import SECRET_KEY, Paystack
from tests.standins.resend import Resend
from tests.standins.smtp import SmtpServer
from tests.support.mail import as_options

TEXT_PROVIDERS = {
    each.driver: each for each in (AfricasTalking, Arkesel, Hubtel, MNotify, Sailup, Smsc, Twilio)
}
_WAYS_TO_SIGN_IN = ("username", "password", "token_url", "client_id", "client_secret")


def options_for(arguments, stack):
    """What turns a command that connects an account towards a stand-in. The last `--set` wins."""
    match arguments:
        case ["provider", "connect", driver, *_] if driver in TEXT_PROVIDERS:
            provider = stack.enter_context(TEXT_PROVIDERS[driver]())
            provider.usual_outcome = "delivered"  # so that a trial need not wait
            address = ["--base-url", provider.url] if provider.url else []
            return [*as_options(provider.credentials), *address]
        case ["gateway", "connect", "paystack", *_]:
            return [
                f"--set=secret_key={SECRET_KEY}",
                "--base-url",
                stack.enter_context(Paystack()).url,
            ]
        case ["mailer", "connect" | "test", "resend", *_]:
            return as_options(stack.enter_context(Resend()).settings)
        case ["mailer", "connect" | "test", "smtp", *_] | ["own-smtp", "set" | "test", *_]:
            no_login = dict.fromkeys(_WAYS_TO_SIGN_IN, "")
            return as_options(stack.enter_context(SmtpServer()).settings | no_login)
    return []
