"""Who has connected a WhatsApp number, and what they have sent to a person from it."""

from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

from sqlalchemy import and_, func, select, union

from nuntius.database import run
from nuntius.dispatch import credentials
from nuntius.dispatch.accounts import ProviderAccount
from nuntius.identity import twins
from nuntius.notifications.dues import IS_THE_RECIPIENT
from nuntius.notifications.owners import Owner
from nuntius.notifications.people import Person
from nuntius.notifications.records import Attempt, Delivery, Notification, Recipient
from nuntius.notifications.switches import Switch
from nuntius.replies.threads import Sent

_SECRETS = ("app_secret", "access_token")


class Number(NamedTuple):
    account: str  # the ID in its first owner's address, whichever address Meta calls
    owners: Collection[Owner]

    @property
    def organisation_id(self) -> int | None:
        """None if several organisations share the number, as when a product provides it."""
        theirs = {owner.organisation_id for owner in self.owners}
        return theirs.pop() if len(theirs) == 1 else None


def numbers_heard_by(owner: Owner) -> dict[str, Number]:
    """The numbers by Meta's ID.

    Anyone can type in a number's ID, so an account counts only if it shares a secret with `owner`.
    """
    is_its_account = and_(
        ProviderAccount.channel == Switch.channel,
        ProviderAccount.organisation_id == Switch.organisation_id,
        ProviderAccount.product_id == Switch.product_id,
    )
    connected = (
        select(Switch.organisation_id, Switch.product_id, Switch.public_id)
        .add_columns(ProviderAccount.sealed_settings)
        .join_from(Switch, ProviderAccount, is_its_account)
        .where(Switch.channel == "whatsapp", twins.is_live(Switch.organisation_id))
        .order_by(Switch.id)
    )
    accounts = {Owner(*it[:2]): (it[2], credentials.readable(it[3])) for it in run(connected)}
    _, ours = accounts[owner]
    by_number: defaultdict[str, dict[Owner, str]] = defaultdict(dict)
    for each, (account, values) in accounts.items():
        if any(name in ours and values.get(name) == ours[name] for name in _SECRETS):
            by_number[values["phone_number_id"]][each] = account
    return {id_: Number(next(iter(its.values())), its.keys()) for id_, its in by_number.items()}


def sent_to(person: str, by: Collection[Owner], known_as: str | None = None) -> list[Sent]:
    """Messages sent to the person, newest first, or only the one that Meta knows as `known_as`."""
    place = (Recipient.notification_id, Recipient.position)
    by_id = select(*place).join_from(Recipient, Notification).join(Person, IS_THE_RECIPIENT)
    theirs = union(
        select(*place).where(Recipient.phone == person),
        by_id.where(Person.phone == person, Recipient.phone.is_(None)),
    ).subquery()
    tried_at = select(func.max(Attempt.at)).filter_by(delivery_id=Delivery.id).scalar_subquery()
    left_at = func.coalesce(tried_at, Notification.created_at)
    has_left = Delivery.state.in_(["sent", "delivered", "undelivered", "unknown"])
    found = (
        select(Notification.public_id, Notification.organisation_id, Notification.product_id)
        .add_columns(Delivery.id, left_at, Delivery.state)
        .select_from(theirs)
        .join(
            Delivery,
            and_(Delivery.notification_id == theirs.c[0], Delivery.position == theirs.c[1]),
        )
        .join(Notification, Notification.id == Delivery.notification_id)
        .where(Delivery.channel == "whatsapp")
        .where(Delivery.provider_id == known_as if known_as else has_left)
        .order_by(left_at.desc(), Delivery.id.desc())
    )
    return [
        Sent(public_id, owner, delivery_id, at, may_have_arrived=state != "undelivered")
        for public_id, client, product, delivery_id, at, state in run(found)
        if (owner := Owner(client, product)) in by
    ]
