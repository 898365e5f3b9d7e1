"""What an organisation has switched on, its own accounts, and its wording."""

from typing import Any, Self

from pydantic import Field

from nuntius.api.routing import route
from nuntius.api.views import PageOf, View
from nuntius.blocklist import preference_links
from nuntius.callers import Acting
from nuntius.client.checks.notifications import Audience, Format
from nuntius.errors import NotFound
from nuntius.fields import Input
from nuntius.notifications import channels, own_accounts, switches, templates
from nuntius.notifications.own_accounts import Account, ChannelChange
from nuntius.notifications.owners import Owner, Source
from nuntius.notifications.templates import ForWhom, Found, WordingRequest, Wordings


class Channel(View):
    channel: str
    active: bool
    has_account: bool = Field(description="The account itself is never read back.")
    report_url: str | None = Field(description="For WhatsApp: where Meta should send statuses.")


class AccountTrial(Input):
    account: Account = Field(default_factory=dict, repr=False, description="Over what is saved.")


class AccountTried(View):
    works: bool
    said: str


class Wording(View):
    event: str
    channel: str
    audience: Audience = Field(serialization_alias="class")
    locale: str | None = Field(description="That of the wording found. Null is the default.")
    source: Source
    subject: str | None
    body: str | None
    format: Format
    blocks: list[Any] | None
    template: str | None
    language: str | None
    parameters: list[str] | None
    components: list[Any] | None
    tokens: list[str] = Field(description="The values that it needs.")

    @classmethod
    def of(cls, found: Found) -> Self:
        parts = {
            name: said or None for name, said in (vars(found.words) | found.slot._asdict()).items()
        }
        tokens = [token for token in found.words.tokens if token != preference_links.TOKEN]
        return cls.model_validate(parts | {"source": found.source, "tokens": tokens})


@route("GET", "/notify/channel", {200: PageOf[Channel]})
def list_channels(acting: Acting) -> PageOf[Channel]:
    """List the channels, and whether each is switched on."""
    data = [read_channel(acting, name) for name in channels.every()]
    return PageOf[Channel](data=data, next_cursor=None)


@route("GET", "/notify/channel/<id:channel>", {200: Channel})
def read_channel(acting: Acting, channel: str) -> Channel:
    """Read whether a channel is on, and whether the organisation has an account of its own."""
    owner = Owner.of(acting.client)
    has_account = bool(own_accounts.saved(owner, channels.find(channel)))
    switch = switches.of(owner, channel)
    return Channel(
        channel=channel,
        active=switch is None or switch.active,
        has_account=has_account,
        report_url=switch.report_url if switch else None,
    )


@route("PUT", "/notify/channel/<id:channel>", {200: Channel}, keys="any")
def set_channel(acting: Acting, channel: str, body: ChannelChange) -> Channel:
    """Switch a channel on or off, or set the organisation's own account for it."""
    owner, actor = Owner.of(acting.client), acting.caller.public_id
    own_accounts.change(owner, channels.find(channel), body, actor)
    return read_channel(acting, channel)


@route("POST", "/notify/channel/<id:channel>/test", {200: AccountTried}, keys="any")
def test_channel(acting: Acting, channel: str, body: AccountTrial) -> AccountTried:
    """Try an account's values, and save nothing."""
    tested = own_accounts.try_out(Owner.of(acting.client), channels.find(channel), body.account)
    return AccountTried.model_validate(tested)


@route("GET", "/notify/wording", {200: PageOf[Wording]})
def list_wording(acting: Acting) -> PageOf[Wording]:
    """List the organisation's own wording."""
    found = templates.every(Owner.of(acting.client))
    data = [Wording.of(Found("organisation", each.slot, each.words)) for each in found]
    return PageOf[Wording](data=data, next_cursor=None)


@route("GET", "/notify/wording/<id:event>/<id:channel>", {200: Wording})
def read_wording(acting: Acting, event: str, channel: str, query: ForWhom) -> Wording:
    """Read the wording that a class and locale would get, and whose it is."""
    slot = query.slot(event, channel)
    if found := Wordings(Owner.of(acting.client), event).find(channel, slot.audience, slot.locale):
        return Wording.of(found)
    raise NotFound("There is no wording for this event, channel and class.")


@route("PUT", "/notify/wording/<id:event>/<id:channel>", {200: Wording})
def set_wording(acting: Acting, event: str, channel: str, body: WordingRequest) -> Wording:
    """Set the organisation's own wording. It needs the finished-text permission."""
    acting.caller.require_finished_text()
    slot = body.slot(event, channel)
    return Wording.of(
        templates.change(Owner.of(acting.client), slot, body, acting.caller.public_id)
    )


@route("DELETE", "/notify/wording/<id:event>/<id:channel>", {204: None})
def remove_wording(acting: Acting, event: str, channel: str, query: ForWhom) -> None:
    """Go back to the product's wording. It needs the finished-text permission."""
    acting.caller.require_finished_text()
    templates.remove(Owner.of(acting.client), query.slot(event, channel), acting.caller.public_id)
