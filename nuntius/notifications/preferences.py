"""What the holder of a preference link may choose, how each choice stands, and changing them.

A choice on a whole channel is an opt-out at an address. A choice on one event is a mute on an ID.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from sqlalchemy import select

from nuntius.blocklist import opt_outs, preference_links
from nuntius.blocklist.entries import Block, Blocked, Channel, Stops
from nuntius.blocklist.preference_links import PreferenceLink
from nuntius.database import db, transaction
from nuntius.dispatch.accounts import ProviderAccount
from nuntius.fields import MessageKind
from nuntius.identity.products import NO_PRODUCT
from nuntius.notifications import mutes, offered_events, people
from nuntius.notifications.offered_events import Offered
from nuntius.notifications.owners import Owner
from nuntius.notifications.people import Person

# The person can change the first two. `covered` is off because of a wider choice of their own.
State = Literal["on", "off", "covered", "by_organisation"]


class Choice(NamedTuple):
    key: str
    channel: str
    state: State


@dataclass(frozen=True)
class Contact:
    """One channel, at the address that the link has for it."""

    channel: Channel
    address: str = field(repr=False)
    is_blocked: bool  # for every organisation
    opt_outs: Sequence[Block]

    @property
    def announcements(self) -> Choice:
        return self._choice("announcement")

    @property
    def everything(self) -> Choice | None:
        return self._choice("all") if "all" in self.stoppable else None

    @property
    def stoppable(self) -> tuple[Stops, ...]:
        return ("announcement",) if self.channel == "email" else ("announcement", "all")

    @property
    def kept_by_provider(self) -> Block | None:
        """A STOP that the provider heard too, and may go on honouring whatever is chosen here."""
        heard = (it for it in self.opt_outs if it.source == "provider" or it.heard_at)
        return None if self.channel == "email" else next(heard, None)

    @property
    def has_product_opt_out(self) -> bool:
        return bool(self._stops("by_product"))

    def stopped_by_organisation(self, kind: MessageKind | None) -> bool:
        """Whether the organisation has stopped this kind.

        With None, whether it has stopped both.
        """
        stops = self._stops("by_product")
        both = self.is_blocked or "all" in stops or len(stops) > 1
        return both or kind in stops

    def stopped_by_person(self, kind: MessageKind | None) -> bool:
        return not self._stops("unsubscribed").isdisjoint(["all", kind])

    def key(self, stops: Stops) -> str:
        return mutes.entry(f"@{stops}", self.channel)  # no event's name holds an @

    def _choice(self, stops: Stops) -> Choice:
        state: State = "off" if stops in self._stops("unsubscribed") else "on"
        if self.stopped_by_organisation(None if stops == "all" else stops):
            state = "by_organisation"
        elif stops != "all" and self.stopped_by_person(None):
            state = "covered"
        return Choice(self.key(stops), self.channel, state)

    def _stops(self, cause: str) -> set[Stops]:
        return {it.stops for it in self.opt_outs if it.cause == cause}


@dataclass(frozen=True)
class Preferences:
    link: PreferenceLink
    contacts: Sequence[Contact]
    events: dict[str, list[Choice]]
    is_outdated: bool  # they have another number or address now, so no event is offered


def locale_of(link: PreferenceLink) -> str | None:
    """The locale of the latest message to carry the link, or else the stored person's."""
    person = _stored_person(link)
    return link.locale or (person.locale if person else None)


def of(link: PreferenceLink) -> Preferences:
    contacts: dict[str, Contact] = {it.channel: it for it in _contacts(link)}
    person = _stored_person(link)
    offered = offered_events.to_holder(link, _owner(link), person, contacts) if link.own_id else []
    events: dict[str, list[Choice]] = {}
    for each in offered or ():
        events.setdefault(each.event, []).append(_of_event(each, contacts[each.channel], person))
    return Preferences(link, [*contacts.values()], events, is_outdated=offered is None)


def change(standing: Preferences, stop: Collection[str], resume: Collection[str]) -> None:
    """Only the choices with these keys, so a stale page changes nothing that was not touched.

    Raises NotFound if the link has gone meanwhile.
    """
    link = standing.link
    code, owner, own_id = link.code, _owner(link), link.own_id
    offered = [it.key for choices in standing.events.values() for it in choices]
    to_mute = [key for key in offered if key in stop]
    to_unmute = [key for key in offered if key in resume]
    with transaction():
        preference_links.hold(code)  # or this could bring back a person who is being deleted
        for it in standing.contacts:
            for stops in it.stoppable:
                if it.key(stops) in stop:
                    opt_outs.add_own(owner.organisation_id, it.channel, it.address, stops, "link")
                elif it.key(stops) in resume:
                    opt_outs.undo_own(
                        owner.organisation_id, it.channel, it.address, Block.stops == stops
                    )
        if own_id and (to_mute or to_unmute):
            people.change_own_mutes(owner, own_id, to_mute, to_unmute)


def _owner(link: PreferenceLink) -> Owner:
    return Owner(link.organisation_id, link.product_id or NO_PRODUCT)


def _stored_person(link: PreferenceLink) -> Person | None:
    return db.session.get(Person, (*_owner(link), link.own_id)) if link.own_id else None


def _contacts(link: PreferenceLink) -> list[Contact]:
    addresses = [it for it in (link.phone, link.email) if it]
    found, blocked = opt_outs.at(link.organisation_id, *addresses), Blocked("sms", addresses)
    has_whatsapp = any(it.channel == "whatsapp" for it in found) or _uses_whatsapp(link)
    by_channel: dict[Channel, str | None] = {
        "sms": link.phone,
        "whatsapp": link.phone if has_whatsapp else None,
        "email": link.email,
    }
    return [
        Contact(
            channel,
            address,
            is_blocked=blocked.cause(address, link.organisation_id) is not None,
            opt_outs=[it for it in found if it.channel == channel],
        )
        for channel, address in by_channel.items()
        if address
    ]


def _uses_whatsapp(link: PreferenceLink) -> bool:
    """Through any product, since an opt-out holds for the whole organisation."""
    theirs = select(ProviderAccount.id).filter_by(
        channel="whatsapp", organisation_id=link.organisation_id
    )
    connected = theirs.where(ProviderAccount.sealed_settings.is_not(None))
    return db.session.scalar(connected.limit(1)) is not None


def _of_event(offered: Offered, contact: Contact, person: Person | None) -> Choice:
    event, channel, kind = offered
    key, own = mutes.entry(event, channel), person.muted_by_person if person else []
    by_product = set(person.muted).difference(own) if person else set()
    state: State = "off" if key in own else "on"
    if contact.stopped_by_organisation(kind) or mutes.is_muted(by_product, event, channel):
        state = "by_organisation"
    elif contact.stopped_by_person(kind):
        state = "covered"
    return Choice(key, channel, state)
