"""What needs a person. The overview shows these, and `alerts` sends each one once."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Literal

from sqlalchemy import func, select
from sqlalchemy.orm import joinedload

from nuntius import clock, restores, settings
from nuntius.config import config
from nuntius.content import money
from nuntius.database import db, run
from nuntius.dispatch import quotas
from nuntius.dispatch.accounts import EVERY_PRODUCT, ProviderAccount
from nuntius.identity import twins
from nuntius.identity.organisations import Organisation
from nuntius.identity.products import Product
from nuntius.identity.servers import Server, has_working_key
from nuntius.mail import mailers, routes
from nuntius.notifications import channels as notification_channels
from nuntius.outbox import set_aside, timed
from nuntius.outbox.tasks import IS_LIVE, Task
from nuntius.payments import gateways, packs, records, strays
from nuntius.replies import assigning
from nuntius.reporting import account_health, failing_accounts, pumping, route_list
from nuntius.reporting.channels import Channel, titles
from nuntius.reporting.origins import OWN_SERVERS
from nuntius.sms.bulk.batches import Batch
from nuntius.sms.messages import Message
from nuntius.sms.senders import reply_numbers
from nuntius.sms.senders.sender_names import SenderName
from nuntius.webhooks.endpoints import Endpoint

WORKER_SILENT_FOR = timedelta(minutes=1)
MAILER_ERROR_MATTERS_FOR = timedelta(hours=1)
ROUTE_FAULT_MATTERS_FOR = timedelta(hours=1)
GATEWAY_ERROR_MATTERS_FOR = timedelta(hours=1)
SEND_PAUSED_FOR = timedelta(hours=1)  # a product's own short pause is nobody's trouble
WEBHOOK_FAILING_FOR = timedelta(minutes=10)  # a restart of the receiver is nobody's trouble


@dataclass(frozen=True)
class Trouble:
    key: str  # the same for as long as it is the same trouble
    tone: Literal["bad", "warn", "info"]
    title: str
    advice: str
    page: str | None = None  # under /console/, where it is put right


def current(channels: Sequence[Channel]) -> list[Trouble]:
    """The gravest first."""
    return [*_no_worker(), *seen_by_a_worker(channels)]


def seen_by_a_worker(channels: Sequence[Channel]) -> list[Trouble]:
    """Every trouble except that nothing is sending, which a new worker would report of itself."""
    found = [
        *_no_provider(channels),
        *(trouble for channel in channels for trouble in _of_provider(channel, channels)),
        *_routes_without_a_name(),
        *_no_public_address(channels),
        *_restored(),
        *_set_aside(),
        *_paused_sends(),
        *_pumped_codes(),
        *_of_mailers(),
        *_failing_accounts(),
        *_failing_webhooks(),
        *_names_to_register(),
        *_unassigned_replies(),
        *_of_payments(),
        *_of_gateways(),
    ]
    return sorted(found, key=lambda trouble: ("bad", "warn", "info").index(trouble.tone))


def _no_worker() -> Iterator[Trouble]:
    long_ago = clock.now() - WORKER_SILENT_FOR
    next_run = timed.heartbeat_due_at()
    if next_run is None:  # none has ever run
        next_run = run(select(func.min(Task.run_at)).where(IS_LIVE)).scalar()
    if next_run and next_run < long_ago:
        advice = "Nothing is being sent. Start “nuntius serve” or, with Redis, “nuntius worker”."
        yield Trouble("no_worker", "bad", "No worker is alive", advice)


def _no_provider(channels: Sequence[Channel]) -> Iterator[Trouble]:
    a_text = select(Message.id).where(twins.is_live(Message.organisation_id)).limit(1)
    if not channels and run(a_text).first():
        advice = "Every text fails until one is."
        yield Trouble("no_provider", "bad", "No text provider is connected", advice, "channels")
    elif channels and not any(channel.route_count for channel in channels):
        advice = "Every text fails until a provider is made the sending one, or is given a route."
        yield Trouble("no_route", "bad", "Texts have no route", advice, "routes")


def _of_provider(channel: Channel, channels: Sequence[Channel]) -> Iterator[Trouble]:
    provider, name = channel.provider, channel.provider.title
    numbers = reply_numbers.current().at_account(provider.id)
    if not (channel.route_count or any(number.can_send for number in numbers)):
        return

    def trouble(kind: str, tone: Literal["bad", "warn"], title: str, advice: str) -> Trouble:
        return Trouble(f"{kind}:{provider.name}", tone, title, advice, "channels")

    if not provider.is_real and config().env != "development" and settings.current().charge_texts:
        advice = "Log only writes them to a file. Connect a real provider to refund them."
        yield trouble("unreal", "bad", "Clients are paying for texts that reach nobody", advice)
    if provider.awaits_sender_name:
        advice = "It has taken over from Log. Texts wait until you record the company’s name at it."
        yield trouble("unnamed", "bad", f"{name} needs a sender name", advice)
    elif provider.paused and channel.holds_texts:
        yield trouble("paused", "warn", f"{name} is paused", "Texts wait until it is resumed.")
    elif provider.resting_since:
        covering = [each.provider.title for each in channels if provider in each.stands_in_for]
        meanwhile = f"{covering[0]} is sending in its place." if covering else "Texts are waiting."
        said = f"{meanwhile} {provider.last_error or ''}".strip()
        yield trouble("down", "bad", f"{name} is not taking texts", said)
    elif said := _recent_route_fault(provider):
        yield trouble("turned_away", "warn", f"{name} has turned texts away", said)
    if channel.is_low:
        left = f"{channel.balance:,} {provider.balance_unit} left. Top up with the provider."
        yield trouble("low", "warn", f"{name}’s balance is low", left)
    if channel.reports_stopped:
        yield trouble(
            "silent", "warn", f"{name}’s reports have stopped", channel.to_restore_reports
        )


def _recent_route_fault(provider: ProviderAccount) -> str:
    """A route fault leaves the account healthy, so nothing else would bring it to staff's
    notice."""
    at = provider.route_fault_at
    if at and at == provider.last_error_at and clock.now() < at + ROUTE_FAULT_MATTERS_FOR:
        return provider.last_error or ""
    return ""


def _routes_without_a_name() -> Iterator[Trouble]:
    """One for each list of accounts, since hundreds of routes may share it."""
    counts = Counter(tuple(route.accounts) for route in route_list.without_a_name())
    for accounts, count in counts.items():
        if accounts[0].awaits_sender_name:  # its texts wait, and it has a trouble of its own
            continue
        which = "A route has" if count == 1 else f"{count:,} routes have"
        title = f"{which} no sender name at {' or '.join(it.title for it in accounts)}"
        advice = "Texts that go that way fail, until you record a name that is registered there."
        key = f"no_sender:{' '.join(it.name for it in accounts)}"
        yield Trouble(key, "bad", title, advice, "sender-names")


def _no_public_address(channels: Sequence[Channel]) -> Iterator[Trouble]:
    if config().has_public_address:
        return
    if any(it.provider.is_real for it in channels) or any(it.is_real for it in mailers.in_order()):
        advice = (
            "Its links open only on this machine, providers cannot report, and announcements fail."
            " Set NUNTIUS_BASE_URL for every process, and restart."
        )
        yield Trouble("no_base_url", "bad", "Nuntius does not know its public address", advice)


def _restored() -> Iterator[Trouble]:
    if restore := restores.unreviewed():
        advice = "What happened after the backup is not here."
        if held := restores.held():
            advice += f" Held until a person lets them go: {held}."
        title = "The database was restored from a backup"
        yield Trouble(f"restored:{restore.at:%F %T}", "bad", title, advice, "restore")


def _set_aside() -> Iterator[Trouble]:
    if rows := set_aside.count():
        title = "1 item is set aside" if rows == 1 else f"{rows:,} items are set aside"
        advice = "Handling it raised an error in Nuntius. Everything else is going as usual."
        yield Trouble("set_aside", "warn", title, advice, "set-aside")


def _paused_sends() -> Iterator[Trouble]:
    long_ago = clock.now() - SEND_PAUSED_FOR
    paused = select(Batch, Organisation.name).join(Organisation).order_by(Batch.id)
    paused = paused.where(twins.is_live(Batch.organisation_id))
    needs_staff = Batch.pause_reason.is_not(None) | (Batch.paused_at < long_ago)
    for batch, client in db.session.execute(paused.where(Batch.finished_at.is_(None), needs_staff)):
        title = f"“{batch.title or batch.template}” is paused for {client}"
        why = batch.pause_reason or "Its product paused it."
        advice = f"{why} Its texts wait, paid for, until it is resumed or cancelled."
        yield Trouble(f"paused:{batch.public_id}", "warn", title, advice, f"bulk/{batch.public_id}")


def _pumped_codes() -> Iterator[Trouble]:
    for it in pumping.suspicions():
        yield Trouble(
            f"codes:{it.client.id}:{it.cause}:{it.countries[0]}",
            "bad" if it.cause == "ceiling" else "warn",
            f"{it.client.name} is sending many codes to {it.where}",
            f"{it.what_happened} If a script is using its sign-in form, stop that country for it.",
            f"client/{it.client.public_id}/countries",
        )


def _of_mailers() -> Iterator[Trouble]:
    chain = routes.in_use(mailers.in_order())
    for mailer in chain:
        if mailer.resting_since:
            covered = any(not each.resting_since for each in chain)
            meanwhile = (
                "Another mailer is sending in its place." if covered else "E-mail is waiting."
            )
            title, said = f"The mailer {mailer.name} is not taking e-mail", mailer.last_error or ""
            yield Trouble(f"mailer:{mailer.name}", "bad", title, f"{meanwhile} {said}", "channels")
        elif mailer.last_error_at and clock.now() < mailer.last_error_at + MAILER_ERROR_MATTERS_FOR:
            title = f"The mailer {mailer.name} has failed in the last hour"
            yield Trouble(
                f"mailer:{mailer.name}", "warn", title, mailer.last_error or "", "channels"
            )
    if chain and all(quotas.left(each) == 0 for each in chain):
        advice = "E-mail still goes, but a mailer may refuse it or charge more."
        yield Trouble("quotas", "warn", "Every mailer’s quota is spent", advice, "channels")


def _failing_accounts() -> Iterator[Trouble]:
    """Clients' own accounts that are resting, and those whose every message is refused."""
    causes = {(*it.owner, it.channel.name): it.last_error for it in failing_accounts.every()}
    for account in account_health.clients_resting():
        owner = (account.organisation_id or 0, account.product_id)
        causes[*owner, account.channel] = f"They are waiting. {account.last_error}"
    labels = {name: it.label for name, it in notification_channels.every().items()}
    for (organisation_id, product_id, channel), cause in causes.items():
        client = db.session.get_one(Organisation, organisation_id)
        product = db.session.get(Product, product_id)
        code = product.code if product else OWN_SERVERS
        page = f"client/{client.public_id}/notifications/{code}/channels"
        what = "E-mails" if channel == "mail" else f"{labels.get(channel, channel)} messages"
        yield Trouble(
            *(f"{channel}:{client.id}:{code}", "warn", f"{what} for {client.name} keep failing"),
            cause or "",
            "channels" if product_id == EVERY_PRODUCT else page,
        )


