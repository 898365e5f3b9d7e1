"""Money taken under one of Nuntius's references that has no record here, as after a restore."""

import re
from datetime import timedelta

from sqlalchemy import select

from nuntius import clock
from nuntius.content import money
from nuntius.database import run, transaction
from nuntius.identity import audit
from nuntius.identity.audit import AuditEntry
from nuntius.logs import log
from nuntius.providers.payments.contract import Finding

SHOWN_FOR = timedelta(days=7)

_OUR_REFERENCE = re.compile(r"PAY-[0-9A-Z]{5}-[0-9A-Z]{5}")
_ACTION = "payment.unrecorded"


def note(gateway: str, finding: Finding) -> None:
    if not _OUR_REFERENCE.fullmatch(finding.reference) or finding.status != "paid":
        log.info("payment_not_ours")  # the account may take the company's other payments too
        return
    taken = {
        "reference": finding.reference,
        "paid": money.written(finding.amount, finding.currency),
    }
    with transaction():
        if finding.reference not in lately(gateway):
            audit.record(gateway, _ACTION, gateway, after=taken)


def lately(gateway: str) -> dict[str, str]:
    """What was paid, by reference."""
    lines = select(AuditEntry.after).filter_by(subject=gateway, action=_ACTION)
    found = run(lines.where(AuditEntry.at > clock.now() - SHOWN_FOR)).scalars()
    return {each["reference"]: each["paid"] for each in found}
