"""Showing what a patient and a parent can do."""

import json
import shlex
import sys
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

from nuntius.blocklist.preference_links import Holder
from nuntius.cli.demo import notices
from nuntius.client import Client, Recipient
from nuntius.notifications import people
from nuntius.notifications.owners import Owner

_PATIENT = Recipient(name="Esi Quaye", phone="024 400 0199")
_AS_A_REMINDER_FALLS_DUE = timedelta(hours=1, seconds=2)


def parents_link(owner: Owner) -> str | None:
    """The preferences link in the demo's fee reminder. None once that parent is erased."""
    found = people.find_many([(owner, notices.PARENT)]).values()
    return next((Holder(*owner, it.own_id, it.phone, it.email).url for it in found), None)


def remind_a_patient(clinic: Client) -> str:
    """The reminder's words, once it has been sent."""
    now = datetime.now(UTC)
    visit = f"visit-{now:%m%d-%H%M%S}"
    starts_at = now + _AS_A_REMINDER_FALLS_DUE
    clinic.appointments.put(visit, starts_at=starts_at, customer=_PATIENT, silent=True)
    give_up_at = time.monotonic() + 15
    while time.monotonic() < give_up_at:
        for text in clinic.texts.list(reference=visit):
            return text.text
        time.sleep(0.1)
    return "It has not gone. The clinic's Appointments page in the console says why."


def things_to_try(reminder: str, link: str | None, curl: str, data_dir: Path) -> str:
    """`curl` is a command that posts to the notification route, less its body."""
    said = (
        f"Open this reminder's link and cancel. What the product hears is shown here.\n  {reminder}"
    )
    if link is None:
        return said
    to_them = {"to": [{"id": notices.PARENT}], "via": ["sms"], "values": {"pupil": "Kofi"}}
    body = shlex.quote(json.dumps({"event": "EVENT", **to_them})).replace("EVENT", "'$event'")
    nuntius = f"NUNTIUS_DATA_DIR={shlex.quote(str(data_dir))} {shlex.quote(sys.argv[0])}"
    return (
        f"{said}"
        f"\n\nUntick fee reminders on a parent's own page.\n  {link}"
        "\nThen send them both kinds. Only word of the absence goes."
        f"\n\nfor event in fee_reminder pupil_absent; do {curl} {body}; done"
        "\n\nThat parent is in the paused bulk send. Text STOP for them, and then resume it."
        f"\n\n{nuntius} reply simulate {notices.PARENTS_PHONE} STOP"
    )
