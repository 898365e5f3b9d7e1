"""Whose fault it was that an SMTP server said no."""

import re

from nuntius.providers.mail.contract import NoRoute, NotTaken, Unreachable

_SLOW_DOWN = (421, 450, 452)
_SIGN_IN_REFUSED = (530, 534, 535, 538)
_NOT_SIGNED_IN = re.compile(r"authentication (is )?required|not (authenticated|logged in)", re.I)
_ABOUT_THE_MAILBOX = re.compile(r"4\.[12]\.[0-9]")  # an enhanced status: full, or greylisted
# Amazon SES answers 454 for both, and only the words tell them apart.
_SES_RATE = "Maximum sending rate exceeded"
_SES_QUOTA = "Daily message quota exceeded"


def refusal(code: int, words: str, *, about_a_letter: bool) -> NotTaken:
    """`about_a_letter`: the reply was to MAIL, RCPT, DATA or the final dot."""
    said = f"The server answered {code} {words}"
    if _SES_QUOTA in words:
        return Unreachable(f"The daily quota is used up. {said}")
    if code in _SLOW_DOWN and about_a_letter and _ABOUT_THE_MAILBOX.match(words):
        return NotTaken("throttled", f"This address must wait. {said}", recipient_only=True)
    if code in _SLOW_DOWN or _SES_RATE in words:
        return NotTaken("throttled", f"The server asked us to slow down. {said}")
    if code in _SIGN_IN_REFUSED or _NOT_SIGNED_IN.search(words):
        return Unreachable(f"The username and password were refused, or are needed. {said}")
    if code >= 500 and about_a_letter:  # a relay's no may be about us, so another may say yes
        return NoRoute(f"This mailer will not carry the e-mail. {said}")
    return Unreachable(f"The server is not taking mail. {said}")
