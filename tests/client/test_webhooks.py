"""Checking that an event came from Nuntius. The signatures are made by standardwebhooks."""

import base64
from datetime import UTC, datetime, timedelta

import pytest
import standardwebhooks

from nuntius.client import BadSignature, verify_webhook

SECRET, OTHER = (f"whsec_{base64.b64encode(bytes([n]) * 32).decode()}" for n in (1, 2))
BODY = '{"type":"message.changed","timestamp":"2027-01-15T08:00:02Z","data":{"reference":"Kɔfi"}}'


def signed(secret=SECRET, minutes_ago=0):
    at = datetime.now(UTC) - timedelta(minutes=minutes_ago)
    return {
        "Webhook-Id": "evt_1",
        "Webhook-Timestamp": str(int(at.timestamp())),
        "Webhook-Signature": f"v1,AAAA {standardwebhooks.Webhook(secret).sign('evt_1', at, BODY)}",
    }


def test_one_good_signature_under_one_of_the_secrets_is_enough():
    event = verify_webhook(BODY.encode(), signed(minutes_ago=4), OTHER, f"{SECRET}\n")
    assert (event.id, event.type, event.data) == ("evt_1", "message.changed", {"reference": "Kɔfi"})
    assert verify_webhook(BODY, signed(), SECRET.rstrip("=")) == event


@pytest.mark.parametrize(
    ("body", "signing", "changed", "cause"),
    [
        (BODY + " ", {}, {}, "No signature matches"),
        (BODY, {"secret": OTHER}, {}, "No signature matches"),
        (BODY, {}, {"Webhook-Id": "evt_2"}, "No signature matches"),
        (BODY, {}, {"Webhook-Signature": ""}, "missing"),
        (BODY, {"minutes_ago": 6}, {}, "5 minutes off"),
        (BODY, {"minutes_ago": -6}, {}, "5 minutes off"),
        (BODY, {}, {"Webhook-Timestamp": "soon"}, "malformed"),
        (BODY, {}, {"Webhook-Timestamp": "9" * 5000}, "malformed"),
        (BODY, {}, {"Webhook-Signature": "v1,é"}, "malformed"),
        (BODY, {}, {"Webhook-Signature": "v1,\udcff"}, "malformed"),
    ],
)
def test_anything_else_is_refused_with_the_cause(body, signing, changed, cause):
    with pytest.raises(BadSignature, match=cause):
        verify_webhook(body.encode(), signed(**signing) | changed, SECRET)


def test_neither_missing_headers_nor_an_empty_secret_verify():
    with pytest.raises(BadSignature, match="missing"):
        verify_webhook(BODY.encode(), {}, SECRET)
    with pytest.raises(ValueError, match="whsec_"):
        verify_webhook(BODY.encode(), signed(), "")
