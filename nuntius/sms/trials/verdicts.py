"""What each finding of a trial means: a pass, a skip, or a failure with its cause and its fix."""

from flask import has_request_context

from nuntius.config import config
from nuntius.dispatch import health
from nuntius.dispatch.accounts import ProviderAccount
from nuntius.outbox import timed
from nuntius.providers import http_answers, safe_http
from nuntius.providers.contract import Fault
from nuntius.providers.sms.contract import (
    Answer,
    Balance,
    NoAnswer,
    Outcome,
    Report,
    TrialHints,
    UnreadableAnswer,
)
from nuntius.sms import providers
from nuntius.sms.trials.blanking import Blanker
from nuntius.sms.trials.records import Heard, Step, StepName, Trial

_TELL = "Send this trial's record to the driver's maintainer."
_TOP_UP = "Top up the account at the provider."
_RETYPE = "Copy the key afresh from the provider's dashboard into the account's settings."
_REACH = (
    "Check the account's key and address, that this machine can reach the provider,"
    " and that the provider is up."
)
_CHECK_SECRET = "Check that the secret saved here is the one that the provider signs with."
_CHECK_PHONE = "Look at the phone and at the provider's dashboard before you try again."
_WAIT_LONGER = "If the text itself was slow, run nuntius provider try with a longer --wait."
_CHECK_NAME = "Check the number, and that the provider has approved the sender name."

# By the words that every HTTP driver's account of a failure begins with.
_FIX_FOR_CAUSE = {
    http_answers.BAD_KEY.words: _RETYPE,
    http_answers.NOT_ALLOWED.words: f"{_RETYPE} Check there that the account is active.",
    http_answers.NO_BALANCE.words: _TOP_UP,
    http_answers.BAD_SENDER.words: "Record a name that the provider has approved as the company's.",
    http_answers.WRONG_ADDRESS.words: "Correct or clear the address in the account's settings.",
    http_answers.INTERCEPTED.words: "Check any firewall or proxy on the way to the provider.",
}
_FIX_FOR_FAULT: dict[Fault | None, str] = {
    "message": _CHECK_NAME,
    "route": "Have the provider open this destination to the account, or use another number.",
    "account": _REACH,
    "pace": "Try again in a minute. If it happens often, lower the account's pace.",
    None: f"The text may have left, and will not be sent again. {_CHECK_PHONE}",
}
_REFUSALS: dict[Heard, tuple[str, str]] = {
    "stale": (
        "The callback's timestamp is too far from the web server's clock.",
        "Set that machine's clock right, and keep it so with NTP.",
    ),
    "elsewhere": (
        "The signature does not match, and the web server has another NUNTIUS_BASE_URL.",
        "Give every process the same NUNTIUS_BASE_URL, and restart the web server.",
    ),
    "uncheckable": (
        "The web server could not load the account's driver, or read its settings.",
        "Give every process the same drivers and secret key, and restart the web server.",
    ),
}

_KEY_WORKS = Step("key", "passed", "The provider took the key.")
_NO_BALANCE = Step("balance", "skipped", "The provider keeps no balance for this account.")


def of_balance(balance: Balance) -> list[Step]:
    said = f"The balance is {balance.amount:,} {balance.unit}."
    if balance.amount <= 0:
        return [_KEY_WORKS, Step("balance", "failed", said, _TOP_UP)]
    return [_KEY_WORKS, Step("balance", "passed", said)]


def of_session(*, is_up: bool) -> list[Step]:
    """The first steps for a session account whose settings the provider has accepted."""
    steps = [Step("key", "passed", "The provider let the account sign in."), _NO_BALANCE]
    said = "No server or worker has the account's link open, so nothing was sent."
    fix = (
        "Start nuntius serve, or with Redis a worker. If one is running, see the link on Channels."
    )
    return steps if is_up else [*steps, Step("accepted", "failed", said, fix)]


def of_unread_balance(error: NoAnswer, blanker: Blanker) -> list[Step]:
    said = blanker.words(str(error))
    if isinstance(error, UnreadableAnswer):
        fix = f"Check any address in the account's settings. {_TELL}"
        return [_KEY_WORKS, Step("balance", "failed", said, fix)]
    return [Step("key", "failed", said, _fix_for(said, _REACH))]


def without_a_balance(answer: Answer | None) -> list[Step]:
    """The key and balance steps, for a provider that has no balance to test the key with."""
    key = Step("key", "skipped", "With no balance to ask for, only a text can try the key.")
    if answer and health.shows_it_well(answer):
        key = _KEY_WORKS
    elif answer and answer.detail.startswith(http_answers.BAD_KEY.words):
        key = Step("key", "failed", http_answers.BAD_KEY.words, _RETYPE)
    return [key, _NO_BALANCE]


def of_broken_driver(name: StepName, error: Exception) -> Step:
    """Only the error's type is named, as its words can quote anything."""
    return Step(name, "failed", f"The driver failed ({type(error).__name__}).", _TELL)


def of_no_sender(account: ProviderAccount) -> Step:
    return Step(
        "accepted",
        "failed",
        "The account has no sender name for the company, so nothing was sent.",
        "Record one that the provider has approved, under Sender names or with:"
        f" nuntius sender {account.name} NAME",
    )


def of_answer(answer: Answer, blanker: Blanker) -> Step:
    if answer.taken == "yes":
        return Step("accepted", "passed", "The provider took the text.")
    said = blanker.words(answer.detail) or "The provider did not say that it took the text."
    return Step("accepted", "failed", said, _fix_for(said, _FIX_FOR_FAULT[answer.fault]))


