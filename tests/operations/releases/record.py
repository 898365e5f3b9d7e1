"""Record the data that a release writes: `python record.py CHECKOUT NAME`. See README.md."""

import sys

sys.path.insert(0, sys.argv[1])  # `nuntius` and `tests` below are the release's own

import json
import multiprocessing
import os
import re
import sqlite3
import subprocess
import threading
from contextlib import closing, contextmanager
from dataclasses import asdict
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

import time_machine
from surroundings import PORTS, forwarding, install, real_ports, standins

from tests.standins.paystack import SECRET_KEY as PAYSTACK_KEY
from tests.standins.server import Reply
from tests.standins.slack import SECRET as SLACK_SECRET
from tests.standins.smtp import DROP
from tests.standins.whatsapp import LOST, error
from tests.support import mail, members, notifications, servers, staff
from tests.support.notifications import put
from tests.support.product import created, numbers
from tests.support.waiting import eventually


def url_of(standin):
    return f"http://127.0.0.1:{PORTS[standin]}"


def hook(channel):
    return f"{url_of('slack')}/services/T01/{channel}/{SLACK_SECRET}"


class Scenario:
    """Each message has a label, which its words, address or template carry to the stand-in."""

    def __init__(self, service, outside):
        self.service, self.outside = service, outside
        self.records = {}  # the client and path of each label
        self.kept = {}  # what people and providers outside still hold

    def connect_providers(self):
        run, outside = self.service.run, self.outside
        for name, per_second, in_flight in [("twilio", 50, 2), ("sailup", 30, 4)]:
            credentials = mail.as_options(getattr(outside, name).credentials)
            limits = ("--per-second", per_second, "--in-flight", in_flight)
            run("provider", "connect", name, *credentials, "--base-url", url_of(name), *limits)
            run("sender", name, "Acme")
        run("provider", "standby", "sailup")
        smtp = mail.as_options(outside.smtp.settings | {"port": PORTS["smtp"]})
        quota = ("--monthly-quota", 500, "--month-starts-on", 5)
        run("mailer", "connect", "smtp", "first", *smtp, "--in-flight", 1, *quota)
        resend = mail.as_options(outside.resend.settings | {"base_url": url_of("resend")})
        run("mailer", "connect", "resend", "second", *resend, "--in-flight", 1, "--per-second", 40)
        key = f"--set=secret_key={PAYSTACK_KEY}"
        run("gateway", "connect", "paystack", key, "--base-url", url_of("paystack"))

    def add_clients(self):
        service, outside = self.service, self.outside
        service.run("product", "add", "school", "--name", "School", "--domain", "school.example")
        names = {"school": "Odumase Hill School", "clinic": "Adenta Clinic", "shop": "Osu Books"}
        self.clients = {label: service.add_client(name) for label, name in names.items()}
        school, clinic, shop = self.clients.values()
        self.clients["listener"] = service.add_server(school.organisation, "--product", "school")
        listening = {"url": url_of("receiver"), "events": ["message.changed"]}
        webhook = created(self.clients["listener"].post("/v1/webhook", listening))
        self.kept["webhook_secret"] = webhook["secret"]
        put(school, "channel/slack", account={"url": hook("usual")})
        whatsapp = outside.whatsapp.account | {"base_url": url_of("whatsapp")}
        self.kept["whatsapp_reports"] = put(school, "channel/whatsapp", account=whatsapp)[
            "report_url"
        ]
        own = outside.own_smtp.settings | {"port": str(PORTS["own_smtp"])}
        sender = ("--from", "office@clinic.example")
        service.run("own-smtp", "set", clinic.organisation, *sender, *mail.as_options(own))
        put(shop, "channel/email", account=own | {"from_address": "orders@shop.example"})
        put(school, "person/7", **notifications.AMA, slack=hook("ama"))
        service.set("notify.short_links", "true", school)
        self.kept["staff"] = staff.add_staff(service)

    def buy_credit(self):
        service, school = self.service, self.clients["school"]
        service.give_credit(school, 50)
        service.run("pack", "add", "--credits", 1000, "--price", 5000)
        service.set("billing.seller", "Acme Ltd\n1 High Street, Accra")
        bursar = members.add_member(service, school, "billing")
        reference = bursar.buy()
        self.outside.paystack.set(reference, "success")
        service.run("payment", "check", reference)
        assert school.credit() == 1050
        self.kept["member"] = bursar.email

    def send_some(self):
        outside, school = self.outside, self.clients["school"]
        self.until(self.text("sent", "See https://school.example/term"), state="sent")
        self.kept["sent_text"] = asdict(outside.twilio.received[0]) | {"at": 0}
        self.kept["short_link"] = outside.twilio.received[0].body.split()[-1]
        self.until(self.email("sent-announcement", kind="announcement"), state="sent")
        self.kept["unsubscribe_link"] = outside.smtp.received[0].unsubscribe_url
        for channel in ("slack", "whatsapp", "inbox"):
            self.until(self.notify(f"sent_{channel}", channel), state="sent")

        for channel in ("sms", "email"):
            put(school, f"rule/appointment_reminder/{channel}", offsets=[60])
        for number, days in enumerate([1, 7]):
            start = datetime.now(UTC) + timedelta(days=days)
            customer = {"email": f"patient{number}@example.com", "phone": numbers(2, 50)[number]}
            visit = {"status": "confirmed", "starts_at": start.isoformat(), "customer": customer}
            put(school, f"appointment/visit-{number}", **visit)
            self.records[f"visit-{number}"] = ("school", f"appointment/visit-{number}")
        eventually(lambda: len(outside.smtp.received) == 3)

    def lose_some_answers(self):
        outside = self.outside
        outside.twilio.script(*["drop"] * 4)
        self.until(self.code("unknown code", "111111"), state="unknown")
        self.until(self.text("unknown single"), state="unknown")
        self.until(self.bulk("unknown bulk"), state="finished")
        outside.smtp.script("DOT", DROP)
        self.until(self.email("unknown-chain"), state="unknown")
        outside.own_smtp.script("DOT", DROP)
        self.until(self.email("unknown-own", "clinic"), state="unknown")
        for channel in ("slack", "whatsapp"):
            getattr(outside, channel).script(LOST)
            self.until(self.notify(f"unknown_{channel}", channel), state="unknown")

    def leave_webhooks_in_flight(self):
        receiver, listener = self.outside.receiver, self.clients["listener"]
        receiver.script(500)
        self.text("waiting event", client="listener")
        attempts = ("webhook", "attempts", listener.server)
        eventually(lambda: self.service.run(*attempts))
        receiver.hold()
        self.text("claimed event", client="listener")
        eventually(lambda: len(receiver.received) == 2)
        self.kept["events"] = {each.headers["webhook-id"]: each.json for each in receiver.received}

    def leave_emails_in_flight(self):
        smtp, resend = self.outside.smtp, self.outside.resend
        smtp.script("MAIL", *["554 Not from here"] * 3)
        resend.script(LOST)
        self.until(self.email("doubted-resend"), reason="no_answer")
        resend.hold()
        self.email("claimed-resend")
        eventually(lambda: len(resend.requests) == 2)
        self.kept["resend_requests"] = {
            each.headers["Idempotency-Key"]: each.body.decode() for each in resend.requests
        }
        self.until(self.email("refused-by-first"), state="queued", mailer="first")
        smtp.hold()
        self.email("claimed-chain")
        eventually(lambda: "claimed-chain@example.com" in smtp.addresses)

    def leave_posts_in_flight(self):
        slack, whatsapp = self.outside.slack, self.outside.whatsapp
        slack.script(*[Reply(429, b"rate_limited")] * 2)
        self.until(self.notify("waiting_slack", "slack", slack=None), attempts=1)
        self.until(self.notify("waiting_without_account", "slack", "clinic"), attempts=1)
        whatsapp.script(error(500, 131057))
        self.until(self.notify("waiting_whatsapp", "whatsapp"), attempts=1)
        slack.hold()
        self.notify("claimed_slack", "slack")
        eventually(lambda: slack.texts_in("claimed_slack"))

    def leave_texts_in_flight(self):
        twilio = self.outside.twilio
        twilio.hold()
        for label in ("claimed single", "reported early"):
            self.text(label)
            eventually(lambda label=label: twilio.received[-1].body == label)
        assert self.service.report(twilio, twilio.received[-1], "delivered").is_success

    def accept_more(self):
        self.code("waiting code", "222222")
        self.text("waiting single", key="once")
        self.bulk("waiting bulk")
        in_two_hours = (datetime.now(UTC) + timedelta(hours=2)).isoformat()
        self.text("scheduled single", send_at=in_two_hours)
        self.bulk("scheduled bulk", send_at=in_two_hours)
        self.email("waiting-chain")
        self.email("waiting-own", "clinic")
        self.email("waiting-product", "shop")
        self.notify("not_begun", " ".join(notifications.EVERY_CHANNEL))

    def read_back(self):
        paths = [*self.records.values(), ("listener", "/v1/webhook")]
        paths += [(name, f"{path}/message") for name, path in paths if path.startswith("batch")]
        paths += [(name, "channel") for name in ("school", "clinic", "shop")]
        of_school = ("balance", "usage", "usage/email", "sender", "rule", "person/7")
        paths += [("school", path) for path in (*of_school, "person/7/inbox")]
        school, listener = self.clients["school"], self.clients["listener"]
        listed = ("provider", "mailer", "gateway", "payment", "pack", "staff", "server", "setting")
        commands = [f"{each} list" for each in (*listed, "organisation")]
        commands += ["senders", "emails", "unmatched", "audit"]
        commands += [f"credit ledger {school.organisation}", f"key list {school.server}"]
        commands += [f"webhook attempts {listener.server}"]
        return {
            "at": datetime.now(UTC).isoformat(),
            "clients": {
                name: [each.server, each.key, each.organisation]
                for name, each in self.clients.items()
            },
            "records": self.records,
            "kept": self.kept,
            "api": {f"{name} {path}": self.clients[name].get(path) for name, path in paths},
            "commands": {each: self.service.run(*each.split()) for each in commands},
        }

    # Sending one labelled message

    def text(self, label, words=None, client="school", **fields):
        text = self.clients[client].text(words or label, **fields)
        return self._note(label, client, "message", text)

    def code(self, label, digits):
        code = created(self.clients["school"].try_code(digits))
        return self._note(label, "school", "message", code)

    def bulk(self, label, **fields):
        batch = self.clients["school"].bulk(numbers(2), label, **fields)
        return self._note(label, "school", "batch", batch)

    def email(self, label, client="school", **fields):
        email = mail.send(self.clients[client], f"{label}@example.com", **fields)
        return self._note(label, client, "email", email)

    def notify(self, label, channels, client="school", **details):
        to = {"email": f"{label}@example.com", "phone": numbers(1)[0], "slack": hook(label)}
        to |= {"id": "7"} if "inbox" in channels else {}
        content = notifications.CONTENT | {"sms": label, "slack": label}
        content["whatsapp"] = {"template": label, "language": "en"}
        via = channels.split()
        sent = notifications.notify(self.clients[client], [to | details], via, content=content)
        return self._note(label, client, "notification", sent)

    def _note(self, label, client, kind, record):
        self.records[label] = (client, f"{kind}/{record['public_id']}")
        return label

    def until(self, label, **fields):
        """Wait for the message, or its one recipient or delivery, to have these fields."""
        client, path = self.records[label]

        def has_them():
            record = self.clients[client].get(path)
            [subject] = record.get("recipients") or record.get("deliveries") or [record]
            return fields.items() <= subject.items()

        eventually(has_them)


