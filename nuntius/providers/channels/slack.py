"""Slack's incoming webhooks. The address is the credential, so no answer of ours repeats it."""

import json
import re
from typing import Any, ClassVar

import httpx
from pydantic import Field

from nuntius.providers import deadline, http_answers, safe_http, untrusted
from nuntius.providers.channels import slack_content
from nuntius.providers.channels.contract import (
    Accepted,
    Answer,
    Contact,
    DriverSettings,
    Note,
    Tested,
    no_answer,
)
from nuntius.providers.http_answers import Cause

_DEAD_ADDRESS = Cause("refused", "The webhook address no longer works.")
_ERROR_WORD = re.compile(r"[a-z_]{1,40}")


class SlackSettings(DriverSettings):
    url: str | None = Field(None, repr=False)  # for recipients who have none of their own


class Slack:
    label: ClassVar[str] = "Slack"
    contact: ClassVar[Contact] = "slack"
    settings: ClassVar[type[DriverSettings]] = SlackSettings
    takes: ClassVar[tuple[str, ...]] = ("body", "blocks")
    per_second: ClassVar[float] = 1
    paced_by_address: ClassVar[bool] = True

    def __init__(self, settings: SlackSettings, *, allow_private: bool) -> None:
        self._default_url = settings.url
        self._allow_private = allow_private

    def send(self, note: Note) -> Answer:
        return self._post(note.to, slack_content.of(note))

    def test(self) -> Tested:
        """A webhook can be tried only by posting to it."""
        if self._default_url is None:
            return Tested(False, "Give the address of an incoming webhook.")
        with deadline.within(deadline.LONGEST_QUESTION):
            answer = self._post(self._default_url, {"text": "Nuntius can post to this channel."})
        if isinstance(answer, Accepted):
            return Tested(True, "Slack took a test message.")
        return Tested(False, answer.detail)

    def _post(self, url: str, message: dict[str, Any]) -> Answer:
        try:
            response = safe_http.ask(
                "POST",
                url,
                content=json.dumps(
                    message | {"unfurl_links": False, "unfurl_media": False}
                ).encode(),
                headers={"Content-Type": "application/json"},
                allow_private=self._allow_private,
            )
        except (httpx.HTTPError, safe_http.NotPublic) as error:
            return no_answer(error)
        status, word = response.status_code, _word_in(response)
        if status == 200 and word == "ok":
            return Accepted()
        # Anything but Slack's one plain word may be a proxy's page, which quotes the address.
        is_own = _ERROR_WORD.fullmatch(word) is not None
        is_quotable = is_own and word not in url
        said = f"Slack answered {status}: {word}." if is_quotable else f"Slack answered {status}."
        # Slack's pace is for each address.
        return http_answers.answer_for(_cause(status, is_own), said, response, recipient_only=True)


def _word_in(response: httpx.Response) -> str:
    """An app's webhook answers with the bare word, and a workflow's in JSON."""
    match untrusted.json_object(response.content):
        case {"ok": True}:
            return "ok"
        case {"ok": False, "error": str(word)}:
            return word
    return response.text.strip()


def _cause(status: int, is_own: bool) -> Cause:
    """Each recipient may have their own webhook, so a dead one must not rest the whole account."""
    cause = http_answers.cause_of(status, is_own=is_own)
    is_dead = is_own and (status == 410 or cause.reason == "unreachable")
    return _DEAD_ADDRESS if is_dead or 300 <= status < 400 else cause
