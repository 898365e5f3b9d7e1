"""What an organisation has switched on, its own accounts, and its wording."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

from pydantic import Field

from .choices import Audience, Format, Mode
from .connection import KEEP, Keep, Routes, at
from .records import OneOf, Pages, Record

OwnAccount = Mapping[str, str | int]
Source = Literal["organisation", "product", "built_in"]


class Channel(Record):
    channel: str
    active: bool
    has_account: bool
    report_url: str | None


class AccountTried(Record):
    works: bool
    said: str


class Rule(Record):
    event: str
    channel: str
    enabled: bool
    offsets: list[int]
    source: OneOf[Source] | None = None


class FallbackRule(Record):
    event: str
    mode: OneOf[Mode]
    order: list[str]
    fallback_after: int | None
    source: OneOf[Source]


class Wording(Record):
    event: str
    channel: str
    audience: OneOf[Audience] = Field(alias="class")
    locale: str | None
    source: OneOf[Source]
    subject: str | None
    body: str | None
    format: OneOf[Format]
    blocks: list[Any] | None
    template: str | None
    language: str | None
    parameters: list[str] | None
    components: list[Any] | None = None
    tokens: list[str]


class Channels(Routes):
    def put(
        self, channel: str, *, active: bool | Keep = KEEP, account: OwnAccount | Keep | None = KEEP
    ) -> Channel:
        """What is left out stays as it was. None removes the organisation's own account."""
        path = at("notify/channel/{}", channel)
        return Channel.model_validate(self._connection.put(path, active=active, account=account))

    def test(self, channel: str, account: OwnAccount | None = None) -> AccountTried:
        """Try these values over those saved, and save nothing. It may post a test message."""
        path, body = at("notify/channel/{}/test", channel), {"account": account}
        tried = self._connection.call("POST", path, body=body, repeatable=False)
        return AccountTried.model_validate(tried)

    def get(self, channel: str) -> Channel:
        return Channel.model_validate(self._connection.get(at("notify/channel/{}", channel)))

    def list(self) -> Pages[Channel]:
        return Pages(self._connection, Channel, "notify/channel")


class Rules(Routes):
    """The organisation's. Each comes before the product's default for its event and channel."""

    _PATH = "notify/rule"
    _FALLBACK_PATH = "notify/fallback"

    def put(
        self,
        event: str,
        channel: str,
        *,
        enabled: bool | Keep = KEEP,
        offsets: Sequence[int] | Keep = KEEP,
    ) -> Rule:
        """`offsets` are for `appointment_reminder`: minutes before the start."""
        path = self._at(event, channel)
        return Rule.model_validate(self._connection.put(path, enabled=enabled, offsets=offsets))

    def get(self, event: str, channel: str) -> Rule:
        return Rule.model_validate(self._connection.get(self._at(event, channel)))

    def delete(self, event: str, channel: str) -> None:
        self._connection.remove(self._at(event, channel))

    def list(self) -> Pages[Rule]:
        return Pages(self._connection, Rule, self._PATH)

    def put_fallback(
        self,
        event: str,
        *,
        mode: Mode,
        order: Sequence[str] = (),
        fallback_after: int | None = None,
    ) -> FallbackRule:
        """For an appointment's event. It replaces the rule that is there."""
        kept = self._connection.put(
            self._fallback_at(event), mode=mode, order=order, fallback_after=fallback_after
        )
        return FallbackRule.model_validate(kept)

    def get_fallback(self, event: str) -> FallbackRule:
        return FallbackRule.model_validate(self._connection.get(self._fallback_at(event)))

    def delete_fallback(self, event: str) -> None:
        self._connection.remove(self._fallback_at(event))

    def list_fallbacks(self) -> Pages[FallbackRule]:
        return Pages(self._connection, FallbackRule, self._FALLBACK_PATH)

    def _fallback_at(self, event: str) -> str:
        return at(self._FALLBACK_PATH + "/{}", event)

    def _at(self, event: str, channel: str) -> str:
        return at(self._PATH + "/{}/{}", event, channel)


class DefaultRules(Rules):
    """The product's, for each of its organisations that has none of its own."""

    _PATH = "notify/product/rule"
    _FALLBACK_PATH = "notify/product/fallback"


class Wordings(Routes):
    def put(
        self,
        event: str,
        channel: str,
        *,
        audience: Audience = "customer",
        locale: str | None = None,
        subject: str | None = None,
        body: str | None = None,
        format: Format | None = None,
        blocks: Sequence[Mapping[str, Any]] | None = None,
        template: str | None = None,
        language: str | None = None,
        tokens: Sequence[str] | None = None,
        parameters: Sequence[str] | None = None,
        components: Sequence[Mapping[str, Any]] | None = None,
    ) -> Wording:
        """The organisation's own. Each channel takes the parts that it uses."""
        kept = self._connection.put(
            at("notify/wording/{}/{}", event, channel),
            **_for_whom(audience, locale),
            subject=subject,
            body=body,
            format=format,
            blocks=blocks,
            template=template,
            language=language,
            tokens=tokens,
            parameters=parameters,
            components=components,
        )
        return Wording.model_validate(kept)

    def get(
        self,
        event: str,
        channel: str,
        *,
        audience: Audience = "customer",
        locale: str | None = None,
    ) -> Wording:
        """What such a recipient would get, after every fallback."""
        path = at("notify/wording/{}/{}", event, channel)
        return Wording.model_validate(self._connection.get(path, **_for_whom(audience, locale)))

    def delete(
        self,
        event: str,
        channel: str,
        *,
        audience: Audience = "customer",
        locale: str | None = None,
    ) -> None:
        path = at("notify/wording/{}/{}", event, channel)
        self._connection.remove(path, **_for_whom(audience, locale))

    def list(self) -> Pages[Wording]:
        return Pages(self._connection, Wording, "notify/wording")


def _for_whom(audience: Audience, locale: str | None) -> dict[str, str | None]:
    return {"class": audience, "locale": locale}
