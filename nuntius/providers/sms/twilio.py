"""Twilio's Programmable Messaging API."""

import re
from base64 import b64encode
from dataclasses import replace
from typing import ClassVar, Literal
from urllib.parse import parse_qsl, quote, urlsplit

import httpx

from nuntius.providers import safe_http, signatures, untrusted
from nuntius.providers.http_answers import OPTED_OUT, Cause
from nuntius.providers.sms import callbacks
from nuntius.providers.sms.contract import (
    Accepted,
    Account,
    Acknowledgement,
    Answer,
    Balance,
    Callback,
    Field,
    Money,
    Outcome,
    OutgoingText,
    Reply,
    Report,
    TrialHints,
)
from nuntius.providers.sms.http_driver import HttpDriver
from nuntius.providers.untrusted import JsonObject

_OUTCOMES: dict[str, Outcome] = {
    "delivered": "delivered",
    "read": "delivered",
    "undelivered": "undelivered",
    "failed": "failed",
    "canceled": "failed",
}
_BASE_PATH = re.compile(r"/2010-04-01(/Accounts(/[^/]+)?)?$")
_HAS_OPTED_OUT = "21610"
_CAUSES = {
    "21408": Cause("no_route", "This country is not enabled for the Twilio account."),
    "21608": Cause("no_route", "A Twilio trial account reaches only verified numbers."),
    "21609": Cause("unreachable", "Twilio cannot call back. Check NUNTIUS_BASE_URL."),
    _HAS_OPTED_OUT: OPTED_OUT,
    "21611": Cause("throttled", "The sender's queue is full."),
    "21612": Cause("no_route", "Twilio has no route from this sender to this number."),
}
# Twilio acts on these itself, when one is the whole of a text to a long number.
_OWN_STOP_WORDS = {"STOP", "STOPALL", "UNSUBSCRIBE", "CANCEL", "END", "QUIT", "REVOKE", "OPTOUT"}
_OPT_OUT_TYPES: dict[str, Literal["stop", "start"]] = {"STOP": "stop", "START": "start"}
_LONGEST_VALIDITY = 36_000
_WHAT_IS_SIGNED = (
    "Twilio signs the address that it calls, with the primary auth token. Make NUNTIUS_BASE_URL"
    " exactly that address, with no redirect or rewriting, and save that token as auth_token."
)


