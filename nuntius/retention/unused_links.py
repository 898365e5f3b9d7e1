"""A short link can say much about a person, so it goes with the last text that holds it."""

from sqlalchemy import delete, func, select

from nuntius.database import run, transaction
from nuntius.retention.parts import in_parts
from nuntius.sms.messages import Message
from nuntius.sms.wording.links import ShortLink, codes_in

READ_AT_ONCE = 50_000

_WITH_A_LINK = select(Message.text).where(Message.text.contains("/l/"))


def forget(codes: set[str]) -> None:
    """Delete the links that no text holds any more. The long search takes no lock."""
    if not codes:
        return
    first, last = run(select(func.min(Message.id), func.max(Message.id))).one()
    for start in range(first or 0, (last or 0) + 1, READ_AT_ONCE):
        some = _WITH_A_LINK.where(Message.id.between(start, start + READ_AT_ONCE))
        codes = codes - codes_in(run(some).scalars())
    for part in in_parts(sorted(codes)):
        with transaction():
            used_since = codes_in(run(_WITH_A_LINK.where(Message.id > (last or 0))).scalars())
            run(delete(ShortLink).where(ShortLink.code.in_(set(part) - used_since)))
