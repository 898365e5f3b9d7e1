import base64

from nuntius.webhooks.signing import signed_headers


def test_the_signature_is_the_hmac_that_the_specification_describes():
    secret = "whsec_" + base64.b64encode(bytes(range(32))).decode()

    assert signed_headers(secret, "evt_1", 1_700_000_000, b'{"type":"message.changed"}') == {
        "webhook-id": "evt_1",
        "webhook-timestamp": "1700000000",
        "webhook-signature": "v1,ELchoT4efYo+c/24fcLGuW8eF4DNk/a83MiF1CnUlos=",
    }