def _failing_webhooks() -> Iterator[Trouble]:
    failing = select(Endpoint.public_id, Endpoint.disabled_at, Server.name).join(Server)
    failing = failing.where(
        Endpoint.removed_at.is_(None),
        Endpoint.disabled_by.is_(None),
        has_working_key(Server.id),
        Endpoint.failing_since < clock.now() - WEBHOOK_FAILING_FOR,
        twins.is_live(Server.id),
    )
    for public_id, disabled_at, server in run(failing.order_by(Endpoint.id)):
        state, advice = "failing", "Its events are kept and tried again."
        if disabled_at:
            state, advice = "switched off", "It failed for too long, and is sent no events."
        title = f"A webhook of {server} is {state}"
        yield Trouble(f"{state}:{public_id}", "warn", title, advice, f"webhook/{public_id}")


def _names_to_register() -> Iterator[Trouble]:
    waiting = select(SenderName).filter_by(state="to_register").order_by(SenderName.id)
    accounts = titles()
    for name in db.session.scalars(waiting.options(joinedload(SenderName.organisation))):
        title = f"Register “{name.name}” with {accounts.get(name.provider, name.provider)}"
        advice = f"{name.organisation.name if name.organisation else 'The company'} asked for it."
        yield Trouble(f"name:{name.id}", "info", title, advice, "sender-names")


