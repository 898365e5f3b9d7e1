"""Whose fault it was that an SMTP server said no."""

import re

from nuntius.providers.mail.contract import Answer, NoRoute, NotTaken, Unreachable

SIGN_IN_REFUSED = (530, 534, 535, 538)

_SLOW_DOWN = (421, 432, 450, 452)
_NOT_SIGNED_IN = re.compile(r"authentication (is )?required|not (authenticated|logged in)", re.I)
_PASSWORDS_OFF = re.compile(r"basic authentication is (disabled|not supported)", re.I)
_ABOUT_THE_MAILBOX = re.compile(r"4\.[12]\.[0-9]|.*gr[ae]ylist", re.I)  # such as a full one
# Only the words tell these from other replies with their codes: SES's, Microsoft's and Gmail's.
_QUOTA_USED_UP = re.compile(
    r"Daily message quota exceeded|SubmissionQuotaExceeded|^5\.4\.5 Daily .*(quota|limit) exceeded"
)
_SES_RATE = "Maximum sending rate exceeded"
_SES_MAY_NOT_SEND = re.compile(r"Access denied: User|Sending (is )?(paused|suspended)")
# SES's, Microsoft's and others' words for mail that the account is not set up to send.
_NOT_SET_UP = re.compile(
    r"Email address is not verified|SendAsDenied|not owned by user|Relay(ing| access)? denied", re.I
)
_SES_MISSING_SET = re.compile(r"configuration.?set", re.I)


def refusal(code: int, words: str, *, about_a_letter: bool) -> NotTaken:
    """`about_a_letter`: the reply was to MAIL, RCPT, DATA or the final dot."""
    said = f"The server answered {code} {words}"
    if _QUOTA_USED_UP.search(words):
        return Unreachable(f"The daily quota is used up. {said}")
    if code in (*_SLOW_DOWN, 451) and about_a_letter and _ABOUT_THE_MAILBOX.match(words):
        return NotTaken("throttled", f"This address must wait. {said}", recipient_only=True)
    if code in _SLOW_DOWN or _SES_RATE in words:
        return NotTaken("throttled", f"The server asked us to slow down. {said}")
    if _PASSWORDS_OFF.search(words):
        return Unreachable(f"The server takes no passwords. Sign in by OAuth. {said}")
    if code in SIGN_IN_REFUSED or _NOT_SIGNED_IN.search(words):
        return Unreachable(f"The sign-in was refused, or is needed. {said}")
    if code >= 500 and about_a_letter and not _SES_MAY_NOT_SEND.search(words):
        # A relay may refuse because of our account and not the recipient, so try the next mailer.
        detail = f"This mailer will not carry the e-mail. {said}"
        return NoRoute(detail, needs_staff=bool(_NOT_SET_UP.search(words)))
    return Unreachable(f"The server is not taking mail. {said}")


def is_for_a_missing_set(answer: Answer) -> bool:
    return answer.fault == "route" and _SES_MISSING_SET.search(answer.detail) is not None
