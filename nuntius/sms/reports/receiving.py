"""Providers' reports: verify, skip if seen, keep, and apply to the text that has that ID."""

from collections.abc import Callable, Sequence
from datetime import datetime, timedelta
from functools import partial

from sqlalchemy import Index, UniqueConstraint, bindparam, delete, select, update
from sqlalchemy.orm import Mapped, mapped_column

from nuntius import clock, rate_limits, settings
from nuntius.database import Base, Id, Prepared, among, bindparams, db, run, transaction, upsert
from nuntius.database.group_commit import commit_in_a_group
from nuntius.database.schema import only_where
from nuntius.dispatch.accounts import ProviderAccount
from nuntius.errors import Invalid, Unauthenticated
from nuntius.ids import new_id
from nuntius.outbox import tasks
from nuntius.outbox.tasks import Task
from nuntius.providers.sms.contract import (
    BadCallback,
    BadSignature,
    Callback,
    NoAnswer,
    OptedOutOf,
    OptOut,
    Outcome,
    Reply,
    Report,
)
from nuntius.reasons import Reason
from nuntius.sms import providers, states
from nuntius.sms.destinations import costs
from nuntius.sms.destinations.costs import Charge
from nuntius.sms.messages import Message
from nuntius.sms.states import Change
from nuntius.sms.trials import hearing

LANE_KIND = "sms-reports"
PROMPT = ""  # the word kept for a callback that is not believed, whatever it said
NOTED_EVERY = timedelta(seconds=10)

# Stores what a person has sent to an account, and acts on it. That is done in a higher layer.
TakeReply = Callable[[ProviderAccount, Reply | OptOut], object]


class KeptReport(Base):
    __tablename__ = "sms_reports"
    __table_args__ = (
        UniqueConstraint("provider_id", "provider", "word", "believed"),
        Index("ix_sms_reports_unmatched", "id", **only_where("message IS NULL")),
    )

    id: Mapped[Id]
    public_id: Mapped[str] = mapped_column(unique=True)
    provider: Mapped[str]
    provider_id: Mapped[str]
    word: Mapped[str]
    believed: Mapped[bool]
    outcome: Mapped[Outcome | None]
    expired: Mapped[bool]
    opted_out: Mapped[OptedOutOf | None]
    error_code: Mapped[str | None]
    recipient: Mapped[str | None]
    reference: Mapped[str | None]
    cost: Mapped[int | None]  # in millionths
    cost_currency: Mapped[str | None]
    received_at: Mapped[datetime]
    message: Mapped[str | None]  # the public ID of the text or trial that it was applied to


_AS_REPORTED = (
    *("provider_id", "word", "believed", "outcome"),
    *("expired", "opted_out", "error_code", "reference"),
)
_KEEP = Prepared(
    upsert(KeptReport)
    .values(bindparams("public_id", "provider", "message", "cost", "cost_currency", *_AS_REPORTED))
    .values(recipient=bindparam("to"), received_at=bindparam("now"))
    .on_conflict_do_nothing(index_elements=["provider_id", "provider", "word", "believed"])
    .returning(KeptReport.id)
)
_TEXTS_WITH_IDS = Prepared(
    select(Message.provider_id, Message.public_id).where(
        among(Message.provider_id, "ids"), Message.provider == bindparam("account")
    )
)


def receive(account: str, callback: Callback, take_reply: TakeReply) -> bool:
    """Returns whether it was about a text of ours."""
    provider = providers.as_they_stand().get(account)
    heard = _verified(provider, callback)
    assert provider
    if isinstance(heard, Report):
        _take_report(provider, heard)
    elif heard:
        # Counted apart, so that a flood of replies cannot crowd out reports, or other accounts'.
        rate_limits.spend(f"replies:{account}", settings.current().reports_per_minute)
        take_reply(provider, heard)
    return isinstance(heard, Report)


def _take_report(provider: ProviderAccount, report: Report) -> None:
    # Counted apart, so that a flood of forgeries cannot crowd out signed reports.
    counted_as = "reports" if report.believed else "prompts"
    rate_limits.spend(counted_as, settings.current().reports_per_minute)
    if report.believed:
        note_heard_from(provider)
    commit_in_a_group(("reports", provider.name), report, partial(_store, provider.name))


def _store(account: str, reports: Sequence[Report]) -> list[None]:
    """Reports come in floods, and a send's all change one row of counts, so they share commits."""
    texts, changes = _texts_with_ids(account, [it.provider_id for it in reports if it.believed]), []
    # In order, or two processes that were given the same reports could deadlock.
    for report in sorted(reports, key=lambda it: (it.provider_id, it.word)):
        if report.believed and (message := texts.get(report.provider_id)):
            if _keep(account, report, message) or report.cost:  # a repeat may add the cost
                changes.append(change_for(message, report))
        elif trial := hearing.trial_for(account, report.provider_id, report.reference):
            hearing.note_report(trial, report, clock.now())
        else:
            keep_for_later(account, report)
    states.apply(changes)
    return [None] * len(reports)


