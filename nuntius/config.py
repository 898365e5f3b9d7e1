"""What the operator sets in the environment. What staff set is in `nuntius.settings`."""

import os
import re
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Literal, Self, cast
from zoneinfo import ZoneInfo

from flask import current_app
from pydantic import AfterValidator, Field, HttpUrl, TypeAdapter, field_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict
from sqlalchemy import URL, make_url
from sqlalchemy.exc import ArgumentError

from nuntius.content import addresses
from nuntius.errors import NotFound


def _web_address(value: str) -> str:
    TypeAdapter(HttpUrl).validate_python(value)
    return value.rstrip("/")


WebAddress = Annotated[str, AfterValidator(_web_address)]

THIS_MACHINE = {"127.0.0.1", "::1", "localhost"}

_SNS_TOPIC = re.compile(r"arn:(aws|aws-cn|aws-us-gov):sns:[a-z]{2}(-[a-z]+)+-[0-9]+:[0-9]+:[\w-]+")


class Config(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="NUNTIUS_", env_ignore_empty=True, frozen=True, hide_input_in_errors=True
    )

    data_dir: Annotated[Path, AfterValidator(Path.resolve)] = Path("instance")
    database_url: str | None = Field(default=None, repr=False)
    redis_url: str | None = Field(default=None, repr=False, pattern=r"^(rediss?|unix)://")
    secret_key: str | None = Field(default=None, repr=False)
    old_secret_keys: str = Field(default="", repr=False)
    base_url: WebAddress = "http://127.0.0.1:8000"
    proxies: int = Field(default=0, ge=0, le=10)
    env: Literal["production", "development"] = "production"
    log_level: Literal["info", "warning", "error"] = "info"
    timezone: ZoneInfo = ZoneInfo("UTC")
    allow_private_urls: bool = False
    htmx_url: str | None = None
    metrics_token: str | None = Field(default=None, repr=False)
    mail_from_pattern: str = "no-reply@notify.{domain}"
    mail_catcher_port: int = Field(default=1025, ge=1, le=65535)
    ses_topics: Annotated[tuple[str, ...], NoDecode] = ()
    ses_max_age_seconds: int = Field(default=29 * 86400, ge=1, le=30 * 86400)

    @field_validator("htmx_url")
    @classmethod
    def _fits_a_content_policy(cls, value: str | None) -> str | None:
        if value and not re.fullmatch(r"(https?://[\w.:-]+)?/(?!/)[\w./@%+~-]+", value, re.ASCII):
            raise ValueError("it must be a file's address or path, with no query")
        return value

    @field_validator("mail_from_pattern")
    @classmethod
    def _makes_an_address(cls, value: str) -> str:
        addresses.normalise(value.replace("{domain}", "example.com"))
        return value

    @field_validator("ses_topics", mode="before")
    @classmethod
    def _topics_between_commas(cls, value: str | tuple[str, ...]) -> tuple[str, ...]:
        topics = tuple(value.replace(",", " ").split() if isinstance(value, str) else value)
        if not all(map(_SNS_TOPIC.fullmatch, topics)):
            raise ValueError("each must be an ARN, such as arn:aws:sns:eu-west-1:123456789012:ses")
        return topics

    @field_validator("database_url")
    @classmethod
    def _supported_database(cls, value: str | None) -> str | None:
        try:
            is_supported = not value or make_url(value).get_backend_name() in _DRIVERS
        except (ArgumentError, ValueError):  # SQLAlchemy's message may quote the password
            raise ValueError("it is not a database address") from None
        if not is_supported:
            raise ValueError("it must start with postgresql:// or sqlite://")
        return value

    @property
    def has_public_address(self) -> bool:
        """Whether the operator set a base URL. Without one, links work only on this machine."""
        return "base_url" in self.model_fields_set

    def listening_at(self, address: str) -> Self:
        """This config with links that lead to `address`, unless a public address is set."""
        if self.has_public_address:
            return self
        local = self.model_copy(update={"base_url": f"http://{address}"})
        local.model_fields_set.discard("base_url")
        return local

    @property
    def sqlite_file(self) -> Path:
        return self.data_dir / "nuntius.sqlite3"

    def database(self) -> URL:
        if self.database_url is None:
            return URL.create("sqlite", database=str(self.sqlite_file))
        url = make_url(self.database_url)
        return url.set(drivername=_DRIVERS[url.get_backend_name()])

    @property
    def key_file(self) -> Path:
        return self.data_dir / "secret_key"

    @property
    def has_key(self) -> bool:
        return self.secret_key is not None or self.key_file.exists()

    def secret_keys(self) -> list[str]:
        """The key in use, then the older ones that stored data may still be under."""
        if not self.has_key:
            raise NotFound(
                f"There is no secret key in {self.data_dir}. Check NUNTIUS_DATA_DIR, put the"
                " install's secret_key file back, or set NUNTIUS_SECRET_KEY."
            )
        older = [key.strip() for key in self.old_secret_keys.split(",") if key.strip()]
        return [self.secret_key or self.key_file.read_text().strip(), *older]

    def make_folder(self) -> None:
        self.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)

    def make_key(self) -> None:
        """Only for a new install: an existing install's secrets cannot be read under a new key."""
        self.make_folder()
        # Linked into place whole, so processes that start together all read the same key.
        with tempfile.NamedTemporaryFile("w", dir=self.data_dir) as draft:
            draft.write(secrets.token_urlsafe(48))
            draft.flush()
            os.fsync(draft.fileno())
            with suppress(FileExistsError):
                os.link(draft.name, self.key_file)


_DRIVERS = {
    "sqlite": "sqlite",
    "postgres": "postgresql+psycopg",
    "postgresql": "postgresql+psycopg",
}


def config() -> Config:
    return cast(Config, current_app.extensions["config"])
