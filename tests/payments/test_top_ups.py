"""A product's own "Buy credit" button, pressed by someone who has no sign-in."""

from functools import partial

import httpx
import pytest

from nuntius.payments import buying
from tests.standins.paystack import LOST, error
from tests.support.marks import on_both_databases
from tests.support.members import report, sweep
from tests.support.product import created, errors_of
from tests.support.service import HOST
from tests.support.staff import words_of
from tests.support.waiting import eventually, together

PAYER, BACK = "pta@example.com", f"https://{HOST}/credit?tab=sms#top"


@pytest.fixture
def product(service, school, paystack):
    return service.with_scopes(school, "notify", "provision")


def top_up(product, *, key=None, **fields):
    pack = product.every("pack")[0]["public_id"]
    return product.post("top-up", {"pack": pack, "email": PAYER, **fields}, key=key)


def read(product, started):
    return product.get(f"top-up/{started['public_id']}")


def pay_at_the_gateway(started, status="success"):
    """Gives the address that the gateway sends the payer back to."""
    return httpx.post(started["url"], data={"status": status}, trust_env=False).headers["Location"]


def heard(service, receiver, count):
    service.start_sending()
    eventually(lambda: len(receiver.received) == count)
    return sorted((it.json["data"]["top_up"], it.json["data"]["state"]) for it in receiver.received)


@on_both_databases
def test_a_payer_pays_comes_back_and_is_credited_once(
    service, product, paystack, receiver, letters
):
    product.listen(receiver, "notify.top_up_changed")
    [pack] = product.every("pack")
    assert (pack["credits"], pack["price"], pack["currency"]) == (1000, 5000, "GHS")
    started = created(top_up(product, return_url=BACK))
    reference, public_id = started["reference"], started["public_id"]
    assert (started["state"], paystack.started[reference]["email"]) == ("open", PAYER)

    come_back = partial(service.http.get, pay_at_the_gateway(started))
    returned, *_ = together(
        come_back, come_back, partial(report, service, paystack.webhook(reference))
    )
    sweep(service)

    assert returned.headers["Location"] == f"https://{HOST}/credit?tab=sms&top_up={public_id}#top"
    paid = read(product, started)
    assert (paid["state"], paid["credits_added"], product.credit()) == ("paid", 1000, 1000)
    assert "Total paid GHS 50.00" in words_of(service.http.get(paid["receipt_url"]))
    assert letters(reference) == ["Receipt 000001 for text credit"]
    assert "balance is now" not in service.everything_stored()
    assert heard(service, receiver, 1) == [(public_id, "paid")]
    assert service.run("audit", public_id)[-1]["actor"] == product.server


def test_with_nowhere_to_return_to_the_payer_has_a_page(service, product, paystack):
    started = created(top_up(product, return_url=BACK))
    service.run("subscription", "set", product.organisation, "school", "--host", "new.example")

    page = service.http.get(pay_at_the_gateway(started, "ongoing")).headers["Location"]

    assert "Waiting for your payment" in words_of(service.http.get(page))
    assert service.http.get(f"{page}/receipt").status_code == 404
    assert service.http.post(page).status_code == 409  # only a test payment has buttons
    paystack.set(started["reference"], "success")
    assert "You bought 1,000 credits." in words_of(service.http.get(page))
    assert service.http.get(f"/pay/{started['public_id']}").status_code == 404


def test_a_bank_transfer_is_explained_and_confirmed_by_staff(service, product):
    service.set("billing.how_to_pay", "GCB Bank, account 1234")
    started = created(top_up(product, gateway="manual"))

    said = words_of(service.http.get(started["url"]))
    assert ("account 1234" in said, started["reference"] in said) == (True, True)
    service.run("payment", "confirm", started["reference"], "--note", "Seen", "--amount", 2500)
    assert read(product, started)["credits_added"] == product.credit() == 500


