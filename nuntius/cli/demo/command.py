"""Setting the demo up, serving it, and showing a newcomer around."""

import json
import os
import secrets
import shlex
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import click
import httpx
from sqlalchemy import select

from nuntius.cli.demo import history, recipients
from nuntius.cli.demo.products import Products
from nuntius.cli.demo.world import ACTOR, GIVEN_NAMES, MEMBER
from nuntius.cli.opening import read_config
from nuntius.cli.running import become_gunicorn, port_option, ready_to_serve
from nuntius.client import Client
from nuntius.database import db, transaction
from nuntius.identity import organisations, passwords, people, servers, staff
from nuntius.identity.organisations import Organisation, Subscription
from nuntius.identity.passwords import NewPassword
from nuntius.identity.people import StaffRole
from nuntius.identity.products import NO_PRODUCT
from nuntius.identity.servers import Scope, Server
from nuntius.identity.staff import NewStaff
from nuntius.notifications.owners import Owner
from nuntius.providers.sms.log import NUMBERS

STAFF: dict[StaffRole, str] = {"admin": "admin@example.com", "support": "support@example.com"}
FIRST_TEXT = {
    "to": "024 412 3456",
    "template": "fees_due",
    "values": {"pupil": "Ama", "amount": "450.00"},
}


class _Keys(NamedTuple):
    """A product's new key, and the organisation that the demo uses it for."""

    key: str
    test_key: str
    organisation: str
    owner: Owner

    @property
    def headers(self) -> dict[str, str]:
        return {"Authorization": f"Bearer {self.key}", "X-Organisation": self.organisation}


@click.command()
@port_option
def demo(port: int) -> None:
    """Serve a demo data set that sends nothing, and show a first text delivered."""
    address = f"127.0.0.1:{port}"
    url = f"http://{address}"
    data_dir = read_config().data_dir / "demo"
    # Never the real database, Redis or key, whatever the environment names.
    os.environ.update(
        NUNTIUS_DATA_DIR=str(data_dir),
        NUNTIUS_DATABASE_URL="",
        NUNTIUS_REDIS_URL="",
        NUNTIUS_SECRET_KEY="",
        NUNTIUS_BASE_URL=url,
        NUNTIUS_ENV="development",
        NUNTIUS_LOG_LEVEL="warning",
        NUNTIUS_ALLOW_PRIVATE_URLS="true",
    )
    with ready_to_serve("127.0.0.1", port).app_context():
        if not organisations.every():
            click.echo("Writing a month of history. This happens once.")
            history.play()
        with transaction():
            password, (school, clinic) = _let_people_in(), map(_keys_for, servers.every()[:2])
            link = recipients.parents_link(school.owner)
        db.engine.dispose()
    if os.fork():
        become_gunicorn(address, address)
    # This child goes on as the products, which call the API and hear its webhooks.
    _send_the_first(url, school)
    _send_a_test(url, school._replace(key=school.test_key))
    clients = [Client(url, each.key, each.organisation) for each in (school, clinic)]
    products, reminder = Products(clients), recipients.remind_a_patient(clients[1])
    _show_around(url, school, password, data_dir)
    curl = _curl(f"{url}/v1/notify/notification", {**school.headers, "Prefer": "wait=5"})
    click.echo(f"\n{recipients.things_to_try(reminder, link, curl, data_dir)}")
    click.echo("\nCtrl-C stops the demo.")
    products.listen_while_the_demo_runs()


def _keys_for(server: Server) -> _Keys:
    served = select(Organisation).join(Subscription).filter_by(product_id=server.product_id)
    first = db.session.scalars(served.order_by(Organisation.id)).first() or organisations.every()[0]
    owner = Owner(first.id, server.product_id or NO_PRODUCT)
    scopes: list[Scope] = ["notify", "provision"] if server.product else ["notify"]
    live, test = (servers.issue_key(server, scopes, ACTOR, is_test=it) for it in (False, True))
    return _Keys(live.secret, test.secret, first.public_id, owner)


