"""What lists are filtered by, as people type it into an address.

A query string turns a plus sign that was not escaped into a space. No time, number or e-mail
address has a space where it could have had a plus, so each is put back.
"""

import re
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from typing import Annotated
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, Field, PlainValidator

from nuntius.api.views import Paging
from nuntius.callers import Client
from nuntius.content import addresses, numbers
from nuntius.errors import Invalid
from nuntius.paging import Period

_OFFSET_WITHOUT_ITS_PLUS = re.compile(r"(:[0-9.]+) ([0-9:]+)$")
_LATEST_YEAR = 9000  # well short of where adding a day or an offset would overflow


def _moment_or_day(typed: str) -> datetime | date:
    written = _OFFSET_WITHOUT_ITS_PLUS.sub(r"\1+\2", typed.strip()[:100])
    for read in (date.fromisoformat, datetime.fromisoformat):
        with suppress(ValueError):
            found = read(written)
            lacks_offset = isinstance(found, datetime) and found.tzinfo is None
            if 1 < found.year < _LATEST_YEAR and not lacks_offset:
                return found
    raise ValueError("It must be a time such as 2027-01-15T08:00:00Z, or a day such as 2027-01-15")


def _address(typed: str) -> str:
    name, bracket, address = typed.rpartition("<")
    return addresses.normalise(name + bracket + re.sub(r"(?<=\S) (?=\S+@)", "+", address))


MomentOrDay = Annotated[datetime | date, PlainValidator(_moment_or_day, json_schema_input_type=str)]
WantedAddress = Annotated[str, Field(max_length=500), AfterValidator(_address)]


class PeriodFilter(Paging):
    since: MomentOrDay | None = Field(
        None,
        description="From this time on, or from the start of this day in the organisation's zone.",
    )
    until: MomentOrDay | None = Field(
        None, description="Before this time, or up to the end of this day."
    )

    def period(self, client: Client) -> Period:
        def moment(given: datetime | date | None, days_on: int) -> datetime | None:
            if given is None or isinstance(given, datetime):
                return given
            return datetime.combine(given + timedelta(days_on), time(), ZoneInfo(client.timezone))

        since, until = moment(self.since, days_on=0), moment(self.until, days_on=1)
        if since and until and until < since:
            raise Invalid(("until", "It must not be earlier than since."))
        return Period(since, until)


def wanted_number(client: Client, typed: str | None, place: str) -> str | None:
    """The number in E.164. Rules on where texts may go are skipped, as they may have changed."""
    if typed is None:
        return None
    if typed.startswith(" "):
        with suppress(numbers.BadNumber):
            return numbers.normalise(f"+{typed}", client.country).e164
    try:
        return numbers.normalise(typed, client.country).e164
    except numbers.BadNumber as error:
        raise Invalid((place, str(error))) from None
