"""A service with something on every page, and the pages found by following links."""

import html
import re
from urllib.parse import urljoin, urlsplit

from nuntius.providers.sms.log import NUMBERS
from tests.support import mail
from tests.support.members import add_member
from tests.support.notifications import EVENT, finished, notify, put
from tests.support.product import numbers
from tests.support.staff import add_staff
from tests.support.waiting import eventually

MARKUP = "<i>x</i>"  # typed wherever text is taken; no page may hold it unescaped

_LINK = re.compile(r'<a [^>]*href="([^"#]+)"')


def fill(service, receiver):
    service.run("provider", "connect", "log")
    service.run("mailer", "connect", "log", "files")
    service.set("mail.from", "nuntius@example.com")
    service.run("sender", "log", "Acme")
    service.run("price", "set", "KE", 3)
    service.run("provider", "cost", "log", "any", "--price", "0.032", "--currency", "GHS")
    service.run("rate", "set", "2027-01", "USD", "GHS", "15.20")
    service.run("template", "set", "fees", f"Dear {{name}}, fees are “due” {MARKUP}")
    service.run("product", "add", "clinic", "--name", f"Clinic {MARKUP}")
    service.run("product", "add", "school", "--name", "School", "--domain", "school.example")
    school = service.add_client(f"Odumase Hill {MARKUP}", texts_a_month=2)
    service.give_credit(school, 150)
    service.run("route", "set", "+23324", "log", "--client", school.organisation)
    service.run("price", "set", "+2348", 4, "--client", school.organisation)
    add_staff(service, "support", "abena@example.com")
    service.run("member", "add", school.organisation, "head@example.com", "--role", "owner")
    _buy_credit(service, school)
    school.listen(receiver, "message.changed")
    receiver.script(500)
    service.start_sending()
    school.until(school.text(f"Hello {MARKUP}", reference=MARKUP), "delivered")
    school.until(school.text(to=NUMBERS["refused"]), "failed")
    school.until(school.bulk([*numbers(3), NUMBERS["refused"]], title=f"Term {MARKUP}"), "finished")
    mail.settled(school, mail.send(school, subject=f"News {MARKUP}"))
    _notify(service, school)
    eventually(lambda: len(receiver.received) >= 2)
    service.stop_sending()
    service.run("number", "add", "log", "1945")
    service.run("reply", "simulate", "0244123456", f"Thanks {MARKUP}")
    service.run("reply", "simulate", "0201234567", f"Who is this? {MARKUP}")
    school.post("opt-out", {"channel": "sms", "to": "0271234567"})
    school.post("sender", {"name": "Odumase"})
    service.run("block", "add", "kofi@example.com", "--note", MARKUP)
    return school


def _notify(service, school):
    service.run("wording", "set", "school", EVENT, "email", MARKUP, "--subject", MARKUP)
    put(school, f"wording/{EVENT}/sms", body=f"Shipped {MARKUP}")
    service.run("rule", "set", "school", EVENT, "sms")
    put(school, "rule/appointment_reminder/sms", offsets=[60])
    people = {"customer": {"name": MARKUP}, "staff": [{"id": "12", "name": MARKUP}]}
    put(school, "appointment/<i>x", starts_at="2137-03-29T09:00:00Z", **people)
    to = [{"id": "7", "name": MARKUP, "phone": NUMBERS["refused"]}]
    finished(school, notify(school, to, ["sms", "inbox", "slack"], reference=MARKUP))


def _buy_credit(service, school):
    """The older is still to be confirmed, so both kinds of payment's page are linked to."""
    service.set("billing.seller", f"Acme {MARKUP}")
    service.set("billing.taxes", f"VAT 15%, Levy {MARKUP} 1%")
    service.set("billing.how_to_pay", f"At the bank {MARKUP}")
    bursar = add_member(service, school, "billing")
    service.run("pack", "add", "--credits", 10, "--price", 60)
    _, paid = [bursar.buy("manual") for _ in range(2)]
    service.run("payment", "confirm", paid, "--note", MARKUP)


def crawl(service, visitor, start="clients", *, exports=True):
    """One answer for each endpoint that links lead to, by address."""
    routes = service.app.url_map.bind("")
    waiting, seen, found = [f"/{visitor.door}/{start}"], set(), {}
    while waiting:
        address = waiting.pop(0)
        endpoint, _ = routes.match(urlsplit(address).path)
        if endpoint in seen or (".csv" in address and not exports):
            continue
        seen.add(endpoint)
        response = found[address] = visitor.get(address)
        links = (urljoin(address, html.unescape(link)) for link in _LINK.findall(response.text))
        waiting += [link for link in links if link.startswith(f"/{visitor.door}/")]
    return found


def pages_among(found):
    return {
        address: response
        for address, response in found.items()
        if response.status_code == 200 and response.headers["content-type"].startswith("text/html")
    }