def of_interruption(trial: Trial) -> list[Step]:
    stopped = "The process that ran the trial stopped"
    if trial.handed_at is None:
        said = f"{stopped}, and nothing was sent."
        return [Step(trial.to_come[0], "failed", said, "Try again.")]
    said = f"{stopped} before the provider answered."
    return [*without_a_balance(None), Step("accepted", "failed", said, _FIX_FOR_FAULT[None])]


def of_callback(trial: Trial, hints: TrialHints) -> list[Step]:
    """The callback's step, and its signature's."""
    unchecked = Step("signature", "skipped", "There was no callback to check.")
    if "callback" in hints.lacks:
        return [Step("callback", "skipped", hints.lacks["callback"]), unchecked]
    if trial.heard is None:
        return [_of_silence(trial, hints), unchecked]
    if trial.heard == "unreadable":
        said = "A callback arrived, but could not be read."
        fix = f"Check that no proxy drops its query or its body. {_TELL}"
        return [Step("callback", "failed", said, fix), unchecked]
    by_session = providers.has_a_session(trial.driver)
    said = "Its receipt came over the link." if by_session else f"It reached {trial.callback_url}."
    return [Step("callback", "passed", said), _of_signature(trial.heard, hints)]


def _of_silence(trial: Trial, hints: TrialHints) -> Step:
    own_fix = hints.fixes.get("callback")
    if providers.has_a_session(trial.driver):
        said = f"No receipt for this text came over the link in {trial.wait_seconds} s."
        return Step("callback", "failed", said, " ".join(filter(None, [own_fix, _WAIT_LONGER])))
    if not hints.asks_for_callback:
        said = f"None was asked for, since the provider would not call {trial.callback_url}."
        return Step("callback", "failed", said, own_fix or "Set NUNTIUS_BASE_URL.")
    if trial.refused_a_stray:
        said = "A callback was refused before the text's ID was known, and none came after it."
        return Step("callback", "failed", said, hints.fixes.get("signature", _CHECK_SECRET))
    said = f"Nothing about this text reached {trial.callback_url} in {trial.wait_seconds} s."
    findings = _why_silent(trial)
    fixes = [*(fix for _, fix in findings), own_fix, _WAIT_LONGER]
    causes = [said, *(cause for cause, _ in findings)]
    return Step("callback", "failed", " ".join(filter(None, causes)), " ".join(filter(None, fixes)))


def _why_silent(trial: Trial) -> list[tuple[str, str]]:
    """Each cause that can be seen from here, with its fix."""
    last_report_at = providers.as_they_stand()[trial.account].last_report_at
    if last_report_at and last_report_at >= trial.started_at:
        return [("Reports of other texts did arrive.", "Check that the phone is on.")]
    found = []
    make_public = "Set NUNTIUS_BASE_URL to an address that the provider can reach."
    if not config().has_public_address:
        found.append(("NUNTIUS_BASE_URL is not set.", make_public))
    elif not safe_http.looks_public(trial.callback_url):
        found.append(("NUNTIUS_BASE_URL is a private address.", make_public))
    # With Redis the heartbeat is a worker's, and says nothing of the web server.
    if not (has_request_context() or config().redis_url or timed.is_anything_sending()):
        found.append(("No server seems to be running.", "Start nuntius serve."))
    return found or [
        ("", "Check that the web server is up, and that NUNTIUS_BASE_URL leads to it.")
    ]


def _of_signature(heard: Heard, hints: TrialHints) -> Step:
    if heard == "signed" and "signature" not in hints.lacks:
        return Step("signature", "passed", "It shows that the provider sent the callback.")
    if heard in ("signed", "unsigned") and "signature" in hints.lacks:
        return Step("signature", "skipped", hints.lacks["signature"])
    if heard == "unsigned" and "signature" not in hints.fixes:
        return Step("signature", "skipped", "The callback was not signed.")
    said = (
        "The callback was not signed." if heard == "unsigned" else "The signature does not match."
    )
    usual = (said, hints.fixes.get("signature", _CHECK_SECRET))
    return Step("signature", "failed", *_REFUSALS.get(heard, usual))


def of_look_up(
    trial: Trial, found: Report | Exception | None, hints: TrialHints, blanker: Blanker
) -> Step:
    fix = hints.fixes.get("look_up", f"Compare the provider's dashboard. {_TELL}")
    if isinstance(found, NoAnswer):
        said = blanker.words(str(found))
        is_odd = isinstance(found, UnreadableAnswer)
        return Step("look_up", "failed", said, fix if is_odd else _fix_for(said, _REACH))
    if isinstance(found, Exception):
        return of_broken_driver("look_up", found)
    if found is None:
        return Step("look_up", "failed", "The provider does not know the ID that it gave.", fix)
    if found.to and not found.to.endswith(trial.last_digits):
        return Step("look_up", "failed", "It says that the text went to another number.", fix)
    said = f"It says “{blanker.status(found)}”"
    if trial.outcome and found.outcome != trial.outcome:
        return Step("look_up", "failed", f"{said}, but the report said “{trial.reported}”.", fix)
    return Step("look_up", "passed", f"{said}.")


def of_outcome(outcome: Outcome | None, said: str | None) -> Step:
    match outcome:
        case "delivered":
            return Step("delivered", "passed", "The provider says that it reached the phone.")
        case "undelivered":
            cause = f"The network could not deliver the text ({said})."
            fix = f"{_CHECK_NAME} The phone must be on, and within reach of its network."
            return Step("delivered", "failed", cause, fix)
        case "failed":
            cause = f"The provider took the text but never sent it ({said})."
            return Step("delivered", "failed", cause, f"{_CHECK_NAME} Its dashboard may say more.")
        case None:
            return Step("delivered", "skipped", "The provider has not said. Look at the phone.")


def _fix_for(said: str, otherwise: str) -> str:
    return next((fix for cause, fix in _FIX_FOR_CAUSE.items() if said.startswith(cause)), otherwise)
