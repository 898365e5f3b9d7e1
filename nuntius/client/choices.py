"""Lists of choices that the client and the server share."""

from typing import Literal

Audience = Literal["customer", "internal"]
Format = Literal["text", "html", "markdown"]
Mode = Literal["all", "first"]
Role = Literal["owner", "billing", "viewer"]
WaitingFor = Literal["turn", "send_at", "provider", "paused", "suspended", "quiet_hours"]
