"""Each way out of Nuntius behind the same few methods, so that one test covers them all."""

from functools import partial

import pytest

from tests.isolation import providers
from tests.isolation.providers import address_of, person_in
from tests.support import mail, notifications
from tests.support.product import created
from tests.support.waiting import eventually

FAR_OFF = "2099-01-01T00:00:00Z"


def on(*kinds):
    """Run a test once for each of these channels, which it is given as `channel`."""
    return pytest.mark.parametrize("kind", kinds, ids=lambda kind: kind.__name__)


def resting(service):
    """Organisations' own accounts as well, which no command lists."""
    return service.sql("SELECT name FROM provider_accounts WHERE resting_since IS NOT NULL")


class Channel:
    """Subclasses give `Provider`, `send` and `outcomes`."""

    in_flight = 8  # an account's calls at once, unless staff say otherwise
    waits_for = 24 * 60  # minutes, for an account that is out of order

    def __init__(self, service, stack):
        self.service, self._stack = service, stack
        self.provider = self.start_provider(self.Provider)
        self.connect()

    def start_provider(self, kind):
        provider = self._stack.enter_context(kind())
        self._stack.callback(provider.mend)
        return provider

    def connect(self):
        """The Service's account, if this channel has one."""

    def join(self, client):
        """The client's own account, if this channel needs one."""

    def states(self, client):
        return [outcome.split()[0] for outcome in self.outcomes(client).values()]

    def until_settled(self, client):
        eventually(lambda: "queued" not in self.states(client))
        return self.outcomes(client)


def _outcome(record):
    is_explained = record["reason"] and record["state"] != "queued"
    return f"{record['state']} {record['reason']}" if is_explained else record["state"]


class Texts(Channel):
    Provider = providers.Arkesel
    in_flight, waits_for = 32, 60

    def connect(self, *options):
        self.service.connect(self.provider, *options)

    def connect_next(self, *options):
        standby = self.start_provider(providers.Twilio)
        self.service.connect(standby, *options)
        self.service.run("provider", "standby", standby.driver)
        return standby

    def prefer_next(self):
        self.service.run("provider", "use", providers.Twilio.driver)

    def account(self):
        listed = self.service.run("provider", "list")
        return next(each for each in listed if each["driver"] == self.provider.driver)

    def send(self, client, people):
        return client.bulk(people) if len(people) > 1 else client.text(to=people[0])

    def send_urgent(self, client, person):
        created(client.try_code(to=person))

    def outcomes(self, client):
        return {text["to"]: _outcome(text) for text in client.every("message")}


class TwilioTexts(Texts):
    Provider = providers.Twilio


class Mail(Channel):
    Provider = providers.SmtpServer
    in_flight = 16

    def connect(self, *options):
        mail.connect(self.service, self.provider, "first", "--per-second", 1000, *options)

    def connect_next(self, *options):
        second = self.start_provider(providers.SmtpServer)
        mail.connect(self.service, second, "second", *options)
        return second

    def prefer_next(self):
        self.service.run("mailer", "order", "second")

    def account(self):
        return self.service.run("mailer", "list")[0]

    def send(self, client, people):
        return mail.send(client, *map(address_of, people))

    def send_urgent(self, client, person):
        self.service.set("mail.from", "no-reply@acme.example")
        self.service.run("mailer", "try", address_of(person))

    def outcomes(self, client):
        recipients = [each for email in client.every("email") for each in email["recipients"]]
        return {person_in(each["email"]): _outcome(each) for each in recipients}


class ResendMail(Mail):
    Provider = providers.Resend


class OwnMail(Channel):
    Provider = providers.SmtpServer
    in_flight = 2
    send, outcomes = Mail.send, Mail.outcomes

    def join(self, client):
        account = self.provider.settings | {"from_address": "office@odumase.example"}
        notifications.put(client, "channel/email", account=account)


class _Notified(Channel):
    def send(self, client, people):
        to = [{"id": person, **self._contact(person)} for person in people]
        return notifications.notify(client, to, [self.name])

    def outcomes(self, client):
        read = map(partial(notifications.read, client), client.every("notification"))
        return {it["recipient"]: _outcome(it) for each in read for it in each["deliveries"]}


class Slack(_Notified):
    name, Provider = "slack", providers.Slack

    def join(self, client):
        notifications.put(client, "channel/slack", account={"url": self.provider.hook()})

    def _contact(self, person):
        return {"slack": self.provider.hook(person[1:])}


class WhatsApp(_Notified):
    name, Provider = "whatsapp", providers.WhatsApp

    def join(self, client):
        notifications.put(client, "channel/whatsapp", account=self.provider.account)

    def _contact(self, person):
        return {"phone": person}


class Webhooks(Channel):
    """An event for a person is the news that a text, with their number as its reference, failed."""

    Provider = providers.Receiver

    def join(self, client):
        if not client.every("/v1/webhook"):  # organisations that share a server share its endpoint
            client.listen(self.provider, "message.changed")

    def send(self, client, people):
        for person in people:
            client.cancel(client.text(to=person, reference=person, send_at=FAR_OFF))

    def outcomes(self, client):
        words = {"waiting": "queued", "delivered": "sent", "failed": "failed"}
        stored = self.service.sql("SELECT body, state FROM webhook_deliveries")
        return {person_in(body): words[it] for body, it in stored if client.organisation in body}


SHARED = (Texts, Mail)  # by every organisation
OWN = (OwnMail, Slack, WhatsApp, Webhooks)
EVERY = (*SHARED, *OWN)
