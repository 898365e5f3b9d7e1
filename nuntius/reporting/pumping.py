"""Signs of pumped codes in words, and a client's countries as staff see them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, get_args

from nuntius import settings
from nuntius.content.numbers import country_name
from nuntius.identity.organisations import Organisation
from nuntius.sms.pumping import alarms, counters, countries
from nuntius.sms.pumping.alarms import Alarm, Cause

MOST_COUNTRIES_NAMED = 3

_WHAT_HAPPENED: dict[Cause, str] = {
    "ceiling": "Its server ran out of codes for the hour, and this client had sent the most.",
    "share": "It took all of its server’s codes for the hour but those kept for quiet clients.",
    "foreign_cap": "It reached its hourly cap on codes to other countries.",
    "new_country": "It sent a burst of codes to a country that it had not texted before.",
}


class Suspicion(NamedTuple):
    """All of one client's alarms, so that a script that tries many countries is one trouble."""

    client: Organisation
    cause: Cause  # the gravest
    countries: list[str]

    @property
    def where(self) -> str:
        named = [f"{country_name(it)} ({it})" for it in self.countries[:MOST_COUNTRIES_NAMED]]
        more = len(self.countries) - len(named)
        return ", ".join(named) + (f" and {more} more" if more else "")

    @property
    def what_happened(self) -> str:
        return _WHAT_HAPPENED[self.cause]


@dataclass(frozen=True)
class CountryRow:
    country: str
    name: str
    is_own: bool
    texted: bool
    codes_this_hour: int | None  # its own country's are not counted apart
    stopped: bool
    alarm: str | None


def suspicions() -> Iterator[Suspicion]:
    by_client: defaultdict[Organisation, list[Alarm]] = defaultdict(list)
    for alarm in alarms.sounding():
        by_client[alarm.organisation].append(alarm)
    for client, its in by_client.items():
        yield Suspicion(client, _gravest(its), list(dict.fromkeys(it.country for it in its)))


def countries_of(client: Organisation) -> list[CountryRow]:
    """A client's countries, with those that have an alarm first."""
    sounding, own = alarms.sounding(client), countries.own(client.id, client.country)
    texted, codes = countries.history(client.id), counters.by_foreign_country(client.id)
    stopped = settings.current(client.id).stopped_countries

    def row(country: str) -> CountryRow:
        its = [alarm for alarm in sounding if alarm.country == country]
        return CountryRow(
            country,
            country_name(country),
            is_own=country == own,
            texted=country in texted,
            codes_this_hour=None if country == own else codes.get(country, 0),
            stopped=country in stopped,
            alarm=_WHAT_HAPPENED[_gravest(its)] if its else None,
        )

    listed = [*(alarm.country for alarm in sounding), own, *stopped, *codes, *texted]
    return [row(country) for country in dict.fromkeys(listed) if country]


def _gravest(sounding: Sequence[Alarm]) -> Cause:
    return min((alarm.cause for alarm in sounding), key=get_args(Cause).index)
