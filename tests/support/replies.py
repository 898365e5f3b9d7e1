"""Replying as a phone would, and reading what came of it."""

from tests.support.product import NUMBER
from tests.support.waiting import eventually

SHARED, OWN = "1945", "+233302000111"


def send_all(service):
    """Run until nothing that is due waits, and stop."""
    service.start_sending()
    eventually(lambda: not service.sql("SELECT 1 FROM outbox WHERE dormant_since IS NULL"))
    service.stop_sending()


def texted(product, *arguments, **fields):
    text = product.text(*arguments, **{"replies": True} | fields)
    send_all(product.service)
    return text


def reply(service, words, *options, sender=NUMBER):
    return service.run("reply", "simulate", sender, words, *options)


def words_for(product):
    return [each["text"] for each in reversed(product.every("reply"))]


def opt_outs_of(product):
    return [(it["channel"], it["kind"], it["source"]) for it in product.every("opt-out")]


def confirmations(service):
    """Whom each went to, from what, and its state."""
    found = "SELECT recipient, sender, state FROM messages WHERE kind = 'confirmation' ORDER BY id"
    return [tuple(row) for row in service.sql(found)]
