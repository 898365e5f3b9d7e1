"""A school system takes on a new school, with the client alone and no help from staff.

It needs two keys of a product's server that has the finished-text permission:

    nuntius key add srv_… --scope notify --scope provision     # NUNTIUS_KEY
    nuntius key add srv_… --test                               # NUNTIUS_TEST_KEY

    pip install ./client
    NUNTIUS_URL=http://127.0.0.1:8000 python examples/school.py reports/

`nuntius demo` prints two such keys. The folder holds Ama.pdf and Kofi.pdf. A second run makes no
second school and mails no card again.
"""

import os
import secrets
import sys
from dataclasses import dataclass
from pathlib import Path

from nuntius_client import Client, Content, Notice, Recipient

HOST = "tema.school.example"


@dataclass
class Parent:
    name: str
    email: str
    phone: str
    pupil: str

    def as_recipient(self) -> Recipient:
        return Recipient(name=self.name, email=self.email, values={"pupil": self.pupil})


@dataclass
class ReportCard(Notice[Parent]):
    kind = "transactional"

    term: str
    _folder: Path

    def via(self, person: Parent) -> list[str]:
        return ["email"]

    def to_email(self, person: Parent) -> Content:
        return {
            "subject": "{pupil}'s report for {term}",
            "body": "Dear {name},\n{pupil}'s report card is attached.",
            "attachments": [self._folder / f"{person.pupil}.pdf"],
        }


def make_school(nuntius: Client) -> str:
    """Its bursar is invited to the billing pages."""
    school = nuntius.organisations.find("school-4021") or nuntius.organisations.add(
        "Tema Ridge Preparatory",
        country="GH",
        reference="school-4021",
        hosts=[HOST],
        members=[{"email": "bursar@example.com", "role": "billing"}],
    )
    print(school.warning or f"{school.name} is {school.public_id}.")
    return school.public_id


def sign_in(school: Client, parent: Parent) -> bool:
    """With a test key no text leaves, and reading it back takes the place of the parent's phone."""
    code = f"{secrets.randbelow(1_000_000):06}"
    values = {"code": code, "minutes": "10", "host": HOST}
    sent = school.texts.send(parent.phone, template="sign_in_code", values=values)
    typed = school.texts.get(sent.public_id).text.split()[0]
    return secrets.compare_digest(typed, code)


def main(reports: Path) -> None:
    parents = [
        Parent("Efua Owusu", "efua@example.com", "024 412 3456", pupil="Ama"),
        Parent("Yaw Mensah", "yaw@example.com", "020 123 4567", pupil="Kofi"),
    ]
    url, key, test_key = (os.environ[f"NUNTIUS_{name}"] for name in ("URL", "KEY", "TEST_KEY"))
    with Client(url, key) as live, Client(url, test_key) as test:
        school = make_school(live)
        if not sign_in(test.acting_for(school), parents[0]):
            sys.exit("The code that was read back is not the one that was sent.")
        print(f"{parents[0].name} is signed in.")
        cards = ReportCard("Term 1", reports)
        [sent] = live.acting_for(school).notify(parents, cards, idempotency_key="reports-term-1")
        print(f"{sent.counts['sent']} report cards are sent.")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
