"""One caller's large or awkward content costs other callers nothing."""

# ruff: noqa: F811  (the tests take two imported fixtures)

import json
import re

import nh3
import pytest
from sqlalchemy.exc import IntegrityError

from nuntius.client.checks import segments
from nuntius.client.checks.texts import FAR_TOO_LONG
from nuntius.content import sanitising
from nuntius.database import transactions
from nuntius.sms.wording import composing
from tests.support.mail import addresses, school, smtp  # noqa: F401  (fixtures)
from tests.support.marks import on_sqlite
from tests.support.notifications import EVENT, finished, notify, outcomes, put, try_notify
from tests.support.product import created, errors_of, numbers
from tests.support.service import Service
from tests.support.staff import signed_in

EXPANDS = "<p>" + "".join(f"<b x={n}>" for n in range(300)) + "<p>x" * 800
NEWS = "<p>Term starts on <b>Monday</b>. See <a href='https://x.example/term'>the dates</a>.</p>"
NEWSLETTER = "<p>Dear {name},</p>" + NEWS * 215 + "<p>{closing}</p>"
CLOSING = "With best wishes from all the staff."


@pytest.fixture
def watch(monkeypatch):
    """Gives a list that gains, at each call of a function, whether a transaction was open."""

    def watch(module, name):
        real, calls = getattr(module, name), []

        def watched(*arguments, **options):
            calls.append(transactions._open.get() is not None)
            return real(*arguments, **options)

        monkeypatch.setattr(module, name, watched)
        return calls

    return watch


@pytest.fixture
def sanitisings(watch):
    sanitising._sanitised_or_why_not.cache_clear()
    return watch(nh3, "clean")


def parents(count):
    return [{"email": each, "name": f"Parent {each[6:9]}"} for each in addresses(count)]


def by_email(body):
    return {"email": {"subject": "News", "body": body}}


def send_newsletter(school, count):
    sent = {"content": by_email(NEWSLETTER), "values": {"closing": CLOSING}, "kind": "announcement"}
    return finished(school, notify(school, parents(count), ["email"], **sent))


def test_a_newsletter_is_sanitised_once_and_stored_once(service, school, smtp, sanitisings):
    send_newsletter(school, 20)

    assert sanitisings == [False]
    greetings = {(got.message["To"], got.text.partition("\n")[0]) for got in smtp.received}
    assert greetings == {
        (f"{it['name']} <{it['email']}>", f"Dear {it['name']},") for it in parents(20)
    }
    for got in smtp.received:
        assert got.html.count("<b>Monday</b>") == got.text.count("starts on Monday") == 215
        assert CLOSING in got.html
        assert f"Unsubscribe from these announcements: {service.url}" in got.text
    stored = service.everything_stored()
    assert stored.count("Dear {name}") == stored.count(CLOSING) == 2  # as asked for, and the body
    [(own,)] = service.sql("SELECT max(length(html || text || filling)) FROM emails")
    assert own < 100


def test_saved_wording_is_sanitised_and_stored_once_for_all_its_notifications(
    service, school, smtp, sanitisings
):
    put(school, f"wording/{EVENT}/email", subject="News", body=NEWSLETTER)
    for n, parent in enumerate(parents(3)):
        values = {"closing": f"Closing {n}"}
        finished(school, notify(school, [parent], ["email"], content={}, values=values))

    assert sanitisings == [False]
    assert [re.search("Closing .", got.text)[0][-1] for got in smtp.received] == ["0", "1", "2"]
    assert service.sql("SELECT count(*) FROM email_bodies") == [(1,)]


def test_html_past_a_limit_is_refused_and_what_would_expand_is_never_parsed(school, sanitisings):
    def refusals(body):
        as_content = try_notify(school, parents(15), ["email"], content=by_email(body))
        as_wording = school.request("PUT", f"wording/{EVENT}/email", json=by_email(body)["email"])
        return [*errors_of(as_content)["content.email.body"], *errors_of(as_wording)["body"]]

    assert ["200,000 characters" in said for said in refusals(EXPANDS)] == [True, True]
    assert sanitisings == []
    assert refusals("<div>" * 101) == ["The HTML may be nested 100 deep at most."] * 2
    assert school.every("notification") == school.every("wording") == []


