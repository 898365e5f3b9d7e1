"""Making a reply at a `log` account, as if a phone had sent it."""

from sqlalchemy import select

from nuntius.blocklist import entries
from nuntius.database import run
from nuntius.dispatch.accounts import ProviderAccount
from nuntius.errors import Conflict, Invalid
from nuntius.ids import new_id
from nuntius.providers.sms.contract import Reply
from nuntius.replies import records, texts, threads
from nuntius.replies.records import KeptReply
from nuntius.sms import providers
from nuntius.sms.destinations import route_changes
from nuntius.sms.messages import Message
from nuntius.sms.senders import reply_numbers


def simulate(sender: str, words: str, to: str | None = None) -> KeptReply:
    logs = [account for account in providers.connected().values() if not account.is_real]
    if not logs:
        raise Conflict("No log account is connected. Run: nuntius provider connect log")
    if not route_changes.log_may_send():  # or a made-up STOP would opt a real person out
        raise Conflict("A real provider has taken over from log, so no reply can be simulated.")
    if len(words) > records.MOST_CHARACTERS:
        raise Invalid(("text", f"A reply has {records.MOST_CHARACTERS:,} characters at most."))
    if "@" in sender:
        raise Invalid(("from", "Give a mobile number."))
    person = entries.recipient_of(sender)[1]
    account, ours = _as_named(logs, to) if to else _likeliest(logs, person)
    reply = texts.take(account, Reply(person, ours, words, provider_id=new_id("sim")))
    assert reply
    return reply


def _numbers_at(logs: list[ProviderAccount]) -> list[tuple[ProviderAccount, str]]:
    numbers = reply_numbers.current()
    return [(account, it.number) for account in logs for it in numbers.at_account(account.id)]


def _as_named(logs: list[ProviderAccount], typed: str) -> tuple[ProviderAccount, str]:
    wanted = reply_numbers.read(typed)
    if found := next((it for it in _numbers_at(logs) if it[1] == wanted), None):
        return found
    raise Invalid(("--to", f"No log account has the number {wanted}."))


def _likeliest(logs: list[ProviderAccount], person: str) -> tuple[ProviderAccount, str]:
    """Guess where the reply goes: the number or name that last texted them, or our only number."""
    by_name = {account.name: account for account in logs}
    last = (
        select(Message.provider, Message.sender)
        .where(*threads.has_left_for(person), Message.provider.in_(by_name))
        .where(Message.sender.is_not(None))
        .order_by(Message.number_id.is_(None), Message.handed_at.desc(), Message.id.desc())
    )
    if texted := run(last.limit(1)).first():
        return by_name[texted.provider], texted.sender
    numbers = _numbers_at(logs)
    if len({number for _, number in numbers}) > 1:
        raise Invalid(("--to", "Nothing has been sent to them, so say which number they write to."))
    return numbers[0] if numbers else (logs[0], "")
