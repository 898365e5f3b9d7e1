"""A tiny product. It ships an order, and tells the reader wherever they can be reached.

Start `nuntius demo`, and use the key and organisation that it prints:

    export NUNTIUS_URL=http://127.0.0.1:8000 NUNTIUS_KEY=… NUNTIUS_ORGANISATION=org_…
    python examples/bookshop.py
"""

from dataclasses import dataclass

from nuntius.client import Client, Content, Notice, Recipient


@dataclass
class Reader:
    id: int
    name: str
    email: str
    phone: str | None = None

    def as_recipient(self) -> Recipient:
        return Recipient(self.id, name=self.name, email=self.email, phone=self.phone)


@dataclass
class OrderShipped(Notice[Reader]):
    kind = "transactional"

    order: int
    title: str

    def via(self, person: Reader) -> list[str]:
        return ["email", "inbox", "sms"] if person.phone else ["email", "inbox"]

    def to_email(self, person: Reader) -> Content:
        return {"subject": "Order {order} has shipped", "body": "{name}, {title} is on its way."}

    def to_sms(self, person: Reader) -> Content:
        return "Order {order} has shipped: {title}."


def ship(nuntius: Client, reader: Reader, order: int, title: str) -> None:
    # With a key of the order's own, shipping it twice tells the reader once.
    nuntius.notify(reader, OrderShipped(order, title), idempotency_key=f"shipped-{order}")


def main() -> None:
    ama = Reader(7, "Ama Owusu", "ama@example.com", "024 412 3456")
    with Client.from_environment() as nuntius:
        ship(nuntius, ama, 42, "Anowa")
        [latest, *_] = nuntius.notifications.list(event="order_shipped").data
        for delivery in nuntius.notifications.deliveries(latest.public_id):
            print(f"{delivery.channel}: {delivery.state}")
        for item in nuntius.inbox.list(ama.id, unread=True):
            print(f"Unread: {item.kind} {item.data}")


if __name__ == "__main__":
    main()
