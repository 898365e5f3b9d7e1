"""From typed or stored settings to a driver."""

import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import get_args

from pydantic import HttpUrl

from nuntius.config import config
from nuntius.database import db
from nuntius.errors import NotFound, refuse_any
from nuntius.fields import checked
from nuntius.providers.mail.contract import DriverSettings, MailDriver, Surroundings, Tested
from nuntius.providers.mail.registry import DRIVERS
from nuntius.vault import Unreadable, vault

Values = Mapping[str, str]


@dataclass(frozen=True)
class Field:
    """One value that a driver takes."""

    name: str
    required: bool
    secret: bool
    choices: tuple[str, ...]


def fields_of(driver: str) -> list[Field]:
    if driver not in DRIVERS:
        raise NotFound(DRIVERS.why_missing(driver))
    return fields_in(DRIVERS[driver].settings)


def fields_in(settings: type[DriverSettings]) -> list[Field]:
    return [
        Field(
            name,
            field.is_required(),
            secret=not field.repr,
            choices=tuple(each for each in get_args(field.annotation) if isinstance(each, str)),
        )
        for name, field in settings.model_fields.items()
    ]


def merged(driver: str, sealed: str | None, given: Values) -> Values:
    """What is left out stays as it was, and an empty value is removed. Raises Invalid."""
    known = [field.name for field in fields_of(driver)]
    takes = f"{driver} takes {', '.join(known) or 'no values'}."
    refuse_any((name, takes) for name in given if name not in known)
    values = {name: value for name, value in {**readable(sealed), **given}.items() if value}
    checked(DRIVERS[driver].settings, **values)
    return values


def seal(values: Values) -> str:
    return vault().seal(json.dumps(values))


def unseal(sealed: str) -> Values:
    return dict(json.loads(vault().open(sealed)))


def readable(sealed: str | None) -> Values:
    """Nothing, if their key is lost: connecting afresh is how that is recovered from."""
    with suppress(Unreadable):
        return unseal(sealed) if sealed else {}
    return {}


def without_secrets(driver: str, sealed: str) -> Values:
    secrets = [field.name for field in fields_of(driver) if field.secret]
    return {name: value for name, value in readable(sealed).items() if name not in secrets}


def load(driver: str, values: Values, *, public_only: bool = False) -> MailDriver:
    surroundings = Surroundings(config().data_dir, _own_host(), public_only)
    return DRIVERS[driver](DRIVERS[driver].settings.model_validate(values), surroundings)


def try_out(driver: str, values: Values, *, public_only: bool = False) -> Tested:
    """Call it outside any transaction. Records read before it must be read again."""
    db.session.close()  # no connection is kept while a server is waited for
    return load(driver, values, public_only=public_only).test()


def _own_host() -> str:
    host = HttpUrl(config().base_url).host or "localhost"
    return f"[{host}]" if host.replace(".", "").isdigit() else host.replace("[", "[IPv6:")
