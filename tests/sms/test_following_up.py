"""After a bulk send has stopped: finishing it, and dealing with its unknown texts."""

from datetime import UTC, datetime, timedelta
from functools import partial

import pytest

from tests.support.marks import on_sqlite
from tests.support.members import add_member
from tests.support.product import created, numbers
from tests.support.staff import hidden_fields, problems_of, signed_in, words_of
from tests.support.waiting import eventually, together


def texts_of(school, batch):
    return school.every(f"{school.path_of(batch)}/message")


def test_a_cancelled_send_goes_on_to_the_rest_once(service, school, twilio):
    service.give_credit(school, 12)
    service.connect(twilio, "--in-flight", 1)
    twilio.hold()
    batch = school.bulk(numbers(12))
    finish = partial(school.post, f"{school.path_of(batch)}/finish")
    school.cancel(texts_of(school, batch)[-1])  # this parent has paid
    assert "not been cancelled" in finish().json()["detail"]
    service.start_sending()
    eventually(lambda: twilio.requests)
    school.cancel(batch)
    twilio.release()
    service.give_credit(school, -2)
    assert finish().json()["code"] == "no_credit"
    service.give_credit(school, 30)

    answers = together(*[finish] * 5)

    assert sorted(answer.status_code for answer in answers) == [201, 409, 409, 409, 409]
    [rest] = [answer.json() for answer in answers if answer.status_code == 201]
    assert school.until(rest, "finished")["retry_of"] == batch["public_id"]
    assert sorted(sent.to for sent in twilio.received) == numbers(11)
    assert school.credit() == 40 - 11


@on_sqlite
def test_staff_finish_what_the_page_quoted_and_no_sooner_than_it_was_due(service, school):
    admin, send_at = signed_in(service), datetime.now(UTC) + timedelta(days=2)
    service.give_credit(school, 3)
    batch = school.bulk(numbers(3), send_at=send_at.isoformat())
    page = f"bulk/{batch['public_id']}"
    service.run("block", "add", numbers(1)[0])
    admin.press(f"{page}/pause")
    school.cancel(batch)
    assert "only staff" in school.post(f"{school.path_of(batch)}/finish").json()["detail"]
    assert "Send to the 2 not reached" in admin.read(page)
    shown = hidden_fields(admin.get(f"{page}/finish"))
    service.sql("DELETE FROM blocks")

    assert "costs more than the page showed" in problems_of(admin.post(f"{page}/finish", shown))[0]
    assert "Scheduled 3 texts" in words_of(admin.do(f"{page}/finish"))

    assert "not reached" not in admin.read(page)
    assert "Followed by 3 texts" in admin.read(page)
    assert school.credit() == 0


class TestUnknownTexts:
    @pytest.fixture
    def school(self, service):
        return service.add_client(texts_a_month=1)

    @pytest.fixture
    def batch(self, service, school, twilio):
        """Four texts that the provider took without a word, which leave 7 credits."""
        service.give_credit(school, 10)
        service.connect(twilio, "--in-flight", 1)
        twilio.always("drop")
        batch = school.bulk(numbers(4))
        service.start_sending()
        eventually(lambda: school.read(batch)["counts"]["unknown"] == 4)
        twilio.always("accept")
        return batch

    def twice_at_once(self, service, page, **typed):
        admins = [signed_in(service, email=f"{name}@example.com") for name in ("ama", "esi")]
        presses = [partial(it.post, page, hidden_fields(it.get(page)) | typed) for it in admins]
        assert sorted(answer.status_code for answer in together(*presses)) == [303, 422]
        return admins[0]

    def test_they_go_again_together_unless_a_report_comes_first(
        self, service, school, twilio, batch
    ):
        service.run("provider", "pause", "twilio")
        page = f"bulk/{batch['public_id']}"
        assert "arrive twice" in problems_of(signed_in(service).submit(f"{page}/resend"))[0]

        admin = self.twice_at_once(service, f"{page}/resend", may_arrive_twice="y")

        service.report(twilio, twilio.received[0], "delivered")
        eventually(lambda: school.read(batch)["counts"]["delivered"])
        assert "No unknown text" in problems_of(admin.submit(f"{page}/give-back"))[0]
        service.run("provider", "resume", "twilio")
        eventually(lambda: not service.sql("SELECT 1 FROM messages WHERE state = 'queued'"))
        assert sorted(sent.to for sent in twilio.received[4:]) == numbers(3, 1)
        assert school.credit() == 7

    def test_their_copies_stay_free_when_cancelled_and_finished(
        self, service, school, twilio, batch
    ):
        service.run("provider", "pause", "twilio")
        admin = signed_in(service)
        copies = admin.do(f"bulk/{batch['public_id']}/resend", may_arrive_twice="y").url.path
        admin.do(f"{copies}/cancel")

        admin.do(f"{copies}/finish")

        service.run("provider", "resume", "twilio")
        eventually(lambda: len(twilio.received) == 8)
        assert school.credit() == 7

    def test_of_a_resend_and_a_give_back_at_once_one_is_done(self, service, school, batch):
        service.stop_sending()
        admin, page = signed_in(service), f"bulk/{batch['public_id']}"
        pages = [f"{page}/resend", f"{page}/give-back"]
        forms = {it: hidden_fields(admin.get(it)) | {"may_arrive_twice": "y"} for it in pages}
        assert "more unknown" in problems_of(admin.submit(pages[1], quoted=3))[0]

        # Each is tapped twice.
        answers = together(*(partial(admin.post, it, forms[it]) for it in pages * 2))

        assert sorted(answer.status_code for answer in answers) == [303, 303, 422, 422]
        waiting = service.sql("SELECT 1 FROM messages WHERE state = 'queued'")
        assert (len(waiting), school.credit()) in {(4, 7), (0, 10)}

    def test_they_are_given_back_once_whatever_is_reported_later(
        self, service, school, twilio, batch, later
    ):
        page = f"bulk/{batch['public_id']}"

        admin = self.twice_at_once(service, f"{page}/give-back")

        assert {(it["state"], it["waived"]) for it in texts_of(school, batch)} == {
            ("unknown", True)
        }
        for sent, outcome in zip(twilio.received, ["delivered", "failed"], strict=False):
            service.report(twilio, sent, outcome)
        eventually(lambda: school.read(batch)["counts"]["unknown"] == 2)
        assert (school.credit(), school.get("balance")["allowance"]["used"]) == (10, 0)
        assert "Cost Nothing Given back 4 credits" in admin.read(page)
        assert "In all 0" in add_member(service, school).read(f"texts/{page}")
        assert "2 left out It may have arrived" in admin.read(f"{page}/resend")
        again = created(school.post(f"{school.path_of(batch)}/retry"))
        assert [text["to"] for text in texts_of(school, again)] == numbers(1, 1)

        school.until(again, "finished")
        service.stop_sending()
        service.run("verify")
        later(days=800)
        assert service.run("purge")["texts"] == 5
