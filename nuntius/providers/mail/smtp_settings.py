"""Where an SMTP server is, and how to sign in to it: by password, by OAuth, or not at all."""

from typing import Annotated, Literal, Self

from pydantic import Field, HttpUrl, StringConstraints, model_validator

from nuntius.providers.mail import oauth
from nuntius.providers.mail.contract import Credential, DriverSettings
from nuntius.providers.settings import HostName, Port

_USUAL_PORTS = {"starttls": 587, "tls": 465, "none": 25}
_MICROSOFT_365 = ("smtp.office365.com", "smtp-legacy.office365.com", "smtp-mail.outlook.com")
_MICROSOFT_365_PACE = 30 / 60

Pasted = Annotated[str, StringConstraints(strip_whitespace=True, pattern=r"^[ -~]{1,1000}$")]


class SmtpSettings(DriverSettings):
    host: HostName
    port: Port | None = None
    security: Literal["starttls", "tls", "none"] = "starttls"
    username: Credential | None = None
    password: Credential | None = Field(None, repr=False)
    token_url: HttpUrl | None = Field(
        None, description="To sign in by OAuth in place of a password, as Microsoft 365 needs."
    )
    client_id: Pasted | None = None
    client_secret: Pasted | None = Field(None, repr=False)
    scope: Pasted | None = Field(None, description="Left empty, it is Microsoft 365’s.")

    @model_validator(mode="after")
    def _signs_in_whole(self) -> Self:
        by_oauth = (self.token_url, self.client_id, self.client_secret)
        if not any((*by_oauth, self.scope)):
            if (self.username is None) != (self.password is None):
                raise ValueError("Give both username and password, or neither")
        elif not all((self.username, *by_oauth)):
            raise ValueError("OAuth needs username, token_url, client_id and client_secret")
        elif self.password:
            raise ValueError("OAuth takes the place of the password, so remove that")
        return self

    @property
    def port_in_use(self) -> int:
        return self.port or _USUAL_PORTS[self.security]

    @property
    def known_pace(self) -> float | None:
        """Letters a second, where the server's owner has published a limit for every mailbox."""
        return _MICROSOFT_365_PACE if self.host.lower() in _MICROSOFT_365 else None

    def oauth_client(self, *, allow_private: bool) -> oauth.Client | None:
        if not (self.token_url and self.client_id and self.client_secret):
            return None
        scope = self.scope or oauth.MICROSOFT_365_SCOPE
        return oauth.Client(
            str(self.token_url), self.client_id, self.client_secret, scope, allow_private
        )
