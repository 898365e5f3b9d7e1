"""Settings that a driver describes with a model, so that a wrong one is refused as it is typed."""

from typing import Annotated, get_args

import pydantic
from pydantic import BaseModel, ConfigDict, StringConstraints

from nuntius.providers.contract import Field

_HOST = r"^([A-Za-z0-9_-]{1,63}\.)*[A-Za-z0-9_-]{1,63}$"

RARE = "rare"  # in a field's `Annotated`, it says that few accounts need the setting

HostName = Annotated[str, StringConstraints(strip_whitespace=True, max_length=253, pattern=_HOST)]
Port = Annotated[int, pydantic.Field(ge=1, le=65535)]


class DriverSettings(BaseModel):
    """What a `connect` command's `--set` takes. A secret is a field with `repr=False`."""

    model_config = ConfigDict(extra="forbid", frozen=True, hide_input_in_errors=True)


def fields_in(settings: type[BaseModel]) -> list[Field]:
    return [
        Field(
            name,
            field.is_required(),
            secret=not field.repr,
            choices=tuple(each for each in get_args(field.annotation) if isinstance(each, str)),
            hint=field.description or "",
            is_rare=RARE in field.metadata,
        )
        for name, field in settings.model_fields.items()
    ]
