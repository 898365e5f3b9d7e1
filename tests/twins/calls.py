"""A good call to each route, and the records that those calls name."""

from datetime import UTC, datetime, timedelta
from typing import get_args

from nuntius.providers.sms.log import NUMBERS
from nuntius.webhooks.endpoints import EventType
from tests.support import mail
from tests.support.notifications import notify, put
from tests.support.product import created
from tests.support.replies import send_all

REMINDER = "appointment_reminder"
# The same for every party, so that a look-up which forgot its owner would find another's record.
SHARED_NAMES = {
    "<own:id>": "ama",
    "<own:code>": "fees",
    "<id:event>": REMINDER,
    "<id:channel>": "email",
}
# The same bytes for every party, which must not be stored once for two of them.
FILE = {"filename": "Report.txt", "content_type": "text/plain", "content": "QW1hOiA5MCU="}
# Other routes are about the kind of record that their path names.
ABOUT = {
    "retry_batch": "failed_batch",
    "finish_batch": "cancelled_batch",
    "cancel_email": "waiting_email",
    "cancel_notification": "waiting_notification",
}


def in_days(days):
    return (datetime.now(UTC) + timedelta(days=days)).isoformat()


class Party:
    """A key, with one of everything that it can make. All its words hold its `mark`."""

    def __init__(self, product, mark, phone, receiver, smtp):
        self.product, self.mark, self.phone = product, mark, phone
        self._receiver, self._smtp = receiver, smtp
        self._pack = product.service.run("pack", "list")[0]["public_id"]
        self.is_test = product.key.startswith("nk_test_")

    def make_records(self):
        product, mark, bodies, later = self.product, self.mark, self._bodies(), in_days(20)
        put(product, "person/ama", **bodies["set_person"])
        put(product, "appointment/ama", **bodies["put_appointment"])
        put(product, "channel/slack", active=False)
        for whose in ("", "product/"):
            put(product, f"{whose}rule/{REMINDER}/email", offsets=[len(mark)])
            put(product, f"{whose}fallback/{REMINDER}", mode="first", order=["sms"])
        made = {
            "message": product.text(mark, self.phone, reference=mark, send_at=later),
            "batch": product.bulk([self.phone], mark, send_at=later),
            "failed_batch": product.bulk([NUMBERS["refused"]], mark),
            "cancelled_batch": product.cancel(product.bulk([self.phone], send_at=later)).json(),
            "email": mail.send(product, f"{mark}@example.com", subject=mark, attachments=[FILE]),
            "waiting_email": mail.send(product, subject=mark, send_at=later, attachments=[FILE]),
            "waiting_notification": notify(product, ["ama"], ["email"], send_at=later),
            "notification": notify(product, ["ama"], ["inbox", "sms"], values={"said": mark}),
            "opt-out": created(product.post("opt-out", {"channel": "whatsapp", "to": self.phone})),
            "top-up": created(product.post("top-up", bodies["start_top_up"])),
            "webhook": created(product.post("/v1/webhook", bodies["add_webhook"])),
        }
        product.text(mark, self.phone, replies=True)
        send_all(product.service)
        if not self.is_test:  # nobody can reply to a test
            product.service.run("reply", "simulate", self.phone, f"From {mark}")
            [made["reply"]] = product.every("reply")
            send_all(product.service)
        self.ids = {kind: record["public_id"] for kind, record in made.items()}
        self.ids["item"] = product.get("person/ama/inbox")["data"][0]["id"]

    def call(self, route, ids, key=None):
        """`ids` are those of the records to ask for, which may be another party's."""
        name, path = route.view.__name__, route.path
        kind = ABOUT.get(name) or path.partition("/<")[0].rpartition("/")[2]
        named = {"organisation": self.product.organisation, **ids}.get(kind, "none")
        for place, value in {
            **SHARED_NAMES,
            "<id:public_id>": named,
            "<id:item>": ids["item"],
        }.items():
            path = path.replace(place, value)
        body = self._bodies()[name] if "body" in route.needs else None
        return self.product.request(route.method, f"/v1{path}", json=body, key=key)

    def _bodies(self):
        mark, phone = self.mark, self.phone
        words, to = {"text": mark, "title": mark}, {"email": f"{mark}@example.com"}
        rule, fallback = {"offsets": [90]}, {"mode": "first", "order": ["email", "sms"]}
        return {
            "add_opt_out": {"channel": "email", "to": to["email"], "kind": "announcement"},
            "add_organisation": {"name": "A new school"},
            "add_webhook": {"url": f"{self._receiver.url}/{mark}", "events": get_args(EventType)},
            "change_organisation": {"hosts": ["new.school.example"]},
            "put_appointment": {
                "starts_at": in_days(30),
                "ends_at": in_days(31),
                "customer": {"id": "ama"},
                "values": {"said": mark},
            },
            "quote_text": {"text": mark},
            "request_sender": {"name": "Odumase"},
            "resend_appointment": {"channel": "email"},
            "send_batch": {**words, "recipients": [{"to": phone}]},
            "send_email": {"to": [to], "subject": mark, "body": mark, "kind": "transactional"},
            "send_notification": {
                "event": "fees_due",
                "to": [{"id": "ama"}],
                "via": ["sms"],
                "kind": "transactional",
                "content": {"sms": mark},
            },
            "send_text": {**words, "to": phone},
            "set_balance": {"credit": 500},
            "set_channel": {"active": True},
            "set_default_fallback_rule": fallback,
            "set_default_rule": rule,
            "set_fallback_rule": fallback,
            "set_person": {"name": mark, "phone": phone, **to},
            "set_rule": rule,
            "set_template": {"text": "Fees are due."},
            "set_wording": {"subject": "Soon", "body": "See you soon."},
            "start_top_up": {"pack": self._pack, **to},
            "test_channel": {"account": self._smtp.settings},
        }