@on_both_databases
@pytest.mark.parametrize("key", [None, "order-7"])
def test_a_second_tap_waits_for_the_checkout_of_the_first(service, product, paystack, key):
    def release():
        eventually(lambda: paystack.started)
        assert product.post("sender", {"name": "Odumase"}).status_code == 202  # no lock is held
        paystack.release()

    paystack.hold()
    *taps, _ = together(*[partial(top_up, product, key=key)] * 3, release)

    assert sorted(each.status_code for each in taps) == ([201] * 3 if key else [200, 200, 201])
    [url] = {each.json()["url"] for each in taps}
    assert (url.startswith(paystack.url), len(service.run("payment", "list"))) == (True, 1)
    service.http.get(pay_at_the_gateway(taps[0].json()), follow_redirects=True)
    assert created(top_up(product, key=key))["state"] == ("paid" if key else "open")


def test_a_payment_that_did_not_start_says_so(service, product, paystack, monkeypatch, later):
    paystack.script(error(400, "Your business has been deactivated"))
    refused = top_up(product, key="one")
    assert (refused.status_code, refused.json()["code"]) == (422, "not_started")
    assert "deactivated" not in refused.text
    assert top_up(product, key="one").json()["public_id"] == refused.json()["public_id"]

    with monkeypatch.context() as dying:
        dying.setattr(buying, "open_checkout", lambda _: 1 / 0)
        assert top_up(product, key="two").status_code == 500
    later(minutes=1)
    assert top_up(product, key="two").json()["code"] == "not_started"
    assert created(top_up(product))["url"].startswith(paystack.url)


def test_money_that_comes_for_a_start_whose_answer_was_lost_counts(service, product, paystack):
    paystack.script(LOST)
    lost = top_up(product, key="one").json()
    paystack.set(lost["reference"], "success")

    report(service, paystack.webhook(lost["reference"]))

    paid = created(top_up(product, key="one"))
    assert (lost["code"], paid["state"], paid["reason"]) == ("not_started", "paid", None)
    assert (read(product, lost), product.credit()) == (paid, 1000)


def test_what_is_refused_leaves_no_payment(service, school, product):
    service.reconfigure(allow_private_urls=False)
    elsewhere = ["https://evil.example/", f"https://{HOST}@evil.example/", f"https://{HOST}:8443/"]
    elsewhere += [f"https://evil.example\\@{HOST}/", f"http://{HOST}/", "javascript:1", "/credit"]
    bad = [("return_url", each) for each in elsewhere]

    for name, value in [*bad, ("pack", "pak_0"), ("gateway", "manual"), ("email", "N/A")]:
        assert list(errors_of(top_up(product, **{name: value}))) == [name]
    assert f"hosts: {HOST}." in top_up(product, return_url=elsewhere[0]).json()["detail"]
    assert top_up(school).status_code == 403
    service.run("gateway", "pause", "paystack")
    assert top_up(product).status_code == 409
    assert service.run("payment", "list") == []


@on_both_databases
def test_a_test_key_buys_pretend_credit_and_nothing_else(service, product, paystack, receiver):
    tester = service.with_test_key(product, "notify", "provision")
    tester.listen(receiver, "notify.top_up_changed")
    live, before = created(top_up(product)), tester.credit()
    paid, declined = (created(top_up(tester, key=key, return_url=BACK)) for key in "ab")
    assert "No money moves" in words_of(service.http.get(paid["url"]))

    presses = together(*[partial(service.http.post, paid["url"])] * 2)
    service.http.post(declined["url"], data={"decline": ""})

    assert {each.headers["Location"].partition("?")[0] for each in presses} == {
        f"https://{HOST}/credit"
    }
    assert (tester.credit() - before, product.credit(), len(paystack.started)) == (1000, 0, 1)
    assert [each["public_id"] for each in service.run("payment", "list")] == [live["public_id"]]
    outcomes = [(each["public_id"], read(tester, each)["state"]) for each in (paid, declined)]
    assert [state for _, state in outcomes] == ["paid", "failed"]
    assert heard(service, receiver, 2) == sorted(outcomes)
    others = [(tester, live), (product, paid), (service.add_client("A sibling"), live)]
    for caller, record in others:
        assert caller.request("GET", f"top-up/{record['public_id']}").status_code == 404