def test_stored_wording_past_a_limit_fails_only_its_own_deliveries(
    service, school, smtp, sanitisings
):
    put(school, f"wording/{EVENT}/email", subject="News", body="Plain")
    parts = json.dumps({"subject": "News", "body": EXPANDS, "format": "html"})
    service.sql("UPDATE notification_wordings SET parts = :parts", parts=parts)

    too_large = notify(school, parents(3), ["email"], content={})
    well = notify(school, parents(1), ["email"])

    assert set(outcomes(school, well).values()) == {"sent"}
    assert set(outcomes(school, too_large).values()) == {"failed bad_wording"}
    delivery = finished(school, too_large)["deliveries"][0]
    assert "200,000 characters" in delivery["detail"]
    assert (len(smtp.received), sanitisings) == (1, [])
    staff = signed_in(service)
    assert "200,000 characters" in staff.read(f"email/{delivery['email']}")
    wording = f"client/{school.organisation}/notifications/school/wording/{EVENT}/email"
    assert "200,000 characters" in staff.read(wording)


def test_a_shared_body_is_shown_guarded_and_goes_with_its_last_email(service, school, smtp, later):
    first = send_newsletter(school, 11)["deliveries"][0]["email"]
    alone = notify(school, [{"email": "ama@example.com"}], ["email"], content=by_email("Private"))
    finished(school, alone)
    service.stop_sending()
    assert "Dear Parent 000, Term starts on Monday" in signed_in(service).read(f"email/{first}")
    for statement in (
        "UPDATE email_bodies SET wording = 'other'",
        "DELETE FROM email_bodies",
        "UPDATE emails SET filling = '{}'",
        "UPDATE emails SET body_id = NULL",
    ):
        with pytest.raises(IntegrityError):
            service.sql(statement)

    service.run("erase", "ama@example.com")
    service.run("erase", "parent000@example.com")
    stored = service.everything_stored()
    assert "Private" not in stored
    assert "Parent 000" not in stored
    assert service.sql("SELECT count(*) FROM email_bodies") == [(1,)]

    later(days=400)
    assert service.run("purge")["emails"] == 12
    assert service.sql("SELECT count(*) FROM email_bodies") == [(0,)]


@on_sqlite
def test_a_shared_body_moves_to_postgresql(service, school, smtp, postgresql, request):
    first = send_newsletter(school, 1)["deliveries"][0]["email"]
    target = Service(service.data_dir, database_url=postgresql.create("moved_bodies"))
    request.addfinalizer(target.close)
    service.close()

    target.run("move")

    service.reconfigure(database_url=postgresql.url("moved_bodies"))
    assert "Dear Parent 000, Term starts on Monday" in signed_in(service).read(f"email/{first}")
    assert send_newsletter(school, 11)["counts"]["sent"] == 11


def test_mute_patterns_compile_no_regular_expression(school, watch):
    for person in "abc":
        muted = [f"*{person}*{n}*" for n in range(199)]
        put(school, f"person/{person}", muted=[*muted, f"order_*{person.replace('a', 'ed')}"])
    finished(school, notify(school, ["nobody"], ["inbox"]))  # the lane loads what it needs
    compiled = watch(re._compiler, "compile")

    found = outcomes(school, notify(school, "abc", ["inbox"]))

    assert list(found.values()) == ["skipped muted", "sent", "sent"]
    assert True not in compiled


def test_what_a_call_copies_into_inboxes_is_limited(school):
    crowd, long = [str(n) for n in range(2000)], "x" * 30_000
    put(school, "wording/repeats/inbox", body="{v}" * 200)

    for place, sent in (
        ("values", {"values": {"v": long}, "content": {}}),
        ("content.inbox", {"content": {"inbox": {"v": long}}}),
        ("values", {"values": {"v": "x" * 200}, "content": {}, "event": "repeats"}),
    ):
        [said] = errors_of(try_notify(school, crowd, ["inbox"], **sent))[place]
        assert "50,000,000 is the most" in said
    assert school.every("notification") == []
    created(try_notify(school, crowd[:10], ["inbox"], values={"v": long}, content={}))


def test_a_text_that_a_crowd_shares_is_measured_once_or_not_at_all(school, watch):
    crowd, measured = [{"phone": each} for each in numbers(20)], watch(segments, "measure")

    def refusal(value):
        sent = try_notify(school, crowd, ["sms"], content={"sms": "{v}"}, values={"v": value})
        return errors_of(sent)["content.sms"]

    assert refusal("x" * 30_000) == refusal("https://x.example " * 101) == [FAR_TOO_LONG]
    assert measured == []
    assert refusal("x" * 2000) == ["The text takes 14 segments, and 10 is the most."]
    assert measured == [False]


def test_a_bulk_retry_checks_its_numbers_outside_the_transaction(service, school, watch):
    batch = school.bulk(numbers(3))
    service.start_sending()
    school.until(batch, "finished")
    service.stop_sending()
    checked = watch(composing, "number_for")

    created(school.post(f"batch/{batch['public_id']}/retry"))

    assert checked == [False] * 3
