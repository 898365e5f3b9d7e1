"""Notifying as a product would."""

from tests.support.product import created
from tests.support.waiting import eventually

EVENT = "order_shipped"
EVERY_CHANNEL = ["email", "sms", "whatsapp", "slack", "inbox"]
AMA = {"name": "Ama Owusu", "email": "ama@example.com", "phone": "0244 123 456"}
CONTENT = {
    "email": {"subject": "Shipped", "body": "Your order has shipped."},
    "sms": "Your order has shipped.",
    "slack": "An order has shipped.",
    "whatsapp": {"template": "shipped", "language": "en"},
}


def put(product, path, **body):
    response = product.request("PUT", path, json=body)
    assert response.status_code == 200, response.text
    return response.json()


def try_notify(product, to, via, *, key=None, headers=(), **fields):
    """With finished wording unless `content` says otherwise. A plain recipient is an ID."""
    body = {
        "event": EVENT,
        "to": [each if isinstance(each, dict) else {"id": each} for each in to],
        "via": via,
        "kind": "transactional",
        "content": CONTENT,
    }
    return product.post("notification", body | fields, key=key, headers=headers)


def notify(product, to, via, **fields):
    return created(try_notify(product, to, via, **fields))


def read(product, notification, **query):
    return product.get(f"notification/{notification['public_id']}", **query)


def finished(product, notification):
    product.service.start_sending()
    eventually(lambda: read(product, notification)["state"] != "queued")
    return read(product, notification)


def outcomes(product, notification):
    """Each delivery's state, or its reason if it has one, by recipient and channel."""
    return {
        (each["recipient"], each["channel"]): " ".join(
            filter(None, (each["state"], each["reason"]))
        )
        for each in finished(product, notification)["deliveries"]
    }