def _verified(
    provider: ProviderAccount | None, callback: Callback
) -> Report | Reply | OptOut | None:
    try:
        if provider is None:
            raise BadSignature
        return providers.load_driver(provider).read_callback(callback)
    except (BadSignature, BadCallback, NoAnswer) as error:
        if provider:
            hearing.note_refusal(provider.name, callback, error)
        if isinstance(error, BadCallback):
            raise Invalid(("report", str(error))) from None
        raise Unauthenticated("The report's signature is missing or wrong.") from None


def text_with_id(account: str, provider_id: str) -> str | None:
    return _texts_with_ids(account, [provider_id]).get(provider_id)


def _texts_with_ids(account: str, provider_ids: Sequence[str]) -> dict[str, str]:
    return dict(_TEXTS_WITH_IDS.run({"account": account, "ids": provider_ids}))


def keep_for_later(account: str, report: Report) -> None:
    """Queue an early or unverified report, for its lane to match to a text."""
    if public_id := _keep(account, report, None):
        # A lane for each provider, so that one whose look-ups hang holds up no other's reports.
        tasks.add(tasks.NewTask(f"{LANE_KIND}:{account}", public_id))


def keep_afresh(account: str, reports: Sequence[Report]) -> None:
    """Queue reports from a provider that reuses IDs.

    Old reports go, or these would seem repeats.
    """
    ids = {report.provider_id for report in reports}
    is_waiting = select(Task.id).where(Task.subject == KeptReport.public_id).exists()
    old = delete(KeptReport).filter_by(provider=account).where(KeptReport.provider_id.in_(ids))
    run(old.where(~is_waiting))
    for report in reports:
        keep_for_later(account, report)


def _keep(account: str, report: Report, message: str | None) -> str | None:
    """Returns the new record's public ID, or None for a repeat."""
    values = vars(report) | {"public_id": new_id("rpt"), "provider": account, "message": message}
    values["cost"], values["cost_currency"] = _cost_in(report) or (None, None)
    if not report.believed:
        values |= {"word": PROMPT, "outcome": None}
    return values["public_id"] if _KEEP.run({**values, "now": clock.now()}) else None


def as_reported(kept: KeptReport) -> Report:
    cost, said = _cost_in(kept), {name: getattr(kept, name) for name in _AS_REPORTED}
    return Report(**said, to=kept.recipient, cost=cost and cost.money)


def give_to_trial(trial: str, kept: KeptReport) -> None:
    """Apply a report that arrived before the trial's provider ID was known."""
    hearing.note_report(trial, as_reported(kept), kept.received_at)
    if kept.believed:  # a prompt names no number, and its lane may be deleting it
        kept.message, kept.recipient = trial, None


def kept_unmatched(account: str, provider_id: str) -> Sequence[KeptReport]:
    about_it = select(KeptReport).filter_by(provider=account, provider_id=provider_id, message=None)
    return db.session.scalars(about_it.order_by(KeptReport.id)).all()


def change_for(message: str, report: Report | KeptReport) -> Change:
    """A report with no outcome still tells an unknown text its ID, so that it can be looked up."""
    reason: Reason | None = None
    detail = None
    said = f"{report.word}, code {report.error_code}" if report.error_code else report.word
    if report.outcome == "failed" and report.opted_out:
        reason, detail = "opted_out", f"The person has opted out at the provider ({said})."
    elif report.outcome == "failed":
        reason, detail = "refused", f"The provider took the text but never sent it ({said})."
    elif report.outcome == "undelivered" and report.expired:
        reason, detail = "expired", "The phone could not be reached before the text expired."
    elif report.outcome == "undelivered":
        reason, detail = "not_delivered", f"The network could not deliver the text ({said})."
    return Change(
        message,
        report.outcome,
        reason,
        detail,
        report.provider_id or None,
        cost=_cost_in(report),
        opted_out=report.opted_out,
    )


def _cost_in(report: Report | KeptReport) -> Charge | None:
    if not report.believed:
        return None
    if isinstance(report, Report):
        return costs.as_reported(report.cost)
    return None if report.cost is None else Charge(report.cost, report.cost_currency or "")


def note_heard_from(provider: ProviderAccount) -> None:
    """Update `last_report_at`, but only now and then, or every report would queue for the row."""
    now = clock.now()
    if provider.last_report_at is None or provider.last_report_at < now - NOTED_EVERY:
        with transaction():
            run(update(ProviderAccount).filter_by(id=provider.id).values(last_report_at=now))


def unmatched(count: int) -> Sequence[KeptReport]:
    query = select(KeptReport).where(KeptReport.message.is_(None), KeptReport.believed)
    return db.session.scalars(query.order_by(KeptReport.id.desc()).limit(count)).all()