def _let_people_in() -> str:
    """Returns their password, which is new each time: the demo may be on a shared machine."""
    password = secrets.token_urlsafe(12)
    hashed = NewPassword(password=password).hashed()
    for role, email in STAFF.items():
        person = people.with_email(email)
        if person is None or person.staff_role is None:
            person, _ = staff.invite(NewStaff(email=email, role=role), ACTOR)
        passwords.replace(person, hashed)
    passwords.replace(people.found_or_added(MEMBER), hashed)
    return password


def _send_the_first(url: str, school: _Keys) -> None:
    patient, headers = httpx.HTTPTransport(retries=6), school.headers  # it is still starting
    with httpx.Client(base_url=f"{url}/v1/notify", headers=headers, transport=patient) as api:
        text = _send(api, "sms", FIRST_TEXT, "message", lambda it: it["state"] == "delivered")
        click.echo(f"\nA first text to {text['to']} is {text['state']}:\n  {text['text']}")
        batch = _send(api, "batch", _bulk_send(), "batch", _is_settled)
        counts = batch["counts"]
        outcomes = ", ".join(f"{n} {name}" for name, n in counts.items() if n and name != "total")
        click.echo(f"A bulk send to {counts['total']} parents is {batch['state']}:\n  {outcomes}")
        for each in batch["skipped"]:
            click.echo(f"  It skipped {each['place']}: {each['cause']}")


def _send_a_test(url: str, tester: _Keys) -> None:
    """Send with a test key, so that the console has something under "Show test traffic"."""
    with httpx.Client(base_url=f"{url}/v1/notify", headers=tester.headers, timeout=30) as api:
        api.post("sms", json=FIRST_TEXT)
        api.post("batch", json=_bulk_send())


def _curl(url: str, headers: dict[str, str]) -> str:
    """A curl command, up to where its body goes."""
    every = {**headers, "Content-Type": "application/json"}
    flags = "".join(f"  -H {shlex.quote(f'{name}: {it}')} \\\n" for name, it in every.items())
    return f"curl {url} \\\n{flags}  -d"


def _show_around(url: str, school: _Keys, password: str, data_dir: Path) -> None:
    curl = _curl(f"{url}/v1/notify/sms", school.headers)
    click.echo(
        f"\nThe console   {url}/console/"
        f"\nSign in as    {' or '.join(STAFF.values())}"
        f"\nPassword      {password}"
        f"\n\nBuying credit {url}/billing/"
        f"\nSign in as    {MEMBER}"
        f"\nPassword      {password}"
        f"\n\nKey           {school.key}"
        f"\nTest key      {school.test_key}"
        f"\nOrganisation  {school.organisation}"
        f"\nThe API       {url}/v1/docs"
        f"\nTexts go to   {data_dir / 'texts.jsonl'}, and no phone"
        f"\nE-mails go to {data_dir / 'mail'}, and no mailbox"
        f"\n\nSend another:\n\n{curl} {shlex.quote(json.dumps(FIRST_TEXT))}"
    )


def _bulk_send() -> dict[str, object]:
    numbers = [f"02000000{n:02}" for n in range(len(GIVEN_NAMES) - 2)]
    numbers += [NUMBERS["undelivered"], NUMBERS["refused"]]
    recipients = [
        {"to": to, "values": {"pupil": pupil}}
        for to, pupil in zip(numbers, GIVEN_NAMES, strict=True)
    ]
    recipients.append({"to": "030 222 1234", "values": {"pupil": "Esi"}})  # a landline
    wording = {"template": "fees_due", "values": {"amount": "450.00"}}
    return {**wording, "recipients": recipients, "reference": "fees-term-2", "skip_invalid": True}


def _is_settled(batch: Any) -> bool:
    return bool(batch["counts"]["queued"] == batch["counts"]["sent"] == 0)


def _send(
    api: httpx.Client, route: str, body: object, kind: str, done: Callable[[Any], bool]
) -> Any:
    """The record as it stands once it is done, or after ten seconds."""
    record = api.post(route, json=body, timeout=30).json()
    give_up_at = time.monotonic() + 10
    while not done(record) and time.monotonic() < give_up_at:
        time.sleep(0.05)
        record = api.get(f"{kind}/{record['public_id']}").json()
    return record
