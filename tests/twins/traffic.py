"""A test key's traffic of every kind, much of which would trouble staff if it were live."""

import base64
from types import SimpleNamespace

from nuntius.providers.sms.log import NUMBERS
from tests.support import mail
from tests.support.notifications import finished, notify, put
from tests.support.product import NUMBER, created, numbers
from tests.support.waiting import eventually
from tests.twins.calls import in_days

SCOPES = ("notify", "provision")  # for a top-up, if any pack is on sale
MARK = "Rehearsal"  # in all of its words and names
ADDRESS = "rehearsal@example.com"


def send(tester):
    """It ends with nothing sending. Gives one record of each kind."""
    service, refused = tester.service, NUMBERS["refused"]
    service.start_sending()
    tester.request("PUT", "balance", json={"credit": 0}).raise_for_status()
    assert tester.try_text(MARK).json()["reason"] == "no_credit"
    tester.request("PUT", "balance", json={"credit": 500}).raise_for_status()
    text = tester.until(tester.text(MARK, refused, key=MARK), "failed")
    links = f"{MARK} https://school.example/{MARK * 9} {{preferences_url}}"
    batch = tester.bulk([NUMBER, refused, NUMBERS["unknown"]], links, title=MARK)
    tester.until(batch, "finished")
    tester.until(created(tester.try_code()), "delivered")
    tester.until(tester.text(MARK, "+254712345678"), "delivered")
    card = {"content_type": "text/plain", "content": base64.b64encode(MARK.encode()).decode()}
    to = (ADDRESS, "bounce@example.com", "complaint@example.com", "refused@example.com")
    email = mail.send(tester, *to, subject=MARK, attachments=[{"filename": f"{MARK}.txt", **card}])
    mail.settled(tester, email)
    put(tester, "person/ama", name=MARK, phone=NUMBER, email=ADDRESS, muted=["absent"])
    notification = notify(tester, ["ama"], ["sms", "email", "inbox"], reference=MARK)
    finished(tester, notification)
    account = {"phone_number_id": "1", "access_token": "a-token"}
    put(tester, "channel/whatsapp", active=True, account=account)
    for _ in range(3):
        finished(tester, notify(tester, [{"phone": refused}], ["whatsapp", "sms"]))
    put(tester, "appointment/visit", starts_at=in_days(0.5), customer={"id": "ama", "name": MARK})
    created(tester.post("opt-out", {"channel": "sms", "to": NUMBER}, key="opting out"))
    for pack in tester.every("pack"):
        created(tester.post("top-up", {"pack": pack["public_id"], "email": ADDRESS}))
    unsent = "SELECT 1 FROM outbox WHERE line LIKE '-%' AND lane NOT LIKE 'webhook%'"
    eventually(lambda: not service.sql(unsent))
    service.stop_sending()
    return SimpleNamespace(text=text, batch=batch, email=email, notification=notification)


def leave_waiting(tester):
    """A paused send, and some of everything that is due."""
    paused = tester.bulk(numbers(2), MARK, title=MARK)
    tester.post(f"{tester.path_of(paused)}/pause").raise_for_status()
    tester.bulk(numbers(2), MARK, title=MARK)
    created(tester.post("sms", {"to": NUMBER, "template": "fees", "values": {"name": MARK}}))
    mail.send(tester, ADDRESS, subject=MARK)
    notify(tester, ["ama"], ["inbox"])
