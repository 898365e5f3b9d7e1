"""Verifying a message from Amazon SNS.

The topic is checked as well as the signature, since Amazon signs for anyone's topic.
"""

import base64
import re
from collections.abc import Collection
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from typing import Annotated, Literal

import httpx
from cryptography import x509
from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import padding, rsa
from pydantic import AwareDatetime, BaseModel, Field, TypeAdapter, ValidationError

from nuntius.providers import deadline, http
from nuntius.providers.contract import BadSignature, NoAnswer

_TIMEOUT = 10.0  # SNS itself waits 15 seconds for our answer
_CERTIFICATE_PATH = r"/SimpleNotificationService-[0-9A-Fa-f]{1,64}\.pem"
_SIGNED_IN_A_NOTIFICATION = ("Message", "MessageId", "Subject", "Timestamp", "TopicArn", "Type")
_SIGNED_OTHERWISE = (
    *("Message", "MessageId", "SubscribeURL", "Timestamp", "Token", "TopicArn", "Type"),
)
_MOMENT: TypeAdapter[datetime] = TypeAdapter(AwareDatetime)


class Envelope(BaseModel):
    type: Literal["Notification", "SubscriptionConfirmation", "UnsubscribeConfirmation"] = Field(
        alias="Type"
    )
    id: Annotated[str, Field(pattern=r"^[ -~]{1,128}$")] = Field(alias="MessageId")
    topic: str = Field(alias="TopicArn")
    timestamp: str = Field(alias="Timestamp")  # as written, since that is what is signed
    message: str = Field(alias="Message", repr=False)
    subject: str | None = Field(None, alias="Subject")
    subscribe_url: str | None = Field(None, alias="SubscribeURL", repr=False)
    token: str | None = Field(None, alias="Token", repr=False)
    version: Literal["1", "2"] = Field(alias="SignatureVersion")
    signature: str = Field(alias="Signature")
    certificate_url: str = Field(alias="SigningCertURL")


def verified(body: bytes, topics: Collection[str], oldest: timedelta) -> Envelope:
    """Raises BadSignature, with the cause, or NoAnswer if the certificate cannot be had."""
    try:
        envelope = Envelope.model_validate_json(body)
        published_at = _MOMENT.validate_python(envelope.timestamp)
    except ValidationError:
        raise BadSignature(
            "This is not a signed SNS message. Raw message delivery must be switched off."
        ) from None
    if envelope.topic not in topics:
        raise BadSignature("The topic is not listed in NUNTIUS_SES_TOPICS.")
    if not _is_at_own_host(envelope, envelope.certificate_url, _CERTIFICATE_PATH):
        raise BadSignature("The certificate is not at the topic's own SNS host.")
    if datetime.now(UTC) - published_at > oldest:
        raise BadSignature("The message is older than NUNTIUS_SES_MAX_AGE_SECONDS allows.")
    _check_signature(envelope, _public_key(envelope.certificate_url))
    return envelope


def confirm_subscription(envelope: Envelope) -> None:
    url = envelope.subscribe_url or ""
    if not _is_at_own_host(envelope, url, r"/\?[!-~]{1,4000}"):
        raise BadSignature("The address to confirm at is not the topic's own SNS host.")
    _get(url)


def _is_at_own_host(envelope: Envelope, url: str, path: str) -> bool:
    """The exact host: any pattern for all regions also matches S3 buckets that anyone can own."""
    _, partition, _, region, *_ = envelope.topic.split(":")
    origin = f"https://sns.{region}.amazonaws.com" + (".cn" if partition == "aws-cn" else "")
    return re.fullmatch(re.escape(origin) + path, url) is not None


def _check_signature(envelope: Envelope, key: rsa.RSAPublicKey) -> None:
    fields = envelope.model_dump(by_alias=True, exclude_none=True)
    names = _SIGNED_IN_A_NOTIFICATION if envelope.type == "Notification" else _SIGNED_OTHERWISE
    signed = "".join(f"{name}\n{fields[name]}\n" for name in names if name in fields)
    digest = hashes.SHA1() if envelope.version == "1" else hashes.SHA256()
    try:
        signature = base64.b64decode(envelope.signature)
        key.verify(signature, signed.encode(), padding.PKCS1v15(), digest)
    except (InvalidSignature, ValueError):
        raise BadSignature("The signature does not match.") from None


@lru_cache(maxsize=32)
def _public_key(url: str) -> rsa.RSAPublicKey:
    try:
        key = x509.load_pem_x509_certificate(_get(url)).public_key()
    except ValueError:
        raise NoAnswer("SNS's certificate could not be read.") from None
    if not isinstance(key, rsa.RSAPublicKey):
        raise BadSignature("The certificate does not hold an RSA key.")
    return key


def _get(url: str) -> bytes:
    try:
        with deadline.within(_TIMEOUT), http.new_client() as client:
            response = client.get(url)
    except httpx.HTTPError as error:
        raise NoAnswer(f"SNS did not answer ({type(error).__name__}).") from None
    if not response.is_success:
        raise NoAnswer(f"SNS answered HTTP {response.status_code}.")
    return response.content