def _unassigned_replies() -> Iterator[Trouble]:
    if waiting := assigning.waiting():
        which = "1 reply is" if waiting == 1 else f"{waiting:,} replies are"
        advice = "Nuntius cannot tell whose, so only staff can read it. Assign or dismiss each."
        page = "messages/replies?state=waiting"
        yield Trouble("unassigned_replies", "warn", f"{which} unassigned", advice, page)


def _of_payments() -> Iterator[Trouble]:
    for each in records.needing_staff():
        key, page = f"payment:{each.state}:{each.public_id}", f"payment/{each.public_id}"
        client = each.organisation.name
        if each.state == "open":
            title = f"Confirm {money.written(each.price, each.currency)} from {client}"
            advice = f"Once it arrives, with the reference {each.reference}."
            yield Trouble(key, "info", title, advice, page)
        else:
            what = {"reversed": "was reversed", "held": "is on hold", "paid": "was partly refunded"}
            news = "is disputed" if each.is_disputed else what[each.state]
            title, detail = f"A payment by {client} {news}", each.explanation or ""
            yield Trouble(f"{key}:{detail}", "warn", title, detail, page)  # a second refund is new


def _of_gateways() -> Iterator[Trouble]:
    lately = clock.now() - GATEWAY_ERROR_MATTERS_FOR
    for driver, gateway in gateways.connected().items():
        if gateway.last_error and (gateway.last_error_at or lately) > lately:
            title = f"Payments by {driver.title()} cannot be started or checked"
            yield Trouble(f"gateway:{driver}", "warn", title, gateway.last_error, "payments")
        for reference, paid in strays.lately(driver).items():
            title = f"{driver.title()} took {paid} for {reference}, which is not recorded here"
            advice = "It may be newer than a restored backup. Find who paid, and add their credit."
            yield Trouble(f"stray:{reference}", "bad", title, advice, "clients")
    for driver in sorted({*gateways.only_for_trying()} & {*gateways.offered()}):
        title = f"{driver.title()} is on a test key"
        advice = "Members cannot buy credit through it until it has its live key."
        yield Trouble(f"test_key:{driver}", "warn", title, advice, "payments")
    if packs.on_sale() and not settings.current().seller:
        advice = "Give its name, address and tax number in the setting billing.seller."
        yield Trouble("no_seller", "warn", "Receipts name no seller", advice, "settings")
