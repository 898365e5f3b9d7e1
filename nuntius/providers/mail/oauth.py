"""Access tokens by OAuth 2.0's client credentials grant, for signing in to an SMTP server."""

import math
import re
import threading
import time
from dataclasses import dataclass, field
from functools import lru_cache
from urllib.parse import urlencode

import httpx

from nuntius.providers import deadline, http, safe_http, untrusted
from nuntius.providers.contract import NoAnswer

MICROSOFT_365_SCOPE = "https://outlook.office365.com/.default"

_TOKEN = re.compile(r"[!-~]+")
_ASSUMED_LIFETIME = 300  # seconds, if the answer gives none
_RENEWED_AFTER = 0.9  # of its lifetime, so that none runs out on its way to the server


@dataclass(frozen=True)
class Client:
    token_url: str
    id: str
    secret: str = field(repr=False)
    scope: str
    allow_private: bool


class Tokens:
    """One client's token. Of many threads that need a new one, one asks and the rest wait."""

    def __init__(self, client: Client) -> None:
        self._client = client
        self._asking = threading.Lock()
        self._token, self._renew_at = "", -math.inf

    def current(self) -> str:
        """Call it within a deadline. Raises NoAnswer and TimeoutError."""
        if not self._asking.acquire(timeout=deadline.left()):
            raise NoAnswer("The token address did not answer in time.")
        try:
            if (now := time.time()) >= self._renew_at:
                self._token, lifetime = _ask(self._client)
                self._renew_at = now + lifetime * _RENEWED_AFTER
            return self._token
        finally:
            self._asking.release()

    def forget(self) -> None:
        """Call it after a refusal: a permission that is granted later shows only in a new token."""
        self._renew_at = -math.inf


@lru_cache(maxsize=1024)
def shared_tokens(client: Client) -> Tokens:
    """Tokens are kept for the process, since a driver is dropped whenever its account is idle."""
    return Tokens(client)


def _ask(client: Client) -> tuple[str, float]:
    form = {
        "grant_type": "client_credentials",
        "client_id": client.id,
        "client_secret": client.secret,
        "scope": client.scope,
    }
    try:
        response = safe_http.ask(
            "POST",
            client.token_url,
            content=urlencode(form).encode(),
            headers={"Content-Type": "application/x-www-form-urlencoded"},
            allow_private=client.allow_private,
        )
    except safe_http.NotPublic as error:
        raise NoAnswer(f"The token address cannot be used. {error}") from None
    except http.ERRORS as error:
        raise NoAnswer(f"The token address did not answer ({type(error).__name__}).") from None
    body = untrusted.json_object(response.content)
    token = body.get("access_token")
    if response.is_success and isinstance(token, str) and _TOKEN.fullmatch(token):
        return token, float(untrusted.amount(body.get("expires_in")) or _ASSUMED_LIFETIME)
    raise NoAnswer(_why_not(response, body, client))


def _why_not(response: httpx.Response, body: untrusted.JsonObject, client: Client) -> str:
    said = f"The token address answered HTTP {response.status_code}"
    hidden = (client.secret, urlencode({"": client.secret})[1:])
    words = untrusted.sentence([body.get("error"), body.get("error_description")], hiding=hidden)
    if not words:
        return f"{said}, with no token."
    is_refusal = body.get("error") in ("invalid_client", "unauthorized_client")
    cause = "The client ID and secret were refused. " if is_refusal else ""
    return f"{cause}{said}: {words.splitlines()[0]}"  # Microsoft's later lines are trace IDs
