"""How long attachments' bytes are kept, and what a retry, erasure and a new key make of them."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import timedelta

import pytest
from sqlalchemy.exc import OperationalError

from nuntius import clock
from nuntius.mail import accepting
from tests.support import mail
from tests.support.attachments import carried, file, pdf, sizes_stored, to
from tests.support.backups import back_up  # noqa: F401  (a fixture)
from tests.support.mail import AMA, KOFI
from tests.support.marks import on_sqlite
from tests.support.notifications import finished, notify, outcomes, try_notify
from tests.support.product import errors_of
from tests.support.service import Service
from tests.support.staff import problems_of, signed_in, words_of
from tests.support.waiting import eventually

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
    parents = [to(AMA, file("Esinam.pdf", ESI)), to(KOFI, file("Yaw.pdf", YAW))]
    email, told = (
        mail.send(school, *parents, **SHARED),
        notify(school, parents, ["email"], **SHARED),
    )

    service.run("erase", AMA)

    assert sizes_stored(service) == [400, 600_000]
    assert "Esinam" not in service.everything_stored()
    assert mail.settled(school, email)["recipients"][0]["attachments"] == []
    assert finished(school, told)["deliveries"][0]["attachments"] == []
    assert carried(smtp) == [(KOFI, {"letter.pdf": LETTER, "Yaw.pdf": YAW})] * 2
    service.run("erase", KOFI)
    assert sizes_stored(service) == []
    assert ".pdf" not in service.everything_stored()


@on_sqlite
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


def test_erasing_or_purging_spares_a_file_that_a_call_is_about_to_name(
    service, school, smtp, monkeypatch
):
    def draft_and_erase(*given):
        drafted = draft(*given)
        with ThreadPoolExecutor(1) as staff:
            staff.submit(lambda: (service.run("erase", AMA), service.run("purge"))).result()
        return drafted

    draft = accepting.draft
    mail.send(school, to(AMA, file("Esi.pdf", ESI)), **SHARED)
    monkeypatch.setattr(accepting, "draft", draft_and_erase)

    mail.settled(school, mail.send(school, KOFI, **SHARED))

    assert carried(smtp) == [(KOFI, {"letter.pdf": LETTER})]
    assert sizes_stored(service) == [len(LETTER)]


def test_a_call_that_fails_leaves_no_bytes_and_takes_nobody_elses(
    service, school, smtp, monkeypatch
):
    def fail(_):
        raise OperationalError("INSERT", {}, OSError("The database has gone."))

    waiting = mail.send(school, **SHARED)
    monkeypatch.setattr(accepting, "accept", fail)

    assert mail.try_email(school, to(KOFI, file("Yaw.pdf", YAW)), **SHARED).status_code == 503

    assert sizes_stored(service) == [len(LETTER)]
    mail.settled(school, waiting)
    assert carried(smtp) == [(AMA, {"letter.pdf": LETTER})]


def test_each_organisation_and_each_server_may_have_only_so_much_stored(
    service, school, smtp, later
):
    def card(seed):
        return {"attachments": [file("card.pdf", pdf(600_000, seed))]}

    other = replace(school, organisation=service.add_client("Another School").organisation)
    service.set("mail.attachments_mb", 1, school)
    service.set("mail.server_attachments_mb", 2)
    mail.send(school, **card(1))

    notified = try_notify(school, [to(AMA)], ["email"], **card(2))
    for full in (mail.try_email(school, **card(2)), notified):
        assert "An organisation may have 1 MB" in errors_of(full)["attachments"][0]
    mail.send(school, KOFI, **card(1))  # it is stored already
    mail.send(other, **card(2))
    last = mail.send(other, **card(3))
    assert "A server may have 2 MB" in errors_of(mail.try_email(other, **card(4)))["attachments"][0]
    assert sizes_stored(service) == [600_000] * 3

    mail.settled(other, last)
    eventually(lambda: not service.sql("SELECT 1 FROM emails WHERE finished_at IS NULL"))
    service.stop_sending()
    later(days=8)
    service.run("purge")
    mail.send(school, **card(2))


@on_sqlite
def test_a_test_key_stores_none_of_a_files_bytes(service, school):
    tester = service.with_test_key(school)
    cards = to(AMA, file("card.pdf", ESI)), to(AMA, file("card.pdf", pdf(300, 3)))

    email = mail.settled(tester, mail.send(tester, *cards, **SHARED))

    assert (email["status"], len(email["recipients"])) == ("sent", 2)
    assert email["attachments"][0]["size"] == len(LETTER)
    assert sum(sizes_stored(service)) < 100


def test_a_backup_holds_the_files_of_what_is_still_to_go(service, school, smtp, back_up, later):  # noqa: F811
    send_at = (clock.now() + timedelta(hours=1)).isoformat()
    email = mail.send(school, to(AMA, file("Esi.pdf", ESI)), send_at=send_at, **SHARED)
    restore = back_up()
    service.run("erase", AMA)

    restore()
    service.run("restored", "--yes")
    service.run("held", "let-go")
    later(hours=2)

    assert mail.settled(school, email)["status"] == "sent"
    assert carried(smtp) == [(AMA, {"letter.pdf": LETTER, "Esi.pdf": ESI})]


@on_sqlite
def test_files_move_to_postgresql(service, school, smtp, postgresql, request):
    email = mail.send(school, **SHARED)
    target = Service(service.data_dir, database_url=postgresql.create("moved_files"))
    request.addfinalizer(target.close)
    service.close()

    target.run("move")

    service.reconfigure(database_url=postgresql.url("moved_files"))
    mail.settled(school, email)
    mail.settled(school, mail.send(school, KOFI, attachments=[file("Yaw.pdf", YAW)]))
    assert carried(smtp) == [(AMA, {"letter.pdf": LETTER}), (KOFI, {"Yaw.pdf": YAW})]
