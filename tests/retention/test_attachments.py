"""How long attachments' bytes are kept, and what a retry, erasure and a new key make of them."""

import pytest

from tests.support import mail
from tests.support.attachments import carried, file, pdf, sizes_stored, to
from tests.support.mail import AMA, KOFI
from tests.support.notifications import finished, notify, outcomes
from tests.support.staff import problems_of, signed_in, words_of

LETTER, ESI, YAW = pdf(600_000), pdf(300, 1), pdf(400, 2)
SHARED = {"attachments": [file("letter.pdf", LETTER)]}


def test_staff_can_retry_for_a_week_after_the_last_outcome_and_are_then_told_why_not(
    service, school, smtp, later
):
    def retry():
        return signed_in(service, email=next(staff)).submit(
            f"notification/{told['public_id']}/retry"
        )

    staff = (f"admin{n}@example.com" for n in range(3))
    smtp.script("RCPT", *["550 No"] * 3)
    told = notify(school, [to(AMA, file("Esi.pdf", ESI)), to(KOFI)], ["email"], **SHARED)
    finished(school, told)
    service.stop_sending()

    later(days=6)
    assert service.run("purge")["attachments"] == 0
    assert retry().status_code == 303
    assert sorted(outcomes(school, told).values()) == ["failed refused", "sent"]
    [(address, files)] = carried(smtp)
    assert files == {"letter.pdf": LETTER} | ({"Esi.pdf": ESI} if address == AMA else {})
    service.stop_sending()

    later(days=6)
    assert service.run("purge")["attachments"] == 0
    later(days=2)
    assert service.run("purge")["attachments"] == 2
    assert service.sql("SELECT count(*) FROM attachment_pieces") == [(0,)]
    assert "Its attachment is no longer kept" in problems_of(retry())[0]
    page = signed_in(service, email=next(staff)).get(f"notification/{told['public_id']}")
    assert "letter.pdf 600 kB, application/pdf, no longer kept" in words_of(page)
    later(days=400)
    service.run("purge")
    assert "letter.pdf" not in service.everything_stored()


def test_erasing_a_parent_takes_their_files_and_leaves_what_others_wait_for(service, school, smtp):
    parents = [to(AMA, file("Esi.pdf", ESI)), to(KOFI, file("Yaw.pdf", YAW))]
    email, told = (
        mail.send(school, *parents, **SHARED),
        notify(school, parents, ["email"], **SHARED),
    )

    service.run("erase", AMA)

    assert sizes_stored(service) == [400, 600_000]
    assert "Esi" not in service.everything_stored()
    assert mail.settled(school, email)["recipients"][0]["attachments"] == []
    assert finished(school, told)["deliveries"][0]["attachments"] == []
    assert carried(smtp) == [(KOFI, {"letter.pdf": LETTER, "Yaw.pdf": YAW})] * 2
    service.run("erase", KOFI)
    assert sizes_stored(service) == []
    assert ".pdf" not in service.everything_stored()


@pytest.mark.parametrize("database", ["sqlite"])
def test_a_file_outlives_its_key_only_if_it_was_resealed(service, school, smtp):
    resealed, old = mail.send(school, **SHARED), (service.data_dir / "secret_key").read_text()
    service.reconfigure(secret_key="a new key", old_secret_keys=old)
    assert service.run("reseal") == {"resealed": 2, "unreadable": 0}
    service.reconfigure(secret_key="a key that is then lost", old_secret_keys="a new key")
    lost = mail.send(school, KOFI, attachments=[file("Yaw.pdf", YAW)])
    service.reconfigure(secret_key="a new key", old_secret_keys="")

    assert mail.outcomes(school, lost) == [("failed", None, "secret_lost")]
    mail.settled(school, resealed)
    assert carried(smtp) == [(AMA, {"letter.pdf": LETTER})]


@pytest.mark.damages_the_books
def test_an_email_never_goes_without_its_file_or_with_part_of_it(service, school, smtp):
    damaged = mail.send(school, **SHARED)
    gone = mail.send(school, attachments=[file("Esi.pdf", ESI)])
    service.sql("DELETE FROM attachment_pieces WHERE number = 1")
    service.sql("UPDATE email_attachments SET file_id = NULL WHERE size = 300")

    assert "is 600000 bytes, but 524288 are stored" in service.attempt("verify").output
    assert mail.outcomes(school, damaged) == [("failed", "first", "refused")]
    assert mail.outcomes(school, gone) == [("failed", None, "attachment_gone")]
    assert smtp.received == []
    # Giving the same file again stores what is missing.
    mail.settled(school, mail.send(school, **SHARED))
    assert carried(smtp) == [(AMA, {"letter.pdf": LETTER})]