class Twilio(HttpDriver):
    title = "Twilio"
    fields: ClassVar[tuple[Field, ...]] = (
        Field("account_sid", secret=False),
        Field("auth_token"),
        Field("messaging_service_sid", required=False, secret=False),
    )
    takes_replies: ClassVar[bool] = True
    acknowledgement = Acknowledgement("<Response/>", "text/xml")  # which sends the person nothing

    def __init__(self, account: Account) -> None:
        sid = account.credentials["account_sid"]
        self._auth_token = account.credentials["auth_token"]
        self._service_sid = account.credentials.get("messaging_service_sid")
        origin = (account.base_url or "https://api.twilio.com").rstrip("/")
        super().__init__(
            account,
            api_url=f"{_BASE_PATH.sub('', origin)}/2010-04-01/Accounts/{quote(sid, safe='')}",
            auth_header="Authorization",
            auth="Basic " + b64encode(f"{sid}:{self._auth_token}".encode()).decode(),
        )

    def balance(self) -> Balance | None:
        body = self._ask("/Balance.json")
        if body is None:  # a sub-account has none, but neither has a wrong address
            if not self._ask_of_the_account(".json").get("sid"):
                raise self._unreadable()
            return None
        amount = untrusted.amount(body.get("balance"))
        currency = untrusted.word(body.get("currency"))
        if amount is None or not currency:
            raise self._unreadable()
        return Balance(amount, currency)

    def read_callback(self, callback: Callback) -> Report | Reply | None:
        pairs = parse_qsl(callback.body.decode(errors="replace"), keep_blank_values=True)
        right = (self._sign(url, pairs) for url in _with_and_without_port(callback.url))
        signatures.require_match([callback.headers.get("x-twilio-signature", "")], *right)
        form = dict(pairs)
        if form.get("MessageStatus", "received") == "received":
            return _reply(form) if "Body" in form else None  # or else it is about a call
        return _report(
            callbacks.provider_id(form.get("MessageSid")),
            status=form["MessageStatus"],
            error_code=form.get("ErrorCode"),
            to=form.get("To"),
            reference=callbacks.reference(callback),
        )

    def trial_hints(self, callback_url: str) -> TrialHints:
        if self._can_call_back(callback_url):
            return TrialHints(fixes={"signature": _WHAT_IS_SIGNED})
        fix = "Set NUNTIUS_BASE_URL to a public address, with no underscore in its host name."
        return TrialHints(fixes={"callback": fix}, asks_for_callback=False)

    def _sign(self, url: str, pairs: list[tuple[str, str]]) -> str:
        signed = url + "".join(name + value for name, value in sorted(set(pairs)))
        digest = signatures.digest(self._auth_token, signed.encode(errors="replace"), "sha1")
        return b64encode(digest).decode()

    def _build_send(self, text: OutgoingText) -> httpx.Request:
        form = {"To": text.to, "From": text.sender, "Body": text.body}
        if self._can_call_back(text.callback_url):
            form["StatusCallback"] = callbacks.address_with_reference(text)
        if self._service_sid:
            form["MessagingServiceSid"] = self._service_sid
        if text.valid_for is not None:
            form["ValidityPeriod"] = str(min(max(text.valid_for, 1), _LONGEST_VALIDITY))
        return self._request("POST", "/Messages.json", data=form)

    def _can_call_back(self, url: str) -> bool:
        """Twilio refuses a text whose callback host is private, or has an underscore in its name.

        Look-ups then find its outcome. A stand-in on a private network can call a private host.
        """
        if "_" in urlsplit(url).netloc:
            return False
        return safe_http.looks_public(url) or not safe_http.looks_public(self._api_url)

    def _read_success(self, text: OutgoingText, body: JsonObject) -> Answer:
        sid = untrusted.identifier(body.get("sid"))
        if sid is None:
            return self._no_id()
        # No callback comes for a text's first status, even if it is also the last.
        report = _message_report(sid, body)
        return Accepted(sid, report if report.outcome else None, cost=report.cost)

    def _cause_in(self, body: JsonObject) -> Cause | None:
        return _CAUSES.get(untrusted.word(body.get("code")))

    def _is_own_error(self, body: JsonObject) -> bool:
        return isinstance(body.get("code"), int)

    def _look_up_path(self, quoted_id: str) -> str:
        return f"/Messages/{quoted_id}.json"

    def _read_look_up(self, provider_id: str, body: JsonObject) -> Report:
        if "status" not in body:
            raise self._unreadable()
        return _message_report(provider_id, body)


def _with_and_without_port(url: str) -> tuple[str, str]:
    """Twilio signs either form of the address."""
    ours = urlsplit(url.partition("?")[0])
    if ours.port:
        other = ours.netloc.rpartition(":")[0]
    else:
        other = f"{ours.netloc}:{443 if ours.scheme == 'https' else 80}"
    return url, url.replace(f"//{ours.netloc}", f"//{other}", 1)


def _reply(form: dict[str, str]) -> Reply | None:
    if ":" in form.get("From", ""):  # by another of Twilio's channels, such as whatsapp:+233…
        return None
    to, body = callbacks.number(form.get("To")), form["Body"]
    is_own_word = to.startswith("+") and body.strip().upper() in _OWN_STOP_WORDS
    return Reply(
        *(callbacks.number(form.get("From")), to, body),
        provider_id=callbacks.provider_id(form.get("MessageSid")),
        taken_as=_OPT_OUT_TYPES.get(form.get("OptOutType", "STOP" if is_own_word else "")),
        content="text" if form.get("NumMedia", "0") == "0" else "media",
    )


def _message_report(sid: str, message: JsonObject) -> Report:
    report = _report(
        sid,
        status=message.get("status"),
        error_code=message.get("error_code"),
        to=message.get("to"),
    )
    # The price is null until Twilio has worked it out, and is then negative.
    if (price := untrusted.amount(message.get("price"))) is None:
        return report
    currency = untrusted.word(message.get("price_unit")).upper()
    return replace(report, cost=Money(abs(price), currency))


def _report(
    sid: str, *, status: object, error_code: object, to: object, reference: str | None = None
) -> Report:
    word, code = untrusted.word(status), untrusted.word(error_code)
    has_opted_out = code == _HAS_OPTED_OUT and word in ("failed", "undelivered")
    return Report(
        sid,
        word,
        "failed" if has_opted_out else _OUTCOMES.get(word),
        opted_out="all" if has_opted_out else None,
        error_code=code or None,
        to=untrusted.e164(to),
        reference=reference,
    )