def send_until_killed(data_dir, config, ports, moment):
    with forwarding(ports), time_machine.travel(moment, tick=False):
        install(data_dir, **config).start_sending()
        threading.Event().wait()


@contextmanager
def sender_to_kill(*arguments):
    process = multiprocessing.get_context("spawn").Process(target=send_until_killed, args=arguments)
    process.start()
    try:
        yield
    finally:
        process.kill()
        process.join()


def record(data_dir, **config):
    """Fill an empty install, and give what it reads back."""
    with standins() as outside, closing(install(data_dir, **config)) as service:
        assert service.attempt("db", "upgrade").exit_code == 0
        scenario = Scenario(service, outside)
        scenario.connect_providers()
        scenario.add_clients()
        scenario.buy_credit()
        service.start_sending()
        scenario.send_some()
        scenario.lose_some_answers()
        service.stop_sending()
        # The clock stands still from here, so that no retry falls due before the kill.
        moment = datetime.now(UTC) + timedelta(seconds=10)
        with time_machine.travel(moment, tick=False):
            with sender_to_kill(data_dir, config, real_ports(outside), moment):
                scenario.leave_webhooks_in_flight()
                scenario.leave_emails_in_flight()
                scenario.leave_posts_in_flight()
                scenario.leave_texts_in_flight()
            scenario.accept_more()
            service.run("verify")
            return scenario.read_back()


