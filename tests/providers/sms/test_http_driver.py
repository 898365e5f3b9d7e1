"""What the text drivers do beyond the contract that every sending driver keeps."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial

import pytest

from nuntius.providers import http
from nuntius.providers.sms.contract import (
    Accepted,
    BadCallback,
    BadSignature,
    NoAnswer,
    Refused,
    Unreachable,
)
from tests.providers.sms.kit import BASE_URL, TEXT, as_callback, driver_for
from tests.standins import AfricasTalking, Arkesel, Hubtel, MNotify, Sailup, Twilio
from tests.support.waiting import eventually

SIGNING = {"arkesel": partial(Arkesel, signed=True), "sailup": Sailup, "twilio": Twilio}
WITH_LOOK_UPS = SIGNING | {"hubtel": Hubtel, "mnotify": MNotify}
STAND_INS = WITH_LOOK_UPS | {"africastalking": AfricasTalking}
OUTCOMES = [
    ("delivered", "delivered"),
    ("undelivered", "undelivered"),
    ("expired", "undelivered"),
]


def only(names):
    return pytest.mark.parametrize("provider", names, indirect=True)


@pytest.fixture(params=STAND_INS)
def provider(request):
    with STAND_INS[request.param]() as stand_in:
        yield stand_in


@pytest.fixture
def driver(provider):
    return driver_for(provider)


@pytest.fixture
def sent(provider, driver):
    driver.send(TEXT)
    return provider.received[0]


def key_field(provider):
    return {"hubtel": "client_secret", "twilio": "auth_token"}.get(provider.driver, "api_key")


def test_a_text_arrives_as_written(provider, driver):
    answer = driver.send(TEXT)
    (text,) = provider.received
    assert answer == Accepted(text.id, cost=answer.cost)
    assert (text.to, text.sender, text.body) == (TEXT.to, TEXT.sender, TEXT.body)


def test_a_provider_that_goes_down_between_texts_is_unreachable(provider, driver, sent):
    provider.stop()
    assert type(driver.send(TEXT)) is Unreachable
    provider.start()
    assert type(driver.send(TEXT)) is Accepted
    assert provider.requests == 2


@pytest.mark.parametrize("key", ["wrong-key", "wrong-key\n", "wrong-kɛy"])
def test_a_bad_key_is_unreachable_and_is_not_repeated(provider, key):
    answer = driver_for(provider, **{key_field(provider): key}).send(TEXT)
    assert answer.fault == "account"
    assert "wrong-k" not in answer.detail
    assert provider.received == []


@pytest.mark.parametrize("base_url", ["no-scheme", "http://127.0.0.1:port", "http://a..b"])
def test_an_unusable_base_url_is_unreachable(provider, base_url):
    driver = driver_for(provider, base_url)
    assert type(driver.send(TEXT)) is Unreachable
    with pytest.raises(NoAnswer):
        driver.balance()


def test_a_text_that_cannot_be_encoded_is_refused(provider, driver):
    assert type(driver.send(replace(TEXT, body="\ud800"))) is Refused
    assert provider.requests == 0


def test_a_refusal_quotes_the_provider_exactly_so_secrets_can_be_blanked(provider, driver):
    provider.always("refuse")
    body = TEXT.body.rjust(2000, "x")
    assert body in driver.send(replace(TEXT, body=body)).detail


def test_a_refused_key_is_named_before_the_providers_own_words(provider, driver):
    provider.always("bad_key")
    detail = driver.send(TEXT).detail
    assert detail.startswith("The key was refused. ")
    assert detail.endswith(": Authentication failed")


def test_a_redirect_may_follow_an_acceptance(provider, canned):
    canned.says(302)
    assert driver_for(provider, canned.url).send(TEXT).taken == "maybe"


@only(WITH_LOOK_UPS)
def test_a_404_page_does_not_mean_that_there_is_no_such_text(provider, canned):
    canned.says(404, b"<html>")
    with pytest.raises(NoAnswer, match="not found at its address"):
        driver_for(provider, canned.url).look_up("m1")


def test_one_driver_serves_many_threads_at_once(provider, driver):
    def send(number):
        answer = driver.send(replace(TEXT, body=str(number)))
        http.close_client()
        return answer.provider_id, str(number)

    provider.hold()
    with ThreadPoolExecutor(8) as pool:
        answers = pool.map(send, range(8))
        try:
            eventually(lambda: provider.most_open == 8)
        finally:
            provider.release()
    assert set(answers) == {(text.id, text.body) for text in provider.received}


@only(WITH_LOOK_UPS)
def test_a_look_up_gives_the_outcome_and_the_number(provider, driver, sent):
    known = [(status, outcome) for status, outcome in OUTCOMES if status in provider.words]
    for status, outcome in [("sent", None), *known]:
        provider.set_status(sent.id, status)
        report = driver.look_up(sent.id)
        assert (report.provider_id, report.outcome, report.to) == (sent.id, outcome, TEXT.to)
        assert report.expired == (status == "expired" and provider.driver != "twilio")


@only(WITH_LOOK_UPS)
def test_an_id_stays_one_path_segment(provider, driver):
    ids = ["never-sent", "../../other?x=1#y", "%2e%2e", "ɛ ɔ"]
    assert [driver.look_up(each) for each in [*ids, "..", "", "a\nb"]] == [None] * 7
    assert provider.look_ups == ids


def test_a_question_without_a_usable_answer_raises_and_quotes_nothing(provider, canned):
    driver = driver_for(provider, canned.url)
    for status in (200, 401, 429, 500):
        canned.says(status, {"message": "482913"})
        for ask in (driver.balance, partial(driver.look_up, "m1")):
            with pytest.raises(NoAnswer) as raised:
                ask()
            assert "482913" not in str(raised.value)


def test_balance(provider, driver):
    expected = {
        "africastalking": "75.2000 GHS",
        "arkesel": "1450 texts",
        "hubtel": None,
        "mnotify": "640 texts",
        "sailup": "820 texts",
        "twilio": "41.20 USD",
    }
    balance = driver.balance()
    assert (balance and f"{balance.amount} {balance.unit}") == expected[provider.driver]


def test_a_base_url_may_already_hold_the_base_path(provider):
    account = f"/2010-04-01/Accounts/{provider.credentials.get('account_sid')}"
    endings = {
        "africastalking": ["/version1"],
        "arkesel": ["/api/v2"],
        "hubtel": ["/v1"],
        "mnotify": ["/api/"],
        "sailup": ["/v1/"],
        "twilio": ["/2010-04-01", account],
    }
    for ending in ["/", *endings[provider.driver]]:
        assert type(driver_for(provider, provider.url + ending).send(TEXT)) is Accepted


@only(SIGNING)
def test_a_signed_callback_is_believed(provider, driver, sent):
    for status, outcome in OUTCOMES:
        report = driver.read_callback(as_callback(provider.report(sent, status, base_url=BASE_URL)))
        assert (report.provider_id, report.outcome, report.believed) == (sent.id, outcome, True)
        assert report.reference == (None if provider.driver == "sailup" else TEXT.reference)


@only(SIGNING)
def test_a_forged_callback_is_refused(provider, driver, sent):
    forged = provider.report(sent, "delivered", base_url=BASE_URL, forged=True)
    with pytest.raises(BadSignature):
        driver.read_callback(as_callback(forged))
    assert driver.look_up(sent.id).outcome is None


@only(SIGNING)
def test_a_signature_does_not_carry_over_to_another_text(provider, driver, sent):
    real = as_callback(provider.report(sent, "delivered", base_url=BASE_URL))
    url, body = real.url.replace(sent.id, "other"), real.body.replace(sent.id.encode(), b"other")
    with pytest.raises(BadSignature):
        driver.read_callback(replace(real, url=url, body=body))


@only(SIGNING)
def test_a_signed_callback_with_an_unusable_id_is_refused(provider, driver, sent):
    for bad_id in ("", "..", "x" * 129, "a\x00b", "a\nb"):
        request = provider.report(replace(sent, id=bad_id), "delivered", base_url=BASE_URL)
        with pytest.raises(BadCallback):
            driver.read_callback(as_callback(request))


@only(SIGNING)
def test_garbage_in_a_callback_raises_only_bad_signature(provider, driver, sent):
    real = as_callback(provider.report(sent, "delivered", base_url=BASE_URL))
    checked = [name for name in real.headers if name.endswith(("signature", "timestamp"))]
    for junk in ("é", "\ud800", "\x00", "²", "9" * 5000, "%ff=[&=#//"):
        body = junk.encode(errors="surrogatepass")
        spoilt = [replace(real, headers=real.headers | {name: junk}) for name in checked]
        for callback in [*spoilt, replace(real, url=f"{real.url}?{junk}", body=body)]:
            with pytest.raises(BadSignature):
                driver.read_callback(callback)
