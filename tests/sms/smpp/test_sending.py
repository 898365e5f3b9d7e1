"""Texts over SMPP: each part goes at most once, whatever the SMSC or the link does."""

from collections import Counter

import pytest

from tests.support.product import NUMBER, created, numbers
from tests.support.smpp import LONG, account
from tests.support.staff import signed_in
from tests.support.waiting import eventually


def states_of(service):
    return Counter(state for (state,) in service.sql("SELECT state FROM messages"))


def test_texts_arrive_in_the_parts_that_were_paid_for(service, school, smsc):
    service.give_credit(school, 100)
    wordings = [
        "Pay £5 or €6 @ the [office]",
        "a" * 152 + "€" + "b" * 152,  # the euro's two codes would straddle the first boundary
        "Yɛda wo ase " + "a" * 54 + "🎉" + "b" * 10,  # and so would the emoji's two units
        LONG,
    ]
    texts = [school.text(words, to) for words, to in zip(wordings, numbers(4), strict=True)]
    service.start_sending()

    assert [school.until(text, "sent")["segments"] for text in texts] == [1, 3, 2, 3]
    assert sorted((it.to, it.body) for it in smsc.received) == [
        *zip(numbers(4), wordings, strict=True)
    ]
    assert len(smsc.submits) == 100 - school.credit() == 9
    addressing = {(it.sender, it.sender_ton, it.to_ton, it.to_npi) for it in smsc.submits}
    assert addressing == {("Acme", 5, 1, 1)}
    assert {(it.registered_delivery, it.validity_period) for it in smsc.submits} == {(1, "")}


def test_the_window_is_kept_full_and_a_code_takes_its_next_place(service, school, smsc):
    service.connect(smsc, "--set=window=4")
    smsc.hold()
    school.bulk(numbers(30))
    service.start_sending()
    eventually(lambda: smsc.held == 4)
    code = created(school.try_code())
    claimed = "SELECT 1 FROM outbox WHERE subject = :code AND claim_token IS NOT NULL"
    eventually(lambda: service.sql(claimed, code=code["public_id"]))

    smsc.delay = 0.05
    smsc.release(reverse=True)

    eventually(lambda: states_of(service) == {"sent": 31})
    assert smsc.most_open == 4
    [its_submit] = [it for it in smsc.submits if it.to == NUMBER[1:]]
    assert its_submit.index < 12
    assert "000000000900000R" < its_submit.validity_period <= "000000001000000R"
    given = dict(service.sql("SELECT recipient, provider_id FROM messages"))
    assert given == {f"+{it.to}": it.id for it in smsc.submits}


def test_a_cut_link_leaves_unknown_only_what_was_written(service, school, smsc):
    service.connect(smsc, "--set=window=4")
    smsc.hold()
    school.bulk(numbers(20))
    service.start_sending()
    eventually(lambda: smsc.held == 4)

    smsc.cut()
    smsc.release()

    eventually(lambda: states_of(service) == {"unknown": 4, "sent": 16})
    assert sorted(it.to for it in smsc.received) == numbers(20)
    unknown = service.sql("SELECT recipient FROM messages WHERE state = 'unknown'")
    assert {to for (to,) in unknown} == {f"+{it.to}" for it in smsc.submits[:4]}


@pytest.mark.parametrize(
    ("script", "state", "parts_taken", "said"),
    [
        ([0x0B], "failed", [], "the number is not valid (status 0x0B)"),
        (["accept", 0x0B], "unknown", [1], "confirmed 1 of its 3 parts"),
        ([0x45], "unknown", [], "confirmed 0 of its 3 parts"),
        (["accept", 0x04], "sent", [1, 2, 3], ""),
        (["accept", 0x58], "sent", [1, 2, 3], ""),
        (["accept", "drop"], "unknown", [1, 2, 3], "confirmed 2 of its 3 parts"),
    ],
    ids=[
        "first refused",
        "second refused",
        "first in doubt",
        "second unbound",
        "second throttled",
        "second unanswered",
    ],
)
def test_once_a_part_is_taken_the_text_never_goes_again(
    service, school, smsc, script, state, parts_taken, said
):
    service.give_credit(school, 3)
    smsc.script(*script)
    service.start_sending()

    text = school.until(school.text(LONG), state)

    assert said in (text["detail"] or "")
    assert [it.number for it in smsc.submits if it.taken] == parts_taken
    assert school.credit() == (3 if state == "failed" else 0)
    assert not service.sql("SELECT 1 FROM outbox WHERE lane = 'sms'")


def test_throttling_slows_the_account_and_loses_nothing(service, school, smsc):
    smsc.script(0x58)
    service.start_sending()

    school.until(school.text(), "sent")

    assert [it.taken for it in smsc.submits] == [False, True]
    assert service.sql("SELECT 1 FROM provider_accounts WHERE slowed_at IS NOT NULL")
    assert account(service)["resting_since"] is None


def test_the_pace_counts_parts(service, school, smsc):
    service.connect(smsc, per_second=6)
    school.bulk(numbers(3), LONG)
    service.start_sending()

    eventually(lambda: len(smsc.received) == 3)

    times = [it.at for it in smsc.submits]
    assert min(late - early for early, late in zip(times, times[6:], strict=False)) > 0.6


def test_an_smsc_that_binds_but_loses_every_answer_rests(service, school, smsc):
    service.connect(smsc, "--set=window=6", "--set=response_seconds=1", "--in-flight=8")
    smsc.always("silent")
    school.bulk(numbers(40))
    service.start_sending()
    eventually(lambda: account(service)["resting_since"])

    smsc.cut()

    eventually(lambda: len(smsc.binds) >= 2 and account(service)["link_up_since"])
    assert account(service)["resting_since"]
    assert states_of(service)["queued"] > 20


@pytest.mark.parametrize(
    ("status", "said"),
    [(0x0A, "sender name"), (0x43, "texts in parts"), (0x62, "set validity_period to omit")],
)
def test_the_overview_says_why_texts_are_turned_away(service, school, smsc, later, status, said):
    smsc.script(status)
    service.start_sending()

    assert school.until(school.text(LONG), "failed")["reason"] == "no_route"
    school.until(school.text(), "sent")

    admin = signed_in(service)
    assert "SMPP has turned texts away" in admin.read("")
    assert said in admin.read("")
    service.stop_sending()
    later(minutes=61)
    assert "turned texts away" not in admin.read("")


def test_another_kind_of_error_is_not_shown_as_texts_turned_away(service, school, smsc):
    smsc.script(0x43, "nack")
    service.start_sending()

    school.until(school.text(), "failed")
    school.until(school.text(), "unknown")

    assert "turned texts away" not in signed_in(service).read("")
