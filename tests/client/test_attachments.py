"""Attaching bytes and paths with the client."""

from dataclasses import dataclass
from pathlib import Path

import pytest

from nuntius.client import Attachment, Notice, Recipient, notifying
from tests.support.attachments import carried, pdf
from tests.support.mail import AMA, KOFI, addresses
from tests.support.waiting import eventually

LETTER = pdf(30_000)


@pytest.fixture
def letter(tmp_path):
    (tmp_path / "Head’s letter.pdf").write_bytes(LETTER)
    return tmp_path / "Head’s letter.pdf"


def test_an_email_and_a_notification_take_bytes_or_a_path(nuntius, smtp, letter):
    marks = Attachment("marks.csv", b"Maths,91")
    words = {"subject": "Reports", "body": "They are attached."}

    email = nuntius.emails.send(
        [{"email": AMA, "attachments": [marks]}],
        attachments=str(letter),
        kind="transactional",
        **words,
    )
    told = nuntius.notifications.send(
        "reports",
        [Recipient(email=KOFI, attachments=[marks])],
        via=["email"],
        kind="transactional",
        content={"email": words},
        attachments=[letter],
    )

    eventually(lambda: len(smtp.received) == 2)
    assert carried(smtp) == [
        (address, {letter.name: LETTER, "marks.csv": b"Maths,91"}) for address in (AMA, KOFI)
    ]
    own = email.recipients[0].attachments + told.deliveries[0].attachments
    assert [(each.content_type, each.size) for each in own] == [("text/csv", 8)] * 2
    with pytest.raises(TypeError, match="bytes or a Path"):
        Attachment("marks.csv", "Maths,91")


@dataclass
class ReportCards(Notice):
    kind = "transactional"
    _letter: Path
    _cards: dict

    def via(self, parent):
        return ["email"]

    def to_email(self, parent):
        files = [Attachment("card.pdf", self._cards[parent.email]), self._letter]
        return {"subject": "Reports", "body": "They are attached.", "attachments": files}


def test_a_notice_is_split_into_calls_that_fit_and_a_shared_file_is_in_each_once(
    nuntius, smtp, letter, monkeypatch
):
    monkeypatch.setattr(notifying, "MOST_BODY_BYTES", 200_000)
    cards = {address: pdf(20_000, seed) for seed, address in enumerate(addresses(7), 1)}
    parents = [Recipient(email=address) for address in cards]

    with pytest.raises(FileNotFoundError):
        nuntius.notify(
            parents, ReportCards(letter, cards | {parents[-1].email: letter.with_name("no")})
        )
    calls = nuntius.notify(parents, ReportCards(letter, cards))

    assert [len(each.deliveries) for each in calls] == [3, 3, 1]
    assert [[it.filename for it in each.attachments] for each in calls] == [[letter.name]] * 3
    eventually(lambda: len(smtp.received) == 7)
    assert carried(smtp) == [
        (address, {letter.name: LETTER, "card.pdf": card}) for address, card in cards.items()
    ]
