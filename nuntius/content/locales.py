"""Locale tags, their fallbacks, and dates as a locale writes them."""

from datetime import datetime
from functools import lru_cache

from babel import Locale, dates, localedata

from nuntius.client.checks.values import Style

DEFAULT = ""  # wording for any locale


_USUAL_DATES = "en_GB"  # day first and a 24-hour clock, which nobody misreads
# One no-break space would put a text outside the GSM alphabet, and double its cost.
_PLAIN_SPACES = str.maketrans("\u202f\u00a0", "  ")


def fallbacks(tag: str | None) -> list[str]:
    """`fr-CA` gives `fr-CA`, `fr` and the default."""
    parts = tag.split("-") if tag else []
    return ["-".join(parts[:count]) for count in range(len(parts), -1, -1)]


def written(moment: datetime, style: Style, tag: str | None) -> str:
    """On the clock of the moment's own zone."""
    locale = _for_dates(tag)
    if style == "date":
        text = dates.format_date(moment.date(), "full", locale)
    elif style == "time":
        text = dates.format_time(moment, "short", locale=locale)
    else:
        joined = str(dates.get_datetime_format("full", locale)).replace("'", "")
        text = joined.format(written(moment, "time", tag), written(moment, "date", tag))
    return text.translate(_PLAIN_SPACES)


@lru_cache(maxsize=256)
def _for_dates(tag: str | None) -> Locale:
    names = (each.replace("-", "_") for each in fallbacks(tag) if each)
    return Locale.parse(next(filter(localedata.exists, names), _USUAL_DATES))
