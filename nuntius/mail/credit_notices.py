"""Turns each notice of low credit into an e-mail to those who can buy more."""

from collections.abc import Sequence

from nuntius.client.checks.emails import Action
from nuntius.config import config
from nuntius.content import markup
from nuntius.credit.notices import WaitingNotice
from nuntius.database import db
from nuntius.dispatch.lanes import LaneWithoutCalls
from nuntius.identity import members
from nuntius.identity.organisations import Organisation
from nuntius.mail import own_mail
from nuntius.outbox import tasks
from nuntius.outbox.tasks import Claim

ACTOR = "nuntius"


class CreditNoticeLane(LaneWithoutCalls):
    in_flight = 20

    def settle(self, claims: Sequence[Claim]) -> None:
        for claim in claims:
            _write(db.session.get_one(WaitingNotice, claim.subject))
        tasks.finish(claims)

    def recover(self, abandoned: Sequence[Claim]) -> None:
        """Drop these notices, since they may have been sent already.

        This lane claims and finishes a row in one transaction, so an abandoned claim can only come
        from a restored backup.
        """
        for claim in abandoned:
            db.session.delete(db.session.get_one(WaitingNotice, claim.subject))
        tasks.finish(abandoned)


def _write(notice: WaitingNotice) -> None:
    organisation = db.session.get_one(Organisation, notice.organisation_id)
    if to := [each.email for each in members.of(organisation) if each.role in members.MAY_BUY]:
        page = f"{config().base_url}/billing/texts?organisation={organisation.public_id}"
        action = Action(label="See your credit and buy more", url=page)
        own_mail.send(to, *_words(notice, organisation.name), action, actor=ACTOR)
    db.session.delete(notice)


def _words(notice: WaitingNotice, name: str) -> tuple[str, str]:
    name = "".join(each if each.isprintable() else " " for each in name)
    left = f"{markup.literal(name)} has **{_credits(notice.credit)}** left"
    why = "You get this e-mail because you can buy credit for this organisation."
    if notice.notice == "low":
        return (
            f"Text credit is running low for {name}",
            f"{left}, which is below the warning mark of {notice.low_mark:,}.\n"
            f"Add credit soon: texts that it cannot pay for will be refused.\n{why}",
        )
    if notice.notice == "short":
        return (
            f"A bulk send for {name} was refused for want of credit",
            f"{left}, which was too few for a bulk send.\n"
            f"None of its texts went, and they are not sent later.\n{why}",
        )
    too_few = ", which was too few for the last send" if notice.credit else ""
    return (
        f"Text credit has run out for {name}",
        f"{left}{too_few}.\nUntil more is added, texts that need more credit than that are"
        f" refused. They are not sent later.\n{why}",
    )


def _credits(count: int) -> str:
    return "1 credit" if count == 1 else f"{count:,} credits"
