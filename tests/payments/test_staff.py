"""Pricing packs, connecting gateways and confirming manual payments."""

from functools import partial

from tests.standins.paystack import SECRET_KEY
from tests.support.marks import on_both_databases
from tests.support.members import page_of, payment
from tests.support.staff import PASSWORD, problems_of, words_of
from tests.support.waiting import together


def test_packs_are_priced_as_people_type_money(service, admin):
    def add(credits, price):
        return admin.submit("packs/new", credits=credits, price=price, currency="GHS")

    for bad in ("0", "-5", "50.005", "5,0", "1e3", "fifty"):
        assert problems_of(add("1000", bad))[0].startswith("Price: ")
    add("1,000", "19.99"), add("20000", " 1,250.5 "), add("1000", "45")

    listed = service.run("pack", "list")
    assert [(each["credits"], each["price"]) for each in listed] == [(1000, 4500), (20000, 125050)]
    page = admin.read("payments")
    assert "1,000 credits for GHS 45.00 GHS 0.045 each" in page
    assert "20,000 credits for GHS 1,250.50 GHS 0.0625 each" in page
    assert "Receipts name no seller" in admin.read("/console/")
    withdrawal = f"pack/{listed[0]['public_id']}/withdraw"
    assert "Withdraw 1,000 credits for GHS 45.00?" in admin.read(withdrawal)
    admin.do(withdrawal)
    assert service.run("pack", "list") == listed[1:]
    assert "currency" in service.refusal("pack", "add", "--credits=1", "--price=1", "--currency=X")


def test_a_gateways_key_is_checked_and_never_shown_or_stored_plain(service, admin):
    def connect(key, password=PASSWORD):
        return admin.submit("gateway/paystack", value_secret_key=key, password=password)

    assert "public key" in problems_of(connect("pk_live_1"))[0]
    assert "not your password" in problems_of(connect(SECRET_KEY, "a guess"))[0]
    connect(" sk_test_1234 \n"), connect("")

    assert "Paystack Offered Mobile money and cards. It is on a test key" in admin.read("payments")
    assert "sk_test" not in admin.get("gateway/paystack").text + service.everything_stored()
    admin.post("gateway/paystack/pause", paused="yes")
    assert [each["offered"] for each in service.run("gateway", "list")] == [False, False]
    assert "There is no gateway" in service.refusal("gateway", "connect", "stripe")


def test_pretend_payments_work_only_in_development(service, school, bursar):
    service.run("pack", "add", "--credits", 1000, "--price", 5000)
    assert "NUNTIUS_ENV=development" in service.refusal("gateway", "connect", "pretend")
    service.reconfigure(env="development")
    service.run("gateway", "connect", "pretend")

    assert "Your credit is added" in bursar.read_payment(bursar.buy("pretend"))

    started = bursar.buy("pretend")
    service.reconfigure(env="production")
    assert "cannot check" in bursar.read_payment(started)
    assert "not on sale here yet" in bursar.read("texts/buy")
    assert school.credit() == 1000


@on_both_databases
def test_a_manual_payment_is_confirmed_once(service, school, paystack, bursar, admin):
    service.set("billing.how_to_pay", "GCB Bank, account 1234")
    reference = bursar.buy("manual")
    page = page_of(service, reference)
    assert "Pay GHS 50.00 to: GCB Bank, account 1234" in bursar.read(page)
    assert "Confirm GHS 50.00 from Odumase Hill School" in admin.read("/console/")
    found = admin.get("payments", reference=reference.lower().replace("-", " "))
    assert found.headers["location"] == f"/console/{page}"
    assert "not your password" in problems_of(admin.post(page, note="FT1", password="a guess"))[0]
    assert (service.run("check")["payments"], school.credit()) == (0, 0)
    for reader in (admin, bursar):
        assert f"Cancel {reference}?" in reader.read(f"{page}/cancel")
    bursar.do(f"{page}/cancel")
    assert payment(service, reference)["state"] == "cancelled"

    answers = together(*[partial(admin.post, page, note="It came late", password=PASSWORD)] * 2)

    assert sorted(each.status_code for each in answers) == [303, 422]
    assert school.credit() == 1000
    assert "can be cancelled" in words_of(bursar.post(f"{page}/cancel"))
    assert "Only Paystack" in service.refusal("payment", "confirm", bursar.buy(), "--note", "No")
    service.set("billing.seller", "Renamed Ltd")
    for reader in (bursar, admin):
        receipt = reader.read(f"{page}/receipt")
        assert "Acme Ltd 1 High Street, Accra TIN C0012345678" in receipt
        assert "Receipt no. 000001" in receipt
        assert "It came late" not in receipt
