"""The headers that sign an event as a Standard Webhook."""

from datetime import UTC, datetime

from standardwebhooks import Webhook


def signed_headers(secret: str, event_id: str, timestamp: int, body: bytes) -> dict[str, str]:
    signed_at = datetime.fromtimestamp(timestamp, UTC)
    return {
        "webhook-id": event_id,
        "webhook-timestamp": str(timestamp),
        "webhook-signature": Webhook(secret).sign(event_id, signed_at, body),
    }
