"""The demo's notifications. They are only queued here, and go by the real lanes once it serves."""

from base64 import b64encode
from datetime import timedelta
from typing import Any

from nuntius import clock
from nuntius.callers import Acting
from nuntius.cli.demo.world import ACTOR, FAMILY_NAMES, GIVEN_NAMES, Cast
from nuntius.fields import checked
from nuntius.notifications import accepting, people, queueing, rules, switches, templates
from nuntius.notifications.owners import Owner
from nuntius.notifications.people import PersonChange
from nuntius.notifications.requests import NotificationRequest
from nuntius.notifications.rules import RuleChange
from nuntius.notifications.templates import WordingRequest
from nuntius.providers.sms.log import NUMBERS

PARENT, PARENTS_PHONE = "parent-1", "0200000100"

_FEES = "{pupil}'s fees are due on Monday. Choose your messages: {preferences_url}"
_WORDING: list[tuple[str, str, dict[str, Any]]] = [
    ("pupil_absent", "sms", {"body": "{pupil} is not at school today. Please call us."}),
    ("pupil_absent", "sms", {"body": "{pupil} n'est pas en classe. Appelez-nous.", "locale": "fr"}),
    ("pupil_absent", "email", {"subject": "{pupil} is absent", "body": "Please call the office."}),
    ("fee_reminder", "sms", {"body": _FEES}),
    ("report_ready", "sms", {"body": "{pupil}'s report is ready. From {organisation_name}."}),
    (
        "report_ready",
        "email",
        {
            "subject": "{pupil}'s report is ready",
            "body": "Dear {name},\n\n1. [Read it](https://school.example/reports).\n2. Sign it.",
            "format": "markdown",
        },
    ),
]


def queue_some(cast: Cast) -> None:
    school = cast.schools[0]
    owner = Owner.of(school.client)
    for event, channel, parts in _WORDING:
        typed = checked(WordingRequest, **parts)
        whose = owner if typed.locale else Owner.of_product(owner.product_id)
        templates.change(whose, typed.slot(event, channel), typed, ACTOR)
    switches.turn(owner, "whatsapp", False, ACTOR)
    rules.change(owner, "pupil_absent", "email", RuleChange(enabled=False), ACTOR)
    parents = [_parent(school, n) for n in range(len(FAMILY_NAMES))]
    with_cards = [
        each | {"attachments": [_report_card(each["values"]["pupil"])]} for each in parents
    ]
    _tell(school, "report_ready", with_cards, "term-1")
    _tell(school, "pupil_absent", parents[:1], "register-2041")
    _tell(school, "pupil_absent", parents[1:2], "register-2042")
    _tell(school, "fee_reminder", parents[:5], "fees-1", via=["sms", "inbox"], mode="first")
    _tell(school, "report_ready", parents[:3], "term-2", send_at=clock.now() + timedelta(days=3))


def _parent(school: Acting, n: int) -> dict[str, Any]:
    given, family = GIVEN_NAMES[-n - 1], FAMILY_NAMES[n]
    usual = {"email": f"{given}.{family}@example.com", "phone": f"02000001{n:02}"}
    unusual: dict[int, dict[str, Any]] = {
        1: {"locale": "fr"},
        2: {"phone": NUMBERS["refused"]},
        3: {"email": None},
        4: {"muted": ["sms"]},
    }
    details = checked(PersonChange, name=f"{given} {family}", **usual | unusual.get(n, {}))
    people.change(school.client, f"parent-{n + 1}", details)
    landline = {"phone": "030 222 1234"} if n == 5 else {}
    return {"id": f"parent-{n + 1}", "values": {"pupil": GIVEN_NAMES[n]}, **landline}


def _report_card(pupil: str) -> dict[str, str]:
    marks = f"Pupil,English,Mathematics\r\n{pupil},78,84\r\n".encode()
    content = b64encode(marks).decode()
    return {"filename": f"{pupil}'s report.csv", "content_type": "text/csv", "content": content}


def _tell(school: Acting, event: str, to: list[dict[str, Any]], reference: str, **how: Any) -> None:
    request = checked(
        NotificationRequest,
        event=event,
        to=to,
        kind="transactional",
        reference=reference,
        **{"via": ["email", "sms", "inbox"], **how},
    )
    queueing.queue(school, accepting.draft(school, request))