def record_sqlite(data_dir):
    read_back = record(data_dir)
    with closing(sqlite3.connect(data_dir / "nuntius.sqlite3")) as connection:
        return read_back, "".join(f"{line}\n" for line in connection.iterdump())


def record_postgresql(data_dir):
    with servers.PostgreSQL() as postgresql, servers.Redis() as redis:
        url = postgresql.create("recorded")
        read_back = record(data_dir, database_url=url, redis_url=redis.url)
        command = [postgresql.programs / "pg_dump", "--inserts", "--no-owner", url]
        dump = subprocess.check_output(command, text=True)
    # Without psql's own commands, any client can load it.
    return read_back, re.sub(r"(?m)^\\(un)?restrict \w+\n", "", dump)


def main():
    os.environ["LOGNAME"] = "operator"  # the audit log names whoever runs a command
    folder = Path(__file__).with_name(sys.argv[2])
    folder.mkdir(exist_ok=True)
    for database, recorder in {"sqlite": record_sqlite, "postgresql": record_postgresql}.items():
        with TemporaryDirectory() as data_dir:
            read_back, dump = recorder(Path(data_dir))
        (folder / f"{database}.sql").write_text(dump)
        (folder / f"{database}.json").write_text(json.dumps(read_back, indent=1) + "\n")


if __name__ == "__main__":
    main()
