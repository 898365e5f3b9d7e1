"""Amazon SNS: it signs messages, serves its certificate and hears confirmations."""

import base64
import json
import secrets
import uuid
from datetime import UTC, datetime
from functools import cache

import httpx
import trustme
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import padding

from tests.standins.server import Reply, Server

TOPIC = "arn:aws:sns:eu-west-1:123456789012:ses-events"
HOST = "sns.eu-west-1.amazonaws.com"


@cache
def _identity():
    authority = trustme.CA(key_type=trustme.KeyType.RSA)
    key = serialization.load_pem_private_key(authority.private_key_pem.bytes(), None)
    return key, authority.cert_pem.bytes()


class Sns(Server):
    def __init__(self):
        self.asked = []  # every address that Nuntius meant to fetch
        name = f"SimpleNotificationService-{secrets.token_hex(16)}.pem"
        self.certificate_url = f"https://{HOST}/{name}"
        super().__init__()

    def answer(self, request):
        return Reply(200, _identity()[1] if request.path.endswith(".pem") else b"<Confirmed/>")

    def client(self):
        """Whatever host it is given, its requests come here and nowhere else."""

        def divert(request):
            self.asked.append(str(request.url))
            request.url = httpx.URL(self.url).copy_with(raw_path=request.url.raw_path)

        return httpx.Client(event_hooks={"request": [divert]}, trust_env=False)

    def signed(self, message, *, version="2", **changes):
        fields = {
            "Type": "Notification",
            "MessageId": str(uuid.uuid4()),
            "TopicArn": TOPIC,
            "Timestamp": datetime.now(UTC).isoformat(timespec="milliseconds")[:-6] + "Z",
            "Message": message if isinstance(message, str) else json.dumps(message),
        } | changes
        certificate_url = fields.pop("SigningCertURL", self.certificate_url)
        words = "".join(f"{name}\n{value}\n" for name, value in sorted(fields.items()))
        digest = hashes.SHA1() if version == "1" else hashes.SHA256()
        signature = _identity()[0].sign(words.encode(), padding.PKCS1v15(), digest)
        return fields | {
            "SignatureVersion": version,
            "Signature": base64.b64encode(signature).decode(),
            "SigningCertURL": certificate_url,
        }


def ses_event(kind, message_id, address, *, shape="eventType", record=None, **details):
    mail = {"messageId": message_id, "destination": [address]}
    if record:
        mail["headers"] = [{"name": "X-Nuntius-Email", "value": record}]
    person = {"emailAddress": address, "diagnosticCode": "smtp; 550 no such user"}
    people = {"Bounce": "bouncedRecipients", "Complaint": "complainedRecipients"}.get(kind, "to")
    return {shape: kind, "mail": mail, kind.lower(): {people: [person], **details}}
