"""An account's settings: sealing them, and laying what was typed over what was saved."""

import json
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress

from nuntius import clock
from nuntius.dispatch import health
from nuntius.dispatch.accounts import ProviderAccount
from nuntius.errors import refuse_any
from nuntius.providers import contract
from nuntius.providers.contract import NoAnswer
from nuntius.vault import Unreadable, vault

Values = Mapping[str, str]

_SAYS_WHERE = ("host", "port", "security", "url", "endpoint", "server")  # as a name's last word
# Settings that do not change where secrets are sent. A plug-in driver may give its address any
# name, so every other setting that is not a secret is treated as an address.
_MOVES_NOTHING = (
    *("from_address", "username", "client_id", "account_sid", "messaging_service_sid"),
    *("phone_number_id", "api_version"),
)


def seal(values: Values) -> str:
    return vault().seal(json.dumps(values))


def save(account: ProviderAccount, values: Values | None) -> None:
    """Store the settings and end the account's rest, since they may mend what was wrong."""
    if account.settings_changed_at is None or (values or {}) != readable(account.sealed_settings):
        account.settings_changed_at = clock.now()
        account.last_error = account.last_error_at = None
    account.sealed_settings = None if values is None else seal(values)
    account.session_up_at, account.session_is_held = None, False  # a new session will be opened
    health.end_rest(account)


def unseal(sealed: str | None) -> Values:
    """Raises NoAnswer, as the provider cannot be spoken to without them."""
    try:
        return dict(json.loads(vault().open(sealed))) if sealed else {}
    except Unreadable:
        raise NoAnswer(
            "Its settings were encrypted with another secret key."
            " Put that key in NUNTIUS_OLD_SECRET_KEYS, or connect the account again."
        ) from None


def readable(sealed: str | None) -> Values:
    """The settings, or none if their key is lost, so that staff can connect the account afresh."""
    with suppress(NoAnswer):
        return unseal(sealed)
    return {}


def merged(
    label: str,
    fields: Sequence[contract.Field],
    saved: Values,
    given: Values,
    *,
    is_moving: bool = False,
) -> Values:
    """Lay `given` over `saved`. An empty value removes a setting. Raises Invalid.

    `is_moving` says that an address which is kept apart from the settings is changing.
    """
    known = [field.name for field in fields]
    takes = f"{label} takes {', '.join(known) or 'no values'}."
    refuse_any((name[:64], takes) for name in given if name not in known)
    values = {name: value for name, value in {**saved, **given}.items() if value}
    # A new address needs the secrets typed again. Otherwise, anyone who may edit the account could
    # point it at their own server and read them.
    changed = [field for field in fields if values.get(field.name) != saved.get(field.name)]
    if move := "the address" if is_moving else _move_among(changed):
        refuse_any(
            (field.name, f"Type it again, since {move} has changed.")
            for field in fields
            if field.secret and field.name in saved and field.name not in given
        )
    return values


def complete(
    label: str, fields: Sequence[contract.Field], saved: Values, given: Values, *, is_moving: bool
) -> Values:
    """As `merged`, for a driver that has no settings model to say what is missing."""
    values = merged(label, fields, saved, given, is_moving=is_moving)
    refuse_any((field.name, f"{label} needs it.") for field in missing(fields, values))
    return values


def missing(fields: Iterable[contract.Field], values: Values) -> list[contract.Field]:
    return [field for field in fields if field.required and not values.get(field.name)]


def _move_among(changed: Sequence[contract.Field]) -> str | None:
    """What has changed that could send a secret somewhere new."""
    if any(field.name.rpartition("_")[2] in _SAYS_WHERE for field in changed):
        return "the address"
    suspects = (it.name for it in changed if not (it.secret or it.moves_nothing))
    return next((name for name in suspects if name not in _MOVES_NOTHING), None)
